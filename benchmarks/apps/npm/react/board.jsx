import { use, useState } from "react";
import { useNavigate } from "react-router";
import { getJson } from "../shared/api.js";
import { createStringSchema } from "../shared/register-tool.ts";
import { useTool } from "./use-tool.js";

const savedTasks = getJson("tasks");
const NEW_TASK = createStringSchema("title");

export default function Board() {
  const [tasks, setTasks] = useState(use(savedTasks));
  const navigate = useNavigate();
  useTool({ name: "list_tasks", description: "List the tasks.", execute: () => tasks });
  useTool({
    name: "add_task",
    description: "Add a task.",
    inputSchema: NEW_TASK,
    execute: ({ title }) => setTasks([...tasks, { title, done: false }]),
  });
  useTool({
    name: "open_reports",
    description: "Go to the reports.",
    execute: () => void navigate("/reports"),
  });

  return (
    <ul className="entrance">
      {tasks.map(({ title, done }) => (
        <li key={title}>{done ? <s>{title}</s> : title}</li>
      ))}
    </ul>
  );
}
