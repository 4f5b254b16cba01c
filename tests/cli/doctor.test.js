import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Edge } from "../support/edge.js";
import { freePort, serve } from "../support/server.js";
import { newSecrets, newSigningKey, testConfig } from "../support/setup.js";
import { exited, newFolder } from "./vxp.js";

const DISCOVERY = "/.well-known/vxp.json";
const METADATA = "/.well-known/oauth-authorization-server/agents/v1";
const KEYS = "/agents/v1/keys/relationship";

/** The company's own site, which proxies to the Worker. `faults` spoil its answers, by path. */
let faults = {};
const site = await serve(async (request) => {
  const { pathname } = new URL(request.url);
  const answer = await fetch(edge.origin + pathname, { redirect: "manual" });
  const headers = new Headers(answer.headers);
  for (const name of ["content-encoding", "content-length"]) headers.delete(name);
  const response = new Response(await answer.text(), { status: answer.status, headers });
  return faults[pathname]?.(response) ?? response;
});
const config = testConfig({ origin: site.url, backendUrl: `${site.url}/backend` });
const edge = new Edge({ port: await freePort(), config, secrets: newSecrets() });
await edge.start();
after(() => Promise.all([edge.close(), site.close()]));

const { vxp } = newFolder();
const { host, port } = new URL(site.url);
const doctor = (typed = host, ...flags) => vxp(["doctor", typed, ...flags]);

const header = (name, value) => (response) =>
  value ? response.headers.set(name, value) : response.headers.delete(name);
const edited = (edit) => async (response) => {
  const document = await response.json();
  await edit(document);
  return Response.json(document, { headers: response.headers });
};
const status = (code, headers) => () => new Response("", { status: code, headers });

test("a sound deployment passes, however its domain is typed", async () => {
  const report = exited(await doctor(), 0, /name each other/, /distinct/, /No faults/);
  for (const typed of [` ${host} `, `HTTP://${host}/`, `https://${host}`, site.url + DISCOVERY]) {
    assert.equal(exited(await doctor(typed), 0), report);
  }
  const { findings } = JSON.parse(exited(await doctor(host, "--json"), 0));
  assert.deepEqual([...new Set(findings.map(({ level }) => level))], ["ok"]);
});

const FAULTS = {
  "a missing document": [DISCOVERY, status(404), /vxp\.json answered 404\n +Route this URL/],
  "a redirect": [DISCOVERY, status(301, { location: "/www" }), /to \/www\n +Agents follow no/],
  "a page in its place": [DISCOVERY, () => new Response("<h1>Shop"), /is not a JSON object/],
  "a wrong media type": [
    DISCOVERY,
    header("content-type", "text/plain"),
    /served as "text\/plain"/,
  ],
  "no CORS": [METADATA, header("access-control-allow-origin"), /Access-Control-Allow-Origin/],
  "a stale copy": [DISCOVERY, edited((it) => (it.capabilities = [])), /differs.*\n +Copy it again/],
  "another domain": [DISCOVERY, edited((it) => (it.organization.domain = "x")), /company\.domain/],
  "an unlisted domain": [
    METADATA,
    edited((it) => (it.vxp_proof.domains = [])),
    /vxp_proof\.domains/,
  ],
  "keys elsewhere": [
    METADATA,
    edited((it) => (it.vxp_relationship.jwks_uri = `${site.url}/keys`)),
    /not under the issuer/,
  ],
  "a shared key": [
    METADATA,
    edited((it) => (it.vxp_proof.jwks_uri = site.url + KEYS)),
    /both the relationship and the proof keys\n +Run "vxp keys rotate/,
  ],
  "a private key": [KEYS, edited((it) => it.keys.push(newSigningKey())), /its private part/],
  "no key": [KEYS, edited((it) => (it.keys = [])), /no P-256 key/],
  "Bot Fight Mode": [
    DISCOVERY,
    status(403, { "cf-mitigated": "challenge" }),
    /a Cloudflare challenge.*\n +Turn off Bot Fight Mode/,
  ],
  "a route of another server": [
    "/agents/v1/oauth/token",
    status(403),
    /token endpoint is not the Worker's/,
  ],
  "a page that can be framed": ["/agents/v1/consent", header("content-security-policy"), /framed/],
  "text for a terminal": [
    METADATA,
    edited((it) => (it.issuer = "\x1b[2J\nok")),
    /is for \\u001b\[2J\\u000aok/,
  ],
};

for (const [name, [path, spoil, message]] of Object.entries(FAULTS)) {
  test(`doctor finds ${name}`, async () => {
    faults = { [path]: spoil };
    exited(await doctor(), 1, message);
  });
}

test("a long cache on the keys is a warning", async () => {
  faults = { [KEYS]: header("cache-control", "public, Max-Age=86400") };
  exited(await doctor(), 0, /warning .* cached for 86400 seconds/);
});

test("Poppy's documents are checked once it is on", async () => {
  const POPPY = "/.well-known/poppy.json";
  await edge.restart({ config: { poppy: { enabled: true } } });
  faults = {};
  exited(await doctor(), 0, /ok .*poppy\.json/, /ok .*oauth-protected-resource/);
  faults = { [POPPY]: status(404) };
  exited(await doctor(), 1, /poppy\.json answered 404/);
  faults = { [POPPY]: edited((it) => (it.auth.issuer = "https://old.example")) };
  exited(await doctor(), 1, /poppy\.json does not have .* at \/auth\/issuer/);
  await edge.restart();
});

test("a host name is found in capitals and with a final dot", async () => {
  faults = {};
  await edge.restart({ config: { company: { name: "Alder", domain: `localhost:${port}` } } });
  exited(await doctor(`LocalHost.:${port}/`), 0, /ok +localhost:\d+ and the issuer/);
});

test("a changed sealing key is a fault, and a changed issuer a warning", async () => {
  const changed = { error_description: "VXP_SEALING_KEY is not the key" };
  const health = `${new URL(edge.config.issuer).pathname.replace(/\/$/, "")}/health`;
  await edge.restart();
  faults = { [health]: () => Response.json(changed, { status: 503 }) };
  exited(await doctor(), 1, /health answered 503: VXP_SEALING_KEY/);
  faults = { [health]: () => Response.json({ warnings: ["the issuer has changed"] }) };
  exited(await doctor(), 0, /warning +the issuer has changed/);
  faults = {};
});

test("missing secrets, a server that is down and a mistyped domain are each told apart", async () => {
  await edge.restart({ secrets: { VXP_SEALING_KEY: null } });
  exited(await doctor(), 1, /answered 503.*\n.*vxp check --secrets/);
  faults = { [DISCOVERY]: () => Response.error() };
  exited(await doctor(), 1, /could not be fetched/);
  exited(await doctor("two words"), 2, /neither a domain nor a client_id/);
});
