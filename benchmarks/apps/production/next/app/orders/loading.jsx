export default function Loading() {
  return <p>Loading orders…</p>;
}
