// Input from outside the page. Tasks that follow it are classified afresh.
import { send } from "../harness/channel.js";
import { listen } from "../harness/natives.js";
import { getCurrentTaskId } from "./tasks.js";

export function trackInput() {
  for (const name of ["pointerdown", "click", "keydown", "input", "submit", "popstate"]) {
    listen(window, name, () => getCurrentTaskId() === undefined && send({ type: "input", name }));
  }
}
