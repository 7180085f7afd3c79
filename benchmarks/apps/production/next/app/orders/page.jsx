import { fetchJson } from "../../shared/api.js";
import { ItemList } from "../../shared/item-list.jsx";

export default async function OrdersPage() {
  return <ItemList subject="orders" items={await fetchJson("orders")} />;
}
