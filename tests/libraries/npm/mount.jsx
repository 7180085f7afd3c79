import { StrictMode } from "react";
import { createRoot } from "react-dom/client";

/** The bundles hold React's development build, in which StrictMode runs each effect twice. */
export function mount(Component) {
  createRoot(document.getElementById("root")).render(
    <StrictMode>
      <Component />
    </StrictMode>,
  );
}
