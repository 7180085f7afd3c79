import { AnimatePresence, motion } from "motion/react";
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { fetchJson } from "../../shared/api.js";
import { ItemList } from "../../shared/item-list.jsx";
import { useRoute } from "../use-route.js";

const SLIDE = {
  initial: { opacity: 0, y: 16 },
  animate: { opacity: 1, y: 0 },
  exit: { opacity: 0, y: -16 },
};

function App() {
  const route = useRoute();
  const [view, setView] = useState();
  useEffect(() => {
    fetchJson(route).then((items) => setView({ subject: route, items }));
  }, [route]);
  return (
    <>
      <motion.p animate={{ scale: [1, 1.05, 1] }} transition={{ repeat: Infinity, duration: 2 }}>
        Sale
      </motion.p>
      {/* With mode="wait", a view mounts when the previous view's exit animation ends. */}
      <AnimatePresence mode="wait">
        <motion.section key={view?.subject ?? "loading"} {...SLIDE}>
          {view ? <ItemList {...view} /> : "Loading…"}
        </motion.section>
      </AnimatePresence>
    </>
  );
}

createRoot(document.getElementById("root")).render(<App />);
