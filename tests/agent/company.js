// A company that approves at once and signs whatever a test asks, with `jose` alone.

import { decodeJwt } from "jose";
import { DAY, HOUR, now } from "../support/clock.js";
import { request } from "../support/http.js";
import { serve } from "../support/server.js";
import { unique } from "../support/setup.js";
import { MockCompany } from "../verify/company.js";

export const ACTIONS = ["order.confirm", "order.notify"];

/** `on` answers by `METHOD /path`, with a Response or a JSON body. `calls` has each such line. */
export async function startCompany(t, { url: agentUrl, agent }) {
  const company = await MockCompany.start(t);
  const { url, close } = await serve(async (incoming) => {
    const route = `${incoming.method} ${new URL(incoming.url).pathname}`;
    company.calls.push(route);
    const answer = (await company.on[route]?.(incoming)) ?? new Response(null, { status: 404 });
    return answer instanceof Response ? answer : Response.json(answer);
  });
  t.after(close);
  company.discovery.endpoint = `${url}/vxp`;
  company.metadata.vxp_relationship.company_initiated_actions = ACTIONS;
  Object.assign(company.metadata, {
    token_endpoint: `${url}/token`,
    device_authorization_endpoint: `${url}/device`,
    revocation_endpoint: `${url}/revoke`,
  });

  return Object.assign(company, {
    endpoint: company.discovery.endpoint,
    calls: [],
    /** Members that replace those of the agreement. */
    grants: {},
    device: {
      device_code: "device-code",
      user_code: "WDJB-MJHT",
      verification_uri: `${company.issuer}/consent`,
      expires_in: 600,
    },
    on: {
      "POST /device": () => company.device,
      "POST /revoke": () => ({}),
      async "POST /token"(incoming) {
        company.subject = decodeJwt((await incoming.formData()).get("assertion")).sub;
        const agreement = await company.signed("agreement", {
          exp: now() + DAY,
          ...company.grants,
        });
        return { access_token: "token", token_type: "DPoP", relationships: [{ agreement }] };
      },
    },

    signed(kind, claims, options) {
      const parties = { aud: `${agentUrl}/agent.json`, sub: company.subject };
      const fresh = { iat: now(), exp: now() + HOUR, jti: unique("jti") };
      return company.sign(kind, { ...options, claims: { ...parties, ...fresh, ...claims } });
    },

    /** Has the agent ask and poll once, and gives the link. */
    async relate(wish) {
      const { id } = await agent.ask({ company: company.domain, person: unique("ana"), ...wish });
      return agent.poll(id);
    },

    post: (message) =>
      request(`${agentUrl}/inbox`, { method: "POST", body: JSON.stringify({ message }) }),

    /** Signs a request and posts it. */
    send: async (claims, options) => company.post(await company.signed("request", claims, options)),
  });
}
