// Plays a script from standard input with the official TypeScript client, and prints the replies.
import { json } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const script = await json(process.stdin);
const client = new Client({ name: "test", version: "1" }, { capabilities: { elicitation: { form: {} } } });
const methods = {
  "tools/list": () => client.listTools(),
  "tools/call": (params, onprogress) => client.callTool(params, undefined, { onprogress }),
  "resources/list": () => client.listResources(),
  "resources/templates/list": () => client.listResourceTemplates(),
  "resources/read": (params) => client.readResource(params),
  "prompts/list": () => client.listPrompts(),
  "prompts/get": (params) => client.getPrompt(params),
};

const replies = [];
client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
  replies.at(-1).questions.push(params.message);
  return script.steps[replies.length - 1].answer;
});
await client.connect(new StdioClientTransport(script.server));
for (const { method, params } of script.steps) {
  const reply = { progress: [], questions: [] };
  replies.push(reply);
  reply.result = await methods[method](params, ({ progress }) => reply.progress.push(progress));
}
await client.close();
console.log(JSON.stringify(replies));
