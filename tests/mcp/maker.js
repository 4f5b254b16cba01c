// A maker's server in Node, with many people. A token is `PERSON` or `PERSON trusted`, and so is a cookie.

import { after } from "node:test";
import { createAgent, memoryStorage } from "vxp-relationship/agent";
import { createMcpHandler } from "vxp-relationship/mcp";
import { serve } from "../support/server.js";
import { unique } from "../support/setup.js";
import { connectClient, relate } from "./world.js";

function getPerson({ headers }) {
  const [, person, trust] = headers.get("authorization")?.split(" ") ?? [];
  return trust ? { person, assistant: { id: "one", name: "Quill", trusted: true } } : person;
}

export async function startMaker(library) {
  const storage = memoryStorage();
  const { url, close } = await serve((request) => {
    const { pathname } = new URL(request.url);
    if (pathname === "/mcp") return maker.mcp(request);
    if (pathname !== "/approve") return maker.agent.fetch(request);
    return maker.mcp.approvalPage(request, request.headers.get("cookie")?.replace("user=", ""));
  });
  after(close);

  const maker = {
    url,
    announced: [],
    restart() {
      maker.agent = createAgent({
        url,
        name: "Test Agent",
        storage,
        onMessage: (message) => maker.onMessage?.(message),
      });
      maker.mcp = createMcpHandler({
        agent: maker.agent,
        getPerson,
        approvalUrl: `${url}/approve`,
        onApproval: (person, approval) => maker.announced.push({ person, ...approval }),
      });
    },

    /** A new person with a client and a relationship. */
    async newPerson(t, { trusted, ...options } = {}) {
      const person = unique("person");
      const token = trusted ? `${person} trusted` : person;
      const tools = await connectClient(t, `${url}/mcp`, { token, ...options });
      /** Presses a button of the approval page, and gives the page that follows. */
      async function decide({ approval_url }, decision = "approve") {
        const headers = { cookie: `user=${person}`, origin: url };
        const body = new URLSearchParams({ decision });
        return (await fetch(approval_url, { method: "POST", headers, body })).text();
      }
      const side = await relate(library, tools);
      /** The library asks, and this gives its record with the message's `id`. */
      const ask = async (members) => ({
        ...(await side.send(members)),
        id: (await tools.newest()).id,
      });
      return { person, token, ...tools, ...side, decide, ask };
    },
  };
  maker.restart();
  return maker;
}
