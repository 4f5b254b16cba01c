// An edge with its company and an agent, for one test file:
//
//   const { edge, backend, company, agent, establish } = await startWorld();
//   const { user, send } = await establish({ limits: { max_per_day: 2 } });
//   ok(await user.reply(ok(await send(), 201), "keep"));
//
// With VXP_LOGS=1, the edge's console is printed.

import { after } from "node:test";
import { Agent, capabilityEntry, relationshipEntry } from "./agent.js";
import { startBackend } from "./backend.js";
import { companyClient, requestBody } from "./company.js";
import { Edge } from "./edge.js";
import { eventually } from "./eventually.js";
import { ok } from "./http.js";
import { freePort } from "./server.js";
import { loanOf, newSecrets, testConfig, unique } from "./setup.js";

/**
 * `config` replaces top-level members of the test configuration. `atEnd` is given the function that
 * stops everything. `Runtime` is the class that runs the edge.
 *
 * @param {{config?: object, Runtime?: typeof Edge, atEnd?: (close: () => Promise<unknown>) => void}} [options]
 */
export async function startWorld({ config, Runtime = Edge, atEnd = after } = {}) {
  const secrets = newSecrets();
  const backend = await startBackend(secrets.VXP_BACKEND_SECRETS);
  const port = await freePort();
  const edge = new Runtime({
    port,
    secrets,
    config: {
      ...testConfig({ origin: `http://127.0.0.1:${port}`, backendUrl: backend.url }),
      ...config,
    },
    serviceBindings: { BACKEND: backend.handle },
  });
  const running = [edge, backend];
  const closeAll = () => Promise.all(running.map((server) => server.close()));
  await edge.start().catch(async (error) => {
    await closeAll();
    throw error;
  });
  atEnd(closeAll);

  async function newAgent(options) {
    const started = await Agent.start(edge, options);
    running.push(started);
    return started;
  }
  const company = companyClient(edge);
  const agent = await newAgent();

  /**
   * The agent asks and a new customer approves; the code is not yet redeemed. Options: `actions`,
   * `limits`, `capability: true`, the `decision`'s members, and an existing `customer` or `user`.
   */
  async function approve(options = {}) {
    const { customer = unique("customer"), user = await agent.user(), capability } = options;
    const details = [
      relationshipEntry(options),
      ...(capability ? [capabilityEntry(loanOf(customer))] : []),
    ];
    const device = ok(await user.agent.requestConsent(details));
    const decided = ok(await company.decide(device.user_code, customer, options.decision));
    return { customer, user, device, decided };
  }

  /** A relationship in force. It takes the options of `approve`. */
  async function establish(options) {
    const approval = await approve(options);
    const tokens = ok(await approval.user.redeem(approval.device));
    const [granted] = tokens.relationships;
    const path = `/relationships/${granted.relationship_id}`;
    return {
      ...approval,
      tokens,
      granted,
      id: granted.relationship_id,
      /** The same under the company's API and under the VXP endpoint. */
      path,
      /** Sends a question, unless `members` says otherwise. */
      send: (members, headers) =>
        company.send(path, requestBody(approval.customer, members), headers),
      remaining: async () => ok(await company.get(path)).remaining,
    };
  }

  /** An outbox record as it stands, or as soon as `holds(record)`. */
  const outbox = ({ outbox_id }, holds = () => true) =>
    eventually(async () => {
      const record = ok(await company.get(`/outbox/${outbox_id}`));
      if (!holds(record)) throw new Error(`The record is ${JSON.stringify(record)}`);
      return record;
    });

  return { edge, backend, company, agent, newAgent, approve, establish, outbox };
}
