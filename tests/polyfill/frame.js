// The frame page: runs what `runIn` sends.
import * as support from "./support.js";

addEventListener("message", async ({ data, ports: [port] }) => {
  if (!port) return;
  try {
    port.postMessage({
      value: await new Function(`return ${data.source}`)()(support, ...data.args),
    });
  } catch ({ name, message }) {
    port.postMessage({ error: { name, message } });
  }
});
(opener ?? parent).postMessage("ready", "*");
