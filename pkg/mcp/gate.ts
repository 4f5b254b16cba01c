// The one way from a tool to a deed: through the person, on their page or in an elicitation.

import { CLIENT_CAPABILITIES_META_KEY, inputRequired } from "@modelcontextprotocol/server";
import { acceptedContent, createRequestStateCodec } from "@modelcontextprotocol/server";
import type { InputRequiredResult, ServerContext } from "@modelcontextprotocol/server";
import type { Storage } from "vxp-relationship/agent";
import { APPROVAL_SECONDS, type ApprovalBook, type ApprovalView } from "./approvals.ts";
import type { Deed } from "./deeds.ts";
import { sharedKey } from "./stored.ts";

const FORM = "approval";

export interface Caller {
  /** Your own id for the person, as you give it to the agent. */
  person: string;
  /** The MCP client that calls. Take all of this from its credential, never from what it says. */
  assistant?: {
    id: string;
    /** What approvals call it. */
    name: string;
    /** Whether the person has said that it shows its forms to them, and never to its model. */
    trusted?: boolean;
  };
}

export interface GateOptions {
  book: ApprovalBook;
  storage: Storage;
  urlOf(id: string): string;
  onApproval?(person: string, approval: ApprovalView & { url: string }): unknown;
  onError(error: unknown): void;
}

/** What a tool answers while the deed has not been done. */
export type Held =
  | { state: "needs_approval"; approval_url: string; next: string }
  | { state: "declined"; next: string }
  | InputRequiredResult;

const declined: Held = {
  state: "declined",
  next: "The person said no, so nothing was sent. Do not ask again. They can act on their own page.",
};

/** Only revision 2026-07-28 has the envelope. An `elicitation` that names no mode means forms. */
function showsForms({ mcpReq }: ServerContext): boolean {
  const envelope: Record<string, unknown> = mcpReq.envelope ?? {};
  const { elicitation } = (envelope[CLIENT_CAPABILITIES_META_KEY] ?? {}) as {
    elicitation?: { form?: object; url?: object };
  };
  return Boolean(elicitation && (elicitation.form || !elicitation.url));
}

/** The field has no default, because some clients fill defaults in and accept without asking. */
function formOf({ question, details }: ApprovalView) {
  const rows = details.map(([name, value]) => `${name}: ${value.replaceAll("\n", "; ")}`);
  return inputRequired.elicit({
    message: [question, ...rows].join("\n"),
    requestedSchema: {
      type: "object",
      properties: { decision: { type: "string", title: question, enum: ["deny", "approve"] } },
      required: ["decision"],
    },
  });
}

/** Gives nothing once the person has approved and the deed is done. */
export async function pass(
  { book, storage, urlOf, onApproval, onError }: GateOptions,
  { person, assistant }: Caller,
  deed: Deed,
  context: ServerContext,
): Promise<Held | undefined> {
  const { approval, isNew } = await book.ask(person, deed, assistant?.name);
  const { id } = approval;
  if (approval.state === "denied") return declined;
  const onPage: Held = {
    state: "needs_approval",
    approval_url: urlOf(id),
    next: "Give approval_url to the person. Only they can approve, and it is sent when they do. Call this tool again afterwards to learn the result.",
  };
  try {
    if (isNew) await onApproval?.(person, { ...(await book.get(person, id)), url: urlOf(id) });
  } catch (error) {
    // The model can still pass the URL on.
    onError(error);
  }
  const mayElicit = assistant?.trusted === true && showsForms(context);
  if (!mayElicit || approval.state !== "pending") return onPage;

  const seal = createRequestStateCodec<string>({
    key: await sharedKey(storage),
    ttlSeconds: APPROVAL_SECONDS,
    bind: () => JSON.stringify([person, assistant.id, id]),
  });
  const sealed = context.mcpReq.requestState<string>();
  if (sealed === undefined) {
    return inputRequired({
      inputRequests: { [FORM]: formOf(await book.get(person, id)) },
      requestState: await seal.mint(await book.issueNonce(person, id), context),
    });
  }
  const nonce = await seal.verify(sealed, context).catch(() => undefined);
  if (!nonce || !(await book.spendNonce(person, id, nonce))) return onPage;
  // A client that cannot show the form accepts it empty, declines it or cancels it. None is the
  // person's word, so they are left with the page.
  const decision = acceptedContent(context.mcpReq.inputResponses, FORM)?.decision;
  if (decision !== "approve" && decision !== "deny") return onPage;
  const { state } = await book.decide(person, id, decision);
  if (state === "denied") return declined;
  return state === "done" ? undefined : onPage;
}
