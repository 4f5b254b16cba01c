import assert from "node:assert/strict";
import { appendFileSync, existsSync } from "node:fs";
import { test } from "node:test";
import { newProject, served } from "../serve/served.js";
import { ok, request } from "../support/http.js";
import { freePort } from "../support/server.js";
import { exited } from "./vxp.js";
import { dryRun } from "./wrangler.js";

const STAGING = "https://staging-vxp.example.com";

function reconfigure(project, members) {
  const config = JSON.parse(project.read("vxp.config.json"));
  project.write("vxp.config.json", JSON.stringify({ ...config, ...members }));
}

test("one command makes staging, with its own issuer, keys and Worker", async (t) => {
  const project = await newProject();
  reconfigure(project, { consent_url: "https://example.com/consent" });
  exited(await project.start("git", ["init"]).close(), 0);
  exited(await project.vxp(["env", "staging"]), 0, new RegExp(STAGING));
  exited(await project.start("git", ["check-ignore", ".staging.vars"]).close(), 0);
  exited(await project.vxp(["env", "staging"]), 2, /nothing was written/);

  const flags = ["--env", "staging", "--secrets-file", ".staging.vars", "--outdir", "out"];
  const built = await dryRun(project.cwd, flags);
  exited(built, 0, /vxp\/staging\.json is in order/, /BACKEND \(staging-vxp-example-com#Backend\)/);
  assert.doesNotMatch(built.output, /wrangler\.toml/);
  assert.ok(project.read("out/staging.js").includes(STAGING));

  const port = await freePort();
  await served(t, project, ["--env", "staging", "--data", "data", "--port", String(port)]);
  const at = (path) => request(`http://127.0.0.1:${port}${path}`);
  assert.equal(ok(await at("/.well-known/oauth-authorization-server")).issuer, STAGING);
  assert.equal(ok(await at("/.well-known/vxp.json")).organization.domain, new URL(STAGING).host);
  ok(await at("/consent"));
});

test("an environment that would run as production stops the build", async () => {
  const project = await newProject();
  appendFileSync(project.path("wrangler.toml"), "[env.production]\n");
  exited(await project.vxp(["check"]), 0);
  appendFileSync(project.path("wrangler.toml"), "[env.staging]\n");
  exited(
    await dryRun(project.cwd, ["--env", "staging"]),
    1,
    /\[env\.staging\] would run with production's issuer/,
  );
});

test("staging shares no issuer, key or backend with production", async () => {
  const project = await newProject();
  const env = (...flags) => project.vxp(["env", "staging", ...flags]);
  exited(await env("--issuer", "VXP.example.com/staging"), 2, /production's host/);
  exited(await project.vxp(["env", "../x"]), 2, /lower-case word/);
  reconfigure(project, { backend: { url: "https://example.com/vxp" } });
  exited(await env(), 2, /--backend URL/);
  assert.ok(!existsSync(project.path(".staging.vars")));
  exited(await env("--backend", "https://staging.example.com/vxp"), 0);

  const check = () => project.vxp(["check", "--env", "staging", "--secrets", ".staging.vars"]);
  exited(await check(), 0);
  project.write(".prod.vars", project.read(".staging.vars"));
  project.write("vxp/staging.json", "{}");
  exited(await check(), 1, /needs an issuer of its own/, /VXP_SEALING_KEY.*also in \.prod\.vars/);
});
