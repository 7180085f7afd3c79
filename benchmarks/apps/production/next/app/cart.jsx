import { useEffect, useState } from "react";
import { fetchJson } from "../shared/api.js";
import { ItemList } from "../shared/item-list.jsx";

export default function Cart() {
  const [items, setItems] = useState();
  useEffect(() => {
    fetchJson("cart").then(setItems);
  }, []);
  return items && <ItemList subject="cart" items={items} />;
}
