// Poppy's rules for an agent's discovery and sessions, against a company that the test plays.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { decodeJwt, decodeProtectedHeader } from "jose";
import { serve } from "../support/server.js";
import { inNode } from "./runtimes.js";

const { agent, close } = await inNode();
after(close);

const POPPY_JSON = "/.well-known/poppy.json";
const RESOURCE = "/.well-known/oauth-protected-resource";

/** `on` answers by path, with a JSON body or a function that gives a Response. */
async function startSite(t, on = {}) {
  const site = await serve((request) => {
    const answer = on[new URL(request.url).pathname] ?? (() => new Response(null, { status: 404 }));
    return typeof answer === "function" ? answer(request) : Response.json(answer);
  });
  t.after(site.close);
  return { url: site.url, domain: new URL(site.url).host, on };
}

async function startCompany(t) {
  const site = await startSite(t);
  const { url, domain, on } = site;
  Object.assign(on, {
    [POPPY_JSON]: {
      protocol_version: "1.0",
      organization: { name: "Shop\u202e", domain },
      agent: { protocols: [{ type: "poppy", endpoint: `${url}/c` }] },
    },
    [RESOURCE]: { resource: url, authorization_servers: [url] },
    "/.well-known/oauth-authorization-server": {
      issuer: url,
      protected_resources: [url],
      token_endpoint: `${url}/token`,
      device_authorization_endpoint: `${url}/device`,
      vxp_relationship: { company_initiated_actions: ["order.confirm"] },
    },
  });
  return site;
}

const redirect = (location) => () => new Response(null, { status: 301, headers: { location } });
const notFound = (message) => ({ code: "company_not_found", message });

test("without auth.issuer, the domain's one authorization server is the issuer (§3.2)", async (t) => {
  const { url, domain, on } = await startCompany(t);
  assert.partialDeepStrictEqual(await agent.discover(domain, "poppy"), {
    issuer: url,
    name: "Shop",
  });
  for (const fault of [
    { authorization_servers: [url, `${url}/staff`] },
    { resource: `${url}/api` },
  ]) {
    on[RESOURCE] = { resource: url, authorization_servers: [url], ...fault };
    await assert.rejects(agent.discover(domain, "poppy"), notFound(/does not name one issuer/));
  }
});

test("poppy.json may redirect, and counts only at the well-known path of its own host (§3)", async (t) => {
  const company = await startCompany(t);
  company.on["/upload"] = company.on[POPPY_JSON];
  const www = await startSite(t, {
    [POPPY_JSON]: redirect("/hop?to=shop"),
    "/hop": redirect(company.url + POPPY_JSON),
  });
  assert.equal((await agent.discover(www.domain, "poppy")).domain, company.domain);
  for (const [cause, answer] of [
    [/not a well-known path/, redirect(`${company.url}/upload`)],
    [/not a well-known path/, redirect(`${company.url}${POPPY_JSON}?file=1`)],
    [/not https/, redirect(`ftp://${company.domain}${POPPY_JSON}`)],
    [/answered 301/, redirect(POPPY_JSON)],
    [/another organization.domain/, company.on[POPPY_JSON]],
  ]) {
    www.on[POPPY_JSON] = answer;
    await assert.rejects(agent.discover(www.domain, "poppy"), notFound(cause));
  }
});

test("each person has a delegated key and a sid, and an ended session is replaced once (§5)", async (t) => {
  const { domain, on } = await startCompany(t);
  const sessions = [];
  on["/c"] = async (request) => {
    const session = request.headers.get("poppy-session");
    sessions.push({
      ...decodeJwt(session),
      ...decodeProtectedHeader(session),
      id: (await request.json()).id,
    });
    return Response.json({ error: "session_ended" }, { status: 400 });
  };
  for (const person of ["ana", "bo"]) {
    await assert.rejects(agent.ask({ company: domain, person, via: "poppy" }), {
      code: "session_ended",
    });
  }
  const distinct = (name) => new Set(sessions.map((session) => session[name])).size;
  assert.deepEqual(
    [sessions.length, ...["sid", "kid", "sub", "id"].map(distinct)],
    [4, 4, 4, 2, 2],
  );
});
