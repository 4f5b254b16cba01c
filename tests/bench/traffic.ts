// What the company and the agent ask of a Worker.

import { randomUUID } from "node:crypto";
import { TERMS, assertion, dpopProof, peers } from "./peers.ts";
import { MAX_PER_DAY, PROPOSAL, QUESTION, type Headers, type Worker } from "./workerd.ts";

const CONNECTIONS = 16;

export interface Relationship {
  path: string;
  customer: string;
  agreement?: string;
  token?: string;
}

interface Tokens {
  access_token: string;
  relationships: [{ relationship_id: string; agreement: string }];
}

export async function inParallel<T>(
  count: number,
  call: (index: number) => Promise<T>,
): Promise<T[]> {
  const results: T[] = [];
  let next = 0;
  const connection = async () => {
    while (next < count) {
      const index = next++;
      results[index] = await call(index);
    }
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, connection));
  return results;
}

async function oauth<Body>(worker: Worker, path: string, form: object, headers?: Headers) {
  const parameters = new URLSearchParams({
    client_assertion_type: "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
    client_assertion: await assertion(worker.issuer),
    ...form,
  });
  return worker.call<Body>("POST", path, parameters, headers);
}

/** One new customer's. */
export async function establish(worker: Worker): Promise<Relationship> {
  const [customer, actions, { issuer }] = [randomUUID(), [QUESTION, PROPOSAL], worker];
  if (worker.kind === "baseline") {
    const path = `/company/v1/relationships/${customer}`;
    const limits = { maxPerDay: MAX_PER_DAY, expiresAt: Date.now() + 86_400_000, revoked: false };
    await worker.call("PUT", path, {
      ...peers,
      issuer,
      sub: customer,
      customer,
      actions,
      ...limits,
    });
    return { path, customer };
  }
  const type = "https://vxpprotocol.org/rar/relationship";
  const details = JSON.stringify([{ type, actions, limits: { max_per_day: MAX_PER_DAY } }]);
  const { user_code, device_code } = await oauth<Record<string, string>>(worker, "/oauth/device", {
    authorization_details: details,
  });
  const decision = { evidence: { method: "password" }, approved: true, relationship: true };
  const consent = `/company/v1/consents/${user_code}/decision`;
  await worker.call("POST", consent, { customer_id: customer, ...decision });
  const grant_type = "urn:ietf:params:oauth:grant-type:device_code";
  const form = { grant_type, device_code, assertion: await assertion(issuer, customer) };
  const dpop = await dpopProof("POST", `${issuer}/oauth/token`);
  const tokens = await oauth<Tokens>(worker, "/oauth/token", form, { dpop });
  const [{ relationship_id, agreement }] = tokens.relationships;
  const path = `/company/v1/relationships/${relationship_id}`;
  return { path, customer, agreement, token: tokens.access_token };
}

/** Gives the request's content. */
async function send(worker: Worker, { path, customer }: Relationship, members: object) {
  const body = { target: { id: "P-1042", customer_id: customer }, ...members };
  const { delivery, content } = await worker.call<{ delivery: string; content: Headers }>(
    "POST",
    `${path}/requests`,
    body,
    { "idempotency-key": randomUUID() },
  );
  if (delivery !== "entregado") throw new Error(`A request ended as ${delivery}.`);
  return content;
}

export function ask(worker: Worker, relationship: Relationship): Promise<Headers> {
  return send(worker, relationship, { action: QUESTION, summary: "Did you place order P-1042?" });
}

async function asAgent(worker: Worker, { token }: Relationship, path: string, body?: object) {
  const method = body ? "POST" : "GET";
  const dpop = await dpopProof(method, worker.issuer + path, token);
  return worker.call<object>(method, path, body, { authorization: `DPoP ${token}`, dpop });
}

export function answer(worker: Worker, relationship: Relationship, question: Headers) {
  const path = new URL(`${question.reply_url}`).pathname;
  return asAgent(worker, relationship, path, { alert_id: question.alert_id, decision: "block" });
}

/** Takes a proposal through to its end, and gives the proof. */
export async function prove(worker: Worker, relationship: Relationship): Promise<object> {
  const proposal = await send(worker, relationship, { action: PROPOSAL, parameters: TERMS });
  const accept = `/vxp/proposals/${proposal.proposal_id}/accept`;
  await asAgent(worker, relationship, accept, { approved_by: "user" });
  return asAgent(worker, relationship, `/vxp/requests/${proposal.request_id}/proof`);
}

/** Goes round the items for ever. */
export function inTurn<T>(items: T[]): () => T {
  let next = 0;
  return () => items[next++ % items.length] as T;
}
