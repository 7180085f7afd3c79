import { io } from "socket.io-client";
import { getBackendUrl } from "../../shared/api.js";
import { mountList, registerOrdersRoute } from "../views.js";

const socket = io(getBackendUrl());
const status = document.body.appendChild(document.createElement("output"));
let unmountList;

socket.once("stock:snapshot", (items) => {
  unmountList = mountList("stock", items);
});
socket.on("stock:update", (unitsSold) => {
  status.value = `${unitsSold} sold today`;
});

registerOrdersRoute(async () => {
  unmountList?.();
  unmountList = mountList("orders", await socket.emitWithAck("orders:subscribe"));
});
