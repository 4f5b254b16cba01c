// Which check failed, in plain words.

import type { InvalidProof, Verdict } from "vxp-relationship/verify";
import { isForeign, type JsonDocument, type Lookalike } from "./recognise.ts";
import { NO_DETAILS, type Report } from "./report.ts";
import { textOf } from "./values.ts";

/** Each sentence with the codes that it explains. */
const CAUSES: Record<string, string> = {
  "It is damaged or incomplete. Check that all of it was copied.":
    "malformed_message malformed_input not_sd_jwt non_canonical_encoding bad_body missing_jti",
  "It is not signed in the way that VXP requires.": "unsupported_algorithm bad_header",
  "It is another kind of message than it is presented as.": "wrong_type",
  "It is signed with a key that the company does not publish. It is forged, or the key was withdrawn.":
    "unknown_key",
  "The signature does not match. It was altered, forged, or not copied whole.":
    "invalid_signature signature_invalid",
  "It is not from the company that you named.": "wrong_issuer unknown_issuer company_mismatch",
  "It is addressed to another agent.": "wrong_audience aud_mismatch",
  "It is about another person.": "wrong_subject user_mismatch",
  "It has expired.": "message_expired",
  "The agreement has expired.": "relationship_expired",
  "It is dated in the future. Check this device's clock.": "not_yet_valid",
  "The details beside the agreement are not those that were signed.": "unsigned_mismatch",
  "The agreement that came with it is not valid.": "invalid_agreement",
  "It does not belong to the agreement that came with it.": "relationship_mismatch",
  "The agreement does not allow this action.": "action_not_authorized",

  "The company's metadata points to an address that is not https.": "insecure_url",
  "It is in a version of the format that this verifier does not know.": "bad_version",
  "The operation has not ended, or the end of the proof is missing.": "no_outcome",
  "Its JSON could be read in more than one way.":
    "duplicate_member number_out_of_profile lone_surrogate non_canonical_payload",
  "A statement is signed by a party that may not make it.": "role_mismatch",
  "The personal details attached to a statement are not those that were signed.":
    "disclosure_digest_mismatch",
  "The personal details of a statement are attached wrongly.":
    "bad_sd_alg bad_sd disclosure_repeated disclosure_malformed sd_digest_repeated disclosure_bad_name disclosure_claim_exists",
  "Details that should be hidden could be guessed.": "weak_salt weak_terms_salt",
  "It mixes different operations.": "op_mismatch",
  "A statement was removed, replaced or moved.": "seq_error chain_broken",
  "A step comes where it is not allowed.": "after_final order_violation revision_error",
  "A statement says something that the format does not allow.":
    "bad_terms bad_approval_method bad_decision bad_read_back bad_state",
  "What was approved is not the latest terms.":
    "approval_not_latest_revision approval_terms_mismatch display_code_mismatch",
  "What was carried out is not what was approved.": "execution_terms_mismatch",
  "The outcome is about other terms.": "outcome_terms_mismatch",
  "The company's review denied it, yet the outcome is not a failure.": "outcome_after_denial",
  "It claims success without a matching read-back from the company's system.":
    "succeeded_without_matching_read_back correction_without_read_back",
  "It claims success, but not every term is shown to have been read back.": "read_back_incomplete",
  "The log's checkpoint is not from the company's log.":
    "checkpoint_signature_invalid log_origin_mismatch",
  "A statement is not in the log that the proof cites.":
    "log_inclusion_missing log_bad_leaf log_inclusion_failed",
  "The log now shows another history than the one in this proof.": "equivocation_detected",
  "It is the proof of another operation than the one given.": "operation_id_mismatch",
  "The terms that you gave are not those that the company signed.":
    "operation_revision_unknown operation_terms_mismatch",
  "What was read back differs from the terms that you gave.": "read_back_terms_mismatch",
  "The operation that you gave ended otherwise than the proof says. One of them may be an older copy.":
    "operation_state_mismatch operation_result_mismatch",
  "It cites a PACT receipt, which this verifier cannot check.": "pact_receipt_mismatch",
};

function causeOf(error: string): string {
  const [code = ""] = error.split(":");
  const cause = Object.entries(CAUSES).find(([, codes]) => codes.split(" ").includes(code));
  return cause?.[0] ?? "It failed a check.";
}

export function reportFailure(
  kind: Report["kind"],
  verdict: Extract<Verdict<unknown>, { valid: false }> | InvalidProof,
): Report {
  const { error, description } = verdict;
  const place = "seq" in verdict && verdict.seq !== null ? `, at step ${verdict.seq + 1}` : "";
  return {
    ...NO_DETAILS,
    kind,
    status: "invalid",
    headline: `This ${kind} is ${error === "no_outcome" ? "not finished" : "not valid"}`,
    summary: causeOf(error),
    facts: [["Failed check", error + place + (description ? `: ${description}` : "")]],
    verdict,
  };
}

export function reportUnchecked(
  kind: Report["kind"],
  verdict: Report["verdict"] & { description?: string },
): Report {
  return {
    ...NO_DETAILS,
    kind,
    status: "unchecked",
    headline: `This ${kind} could not be checked`,
    summary: `The company's keys could not be had, which says nothing about the ${kind}. Check the company's name, or try again later.`,
    facts: [["Cause", verdict.description ?? ""]],
    verdict,
  };
}

export function reportLookalike(found: Lookalike): Report {
  const kind = found.resembles ?? "message";
  if (found.typ === undefined) {
    const description = "its header cannot be read";
    return reportFailure(kind, { valid: false, error: "malformed_message", description });
  }
  const description = `it is signed as “${textOf(found.typ)}”`;
  if (!isForeign(found)) {
    return reportFailure(kind, { valid: false, error: "wrong_type", description });
  }
  return {
    ...reportUnchecked(kind, { error: "other_type", description }),
    summary: "It is not an agreement, a request, a receipt or a proof.",
  };
}

export function reportLoneOperation({ value }: JsonDocument): Report {
  const description = `no proof here is about ${textOf(value.operation_id)}`;
  return {
    ...reportUnchecked("operation", { error: "no_proof", description }),
    summary: "An operation is not signed. Only its proof can vouch for it.",
    alone: "It stands alone: its proof is not among these documents.",
  };
}
