// The company and the agents of a fixture. Stored records name them, so they have fixed addresses,
// which lead to this run's loopback servers. Of the keys, only the one that is never rotated is fixed.

import { startPoppyWorld } from "../poppy/world.js";
import { lending } from "../support/history.js";

const [COMPANY, NATIVE, POPPY] = ["library", "juniper", "sorrel"].map(
  (name) => `https://${name}.example`,
);

export async function startFixtureWorld() {
  const world = await startPoppyWorld();
  const { edge, backend, native } = world;
  Object.assign(backend.on, lending);

  const servers = new Map([
    [COMPANY, edge.origin],
    [NATIVE, native.agent.url],
  ]);
  const realFetch = fetch;
  globalThis.fetch = (url, init) => {
    const { origin, pathname, search } = new URL(url);
    return realFetch((servers.get(origin) ?? origin) + pathname + search, init);
  };
  edge.outboundService = async (request) => {
    if (!servers.has(new URL(request.url).origin)) return new Response(null, { status: 502 });
    const body = request.method === "POST" ? await request.text() : undefined;
    const answer = await fetch(request.url, { method: request.method, body });
    return new Response(await answer.text(), answer);
  };

  const issuer = `${COMPANY}/agents/v1`;
  Object.assign(edge, { issuer, endpoint: `${issuer}/vxp` });
  const bound = { url: `${COMPANY}/vxp`, binding: "BACKEND" };
  Object.assign(edge.config, { issuer, backend: bound, development: {} });
  edge.secrets.VXP_SEALING_KEY = Buffer.alloc(32, "fixture").toString("base64url");
  await edge.restart();

  const document = JSON.stringify(native.agent.document).replaceAll(native.agent.url, NATIVE);
  Object.assign(native.agent, { clientId: `${NATIVE}/agent.json`, document: JSON.parse(document) });
  const poppyAgent = await world.newAgent({ document: () => ({ jwks_uri: `${POPPY}/keys` }) });
  servers.set(POPPY, new URL(poppyAgent.clientId).origin);
  poppyAgent.clientId = `${POPPY}/client`;

  /** While the backend refuses these events, they stay stored. */
  backend.on["question.ended"] = () => new Response(null, { status: 503 });
  return { ...world, poppyAgent };
}
