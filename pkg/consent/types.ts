/** What `GET /consents/{user_code}` of the company's API answers. Pass it on unchanged. */
export interface ConsentView {
  view_id: string;
  status: "pending" | "expired" | "decided" | "wrong_account";
  locale: string;
  company: string;
  title: string;
  message: string;
  /** The prompt is present only while the request is pending. */
  prompt: { unsent: string; changed: string; [member: string]: unknown } | null;
}

/** The person's part of a decision. The company's server adds `customer_id` and `evidence`. */
export interface Decision {
  approved: boolean;
  relationship:
    boolean | { actions: string[]; limits: { max_per_day: number; duration_seconds: number } };
  view_id: string;
}

/** What `GET /customers/{id}/overview` of the company's API answers. Pass it on unchanged. */
export interface Overview {
  locale: string;
  title: string;
  message: string;
  agents: { name: string | null; host: string; status: string; [member: string]: unknown }[];
  unsent: string;
}

/** What the person wants ended. A delegation takes its relationship with it. */
export type Revocation = { relationship_id: string } | { delegation_id: string };

/** The person chose. Unless it is cancelled or answered, the element then sends the choice. */
export class ChoiceEvent<Choice> extends CustomEvent<Choice> {
  response: Promise<Response> | undefined;

  constructor(type: string, detail: Choice) {
    super(type, { detail, bubbles: true, composed: true, cancelable: true });
  }

  /** Sends the choice your own way. The element shows the outcome, or that it failed. */
  respondWith(response: Response | Promise<Response>): void {
    this.response = Promise.resolve(response);
  }
}

export class DecisionEvent extends ChoiceEvent<Decision> {
  constructor(detail: Decision) {
    super("vxp-decision", detail);
  }
}

export class RevocationEvent extends ChoiceEvent<Revocation> {
  constructor(detail: Revocation) {
    super("vxp-revocation", detail);
  }
}

export interface ConsentEventMap {
  "vxp-decision": DecisionEvent;
  /** The server took the decision. */
  "vxp-decided": CustomEvent<Decision>;
  "vxp-revocation": RevocationEvent;
  /** The server took the revocation. */
  "vxp-revoked": CustomEvent<Revocation>;
  "vxp-error": CustomEvent<Error & { code: string }>;
}
