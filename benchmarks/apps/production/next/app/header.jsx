"use client";
import Link from "next/link";
import { useRouter } from "next/navigation";
import { useTool } from "../shared/use-tool.js";

export function Header() {
  const router = useRouter();
  useTool("open_orders", "Go to the order history.", () => router.push("/orders"));
  return (
    <nav>
      <Link href="/">Store</Link> <Link href="/orders">Orders</Link>
    </nav>
  );
}
