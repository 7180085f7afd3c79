"use client";
import dynamic from "next/dynamic";

export const Widgets = dynamic(() => import("./cart.jsx"), { ssr: false });
