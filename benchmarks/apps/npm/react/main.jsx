import { lazy, StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { createBrowserRouter } from "react-router";
import { RouterProvider } from "react-router/dom";
import { getJson } from "../shared/api.js";
import { Shell } from "./shell.jsx";

const router = createBrowserRouter([
  {
    Component: Shell,
    children: [
      { index: true, Component: lazy(() => import("./board.jsx")) },
      {
        path: "reports",
        loader: () => getJson("velocity"),
        Component: lazy(() => import("./reports.jsx")),
      },
    ],
  },
]);

createRoot(document.getElementById("root")).render(
  <StrictMode>
    <RouterProvider router={router} />
  </StrictMode>,
);
