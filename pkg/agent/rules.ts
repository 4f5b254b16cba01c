// The rules of src/agent, by name.

import { agentWasm } from "#agent-wasm";
import { apply, initSync } from "../wasm/agent.js";
import { type ErrorBody, refusal } from "./error.ts";
import type { Company, Message, Standing } from "./types.ts";

interface Outputs {
  discover: { missing?: string; company?: Company };
  followRedirect: string | null;
  checkClock: null;
  present: Omit<Standing, "sent_at">;
  checkPage: null;
  checkGrant: null;
  readEnvelope: { iss: string; rel: string };
  refuseInvalid: never;
  arrival: number;
  admit: { message: Pick<Message, "kind" | "summary">; allowance: unknown };
  readProposal: { terms_digest: string; signed: boolean };
  checkApproval: null;
}

let started: unknown;

/** Takes an object or its JSON text. Throws the rule's refusal as an `AgentError`. */
export function rule<Name extends keyof Outputs>(
  name: Name,
  input: object | string,
): Outputs[Name] {
  started ??= initSync({ module: agentWasm() });
  try {
    return apply(name, typeof input === "string" ? input : JSON.stringify(input));
  } catch (thrown) {
    if (thrown instanceof Error) throw thrown;
    const { status, ...body } = thrown as ErrorBody & { status: number };
    throw refusal(status, body);
  }
}
