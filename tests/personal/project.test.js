// The guide's way: from an empty folder and the tarball to an assistant that answers the demo's hotel.

import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { test } from "node:test";
import { parse } from "smol-toml";
import { installTarball } from "../cli/tarball.js";
import { exited, newFolder } from "../cli/vxp.js";
import { dev, dryRun, triedToLeave } from "../cli/wrangler.js";
import { approvalOf, call, row, startDemo } from "../demo/demo.js";
import { connectClient } from "../mcp/world.js";
import { eventually } from "../support/eventually.js";
import { freePort } from "../support/server.js";
import { temporaryFolder } from "../support/state-folder.js";

const NAME = 'Ana\'s "agent" ñ';

test("vxp init --agent makes a project that runs, answers the hotel, and bundles as one Worker", async (t) => {
  const project = newFolder({ "package.json": "{}" });
  await installTarball(project);
  const port = await freePort();
  const init = ["init", "--agent", "--name", NAME, "--port", String(port)];
  exited(
    await project.start(project.path("node_modules/.bin/vxp"), init).close(),
    0,
    /wrangler deploy/,
  );
  const demo = await startDemo(temporaryFolder());
  t.after(() => demo.stop());
  await dev(t, project.cwd);

  const url = `http://127.0.0.1:${port}`;
  const owner = { authorization: `Bearer ${project.variables(".dev.vars").OWNER_SECRET}` };
  assert.match(await (await fetch(url)).text(), /<title>Your agent/);
  const { token } = await call(`${url}/owner/assistants`, { name: "Quill" }, owner);
  assert.equal((await call(`${url}/agent.json`)).client_name, NAME);
  const tools = await connectClient(t, `${url}/mcp`, { token });
  const { user_code } = await tools.call("connect", { company: new URL(demo.hotelIssuer).host });
  await demo.hotel(`/consents/${user_code}/decision`, approvalOf("guest_a"));
  await eventually(async () => (await tools.call("relationships")).relationships[0].actions);
  const question = {
    action: "alerta.mantener_o_liberar",
    target: { id: "R-501", customer_id: "guest_a" },
    summary: "Shall we hold your room?",
  };
  await demo.hotel("/customers/guest_a/requests", question, { "idempotency-key": "guide" });
  const { id } = await eventually(tools.newest);
  const { approval_url } = await tools.call("answer", { id, option: "mantener" });
  const approval = new URL(approval_url).searchParams.get("approval");
  await call(`${url}/owner/approvals/${approval}`, { decision: "approve" }, owner);
  await eventually(() => row(demo, "hotel", "bookings", "R-501").status === "held");

  const { mcp } = demo.announced;
  const demoTools = await connectClient(t, mcp.url, { token: mcp.token });
  assert.deepEqual((await demoTools.call("relationships")).relationships, []);

  const bundled = await dryRun(project.cwd, ["--secrets-file", ".prod.vars", "--outdir", "out"]);
  t.diagnostic(exited(bundled, 0).match(/Total Upload.*/)[0]);
  assert.ok(readdirSync(project.path("out")).some((file) => file.endsWith("agent.wasm")));
  assert.deepEqual(triedToLeave, []);
});

test("it keeps the secrets apart and private, overwrites nothing, and refuses a company's options", async () => {
  const folder = newFolder();
  exited(
    await folder.vxp(["init", "--agent", "--issuer", "a.example"]),
    2,
    /--issuer is for a company/,
  );
  exited(await folder.vxp(["init", "--agent", "--name", "a\nb"]), 2, /one line/);
  assert.deepEqual(readdirSync(folder.cwd), []);

  exited(await folder.vxp(["init", "--agent"]), 0);
  assert.equal(parse(folder.read("wrangler.toml")).vars.AGENT_NAME, "Personal Agent");
  const secret = folder.read(".prod.vars");
  assert.notEqual(secret, folder.read(".dev.vars"));
  assert.equal(statSync(folder.path(".prod.vars")).mode & 0o777, 0o600);
  assert.match(folder.read(".gitignore"), /^\.prod\.vars\*$/m);
  exited(await folder.vxp(["init", "--agent"]), 2, /already has wrangler\.toml/);
  assert.equal(folder.read(".prod.vars"), secret);
});
