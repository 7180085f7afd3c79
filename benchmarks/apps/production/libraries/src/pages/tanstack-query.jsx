import { QueryClient, QueryClientProvider, useQuery } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { fetchJson } from "../../shared/api.js";
import { ItemList } from "../../shared/item-list.jsx";
import { useRoute } from "../use-route.js";

// The backend fails the first two inventory requests of each session.
const sessionId = crypto.randomUUID();

function QueryList({ subject }) {
  const { data, failureCount } = useQuery({
    queryKey: [subject],
    queryFn: () => fetchJson(`${subject}?session=${sessionId}`),
  });
  if (!data) return <p>{failureCount ? "Retrying…" : "Loading…"}</p>;
  return <ItemList subject={subject} items={data} />;
}

function App() {
  const route = useRoute();
  return (
    <>
      <QueryList key={route} subject={route} />
      <QueryList subject="inventory" />
    </>
  );
}

createRoot(document.getElementById("root")).render(
  <QueryClientProvider client={new QueryClient()}>
    <App />
  </QueryClientProvider>,
);
