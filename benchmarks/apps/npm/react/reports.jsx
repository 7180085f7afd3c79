import { useLoaderData, useNavigate } from "react-router";
import { useTool } from "./use-tool.js";

export default function Reports() {
  const weeks = useLoaderData();
  const navigate = useNavigate();
  useTool({
    name: "get_velocity",
    description: "Count tasks closed a week.",
    execute: () => weeks,
  });
  useTool({
    name: "open_board",
    description: "Go back to the board.",
    execute: () => void navigate("/"),
  });

  return (
    <ol className="entrance">
      {weeks.map(({ week, closed }) => (
        <li key={week}>{closed} tasks closed</li>
      ))}
    </ol>
  );
}
