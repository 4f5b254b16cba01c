import { KeysUnavailableError } from "vxp-relationship/verify";
import { AgentError } from "./error.ts";
import type { Identity } from "./identity.ts";
import type { Records } from "./records.ts";
import type { Link, Message } from "./types.ts";

/** What every part of one agent shares. */
export interface Context {
  records: Records;
  identity: Identity;
  onMessage(message: Message): unknown;
}

/** The verifier's options for what a link's company signs. */
export function parties({ identity }: Context, { company, subject }: Link) {
  return { issuer: company.issuer, clientId: identity.clientId, subject };
}

/** Rethrows the verifier's error, as an `AgentError` if the company's keys could not be fetched. */
export function withoutKeys(error: unknown): never {
  if (!(error instanceof KeysUnavailableError)) throw error;
  throw new AgentError(503, "relationship_keys_unavailable", error.message);
}
