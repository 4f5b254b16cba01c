// A proof's statements as the steps of a story.

import type { ProofVerdict } from "vxp-relationship/verify";
import type { Step } from "./report.ts";
import {
  asObject,
  counted,
  entryOf,
  listOf,
  payloadOf,
  textOf,
  timeOf,
  type Json,
} from "./values.ts";

const MAX_STEPS = 512;

const STATES: Record<string, string> = {
  succeeded: "it succeeded",
  failed: "it failed",
  cancelled: "it was cancelled",
  expired: "it expired",
  unknown: "not known",
};

const APPROVALS: Record<string, string> = {
  agent_asserted: "The agent said so. The company did not ask the person itself.",
  company_channel: "Through the company's own channel, with a code that matches the terms.",
};

const labelled = (label: string, value: unknown) =>
  value !== undefined && `${label}: ${textOf(value)}`;
const stated = (label: string, state: unknown) =>
  `${label}: ${entryOf(STATES, state) ?? "not shown"}`;

function readBack({ method, matches_terms, observed }: Json) {
  if (method === "none") return ["The result could not be read back"];
  const { _sd: hidden, ...shown } = asObject(observed);
  const reading = method === "manual" ? "A check by hand" : "The company's system";
  return [
    `${reading} ${matches_terms ? "matched" : "did not match"} the terms`,
    ...Object.entries(shown).map(([name, value]) => labelled(name, value)),
    Array.isArray(hidden) && `${counted(hidden.length, "personal detail")}, not shown here`,
  ];
}

/**
 * For each kind of statement: its name, and a function that makes a title and details from its body.
 */
const KINDS: Record<string, [name: string, tell: (body: Json) => unknown[]]> = {
  request: ["Request", () => ["The operation was opened"]],
  terms: [
    "Terms",
    (body) => [
      `The company offered terms, revision ${textOf(body.revision)}`,
      labelled("Capability", body.capability),
      asObject(body.commitment).mode === "conditional" &&
        `Conditional on ${listOf(asObject(body.commitment).requires)}.`,
      body.company_review_required === true && "Its staff must review them too.",
    ],
  ],
  counter: ["Counter-offer", () => ["The agent asked for other terms"]],
  user_approval: [
    "Approval",
    (body) =>
      body.basis === "standing_permission"
        ? [`The agent accepted revision ${textOf(body.revision)}`, "Under a standing permission."]
        : [
            `The person approved revision ${textOf(body.revision)}`,
            entryOf(APPROVALS, body.method),
          ],
  ],
  company_review: [
    "Review",
    (body) => [
      `The company's staff ${textOf(body.decision ?? "reviewed")} it`,
      labelled("Role", body.role),
    ],
  ],
  execution: ["Execution", () => ["It was sent to the company's system, once"]],
  read_back: ["Read-back", readBack],
  outcome: ["Outcome", (body) => [stated("Outcome", body.state)]],
  correction: [
    "Correction",
    (body) => [stated("Correction", body.state), labelled("Reason", body.reason)],
  ],
  revocation: [
    "Revocation",
    (body) => ["The company withdrew its last word", labelled("Reason", body.reason)],
  ],
};

/** `verdict` must be the one that `verifyProof` gave for this proof. */
export function stepsOf(proof: { statements?: unknown }, verdict: ProofVerdict): Step[] {
  const statements = Array.isArray(proof.statements) ? proof.statements.slice(0, MAX_STEPS) : [];
  // A chain is found to lack its outcome only after every statement has passed.
  const holds = verdict.valid || verdict.error === "no_outcome";
  return statements.map((statement, seq) => {
    const { kind, iss, company, iat, body } = payloadOf(statement);
    const [name = "Unreadable statement", tell] = entryOf(KINDS, kind) ?? [];
    if (!holds)
      return { title: name, state: seq === verdict.seq ? "failed" : "unproven", details: [] };
    const lines = tell?.(asObject(body)).filter((line) => typeof line === "string") ?? [];
    const [title = name, ...details] = lines;
    const signer = iss === company ? "company" : "operator";
    return { title, state: "proven", signer, time: timeOf(iat), details };
  });
}
