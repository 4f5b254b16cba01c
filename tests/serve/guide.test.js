// From the tarball and an empty folder to a restored server, with the commands of the guides.

import assert from "node:assert/strict";
import { existsSync, globSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { installTarball } from "../cli/tarball.js";
import { exited, newFolder, ROOT } from "../cli/vxp.js";
import { Visitor } from "../support/hosted.js";
import { virtualEnvironment } from "../support/python.js";
import { freePort } from "../support/server.js";

const project = newFolder({ "package.json": "{}" });
await installTarball(project);
const installed = project.path("node_modules/vxp-relationship");
const launch = (line) => project.start(project.path("node_modules/.bin/vxp"), line.split(" "));
const vxp = (line) => launch(line).close();
const port = await freePort();
exited(await vxp(`init --yes --port ${port}`), 0);

async function serving(t, data) {
  const run = launch(`serve --local --data ${data}`);
  t.after(run.stop);
  await run.says(/Ready on/);
  return run;
}

/** Starts `vxp agent`, and consents with the code that `backend` prints. */
async function consentingAgent(t, backend) {
  const agent = launch("agent");
  t.after(agent.stop);
  const visitor = new Visitor();
  await visitor.askForCode((await agent.says(/(http\S+)\n/))[1], "customer@example.com");
  await visitor.submit({ code: (await backend.says(/To customer@example.com: .*?(\d{6})/))[1] });
  await visitor.submit({ decision: "approve", relationship: "on" });
  await agent.says(/agreement is verified/);
  return agent;
}

test("without workerd it says what to install", async () => {
  exited(await vxp("serve --local"), 2, /npm install wrangler/);
  for (const name of ["esbuild", "workerd"]) {
    symlinkSync(join(ROOT, "node_modules", name), project.path(`node_modules/${name}`));
  }
});

test("a question outlives kill -9, and a revocation outlives a restore", async (t) => {
  let server = await serving(t, "data");
  const agent = await consentingAgent(t, server);
  exited(await vxp("ask cus_1 --local"), 0, /delivery +delivered/);
  await agent.says(/Type confirmar or bloquear/);

  await server.kill();
  server = await serving(t, "data");
  agent.type("bloquear");
  await server.says(/is answered: bloquear/);

  exited(await vxp("backup monday.backup --data data"), 0);
  exited(await agent.close(), 0);
  exited(await server.stop(), 0, /Stopped/);
  exited(await vxp("restore monday.backup --data elsewhere"), 0);
  await (await serving(t, "elsewhere")).says(/Replayed/);
  const listed = exited(await vxp("relationships cus_1 --local"), 0, /revoked by the agent/);
  exited(await vxp(`outbox ${listed.match(/rel_\S+/)} --local`), 0, /answered: bloquear/);
  exited(await vxp("ask cus_1 --local"), 1, /relationship_revoked/);
});

test("the Python backend signs a customer in and hears the answer", async (t) => {
  const example = join(installed, "examples/python");
  const programs = await virtualEnvironment("python-backend", join(example, "requirements.txt"));
  const { VXP_BACKEND_SECRETS } = project.variables(".dev.vars");
  const script = [join(example, "backend.py"), String(port + 1)];
  const backend = project.start(join(programs, "python"), script, { env: { VXP_BACKEND_SECRETS } });
  t.after(backend.stop);
  await backend.says(/Listening/);
  const url = `http://127.0.0.1:${port + 1}/`;
  assert.equal((await fetch(url, { method: "POST", body: "{}" })).status, 401);

  const local = JSON.parse(project.read("vxp/development.json"));
  project.write("vxp/development.json", JSON.stringify({ ...local, backend: { url } }));
  await serving(t, "python");
  const agent = await consentingAgent(t, backend);
  exited(await vxp("ask cus_1 --local"), 0);
  await agent.says(/Type confirmar or bloquear/);
  agent.type("confirmar");
  await backend.says(/is answered: confirmar/);
});

/** The anchors that GitHub and npm give a page's headings. */
const anchorsOf = (text) =>
  [...text.matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );

test("every link of the manual works inside the tarball", () => {
  const broken = [];
  const pages = globSync(["README.md", "docs/**/*.md"], { cwd: installed });
  assert.ok(pages.length > 20);
  for (const page of pages) {
    const prose = readFileSync(join(installed, page), "utf8").replace(/```[^]*?```/g, "");
    for (const [, link] of prose.matchAll(/(?:\]\(|<img src=")(?!https?:)([^)"]+)/g)) {
      const [path, anchor] = link.split("#");
      const file = path ? join(installed, dirname(page), path) : join(installed, page);
      const works =
        existsSync(file) && (!anchor || anchorsOf(readFileSync(file, "utf8")).includes(anchor));
      if (!works) broken.push(`${page}: ${link}`);
    }
  }
  assert.deepEqual(broken, []);
});
