// The rows that every example company keeps.

export type Customer = { id: string; name: string; phone: string; email: string };

/** A question or a proposal put to a customer's agent. */
export type SentRequest = {
  id: string;
  relationship_id: string;
  kind: "question" | "proposal";
  target_id: string;
  /** Null until the edge has answered the call. */
  outbox_id: string | null;
  /** `open`, `refused`, or the state in which the question or the operation ended. */
  state: string;
  /** The option chosen, or why it was refused or failed. */
  outcome: string | null;
};
