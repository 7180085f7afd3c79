import { getBackendUrl } from "../shared/api.js";
import { Header } from "./header.jsx";
import { Widgets } from "./widgets.jsx";

export const dynamic = "force-dynamic";
export const metadata = { title: "Store", icons: "data:," };

export default function RootLayout({ children }) {
  return (
    <html lang="en" data-backend-url={getBackendUrl()}>
      <body>
        <Header />
        <main>{children}</main>
        <Widgets />
      </body>
    </html>
  );
}
