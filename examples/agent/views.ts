// What the agent's server and its page say to each other.

export interface Wish {
  /** The company's domain. */
  company: string;
  /** By default, all that the company publishes. */
  actions?: string[];
  max_per_day: number;
  duration_seconds: number;
}

export interface Message {
  id: string;
  jws: string;
  /** Unix seconds. */
  received_at: number;
  answer?: { decision: string; receipt: string };
}

/** One request for a relationship, and all that came of it. */
export interface LinkView {
  id: string;
  company_name: string;
  issuer: string;
  client_id: string;
  subject: string;
  /** `declined` and `lapsed` never became a relationship. */
  state: "pending" | "declined" | "lapsed" | "active" | "revoked" | "expired";
  consent: { user_code: string; url: string };
  relationship?: { id: string; agreement: string; received_at: number };
  messages: Message[];
}
