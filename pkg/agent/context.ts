import { decodeJwt } from "jose";
import { KeysUnavailableError } from "vxp-relationship/verify";
import { AgentError } from "./error.ts";
import type { Identity } from "./identity.ts";
import type { Records } from "./records.ts";
import { now } from "./time.ts";
import type { Link, Message } from "./types.ts";

/** What every part of one agent shares. */
export interface Context {
  records: Records;
  identity: Identity;
  onMessage(message: Message): unknown;
  atLeastOnce: boolean;
  retentionSeconds: number | undefined;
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

/** What the clock rules need to know of a message that the verifier refused. */
export function withLead(verdict: { error: string }, jws: unknown): object {
  if (verdict.error !== "not_yet_valid") return verdict;
  return { ...verdict, ahead: Math.max(0, (decodeJwt(String(jws)).iat ?? 0) - now()) };
}
