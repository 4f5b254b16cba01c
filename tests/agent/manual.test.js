// Runs the inbox of docs/agent/guide.md as it is written.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { eventually } from "../support/eventually.js";
import { ok } from "../support/http.js";
import { freePort } from "../support/server.js";
import { temporaryFolder } from "../support/state-folder.js";
import { startLibrary } from "./library.js";

const ROOT = join(import.meta.dirname, "../..");

const { company, domain, across } = await startLibrary();

test("the manual's inbox has at most twenty lines, and receives a question", async (t) => {
  const manual = readFileSync(join(ROOT, "docs/agent/guide.md"), "utf8");
  const [, source] = manual.match(/```js\n(.*?)\n```/s);
  assert.ok(source.split("\n").length <= 20);

  const cwd = temporaryFolder();
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(ROOT, join(cwd, "node_modules/vxp-relationship"));
  symlinkSync(join(ROOT, "node_modules/@hono"), join(cwd, "node_modules/@hono"));
  writeFileSync(join(cwd, "inbox.mjs"), source);
  const command = ["inbox.mjs", domain, `http://127.0.0.1:${await freePort()}`];
  const child = spawn(process.execPath, command, { cwd, stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => child.kill());
  let output = "";
  child.stdout.setEncoding("utf8").on("data", (text) => (output += text));
  const printed = (pattern) => eventually(() => output.match(pattern));

  const [, page] = await printed(/^pending (\S+)\n/m);
  ok(await company.decide(new URL(page).searchParams.get("user_code"), "reader"));
  await printed(/^active/m);
  const [{ relationship_id: id }] = ok(
    await company.get("/customers/reader/relationships"),
  ).relationships;
  const { send } = across({ relationship: { id } }, "reader");
  assert.equal(ok(await send(), 201).delivery, "entregado");
  await printed(/^question: Do you want to keep Middlemarch\?.*keep.*return/m);
});
