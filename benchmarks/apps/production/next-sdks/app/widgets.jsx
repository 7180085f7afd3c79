"use client";
import dynamic from "next/dynamic";
import posthog from "posthog-js";
import { useEffect, useState } from "react";
import { io } from "socket.io-client";
import { getBackendUrl } from "../shared/api.js";
import { ItemList } from "../shared/item-list.jsx";
import { useTool } from "../shared/use-tool.js";

const Cart = dynamic(() => import("./cart.jsx"), { ssr: false });

function LiveStock() {
  const [items, setItems] = useState();
  const [unitsSold, setUnitsSold] = useState(0);
  useEffect(() => {
    const socket = io(getBackendUrl());
    socket.on("stock:snapshot", setItems).on("stock:update", setUnitsSold);
    return () => socket.disconnect();
  }, []);
  return (
    <aside>
      {items && <ItemList subject="stock" items={items} />}
      <p>{unitsSold} sold today</p>
    </aside>
  );
}

function SupportChat() {
  useTool("start_chat", "Start a support chat.", () => void posthog.capture("chat_started"));
  return <button type="button">Chat</button>;
}

export function Widgets() {
  const [hasChat, setHasChat] = useState(false);
  useEffect(
    () => posthog.onFeatureFlags(() => setHasChat(posthog.isFeatureEnabled("support-chat"))),
    [],
  );
  return (
    <>
      <Cart />
      <LiveStock />
      {hasChat && <SupportChat />}
    </>
  );
}
