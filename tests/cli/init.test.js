import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { test } from "node:test";
import { parse } from "smol-toml";
import { exited, newFolder, withBomAndCrlf } from "./vxp.js";

const configIn = (folder) => JSON.parse(folder.read("vxp.config.json"));

test("help lists the commands, and a wrong word points to it", async () => {
  const { vxp } = newFolder();
  exited(await vxp([]), 0, /init +Make/, /keys +Generate/);
  exited(await vxp(["help", "keys"]), 0, /Usage: vxp keys generate/);
  exited(await vxp(["constructor"]), 2, /no command "constructor"/);
  exited(await vxp(["init", "--yse"]), 2, /--yse/, /vxp init --help/);
});

test("init leaves what is there, and keeps the keys out of git", async () => {
  const manifest = '{ "name": "shop" }';
  const folder = newFolder({ "package.json": manifest, ".gitignore": "node_modules/\r\ndist" });
  exited(await folder.vxp(["init", "--yes"]), 0);
  assert.equal(folder.read("package.json"), manifest);
  assert.equal(statSync(folder.path(".dev.vars")).mode & 0o777, 0o600);

  const git = async (...args) => exited(await folder.start("git", args).close(), 0);
  await git("init");
  const secret = ["dist", ".dev.vars", ".prod.vars"];
  assert.equal(await git("check-ignore", ...secret, "vxp.config.json"), `${secret.join("\n")}\n`);

  const keys = folder.read(".dev.vars");
  exited(await folder.vxp(["init", "--yes"]), 2, /nothing was written.* wrangler\.toml/);
  assert.equal(folder.read(".dev.vars"), keys);
});

test("init writes nothing beside another Worker, or after a wrong option", async () => {
  const folder = newFolder({ "wrangler.jsonc": "{}" });
  exited(await folder.vxp(["init", "--yes"]), 2, /already has wrangler\.jsonc/);
  assert.deepEqual(readdirSync(folder.cwd), ["wrangler.jsonc"]);

  const empty = newFolder();
  exited(
    await empty.vxp(["init", "-y", "--issuer", "http://shop.example"]),
    2,
    /issuer: is not https/,
  );
  exited(await empty.vxp(["init", "-y", "--port", "80a"]), 2, /--port takes a number/);
  exited(await empty.vxp(["init"]), 2, /add --yes/);
  assert.deepEqual(readdirSync(empty.cwd), []);
});

test("init asks, takes answers as people type them, and asks again after a wrong one", async () => {
  const folder = newFolder();
  const name = 'Café "Ñandú" & $(Co)';
  const answers = [` ${name} `, "intranet", "VXP.Shop.example/", "https://Shop.example/", "ES"];
  const run = await folder.vxp(["init"], { input: `${answers.join("\r\n")}\r\n` });
  exited(run, 0, /issuer: does not have a public host name/);
  assert.partialDeepStrictEqual(configIn(folder), {
    company: { name, domain: "shop.example", locale: "es" },
    issuer: "https://vxp.shop.example",
  });
  assert.partialDeepStrictEqual(structuredClone(parse(folder.read("wrangler.toml"))), {
    name: "vxp-shop-example",
    routes: [{ pattern: "vxp.shop.example", custom_domain: true }],
    services: [{ service: "vxp-shop-example" }],
  });
});

test("an issuer with a path is routed with its well-known documents", async () => {
  const folder = newFolder();
  exited(await folder.vxp(["init", "--yes", "--issuer", "https://shop.example/agents"]), 0);
  assert.deepEqual(parse(folder.read("wrangler.toml")).routes, [
    "shop.example/agents/*",
    "shop.example/.well-known/oauth-authorization-server/agents",
    "shop.example/.well-known/vxp.json",
  ]);
});

test("check names each mistake of a configuration", async () => {
  const folder = newFolder();
  exited(await folder.vxp(["init", "--yes", "--name", "Ñandú"]), 0);
  const config = configIn(folder);
  const changed = (members) => withBomAndCrlf(JSON.stringify({ ...config, ...members }, null, 2));
  const local = changed(JSON.parse(folder.read("vxp/development.json")));

  for (const [content, code, message, env] of [
    [changed({}), 0, /is in order/],
    [changed({ company: { nmae: "Shop" } }), 1, /company\.nmae: unknown field/],
    [changed({ ceilings: { max_per_day: "10" } }), 1, /ceilings\.max_per_day: invalid type/],
    [changed({}).replace(/\r\n}$/, ",\r\n}"), 1, /trailing comma at line \d+/],
    [`// Shop\n${JSON.stringify(config)}`, 1, /line 1 is a comment/],
    [changed({ company: { name: "Shop", locale: "EN" } }), 1, /company\.locale, "EN", .*"en"/],
    [Buffer.from(JSON.stringify(config), "latin1"), 2, /vxp\.config\.json: it is not UTF-8/],
    [changed({ development: { allow_loopback: true } }), 1, /development\.allow_loopback/],
    [local, 1, /development\.allow_loopback/],
    [local, 0, /is in order/, { WRANGLER_COMMAND: "dev" }],
    [changed({}), 1, /NODE_ENV/, { WRANGLER_COMMAND: "deploy", NODE_ENV: "development" }],
  ]) {
    folder.write("vxp.config.json", content);
    exited(await folder.vxp(["check"], { env }), code, message);
  }
});

test("check warns of what departs from the draft, and passes", async () => {
  const folder = newFolder();
  exited(await folder.vxp(["init", "--yes", "--issuer", "https://vxp.shop.example/x"]), 0);
  const config = configIn(folder);
  const at = (domain, enabled = true) => ({
    company: { name: "Shop", domain },
    poppy: { enabled },
  });

  for (const [members, fields] of [
    [
      { ceilings: { max_per_day: 10, duration_seconds: 7_776_000 }, ...at("Shop.example:8443") },
      [],
    ],
    [
      { ceilings: { max_per_day: 11, duration_seconds: 7_776_001 }, ...at(undefined) },
      ["ceilings.max_per_day", "ceilings.duration_seconds"],
    ],
    [at("hop.example"), ["issuer"]],
    [at("hop.example", false), []],
  ]) {
    folder.write("vxp.config.json", JSON.stringify({ ...config, ...members }));
    const run = await folder.vxp(["check"]);
    assert.equal(exited(run, 0), "vxp.config.json is in order.\n");
    const warned = run.output.match(/(?<=^Warning: vxp\.config\.json: )[^:]+/gm) ?? [];
    assert.deepEqual(warned, fields, run.output);
  }
});

test("check names missing secrets, and those of development", async () => {
  const folder = newFolder();
  const check = (file) => folder.vxp(["check", "--secrets", file]);
  exited(await folder.vxp(["init", "--yes"]), 0);
  exited(await folder.vxp(["keys", "generate", ".prod.vars"]), 0);
  exited(await check(".prod.vars"), 0);
  exited(await check(".dev.vars"), 1, /is for development/);

  const production = folder.read(".prod.vars");
  folder.write("some", production.replace(/^VXP_(SEALING|API).*\n/gm, ""));
  exited(await check("some"), 1, /missing secrets: VXP_SEALING_KEY, VXP_API_KEYS/);
  folder.write("mixed", `${production}${folder.read(".dev.vars").match(/^VXP_API_KEYS.*/m)}`);
  exited(await check("mixed"), 1, /VXP_API_KEYS: also in \.dev\.vars/);
});
