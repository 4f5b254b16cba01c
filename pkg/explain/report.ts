// A verdict in plain words, as the verification page and `vxp verify` both show it.

import type { ProofVerdict, Verdict } from "vxp-relationship/verify";

export type MessageKind = "agreement" | "request" | "receipt";
export type Fact = [label: string, value: string];

/** One statement of a proof. */
export interface Step {
  title: string;
  /** `unproven`: the proof failed elsewhere, so nothing that this statement says is repeated. */
  state: "proven" | "failed" | "unproven";
  signer?: "company" | "operator";
  time?: string;
  details: string[];
}

export interface Report {
  /** `message`: it looks signed, but is of no kind that can be told. */
  kind: MessageKind | "proof" | "operation" | "message";
  /** `unchecked` says nothing about the document: the company's keys could not be had, say. */
  status: "valid" | "expired" | "revoked" | "invalid" | "unchecked";
  headline: string;
  summary: string;
  /** What it would have been compared with, if that was not given. */
  alone?: string;
  facts: Fact[];
  chain: Step[];
  establishes: string[];
  leavesOpen: string[];
  verdict:
    | Verdict<unknown>
    | ProofVerdict
    | { error: "keys_unavailable" | "other_type" | "no_proof"; description: string };
}

export const HEADINGS = {
  chain: "The chain",
  establishes: "It establishes",
  leavesOpen: "It does not establish",
};

export const NO_DETAILS = { facts: [], chain: [], establishes: [], leavesOpen: [] };

/** What was pasted or typed cannot be checked. The message says what to do. */
export class InputError extends Error {
  readonly field: "document" | "company" | "keys";

  constructor(field: InputError["field"], message: string) {
    super(message);
    this.field = field;
  }
}
