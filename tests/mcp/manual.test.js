// Runs the server of docs/agent/mcp.md as it is written.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { newFolder, ROOT } from "../cli/vxp.js";
import { freePort } from "../support/server.js";
import { connectClient, relate, startLibrary } from "./world.js";

const library = await startLibrary();

test("the manual's server answers a question once its person has approved", async (t) => {
  const manual = readFileSync(join(ROOT, "docs/agent/mcp.md"), "utf8");
  const folder = newFolder({ "server.mjs": manual.match(/```js\n(.*?)\n```/s)[1] });
  mkdirSync(folder.path("node_modules"));
  symlinkSync(ROOT, folder.path("node_modules/vxp-relationship"));
  for (const name of ["node_modules/@hono", "node_modules/hono"]) {
    symlinkSync(join(ROOT, name), folder.path(name));
  }
  const url = `http://127.0.0.1:${await freePort()}`;
  const server = folder.start(process.execPath, ["server.mjs", url]);
  t.after(server.stop);
  const [, token, password] = await server.says(/token is (\S+)\n.*password is (\S+)\n/);

  const tools = await connectClient(t, `${url}/mcp`, { token });
  const side = await relate(library, tools);
  const question = await side.send();
  const held = await tools.call("answer", { id: (await tools.newest()).id, option: "keep" });
  async function approveWith(authorization) {
    const headers = { authorization, origin: url };
    await fetch(held.approval_url, { method: "POST", headers, body: "decision=approve" });
    return side.decisionOn(question);
  }
  assert.equal(await approveWith(`Bearer ${token}`), null);
  assert.equal(await approveWith(`Basic ${btoa(`ana:${password}`)}`), "keep");
});
