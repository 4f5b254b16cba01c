// A token for the agent's MCP endpoint, made as its owner would make one.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writePrivateJson } from "./state.ts";

type Made = { id: string; token: string };

/** It stays the same from one start to the next, unless the owner has removed it. */
export async function mcpToken(
  folder: string,
  agent: { origin: string; ownerSecret: string },
): Promise<string> {
  async function call<Answer>(path: string, init?: RequestInit): Promise<Answer> {
    const headers = { authorization: `Bearer ${agent.ownerSecret}` };
    const response = await fetch(`${agent.origin}/owner/${path}`, { ...init, headers });
    if (!response.ok) throw new Error(`The agent refused: ${await response.text()}`);
    return (await response.json()) as Answer;
  }
  const file = join(folder, "mcp-token.json");
  const kept: Made | undefined = existsSync(file)
    ? JSON.parse(readFileSync(file, "utf8"))
    : undefined;
  const { assistants } = await call<{ assistants: { id: string }[] }>("overview");
  if (kept && assistants.some(({ id }) => id === kept.id)) return kept.token;
  const body = JSON.stringify({ name: "Demo assistant" });
  const made = await call<Made>("assistants", { method: "POST", body });
  writePrivateJson(file, made);
  return made.token;
}
