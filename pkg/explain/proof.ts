// What a proof does and does not establish.

import type { ProofVerdict, ValidProof } from "vxp-relationship/verify";
import { stepsOf } from "./chain.ts";
import { reportFailure, reportUnchecked } from "./failures.ts";
import type { Fact, Report } from "./report.ts";
import { asObject, payloadOf, textOf, type Json } from "./values.ts";

const ENDINGS: Record<ValidProof["final_state"], [headline: string, summary: string]> = {
  succeeded: [
    "the operation succeeded",
    "The terms were approved, carried out, and read back from the company's system.",
  ],
  failed: ["the operation failed", "The company states that the change was not made."],
  cancelled: ["the operation was cancelled", "The company states that it was called off."],
  expired: ["the offer expired", "The company states that its terms ran out."],
  unknown: [
    "the outcome is not known",
    "The change may or may not have been made. A later copy of the proof may settle it.",
  ],
  revoked: [
    "the company withdrew its outcome",
    "Do not rely on the outcome that it signed before.",
  ],
};

const ASSURANCES: Record<string, string> = {
  issuer_key_attested:
    "Every statement is signed by a key that the company publishes, and none was altered, reordered or taken from between the others.",
  operator_observed: "The operator sent the approved terms for execution, once.",
  operator_reported_read_back: "The operator read the result back, and reports that it matched.",
  operator_reported_channel_approval:
    "The operator reports that the person approved through the company's own channel.",
  operator_reported_agent_approval: "The operator reports that the agent accepted these terms.",
};

const sentences = (...lines: (string | false | undefined)[]) =>
  lines.filter((line) => typeof line === "string");

function establishes(verdict: ValidProof): string[] {
  return sentences(
    ...verdict.derived_assurance.map((level) => ASSURANCES[level]),
    verdict.operation &&
      "The terms and the result's summary that you gave are the ones that were signed.",
    verdict.log_inclusion === "ok" &&
      "Every statement is in the operator's log, whose history has not been rewritten since.",
  );
}

function leavesOpen(verdict: ValidProof): string[] {
  return sentences(
    verdict.custody_declared === "operator_hosted"
      ? "That anyone independent agrees. The operator, which runs the company's service for agents, holds both keys."
      : "That anyone independent agrees. Only the company and its operator sign.",
    verdict.approval === "agent_asserted" &&
      "That the person really approved. That rests on the agent's word.",
    !verdict.operation &&
      "What the terms were. The proof holds only their digest: add the operation to compare them.",
    "What happened outside the company's system, or that the times are right.",
    "That this is the last word. A correction may have followed this copy.",
  );
}

/** Lists the facts of an operation. Pass only an operation that the verdict vouches for. */
function operationFacts(operation: Json, { revision }: ValidProof): Fact[] {
  const proposal = asObject(operation.proposal ?? operation);
  const label = proposal.revision === revision ? "Approved terms" : "Terms, not approved";
  return [[label, textOf(proposal.summary)]];
}

/** `verdict` must be the one that `verifyProof` gave for this proof and this `operation`. */
export function reportProof(
  proof: { op?: unknown; statements?: unknown },
  verdict: ProofVerdict,
  operation?: Json,
): Report {
  const chain = stepsOf(proof, verdict);
  if (!verdict.valid) {
    if (verdict.error === "issuer_not_anchored") return reportUnchecked("proof", verdict);
    return { ...reportFailure("proof", verdict), chain };
  }
  const [ending, summary] = ENDINGS[verdict.final_state];
  const { aud, user } = payloadOf([proof.statements].flat()[0]);
  return {
    kind: "proof",
    status: "valid",
    headline: `This proof is genuine: ${ending}`,
    summary,
    facts: [
      ...(operation && verdict.operation ? operationFacts(operation, verdict) : []),
      ["Company", verdict.company],
      ["Agent", textOf(aud)],
      ["Person", `${textOf(user)} (the agent's name for them)`],
      ["Operation", textOf(proof.op)],
    ],
    chain,
    establishes: establishes(verdict),
    leavesOpen: leavesOpen(verdict),
    verdict,
  };
}
