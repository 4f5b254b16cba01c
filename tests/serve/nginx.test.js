// `vxp serve` behind a real nginx with https, with the site and the systemd unit of the manual.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { request as httpsRequest } from "node:https";
import { join } from "node:path";
import { after, test } from "node:test";
import { setDefaultCACertificates } from "node:tls";
import { exited, newFolder, ROOT } from "../cli/vxp.js";
import { launchBrowser, screenshot } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { hostedCustomers } from "../support/hosted.js";
import { ok, request } from "../support/http.js";
import { freePort } from "../support/server.js";
import { startWorld } from "../support/world.js";
import { DIST } from "../verify/runtimes.js";
import { ServedEdge } from "./served.js";

const manual = readFileSync(join(ROOT, "docs/company/own-server.md"), "utf8");
const blockOf = (language) => manual.match(new RegExp(`\`\`\`${language}\n([^]*?)\`\`\``))[1];

const port = await freePort();
const [origin, otherOrigin] = [port, port + 1].map((it) => `https://localhost:${it}`);
const folder = newFolder();
const certificate =
  "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=localhost";
const names = "-addext subjectAltName=DNS:localhost -keyout privkey.pem -out fullchain.pem";
exited(await folder.start("openssl", `${certificate} ${names}`.split(" ")).close(), 0);
setDefaultCACertificates([folder.read("fullchain.pem")]);

class BehindProxy extends ServedEdge {
  start = () => super.start("--proxy", "127.0.0.1");
}
const world = await startWorld({
  Runtime: BehindProxy,
  config: { issuer: origin, rate_limits: { code_misses_per_visitor: 2 } },
});
const { edge, company } = world;

const site = blockOf("nginx")
  .replace("listen 443", `listen 127.0.0.1:${port}`)
  .replace("127.0.0.1:8787", `127.0.0.1:${edge.port}`)
  .replaceAll(/\/etc\/\S*\//g, "");
const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
  (it) => `${it}_temp_path ${it};`,
);
folder.write(
  "nginx.conf",
  `daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
  http {
    access_log off; ${temporary.join(" ")}
    types { text/html html; text/css css; text/javascript js; application/wasm wasm; }
    ${site}
    server {
      listen 127.0.0.1:${port + 1} ssl; root "${DIST}";
      ssl_certificate fullchain.pem; ssl_certificate_key privkey.pem;
    }
  }`,
);
const env = { PATH: `${process.env.PATH}:/usr/sbin` };
const nginx = folder.start("nginx", ["-p", folder.cwd, "-c", "nginx.conf", "-e", "stderr"], {
  env,
});
const browser = await launchBrowser();
after(() => Promise.all([nginx.stop(), browser.close()]));
await eventually(async () => ok(await request(`${origin}/health`)));

test("a person consents under __Host- cookies, and another origin verifies the agreement", async () => {
  const { customer, link, redeem } = await hostedCustomers(world).ask({ capability: false });
  const page = await browser.newPage({ ignoreHTTPSErrors: true, locale: "en-US" });
  const enter = async (name, value) => {
    await page.locator(`input[name=${name}]`).fill(value);
    await page.keyboard.press("Enter");
  };
  await page.goto(link);
  await enter("contact", customer.email);
  await enter("code", await customer.code());
  await page.locator("vxp-consent").waitFor();
  await page.waitForFunction(() => !document.querySelector("[part=card]"));
  const cookies = await page.context().cookies();
  assert.ok(cookies.length >= 2);
  for (const { name, secure, httpOnly } of cookies) {
    assert.ok(name.startsWith("__Host-") && secure && httpOnly, name);
  }
  await page.getByRole("checkbox", { name: "Let Alder Library contact my agent" }).check();
  await page.getByRole("button", { name: "Approve" }).click();
  await page.getByRole("heading", { name: "Approved" }).waitFor();
  const [granted] = ok(await redeem()).relationships;

  await page.goto(`${otherOrigin}/verify-page/`);
  await page.getByLabel("Agreement, request, receipt or proof").fill(granted.agreement);
  await page.getByLabel("Company", { exact: true }).fill(origin);
  await page.getByRole("button", { name: "Check" }).click();
  await page.getByText("This agreement is genuine").waitFor();
  await screenshot(page, "behind-nginx");
});

test("a question is answered with DPoP, and the largest batch fits", async () => {
  const { user, send } = await world.establish();
  ok(await user.reply(ok(await send(), 201), "keep"));
  const body = `{"requests": []${" ".repeat(1_900_000)}}`;
  assert.notEqual((await company.call("POST", "/batches/check", body)).status, 413);
});

test("visitors are told apart by their own address, whatever they claim", async () => {
  let claims = 0;
  const guess = (localAddress) =>
    new Promise((resolve, reject) => {
      const claimed = `192.0.2.${++claims}`;
      const headers = { "x-forwarded-for": claimed, "cf-connecting-ip": claimed };
      const options = { localAddress, family: 4, headers, agent: false };
      httpsRequest(`${origin}/consent?user_code=BCDF-GHJK`, options, (answer) =>
        resolve(answer.resume().statusCode),
      )
        .on("error", reject)
        .end();
    });
  await eventually(async () => (await guess("127.0.0.2")) === 429);
  assert.equal(await guess("127.0.0.3"), 404);
});

test("systemd accepts the manual's unit", async () => {
  folder.write(
    "vxp.service",
    blockOf("ini").replaceAll("/srv/vxp/node_modules/.bin/vxp", join(DIST, "node/vxp.js")),
  );
  const verified = await folder.start("systemd-analyze", ["verify", "./vxp.service"]).close();
  exited(verified, 0);
  assert.doesNotMatch(verified.output, /vxp\.service/);
});
