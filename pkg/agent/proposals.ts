// R8 and R9: reading, countering and accepting what a company proposes, and its proof.

import { type ProofPackage, verifyProof } from "vxp-relationship/verify";
import type { Context } from "./context.ts";
import { type Call, callCompany } from "./endpoint.ts";
import { AgentError } from "./error.ts";
import { isFinal } from "./indexes.ts";
import { loadLink } from "./links.ts";
import { changeMessage, loadMessage, type OfKind } from "./messages.ts";
import { rule } from "./rules.ts";
import type { Approval, Link, MessageRef, Proof, Review } from "./types.ts";

type Proposal = OfKind<"proposal">;

/** Two reads can end in the wrong order. An operation never goes back, so the later one can be told. */
function isBefore(review: Review, known: Review): boolean {
  const stageOf = ({ state }: Review) => (isFinal(state) ? 2 : state === "proposed" ? 0 : 1);
  return review.proposal.revision < known.proposal.revision || stageOf(review) < stageOf(known);
}

export class Negotiation {
  readonly #context: Context;
  readonly #link: Link;
  readonly #message: Proposal;
  readonly #request: string[];

  static async open(context: Context, ref: MessageRef): Promise<Negotiation> {
    const message = await loadMessage(context.records, ref, "proposal");
    const link = await loadLink(context.records, message.link_id);
    if (link.via === "poppy") {
      const cause = "a proposal can be acted on only in a relationship that uses the inbox";
      throw new AgentError(409, "native_profile_required", cause);
    }
    return new Negotiation(context, link, message);
  }

  private constructor(context: Context, link: Link, message: Proposal) {
    this.#context = context;
    this.#link = link;
    this.#message = message;
    this.#request = ["requests", String(message.content.request_id)];
  }

  review(approved?: string): Promise<Review> {
    return this.#view({ method: "GET", path: this.#request }, approved);
  }

  async counter(proposed_terms: object, note?: string): Promise<Review> {
    const path = ["proposals", (await this.review()).proposal.id, "counter"];
    return this.#view({ method: "POST", path, body: { proposed_terms, note } });
  }

  async accept({ terms_digest }: Approval): Promise<Review> {
    const { proposal } = await this.review(terms_digest);
    // Store the approval first, because the company may execute the change even if its answer is lost.
    await changeMessage(this.#context.records, this.#message, () => ({ approved: proposal }));
    const path = ["proposals", proposal.id, "accept"];
    return this.#view({ method: "POST", path, body: { approved_by: "user" } }, terms_digest);
  }

  decline(): Promise<Review> {
    return this.#view({ method: "POST", path: [...this.#request, "cancel"], body: {} });
  }

  async proof(): Promise<Proof> {
    const { records, identity } = this.#context;
    const review = await this.review();
    const call: Call = { method: "GET", path: [...this.#request, "proof"] };
    const proof = await callCompany<ProofPackage>(this.#context, this.#link.id, call);
    const { approved } = this.#message;
    const verdict = await verifyProof(proof, {
      issuer: this.#link.company.issuer,
      clientId: identity.clientId,
      operation: { ...review, proposal: approved ?? review.proposal },
    });
    if (!verdict.valid) {
      const { error, unavailable, description = error } = verdict;
      if (unavailable) throw new AgentError(503, "proof_keys_unavailable", description);
      if (error === "no_outcome") throw new AgentError(409, error, "it has no outcome yet");
      throw new AgentError(502, "invalid_proof", description, { verdict });
    }
    const { revision: proven, approval: method } = verdict;
    rule("checkApproval", { proven, method, accepted: approved?.revision });
    await changeMessage(records, this.#message, () => ({ proof: { package: proof, verdict } }));
    return { package: proof, verdict };
  }

  async #view(call: Call, approved?: string): Promise<Review> {
    const view = await callCompany<Review>(this.#context, this.#link.id, call);
    const announced = { issuer: this.#link.company.issuer, content: this.#message.content };
    const review = { ...view, ...rule("readProposal", { ...announced, view, approved }) };
    await changeMessage(this.#context.records, this.#message, (it) => ({
      review: it.review && isBefore(review, it.review) ? it.review : review,
    }));
    return review;
  }
}
