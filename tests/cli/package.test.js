// From the tarball to a receipt, outside the checkout.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { after, test } from "node:test";
import { publint } from "publint";
import { Agent, relationshipEntry } from "../support/agent.js";
import { launchBrowser, screenshot } from "../support/browser.js";
import { ok, request } from "../support/http.js";
import { freePort } from "../support/server.js";
import { installTarball } from "./tarball.js";
import { exited, newFolder, ROOT, withBomAndCrlf } from "./vxp.js";
import { dev, dryRun, triedToLeave } from "./wrangler.js";

const NAME = "Ferretería Ñuñoa";
const project = newFolder({ "package.json": '{"name": "shop", "type": "commonjs"}' });
const files = await installTarball(project);
const launch = (...args) => project.start(project.path("node_modules/.bin/vxp"), args);
const vxp = (...args) => launch(...args).close();

const port = await freePort();
const issuer = `http://127.0.0.1:${port}`;
exited(await vxp("init", "--yes", "--port", String(port)), 0);
const config = JSON.parse(project.read("vxp.config.json"));
const saveConfig = (members) =>
  project.write(
    "vxp.config.json",
    withBomAndCrlf(JSON.stringify({ ...config, ...members }, null, 2)),
  );

const browser = await launchBrowser();
after(() => browser.close());

/** The sample customer signs in with the code that the backend prints, and allows everything. */
async function consent(worker, link) {
  const page = await browser.newPage({ locale: "en-US" });
  const enter = async (name, value) => {
    await page.locator(`input[name=${name}]`).fill(value);
    await page.keyboard.press("Enter");
  };
  await page.goto(link);
  await enter("contact", "Customer@Example.com");
  await enter("code", (await worker.says(/To customer@example.com: .*?(\d{6})/))[1]);
  await page.locator("vxp-consent").waitFor();
  // The element replaces the plain form.
  await page.waitForFunction(() => !document.querySelector("[part=card]"));
  await page.getByRole("checkbox", { name: `Let ${NAME} contact my agent` }).check();
  await screenshot(page, "generated-project");
  await page.getByRole("button", { name: "Approve" }).click();
  await page.getByRole("heading", { name: "Approved" }).waitFor();
  await page.close();
}

test("the package holds what runs, and publint finds nothing", async () => {
  const roots = new Set(files.map((path) => path.match(/^(pkg\/)?[^/]+/)[0]));
  for (const root of ["LICENSE", "docs", "pkg/dist", "pkg/template"]) assert.ok(roots.has(root));
  for (const root of ["src", "tests", "pkg/cli"]) assert.ok(!roots.has(root), root);
  const pkgDir = project.path("node_modules/vxp-relationship");
  assert.deepEqual((await publint({ pkgDir, pack: false, level: "warning" })).messages, []);
});

test("the generated project takes a question from consent to receipt", async (t) => {
  saveConfig({ company: { ...config.company, name: NAME } });
  project.write(".dev.vars", withBomAndCrlf(project.read(".dev.vars")));
  const worker = await dev(t, project.cwd);
  exited(await vxp("doctor", `127.0.0.1:${port}`), 0, /No faults/);
  exited(await vxp("health", "--local"), 0, /backend +ok/);

  const discovery = ok(await request(`${issuer}/.well-known/vxp.json`));
  assert.equal(discovery.organization.name, NAME);
  const agent = await Agent.start(discovery);
  t.after(agent.close);
  const user = await agent.user();
  const actions = discovery.vxp.relationship.company_initiated_actions;
  const device = ok(await agent.requestConsent([relationshipEntry({ actions })]));
  await consent(worker, device.verification_uri_complete);
  ok(await user.redeem(device));

  exited(await vxp("ask", "cus_1", "--local"), 0, /delivery +delivered/);
  const question = await agent.verify(user.messages[0].jws, "vxp-company-request+jwt");
  const { receipt } = ok(await user.reply(question, "bloquear"));
  await worker.says(/is answered: bloquear/);

  const script = `
    import { verifyReceipt } from "vxp-relationship/verify";
    const [receipt, issuer, clientId] = process.argv.slice(1);
    console.log((await verifyReceipt(receipt, { issuer, clientId })).claims.decision);`;
  const node = ["--input-type=module", "--eval", script, receipt, issuer, agent.clientId];
  assert.equal(exited(await project.start(process.execPath, node).close(), 0), "bloquear\n");
});

test("the guide's three terminals do the same with vxp agent", async (t) => {
  const worker = await dev(t, project.cwd);
  const agent = launch("agent");
  t.after(agent.stop);
  await consent(worker, (await agent.says(/(http\S+)\n/))[1]);
  await agent.says(/agreement is verified/);

  const asking = vxp("ask", "cus_1", "--local", "--wait");
  await agent.says(/This is a test[^]*\nType confirmar or bloquear/);
  agent.type("perhaps");
  agent.type(" Bloquear\r");
  const [, receipt] = exited(await asking, 0, /answered: bloquear/).match(/receipt +(\S+)/);
  assert.ok(exited(await agent.close(), 0, /option_not_allowed/).includes(receipt));
  exited(await vxp("relationships", "cus_1", "--local"), 0, /revoked by the agent/);
});

test("wrangler bundles it for production, with no development setting", async () => {
  saveConfig({ company: { ...config.company, name: NAME } });
  exited(await vxp("keys", "generate", ".prod.vars"), 0);
  exited(await dryRun(project.cwd, ["--secrets-file", ".prod.vars", "--outdir", "out"]), 0);
  assert.ok(readdirSync(project.path("out")).some((file) => file.endsWith("edge.wasm")));
  assert.match(project.read("out/worker.js"), /settings = (false \? local : )?vxp_config_default;/);
});

test("a misspelt field or a development setting stops the deployment by name", async () => {
  saveConfig({ celings: {} });
  exited(await dryRun(project.cwd), 1, /vxp\.config\.json: .*unknown field `celings`/);
  saveConfig({ development: { allow_loopback: true } });
  exited(await dryRun(project.cwd), 1, /vxp\.config\.json: .*development\.allow_loopback/);
});

test("the repository's own wrangler.toml runs and bundles", async (t) => {
  const [state, ownPort] = [newFolder(), await freePort()];
  exited(await state.vxp(["keys", "generate", "secrets"]), 0);
  exited(await dryRun(ROOT, ["--outdir", state.path("out")]), 0, /vxp\.config\.json is in order/);
  const local = ["--port", String(ownPort), "--ip", "127.0.0.1", "--persist-to", state.cwd];
  await dev(t, ROOT, [...local, "--env-file", state.path("secrets")]);
  const { keys } = ok(await request(`http://127.0.0.1:${ownPort}/keys/relationship`));
  assert.equal(keys.length, 1);
});

test("nothing tried to leave this machine", () => assert.deepEqual(triedToLeave, []));
