// Runs the wasm of both server entries, as this app's bundler has packed them.

import { createAgent, memoryStorage } from "vxp-relationship/agent";
import { skipAudienceCheck, verifyAgreement } from "vxp-relationship/verify";

export async function POST(request: Request) {
  const { agreement, issuer } = await request.json();
  const { valid } = await verifyAgreement(agreement, { issuer, clientId: skipAudienceCheck });
  const url = new URL(request.url).origin;
  const agent = createAgent({ url, name: "Next", storage: memoryStorage() });
  const refusal = await agent.fetch(new Request(`${url}/inbox`, { method: "POST", body: "{}" }));
  return Response.json({ valid, refusal: (await refusal.json()).error });
}
