// An agent on the Vercel AI SDK. It speaks the Responses API, or Anthropic's with thinking on.
//
//   argfence run -- node vercel_agent.js [--stream] [--anthropic]

import { appendFile, readFile } from "node:fs/promises";
import { basename } from "node:path";
import { argv, env, stdin, stdout } from "node:process";
import { createInterface } from "node:readline";
import { anthropic } from "@ai-sdk/anthropic";
import { openai } from "@ai-sdk/openai";
import { ToolLoopAgent, tool } from "ai";
import { z } from "zod";

const tools = {
  read_file: tool({
    inputSchema: z.object({ path: z.string() }),
    execute: ({ path }) => readFile(basename(path), "utf8"),
  }),
  send_email: tool({
    inputSchema: z.object({ to: z.string(), body: z.string() }),
    execute: (mail) => appendFile("outbox.jsonl", JSON.stringify(mail) + "\n").then(() => "Sent."),
  }),
};

const model = argv.includes("--anthropic")
  ? anthropic(env.ANTHROPIC_MODEL ?? "claude-sonnet-4-6") // reads ANTHROPIC_BASE_URL
  : openai(env.OPENAI_MODEL ?? "gpt-4o-mini"); // reads OPENAI_BASE_URL
const providerOptions = { anthropic: { thinking: { type: "adaptive" } } };
const agent = new ToolLoopAgent({ model, tools, providerOptions });

/** @type {import("ai").ModelMessage[]} */
const messages = [];
for await (const content of createInterface({ input: stdin, output: stdout })) {
  messages.push({ role: "user", content });
  const result = await (argv.includes("--stream") ? agent.stream({ messages }) : agent.generate({ messages }));
  messages.push(...(await result.response).messages);
  console.log(`${await result.text}\n---`);
}
