// What the personal agent and its page agree on.

import type { Link, Message } from "vxp-relationship/agent";
import type { ApprovalView, StandingAnswer } from "vxp-relationship/mcp";

/** The agent's one person, and the name of its one Durable Object. */
export const OWNER = "owner";
export const AUTHORIZE_PATH = "/authorize";

export interface LinkView extends Link {
  company_name: string;
  issuer: string;
  client_id: string;
}

export interface LinkWithMessages extends LinkView {
  /** Oldest first. */
  messages: Message[];
}

export interface AssistantView {
  id: string;
  name: string;
  via: "oauth" | "token";
  /** Whether the owner may approve in the assistant's own forms. */
  trusted: boolean;
  created_at: number;
}

export interface WebhookView {
  url: string;
  format: "json" | "text";
  /** The last post, with why it failed if it did. */
  last?: { at: number; failure?: string };
}

/** An assistant that asks to sign in. */
export interface Applicant {
  name: string;
  /** The domain that vouches for the name, if one does. */
  domain?: string;
  redirect_host: string;
  is_local: boolean;
}

export interface Overview {
  name: string;
  mcp_url: string;
  approvals: ApprovalView[];
  /** The messages that need the owner, the nearest deadline first. */
  waiting: Message[];
  history: Message[];
  has_more_history: boolean;
  links: LinkView[];
  standing_answers: StandingAnswer[];
  assistants: AssistantView[];
  webhook?: WebhookView;
}

/** A notice needs only to be read, and so does a proposal that came in a conversation. */
export const isOnlyToRead = ({ kind }: Message, { via }: Link) =>
  kind === "notice" || (kind === "proposal" && via === "poppy");
