// A project and its data from release 0.1.0, upgraded to this checkout's HEAD. Both packages are built by
// an install from a git URL, which takes minutes, so `npm run soak` runs this file and `npm test` does not.

import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { exited, newFolder, ROOT } from "../cli/vxp.js";
import { dev, dryRun } from "../cli/wrangler.js";
import { configured, ServedEdge } from "../serve/served.js";
import { eventually } from "../support/eventually.js";
import { accept, askToExtend, lending } from "../support/history.js";
import { ok, refused } from "../support/http.js";
import { startWorld } from "../support/world.js";

const RELEASE = "f1cbf0502edb90237726bfc1199a863e68dcfde2";

const project = newFolder({ "package.json": "{}" });
const vxp = (...args) => project.start(project.path("node_modules/.bin/vxp"), args).close();

async function install(commit) {
  const url = `git+${pathToFileURL(ROOT)}#${commit}`;
  // This install is a real one, so it needs the certificates that this machine's npm trusts.
  const { NODE_EXTRA_CA_CERTS } = process.env;
  const env = { VXP_BUILT: "", VXP_BUILD: "quick", NODE_EXTRA_CA_CERTS };
  exited(await project.start("npm", ["install", "--no-audit", url], { env }).close(), 0);
  return exited(await vxp("--version"), 0).trim();
}

test("an open question and an open proposal of 0.1.0 go on after the upgrade", async (t) => {
  class ReleasedEdge extends ServedEdge {
    async start() {
      assert.equal(await install(RELEASE), "0.1.0");
      exited(await vxp("init", "--yes", "--port", String(this.port)), 0);
      this.run = await dev(t, configured(project, this).cwd);
    }
  }
  const config = { negotiation: { proposal_ttl_seconds: 86_400 } };
  const world = await startWorld({
    config,
    Runtime: ReleasedEdge,
    atEnd: (close) => t.after(close),
  });
  const { edge, backend, company, establish } = world;
  Object.assign(backend.on, lending);
  const link = await establish({ capability: true, limits: { max_per_day: 2 } });
  const question = ok(await link.send({ expires_in: 86_400 }), 201);
  const proposed = ok(await askToExtend(link), 201);
  await edge.close();

  assert.notEqual(await install("HEAD"), "0.1.0");
  await dev(t, project.cwd);
  ok(await link.user.refresh(link.tokens));
  const { receipt } = ok(await link.user.reply(question, "keep"));
  assert.equal((await world.agent.verify(receipt)).decision, "keep");
  await backend.next("question.ended", { outbox_id: question.outbox_id });
  assert.equal(ok(await accept(link, proposed)).state, "succeeded");
  ok(await link.send(), 201);
  refused(await link.send(), 429, "relationship_limit_exceeded");
  await eventually(async () => ok(await company.get("/outbox")).outbox.length === 2);
  exited(await dryRun(project.cwd), 0);
});
