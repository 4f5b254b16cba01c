// The commands that change keys, agents' statuses and the pause.

import type { Scope } from "../../company/records.ts";
import { UsageError } from "../command.ts";
import { warn } from "../terminal.ts";
import { supportCommand } from "./frame.ts";

const SPREAD = "This holds everywhere within 30 seconds.";

const statusCommand = (name: string, status: "allowed" | "blocked", summary: string) =>
  supportCommand({
    summary,
    help: `Usage: vxp ${name} CLIENT_ID [OPTIONS]\n\n  --reason TEXT   For your colleagues. The agent never sees it`,
    argument: "agent's client_id",
    options: { reason: { type: "string" } },

    async run({ client, id, values, show }) {
      const agent = await client.setAgentStatus(id, { status, reason: values.reason });
      show(agent, [
        `${agent.client_id} is ${agent.status}, with ${agent.relationships} relationships in force. ${SPREAD}`,
      ]);
    },
  });

export const block = statusCommand("block", "blocked", "Block an agent");
export const allow = statusCommand("allow", "allowed", "Allow an agent, or unblock it");

const pauseCommand = (name: string, paused: boolean, summary: string) =>
  supportCommand({
    summary,
    help: `Usage: vxp ${name} [OPTIONS]\n\nDeadlines, revocations and erasures go on during a pause.\n`,

    async run({ client, show }) {
      const after = await client.setPause(paused);
      show(after, [
        `The service is ${after.paused ? `paused, since ${after.since}` : "running"}. ${SPREAD}`,
      ]);
    },
  });

export const pause = pauseCommand("pause", true, "Start no delivery or execution");
export const resume = pauseCommand("resume", false, "End the pause");

export const createKey = supportCommand({
  summary: "Make an API key with less power",
  help: `Usage: vxp create-key NAME --scopes LIST [OPTIONS]

It prints the key, once. "vxp list keys" shows the others.

  --scopes LIST   Some of read, send, consent, revoke, review, privacy, metrics, admin
  --expires TIME  When it ends, in RFC 3339`,
  argument: "name for the key",
  options: { scopes: { type: "string", multiple: true }, expires: { type: "string" } },

  async run({ client, id: name, values, show }) {
    const scopes = values.scopes
      ?.join(",")
      .toLowerCase()
      .match(/[^\s,]+/g) as Scope[] | undefined;
    if (!scopes) throw new UsageError("say what the key may do, with --scopes");
    const created = await client.createKey({ name, scopes, expires_at: values.expires });
    show(created, [created.key]);
    warn(`That is ${created.key_id}. Store it now: it cannot be shown again.`);
  },
});

export const revokeKey = supportCommand({
  summary: "Revoke an API key",
  help: 'Usage: vxp revoke-key KEY_ID [OPTIONS]\n\n"vxp list keys" gives the ids.\n',
  argument: "key's id",

  async run({ client, id, show }) {
    const key = await client.revokeKey(id);
    show(key, [`The key "${key.name}" is revoked. ${SPREAD}`]);
  },
});
