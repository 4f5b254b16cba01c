// `npm start`: the edge, the example store, the example agent and the demo's page, on loopback.

import { once } from "node:events";
import { join, resolve } from "node:path";
import { serve } from "@hono/node-server";
import type { Hono } from "hono";
import { CompanyApi } from "../examples/company/api.ts";
import { createStore } from "../examples/store/backend.ts";
import { buildPackage } from "./lib/build.ts";
import { HOST, readOptions, requireFree } from "./lib/demo/options.ts";
import { pageServer, type Phone } from "./lib/demo/page-server.ts";
import { announce, openState } from "./lib/demo/state.ts";
import { startWorker } from "./lib/demo/workerd.ts";
import { bundlePage } from "./lib/pages.ts";

/** Loose enough for a test suite, all of whose calls come from one visitor. */
const RATE_LIMITS = Object.fromEntries(
  [
    "oauth_calls_per_visitor",
    "document_fetches_per_visitor",
    "device_requests_per_client",
    "code_misses_per_visitor",
    "code_misses_per_customer",
    "sends_per_contact",
    "sends_per_consent",
    "sends_per_visitor",
    "guesses_per_visitor",
  ].map((name) => [name, 1_000_000]),
);

const origin = (port: number) => `http://${HOST}:${port}`;
const listen = (app: Hono, port: number) =>
  once(serve({ fetch: app.fetch, hostname: HOST, port }), "listening");

const { ports, state } = readOptions();
await requireFree(ports);
const secrets = openState(state);
await buildPackage();

// Every write is durable when it is acknowledged, so there is nothing to wait for.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(0));

const pages = { demo: resolve(state, "pages/demo"), agent: resolve(state, "pages/agent") };
await bundlePage("www/demo", pages.demo);
await bundlePage("examples/agent/page", pages.agent);

const issuer = origin(ports.edge);
const demo = {
  issuer,
  company_api: `${issuer}/company/v1`,
  company_key: secrets.edge.VXP_API_KEYS,
};
const phone: Phone = {};
const store = createStore({
  databaseFile: join(state, "store.sqlite"),
  api: new CompanyApi(demo.company_api, demo.company_key),
  backendSecret: secrets.edge.VXP_BACKEND_SECRETS,
  sendText(to, text) {
    phone.text = { to, text };
  },
});
await listen(store.app, ports.store);

const agent = { origin: origin(ports.agent), ownerSecret: secrets.agent.OWNER_SECRET };
await Promise.all([
  startWorker({
    wranglerToml: "wrangler.toml",
    port: ports.edge,
    storage: resolve(state, "edge"),
    variables: secrets.edge,
    overrides: {
      issuer,
      backend: { url: `${origin(ports.store)}/vxp/backend` },
      rate_limits: RATE_LIMITS,
      development: { allow_loopback: true },
    },
  }),
  startWorker({
    wranglerToml: "examples/agent/wrangler.toml",
    port: ports.agent,
    storage: resolve(state, "agent"),
    variables: { ...secrets.agent, ORIGIN: agent.origin },
    assets: pages.agent,
  }),
]);
await listen(pageServer({ page: pages.demo, issuer, store, phone, agent }), ports.page);

announce(state, demo);
console.log(`
  Open the demo:  ${origin(ports.page)}

  The edge        ${issuer}/.well-known/vxp.json
  The agent       ${agent.origin}  (its OWNER_SECRET is in secrets.json)
  Keys and data   ${resolve(state)}  (demo.json has the company's API and key)

  Ctrl+C stops everything.
`);
