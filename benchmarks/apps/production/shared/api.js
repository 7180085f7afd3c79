/** The mock backend's URL. Its port is chosen at run time, so servers render it into the HTML. */
export function getBackendUrl() {
  return globalThis.document?.documentElement.dataset.backendUrl ?? process.env.BACKEND_URL;
}

export async function fetchJson(path) {
  const response = await fetch(`${getBackendUrl()}/api/${path}`);
  if (!response.ok) throw new Error(`GET /api/${path} failed with status ${response.status}`);
  return response.json();
}

export function getSentryDsn() {
  return `http://public@${new URL(getBackendUrl()).host}/1`;
}
