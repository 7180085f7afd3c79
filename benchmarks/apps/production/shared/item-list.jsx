"use client";
import { useTool } from "./use-tool.js";

/** Renders `items`, and registers the tool `list_${subject}`. */
export function ItemList({ subject, items }) {
  useTool(`list_${subject}`, `List the ${subject}.`, () => items);
  return (
    <ul aria-label={subject}>
      {items.map(({ id, name }) => (
        <li key={id}>{name}</li>
      ))}
    </ul>
  );
}
