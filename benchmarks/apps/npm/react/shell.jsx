import { Suspense, useEffect, useState } from "react";
import { Link, Outlet } from "react-router";
import { getJson } from "../shared/api.js";
import { useTool } from "./use-tool.js";

export function Shell() {
  const [unread, setUnread] = useState(0);
  useEffect(() => {
    const refresh = async () => setUnread((await getJson("inbox")).unread);
    refresh();
    const poll = setInterval(refresh, 5000);
    return () => clearInterval(poll);
  }, []);
  useTool({ name: "count_unread", description: "Count unread messages.", execute: () => unread });

  return (
    <>
      <header>
        <Link to="/">Task board</Link>
        <span>{unread} unread</span>
      </header>
      <Suspense fallback={<p className="live">Loading…</p>}>
        <Outlet />
      </Suspense>
    </>
  );
}
