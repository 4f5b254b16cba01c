// What the agent's server tells its page.

import type { Link, Message } from "vxp-relationship/agent";

export type MessageView = Message & {
  /** Why a proposal's terms or proof could not be had, at the last try. */
  trouble?: string;
};

export interface LinkView extends Link {
  company_name: string;
  issuer: string;
  client_id: string;
  messages: MessageView[];
}
