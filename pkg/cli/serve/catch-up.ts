// Brings the data up to its journal, in a workerd that no visitor reaches and that reaches nobody.

import { once } from "node:events";
import { request, type IncomingMessage } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { print } from "../terminal.ts";
import type { ObjectId } from "./data.ts";
import type { Project } from "./workerd-config.ts";
import { startWorkerd, type Workerd } from "./workerd.ts";

const PER_POST = 200;

async function* inGroups(items: AsyncIterable<string> | string[]): AsyncGenerator<string[]> {
  let group: string[] = [];
  for await (const item of items) {
    if (group.push(item) < PER_POST) continue;
    yield group;
    group = [];
  }
  if (group.length > 0) yield group;
}

/** `entries` are the journal's lines that the data may not reflect. */
export async function catchUp(
  project: Project,
  entries: AsyncIterable<string>,
  toWake: ObjectId[],
): Promise<void> {
  const socketPath = join(project.folder, "restoring.sock");
  let workerd: Workerd | undefined;

  async function post(path: string, items: string[]): Promise<void> {
    workerd ??= await startWorkerd(project, { name: "restoring", address: `unix:${socketPath}` });
    const sent = request({ socketPath, path, method: "POST", agent: false });
    const [answer] = (await once(sent.end(`[${items}]`), "response")) as [IncomingMessage];
    const body = await text(answer);
    if (answer.statusCode !== 204) throw new Error(`the journal was not replayed: ${body}`);
  }

  try {
    let replayed = 0;
    for await (const group of inGroups(entries)) {
      await post(`${new URL(`${project.config.issuer}/`).pathname}journal`, group);
      replayed += group.length;
    }
    for await (const group of inGroups(toWake.map((object) => JSON.stringify(object)))) {
      await post("/wake", group);
    }
    if (replayed > 0) print(`Replayed ${replayed} of the journal's entries.`);
  } finally {
    await workerd?.stop();
  }
}
