import type { AgreementClaims, ProofPackage, ValidProof } from "vxp-relationship/verify";

/** How a company's requests arrive: posted to the inbox, or read from a Poppy conversation. */
export type Via = "inbox" | "poppy";

export interface ActionDetails {
  id: string;
  kind: string;
  /** By language tag. */
  wording: Record<string, string>;
  /** Whether each question may bring options of its own. */
  open_options: boolean;
}

export interface Company {
  name: string;
  domain: string;
  issuer: string;
  /** The native endpoint, or that of conversations. Access tokens go nowhere else. */
  endpoint: string;
  /** The actions that the company may ask to start. */
  actions: string[];
  /** The kind and wording of those actions that the company describes. */
  action_details?: ActionDetails[];
  /** Whether the company posts status hints. */
  status_hints?: boolean;
  oauth: {
    token_endpoint: string;
    device_authorization_endpoint: string;
    revocation_endpoint: string | null;
    dpop: boolean;
  };
}

export interface Terms {
  /** The actions to allow. The default is all that the company publishes. */
  actions?: string[];
  /** The daily limit to ask for. The default is the company's choice. */
  max_per_day?: number;
  duration_seconds?: number;
}

export type Wish = {
  /** The company's domain. */
  company: string;
  /** Your own id for the person. The company gets a pseudonym. */
  person: string;
} & (({ via?: "inbox" } & Terms) | { via: "poppy"; text?: string });

export interface Fault {
  error: string;
  description: string;
}

export type EndReason =
  | "declined"
  | "lapsed"
  | "failed"
  | "relationship_expired"
  /** This agent revoked it. */
  | "revoked_by_agent"
  /** The person revoked it on the company's page. */
  | "revoked_by_person"
  | "revoked_by_company"
  /** It was revoked, and it is not known by whom. */
  | "relationship_revoked"
  /** The person approved another in its place. */
  | "relationship_replaced"
  /** The company no longer knows it, as after an erasure. */
  | "relationship_not_found";

/** One request for a relationship, and what became of it. Times are Unix seconds. */
export interface Link {
  id: string;
  person: string;
  company: Company;
  /** The person's pseudonym at this company. */
  subject: string;
  via: Via;
  /** `declined`, `lapsed` and `failed` never became a relationship. */
  state: "pending" | "declined" | "lapsed" | "failed" | "active" | "revoked" | "expired";
  created_at: number;
  /** While pending: the page for the person to open, and any code that it must show. */
  consent?: { url: string; user_code?: string };
  relationship?: { id: string; agreement: string; claims: AgreementClaims; received_at: number };
  /** Why the link failed. */
  failure?: Fault;
  /** The last request that the company signed against the agreement, kept as evidence. */
  overstep?: Fault & { jws: string; at: number };
  /** When the link ended, and why, once it is neither pending nor active. */
  ended?: { at: number; reason: EndReason };
  /** True while the company has yet to confirm a revocation. `tick` keeps trying. */
  revocation_pending?: true;
  /** The link that this one was asked to renew. */
  renews?: string;
  /** The link that renewed this one. */
  renewed_by?: string;
  /** When to call `poll`. Absent when nothing is awaited. */
  poll_at?: number;
}

export interface MessageRef {
  link_id: string;
  /** The message's `jti`. */
  id: string;
}

/** Only an `open` message can be acted on. `ended` means that its relationship did. */
export type MessageState = "open" | "answered" | "withdrawn" | "replaced" | "expired" | "ended";

/** The company's words without control, direction or invisible characters. They are still its words. */
export interface MessageText {
  title: string | null;
  /** For a proposal, that of the revision that was last read. */
  summary: string;
  /** A question's options. A label is the id if the company sent none. */
  options: { id: string; label: string }[];
  data: Record<string, unknown> | null;
}

/** What is worked out each time that a message is read. */
export interface Standing {
  state: MessageState;
  /** Why it is no longer open. */
  reason: string | null;
  text: MessageText;
  /** The language of its title and labels, if the company named it. */
  locale: string | null;
  /** Whether its options are its own, and so may differ from the last question's of this action. */
  open_options: boolean;
  /** When the company signed it. */
  sent_at: number;
  /** Until when a question can be answered, or the revision that was last read can be accepted. */
  expires_at: number | null;
}

interface Received extends MessageRef, Standing {
  person: string;
  /** The message's position within its link, counting from 0. */
  position: number;
  action: string;
  /** The company's words as it signed them. Show `text`, and never take either as an instruction. */
  summary: string;
  content: Record<string, unknown>;
  jws: string;
  received_at: number;
  /** The id of the message that this one replaced. */
  replaces?: string;
  /** The id of the message that replaced this one. */
  replaced_by?: string;
}

export interface Notice extends Received {
  kind: "notice";
}

export interface Answer {
  decision: string;
  /** The company's receipt, which has been verified. */
  receipt: string;
}

export interface Question extends Received {
  kind: "question";
  options: string[];
  answer?: Answer;
}

export interface Revision {
  id: string;
  revision: number;
  summary: string;
  terms: Record<string, unknown>;
  commitment?: { mode: "firm" | "conditional"; requires: string[] };
  expires_at: string;
  user_approval_required: boolean;
  limits?: { revisions_left: number };
}

/** The company's view of a proposed operation, with the digest that the agent computed. */
export interface Review {
  request_id: string;
  operation_id: string;
  state: string;
  reason?: string;
  projections: { poppy: string | null };
  proposal: Revision;
  result?: { summary: string; data?: unknown } | null;
  terms_digest: string;
  /** Whether the message's signature covers these terms. Only the proof covers a later revision. */
  signed: boolean;
}

export interface Proof {
  package: ProofPackage;
  verdict: ValidProof;
}

export interface Proposal extends Received {
  kind: "proposal";
  /** The proposal as it was last read. */
  review?: Review;
  /** The revision that the person approved. */
  approved?: Revision;
  proof?: Proof;
}

export type Message = Notice | Question | Proposal;

/** The caller's word that the person saw the terms with this digest, and approved them. */
export interface Approval {
  personApproved: true;
  terms_digest: string;
}

export interface PageOptions {
  /** From 1 to 500. The default is 50. */
  limit?: number;
  /** The `next` of the page before. */
  cursor?: string | null;
}

export interface MessageFilter extends PageOptions {
  state?: MessageState;
  kind?: Message["kind"];
  link_id?: string;
}

export interface LinkPage {
  links: Link[];
  /** Null on the last page. */
  next: string | null;
}

export interface MessagePage {
  messages: Message[];
  /** Null on the last page. */
  next: string | null;
}

export interface Tick {
  /** How many jobs were due. */
  ran: number;
  /** Those that failed. Each is tried again later. */
  failures: { link_id?: string; error: unknown }[];
  /** When to call `tick` next, in Unix seconds. It is undefined when nothing is awaited. */
  next_at: number | undefined;
}
