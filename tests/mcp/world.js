// A library behind the real edge, and the official TypeScript client to reach an agent's tools with.

import assert from "node:assert/strict";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { openLibrary } from "../operations/library.js";
import { requestBody } from "../support/company.js";
import { eventually } from "../support/eventually.js";
import { ok } from "../support/http.js";
import { CAPABILITY, loanOf, testConfig, unique } from "../support/setup.js";
import { startWorld } from "../support/world.js";

export const PROPOSAL = "loan.propose_extension";
export const CHOICE = "hold.choose_branch";
export const BRANCHES = [
  { id: "north", label: "North branch" },
  { id: "main", label: "Main hall" },
];
export const MODERN = { versionNegotiation: { mode: { pin: "2026-07-28" } } };
export const LEGACY = { versionNegotiation: { mode: "legacy" } };

export const ACTIONS = [
  ...testConfig({}).actions,
  { id: PROPOSAL, kind: "proposal", capability: CAPABILITY, wording: { en: "Propose a due date" } },
  { id: CHOICE, kind: "question", open_options: true, wording: { en: "Ask where to collect" } },
];

export async function startLibrary(config) {
  const world = await startWorld({ config: { actions: ACTIONS, ...config } });
  const { company, edge, backend } = world;
  const findLoan = openLibrary(backend);

  /** A new customer allows everything. Gives the company's side of the relationship. */
  async function consent(userCode) {
    const customer = unique("customer");
    ok(await company.decide(userCode, customer));
    const loan = findLoan(loanOf(customer), customer);
    async function path() {
      const listed = () => company.get(`/customers/${customer}/relationships`);
      const { relationship_id } = await eventually(async () => ok(await listed()).relationships[0]);
      return `/relationships/${relationship_id}`;
    }
    const send = async (members) =>
      ok(await company.send(await path(), requestBody(customer, members)), 201);
    return {
      customer,
      loan,
      path,
      send,
      propose: (due = "2027-01-22") =>
        send({ action: PROPOSAL, summary: undefined, parameters: { due } }),
      /** The answer that the company has recorded, or null. */
      decisionOn: async (sent) => (await world.outbox(sent)).question.decision ?? null,
    };
  }

  return { ...world, domain: new URL(edge.origin).host, consent };
}

/** `call` gives a tool's `structuredContent`. `results` has every result, whole. */
export async function connectClient(t, url, { token, authProvider, elicit, ...options }) {
  const capabilities = elicit ? { elicitation: { form: {} } } : {};
  const client = new Client(
    { name: "test", version: "1" },
    { ...MODERN, capabilities, ...options },
  );
  if (elicit) client.setRequestHandler("elicitation/create", ({ params }) => elicit(params));
  const requestInit = token && { headers: { authorization: `Bearer ${token}` } };
  await client.connect(
    new StreamableHTTPClientTransport(new URL(url), { requestInit, authProvider }),
  );
  t.after(() => client.close());
  const results = [];
  async function call(name, input = {}) {
    const result = await client.callTool({ name, arguments: input });
    results.push(result);
    return result.structuredContent ?? { error: result.content[0].text };
  }
  const newest = async () => (await call("inbox")).messages[0];
  return { client, call, results, newest };
}

/** Calls `connect`, consents at the company, and waits until the tools say that it is active. */
export async function relate(library, { call }) {
  const { link_id, consent_url, user_code } = await call("connect", {
    company: library.domain,
    max_per_day: 20,
  });
  assert.ok(consent_url.startsWith(library.edge.issuer));
  const side = await library.consent(user_code);
  await eventually(async () =>
    (await call("relationships")).relationships.some(
      (it) => it.link_id === link_id && it.state === "active",
    ),
  );
  return { ...side, link_id };
}
