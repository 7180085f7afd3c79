import { Suspense } from "react";
import { fetchJson } from "../shared/api.js";
import { ItemList } from "../shared/item-list.jsx";

async function Recommendations() {
  return <ItemList subject="recommendations" items={await fetchJson("recommendations")} />;
}

export default async function CatalogPage() {
  return (
    <>
      <ItemList subject="products" items={await fetchJson("products")} />
      <Suspense fallback={<p>Loading recommendations…</p>}>
        <Recommendations />
      </Suspense>
    </>
  );
}
