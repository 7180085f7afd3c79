export async function getJson(name) {
  const response = await fetch(`/api/${name}.json`);
  return response.json();
}
