// A loopback mock of the apps' API, a socket.io server, and Sentry's and PostHog's endpoints.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { Server } from "socket.io";

const VENDOR_LATENCY_MS = 80;
const SOCKET_LATENCY_MS = 150;
const STOCK_UPDATE_PERIOD_MS = 2000;
const PRODUCTS = ["Kettle", "Teapot", "Grinder"].map((name, id) => ({ id, name }));
const ENDPOINTS = {
  "/api/products": { latencyMs: 120, body: PRODUCTS },
  "/api/cart": { latencyMs: 80, body: PRODUCTS.slice(0, 1) },
  "/api/recommendations": { latencyMs: 600, body: PRODUCTS.slice(1) },
  "/api/orders": { latencyMs: 400, body: [{ id: 1, name: "Order 1042" }] },
  "/api/inventory": { latencyMs: 100, body: PRODUCTS, failureCount: 2 },
};
// A project with session replay, heatmaps and web vitals enabled.
const POSTHOG_CONFIG = {
  supportedCompression: ["gzip", "gzip-js"],
  hasFeatureFlags: true,
  autocapture_opt_out: false,
  capturePerformance: { network_timing: true, web_vitals: true },
  sessionRecording: { endpoint: "/s/", recorderVersion: "v2" },
  heatmaps: true,
  surveys: false,
};
const POSTHOG_FLAGS = { flags: { "support-chat": { key: "support-chat", enabled: true } } };

const attemptCounts = new Map();

function createJsonReply(value, status = 200) {
  return { status, type: "application/json", body: JSON.stringify(value) };
}

/** Fails the first `failureCount` requests for each distinct `url`. */
async function handleApiRequest(url, { latencyMs, body, failureCount = 0 }) {
  await sleep(latencyMs);
  const attemptCount = (attemptCounts.get(url) ?? 0) + 1;
  attemptCounts.set(url, attemptCount);
  return attemptCount > failureCount ? createJsonReply(body) : createJsonReply({}, 503);
}

async function handleVendorRequest(method, path) {
  await sleep(VENDOR_LATENCY_MS);
  const [, token, extension] = path.match(/^\/array\/(\w+)\/config(\.js)?$/) ?? [];
  if (extension) {
    const configs = JSON.stringify({ [token]: { config: POSTHOG_CONFIG, siteApps: [] } });
    return { type: "text/javascript", body: `window._POSTHOG_REMOTE_CONFIG = ${configs};` };
  }
  if (token) return createJsonReply(POSTHOG_CONFIG);
  if (path.startsWith("/flags")) return createJsonReply(POSTHOG_FLAGS);
  const [, script] = path.match(/^\/static\/(?:[\d.]+\/)?([\w-]+\.js)$/) ?? [];
  if (script) {
    const file = new URL(script, import.meta.resolve("posthog-js"));
    return { type: "text/javascript", body: await readFile(file) };
  }
  // Every POST that remains is an event batch or a Sentry envelope.
  return createJsonReply({}, method === "POST" ? 200 : 404);
}

async function handleRequest({ method, url }) {
  const [path] = url.split("?");
  if (method === "OPTIONS") return createJsonReply({});
  if (path in ENDPOINTS) return handleApiRequest(url, ENDPOINTS[path]);
  return handleVendorRequest(method, path);
}

const server = createServer(async (request, response) => {
  request.resume();
  const reply = await handleRequest(request).catch((error) => createJsonReply(`${error}`, 500));
  response.writeHead(reply.status ?? 200, {
    "Content-Type": reply.type,
    "Access-Control-Allow-Origin": request.headers.origin ?? "*",
    "Access-Control-Allow-Credentials": "true",
    "Access-Control-Allow-Headers": request.headers["access-control-request-headers"] ?? "",
  });
  response.end(reply.body);
});

const io = new Server(server, { cors: { origin: true } });
io.on("connection", async (socket) => {
  socket.on("orders:subscribe", async (acknowledge) => {
    await sleep(SOCKET_LATENCY_MS);
    acknowledge(ENDPOINTS["/api/orders"].body);
  });
  await sleep(SOCKET_LATENCY_MS);
  socket.emit("stock:snapshot", PRODUCTS);
});
setInterval(() => io.emit("stock:update", Date.now() % 100), STOCK_UPDATE_PERIOD_MS);

server.listen(process.env.PORT, process.env.HOST);
