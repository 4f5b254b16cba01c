// Starts every server of the demo, and says where they are.

import { once } from "node:events";
import { resolve } from "node:path";
import { serve } from "@hono/node-server";
import type { Hono } from "hono";
import { createConsoleHandler } from "vxp-relationship/console";
import schema from "../../../config.schema.json" with { type: "json" };
import type { Settings } from "../../../examples/company/company.ts";
import { createHotel } from "../../../examples/hotel/backend.ts";
import { createStore } from "../../../examples/store/backend.ts";
import type { Secrets } from "../../../pkg/cli/secrets.ts";
import { bundlePage } from "../pages.ts";
import { hotelDesk, storeDesk } from "./desks.ts";
import { mcpToken } from "./mcp-token.ts";
import { HOST, type Options } from "./options.ts";
import { pageServer } from "./page-server.ts";
import { sampleAgent, sampleRoutes } from "./samples.ts";
import { type Phone, sceneRoutes } from "./scenes.ts";
import { announce, type DemoSecrets } from "./state.ts";
import { startWorker } from "./workerd.ts";

/** These limits are loose enough for a test suite, all of whose calls come from one visitor. */
const RATE_LIMITS = Object.fromEntries(
  Object.keys(schema.$defs.RateLimits.properties).map((name) => [name, 1_000_000]),
);

interface Casting<Backend> {
  name: string;
  create(settings: Settings): Backend;
  wranglerToml: string;
  secrets: Secrets;
  ports: { edge: number; backend: number };
  issuerPath?: string;
  overrides?: object;
}

const origin = (port: number) => `http://${HOST}:${port}`;
const listen = (app: Hono, port: number) =>
  once(serve({ fetch: app.fetch, hostname: HOST, port }), "listening");

/** A company's backend on Node, with the mock phone for its provider, and its edge in workerd. */
async function startCompany<Backend extends { app: Hono }>(
  state: string,
  { name, create, wranglerToml, secrets, ports, issuerPath = "", overrides }: Casting<Backend>,
) {
  const issuer = origin(ports.edge) + issuerPath;
  const phone: Phone = {};
  const backend = create({
    databaseFile: resolve(state, `${name}.sqlite`),
    issuer,
    apiKey: secrets.VXP_API_KEYS,
    backendSecret: secrets.VXP_BACKEND_SECRETS,
    sendText(to, text) {
      phone.text = { to, text };
    },
  });
  await listen(backend.app, ports.backend);
  await startWorker({
    wranglerToml,
    port: ports.edge,
    storage: resolve(state, `${name}-edge`),
    variables: secrets,
    overrides: {
      issuer,
      backend: { url: `${origin(ports.backend)}/vxp/backend` },
      rate_limits: RATE_LIMITS,
      development: { allow_loopback: true },
      ...overrides,
    },
  });
  return { issuer, phone, backend };
}

export async function launch(options: Options, secrets: DemoSecrets): Promise<void> {
  const { ports, state, issuerPath, ownLogin } = options;
  const page = resolve(state, "pages/demo");
  await bundlePage("www/demo", page);

  const agent = { origin: origin(ports.agent), ownerSecret: secrets.agent.OWNER_SECRET };
  const account = `${origin(ports.store)}/account`;
  const ownPages = { consent_url: `${account}/connect`, relationships_url: `${account}/agents` };
  const [store, hotel] = await Promise.all([
    startCompany(state, {
      name: "store",
      create: createStore,
      wranglerToml: "wrangler.toml",
      secrets: secrets.edge,
      ports: { edge: ports.edge, backend: ports.store },
      issuerPath,
      overrides: ownLogin ? ownPages : {},
    }),
    startCompany(state, {
      name: "hotel",
      create: createHotel,
      wranglerToml: "examples/hotel/wrangler.toml",
      secrets: secrets.hotel,
      ports: { edge: ports["hotel's edge"], backend: ports.hotel },
    }),
    startWorker({
      wranglerToml: "examples/agent/wrangler.toml",
      port: ports.agent,
      storage: resolve(state, "agent"),
      variables: { ...secrets.agent, ORIGIN: agent.origin, AGENT_NAME: "Example Agent" },
    }),
  ]);
  const scenes = {
    store: sceneRoutes({ ...store, site: account, desk: storeDesk(store.backend.orders) }),
    hotel: sceneRoutes({ ...hotel, desk: hotelDesk(hotel.backend.bookings) }),
  };
  const sampleAgents = [];
  for (const name of ["Juniper", "Sorrel"] as const) {
    const port = ports[`sample agent ${name}`];
    const sample = sampleAgent(name, origin(port), resolve(state, `${name}.sqlite`));
    await listen(sample.app, port);
    sampleAgents.push(sample);
  }
  const samples = sampleRoutes(store.backend, sampleAgents);
  // The demo has no login: whoever is at this machine is an admin.
  const staffConsole = createConsoleHandler({
    client: store.backend.api,
    getStaff: () => ({ name: "Demo staff", role: "admin" }),
  });
  await listen(pageServer({ page, scenes, agent, staffConsole, samples }), ports.page);

  announce(state, {
    issuer: store.issuer,
    company_api: `${store.issuer}/company/v1`,
    company_key: secrets.edge.VXP_API_KEYS,
    console: `${origin(ports.page)}/console/`,
    mcp: { url: `${agent.origin}/mcp`, token: await mcpToken(state, agent) },
  });
  console.log(`
  Open the demo:     ${origin(ports.page)}

  The console        ${origin(ports.page)}/console/
  The verifier       ${origin(ports.page)}/verify/
  The store's edge   ${origin(ports.edge)}/.well-known/vxp.json
  The store's site   ${account}/agents
  The hotel's edge   ${hotel.issuer}/.well-known/vxp.json
  The agent          ${agent.origin}  (its OWNER_SECRET is in secrets.json)
  Its MCP endpoint   ${agent.origin}/mcp  (sign in, or take the token in demo.json)
  Keys and data      ${resolve(state)}  (demo.json has the store's API and key)

  Ctrl+C stops everything.
`);
}
