// Reads {client, command, calls, listEachStep} from stdin, and connects to the MCP server `command`.
// Prints a [schemas, text] pair for each call. An exception in the client ends the process.
import { json } from "node:stream/consumers";
import { Client as ClientV2 } from "@modelcontextprotocol/client";
import { StdioClientTransport as TransportV2 } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as TransportV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const V2 = [ClientV2, TransportV2, "elicitation/create"];
const CLIENTS = {
  "sdk-1": [ClientV1, TransportV1, ElicitRequestSchema],
  "client-2-legacy": V2,
  "client-2-modern": [...V2, { versionNegotiation: { mode: { pin: "2026-07-28" } } }],
};

const input = await json(process.stdin);
const [Client, Transport, elicitation, options] = CLIENTS[input.client];
const [command, ...args] = input.command;
const client = new Client(
  { name: input.client, version: "1" },
  { capabilities: { elicitation: { form: {} } }, ...options },
);
client.setRequestHandler(elicitation, () => ({ action: "accept", content: {} }));
await client.connect(new Transport({ command, args, env: process.env }));

const observations = [];
try {
  for (const [name, parameters] of input.calls) {
    const shouldList = input.listEachStep || observations.length === 0;
    const tools = shouldList ? (await client.listTools()).tools : [];
    const schemas = Object.fromEntries(tools.map((tool) => [tool.name, tool.inputSchema]));
    const { content } = await client.callTool({ name, arguments: parameters });
    observations.push([schemas, content.map((block) => block.text).join("\n")]);
  }
} finally {
  await client.close();
}
console.log(JSON.stringify(observations));
