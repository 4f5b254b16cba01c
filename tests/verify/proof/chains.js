// Statements that are each well signed, in right and wrong company. Cases are as in statements.js.

import { EXECUTED, SUCCESS, UNKNOWN } from "./company.js";
import { displayCode } from "./format.js";

const chain =
  (...steps) =>
  (company) =>
    company.proof(steps);
const changed = (seq, body, payload) =>
  chain(...SUCCESS.with(seq, [SUCCESS[seq], body, { payload }]));
const ended = (state) => ["outcome", { state }];

const PROPOSED = ["request", "terms"];
const APPROVED = [...PROPOSED, "user_approval"];
const TO_REVIEW = ["request", ["terms", { company_review_required: true }], "user_approval"];
const DENIED = [...TO_REVIEW, ["company_review", { decision: "denied" }]];
const RUN = SUCCESS.slice(3);
const DIFFERS = ["read_back", { matches_terms: false }];
const OTHER = { terms_digest: "sha-256:other" };

const throughChannel = (codeOf) => (company) =>
  changed(2, { method: "company_channel", display_code: codeOf(company.termsDigest()) })(company);

// prettier-ignore
export const CHAINS = [
  ["a plain success", "succeeded", chain(...SUCCESS)],
  ["counters and a second revision", "succeeded", chain(...PROPOSED, "counter", "counter", ...SUCCESS.slice(1))],
  ["an approved review", "succeeded", chain(...TO_REVIEW, "company_review", ...RUN)],
  ["an approval through the company's channel", "succeeded", throughChannel(displayCode)],
  ["a denied review", "failed", chain(...DENIED, ended("failed"))],
  ["terms that nobody approved", "expired", chain(...PROPOSED, ended("expired"))],
  ["an uncertain effect", "unknown", chain(...UNKNOWN)],
  ["a correction after a read-back", "succeeded", chain(...UNKNOWN, "read_back", "correction")],
  ["a revocation", "revoked", chain(...SUCCESS, "revocation")],
  ["a correction of a revocation", "failed", chain(...SUCCESS, "revocation", ["correction", { state: "failed" }])],
  ["true for seq 1", "succeeded", changed(1, {}, { seq: true })],

  ["another version", "bad_version at 2", changed(2, {}, { v: "0.2", company: "x" })],
  ["another company", "company_mismatch at 2", changed(2, {}, { company: "x", op: "x" })],
  ["another operation", "op_mismatch at 2", changed(2, {}, { op: "x", aud: "x" })],
  ["another agent", "aud_mismatch at 2", changed(2, {}, { aud: "x", user: "x" })],
  ["another person", "user_mismatch at 2", changed(2, {}, { user: "x", seq: 3 })],
  ["a skipped number", "seq_error at 2", changed(2, {}, { seq: 3, prev: null })],
  ["another predecessor", "chain_broken at 2", changed(2, {}, { prev: null, body: [] })],
  ["a predecessor of the first", "chain_broken at 0", changed(0, {}, { prev: "x" })],
  ["an array for a body", "bad_body at 2", changed(2, {}, { body: [] })],
  ["a second outcome", "after_final at 5", chain(...UNKNOWN, ended("failed"))],
  ["no request", "order_violation at 0", chain("terms")],
  ["a second request", "order_violation at 1", chain("request", "request")],

  ["a skipped revision", "revision_error at 1", changed(1, { revision: 2 })],
  ["terms after the approval", "revision_error at 3", chain(...APPROVED, "terms")],
  ["terms silent on review", "bad_terms at 1", changed(1, { company_review_required: undefined })],
  ["a term to read back twice", "bad_terms at 1", changed(1, { read_back_terms: ["date", "date"] })],
  ["a counter after the approval", "order_violation at 3", chain(...APPROVED, "counter")],
  ["a counter before any terms", "revision_error at 1", chain("request", "counter")],
  ["a counter to old terms", "revision_error at 3", chain(...PROPOSED, "terms", ["counter", { base_revision: 1 }])],

  ["an approval of nothing", "order_violation at 1", chain("request", "user_approval")],
  ["a second approval", "order_violation at 3", chain(...APPROVED, "user_approval")],
  ["an approval of old terms", "approval_not_latest_revision at 3",
    chain(...PROPOSED, "terms", ["user_approval", { revision: 1 }])],
  ["an approval of other terms", "approval_terms_mismatch at 2", changed(2, OTHER)],
  ["an unknown way to approve", "bad_approval_method at 2", changed(2, { method: "silence" })],
  ["another code on the person's screen", "display_code_mismatch at 2", throughChannel((it) => displayCode(`${it}.`))],

  ["a review before the approval", "order_violation at 2", chain(...PROPOSED, "company_review")],
  ["a review after the execution", "order_violation at 4", chain(...EXECUTED, "company_review")],
  ["a second review", "order_violation at 4", chain(...DENIED, "company_review")],
  ["a review of other terms", "order_violation at 3", chain(...APPROVED, ["company_review", OTHER])],
  ["an unknown decision", "bad_decision at 3", chain(...APPROVED, ["company_review", { decision: "maybe" }])],

  ["an execution without approval", "order_violation at 2", chain(...PROPOSED, "execution")],
  ["a second execution", "order_violation at 4", chain(...EXECUTED, "execution")],
  ["an execution without its review", "order_violation at 3", chain(...TO_REVIEW, "execution")],
  ["an execution after a denial", "order_violation at 4", chain(...DENIED, "execution")],
  ["an execution of other terms", "execution_terms_mismatch at 3", changed(3, OTHER)],
  ["a read-back before the execution", "order_violation at 3", chain(...APPROVED, "read_back")],
  ["an unknown way to read back", "bad_read_back at 4", changed(4, { method: "guess" })],
  ["a read-back that does not say", "bad_read_back at 4", changed(4, { matches_terms: "yes" })],

  ["an outcome of no terms", "order_violation at 1", chain("request", ended("failed"))],
  ["an outcome of other terms", "outcome_terms_mismatch at 5", changed(5, OTHER)],
  ["an unknown state", "bad_state at 5", changed(5, { state: "revoked" })],
  ["a cancellation after a denial", "outcome_after_denial at 4", chain(...DENIED, ended("cancelled"))],
  ["success with no read-back", "succeeded_without_matching_read_back at 4", chain(...EXECUTED, "outcome")],
  ["success on a manual read-back", "succeeded_without_matching_read_back at 5", changed(4, { method: "manual" })],
  ["success though the last read-back differs", "succeeded_without_matching_read_back at 6",
    chain(...EXECUTED, "read_back", DIFFERS, "outcome")],
  ["success with a term unread", "read_back_incomplete at 5", changed(4, { observed: { date: "x" } })],
  ["success with nothing to read", "read_back_incomplete at 5", changed(1, { read_back_terms: [] })],

  ["a correction of nothing", "order_violation at 4", chain(...EXECUTED, "correction")],
  ["a correction of something else", "order_violation at 5", chain(...UNKNOWN, ["correction", { corrects: "x" }])],
  ["a revocation of something else", "order_violation at 6", chain(...SUCCESS, ["revocation", { revokes: "x" }])],
  ["a correction to an unknown state", "bad_state at 5", chain(...UNKNOWN, ["correction", { state: "fine" }])],
  ["a correction on an older read-back", "correction_without_read_back at 6",
    chain(...EXECUTED, "read_back", ended("unknown"), "correction")],
  ["a correction on a read-back that differs", "correction_without_read_back at 6", chain(...UNKNOWN, DIFFERS, "correction")],
  ["a correction with a term unread", "read_back_incomplete at 6",
    chain(...UNKNOWN, ["read_back", { observed: {} }], "correction")],
  ["an operation that has not ended", "no_outcome", chain(...EXECUTED)],
  ["a PACT receipt that nobody gave", "pact_receipt_mismatch at 0", changed(0, { pact_proposal_receipt: "x" })],
];
