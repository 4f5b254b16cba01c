/** What `GET /consents/{user_code}` of the company's API answers. Pass it on unchanged. */
export interface ConsentView {
  view_id: string;
  status: "pending" | "expired" | "decided" | "wrong_account";
  locale: string;
  company: string;
  title: string;
  message: string;
  /** Only while pending. */
  prompt: { unsent: string; changed: string; [member: string]: unknown } | null;
}

/** The person's part of a decision. The company's server adds `customer_id` and `evidence`. */
export interface Decision {
  approved: boolean;
  relationship:
    boolean | { actions: string[]; limits: { max_per_day: number; duration_seconds: number } };
  view_id: string;
}

/** The person chose. Unless it is cancelled or answered, the element then sends the decision. */
export class DecisionEvent extends CustomEvent<Decision> {
  response: Promise<Response> | undefined;

  constructor(detail: Decision) {
    super("vxp-decision", { detail, bubbles: true, composed: true, cancelable: true });
  }

  /** Sends the decision your own way. The element shows the outcome, or that it failed. */
  respondWith(response: Response | Promise<Response>): void {
    this.response = Promise.resolve(response);
  }
}

export interface ConsentEventMap {
  "vxp-decision": DecisionEvent;
  /** The server took the decision. */
  "vxp-decided": CustomEvent<Decision>;
  "vxp-error": CustomEvent<Error & { code: string }>;
}
