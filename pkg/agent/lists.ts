// The paged lists.

import { base64url } from "jose";
import type { Context } from "./context.ts";
import { AgentError } from "./error.ts";
import type { StoredLink } from "./kinds.ts";
import { linksOf, publicLink } from "./links.ts";
import { changeMessage, publicMessage } from "./messages.ts";
import type { LinkPage, Message, MessageFilter, MessagePage, PageOptions } from "./types.ts";
import { upgradePerson } from "./upgrade.ts";

const DEFAULT_LIMIT = 50;
const MAX_LIMIT = 500;
const STATES = ["open", "answered", "withdrawn", "replaced", "expired", "ended"];
const KINDS = ["notice", "question", "proposal"];

const invalid = (cause: string) => new AgentError(400, "invalid_request", cause);
const cursorOf = (parts: string[]) => base64url.encode(parts.join(" "));

function pageOf({ limit = DEFAULT_LIMIT, cursor }: PageOptions) {
  if (!Number.isInteger(limit) || limit < 1 || limit > MAX_LIMIT) {
    throw invalid(`limit must be a whole number from 1 to ${MAX_LIMIT}`);
  }
  if (cursor === undefined || cursor === null) return { limit, after: undefined };
  try {
    const parts = new TextDecoder().decode(base64url.decode(cursor));
    if (/^[\w -]+$/.test(parts)) return { limit, after: parts.split(" ") };
  } catch {
    // It is refused below, like any other text that no page gave.
  }
  throw invalid("cursor must be the next of an earlier page");
}

/** Links in the order of their ids, which does not change between pages. */
export async function listLinks(
  { records }: Context,
  options: PageOptions & { person?: string },
): Promise<LinkPage> {
  const { limit, after } = pageOf(options);
  const rest =
    options.person === undefined
      ? (await records.scan("link", { after, limit: limit + 1 })).map(({ value }) => value)
      : (await linksOf(records, options.person))
          .filter(({ id }) => id > (after?.[0] ?? ""))
          .sort((one, other) => (one.id < other.id ? -1 : 1));
  const page = rest.slice(0, limit);
  return {
    links: page.filter(({ own }) => !own.forgotten).map(publicLink),
    next: rest.length > limit ? cursorOf([page.at(-1)!.id]) : null,
  };
}

/** A proposal that seems to have run out may have a later revision, which was not read. */
function isClosedForGood(message: Message): boolean {
  if (message.kind !== "proposal" || message.state !== "expired") return message.state !== "open";
  return message.review?.state !== "proposed";
}

/** A person's messages over all of their links, newest first. */
export async function listMessages(
  context: Context,
  person: string,
  filter: MessageFilter,
): Promise<MessagePage> {
  const { records } = context;
  const { state, kind, link_id } = filter;
  if (state !== undefined && !STATES.includes(state))
    throw invalid(`state must be one of ${STATES.join(", ")}`);
  if (kind !== undefined && !KINDS.includes(kind))
    throw invalid(`kind must be one of ${KINDS.join(", ")}`);
  const { limit, after: start } = pageOf(filter);
  let after = start;
  await upgradePerson(context, person);
  const index = state === "open" ? "open" : "inbox";
  const links = new Map<string, StoredLink | undefined>();
  const messages: Message[] = [];
  for (;;) {
    const rows = await records.scan(index, { within: [person], after, limit: limit + 1 });
    for (const { parts, value } of rows) {
      if (messages.length === limit) return { messages, next: cursorOf(after!) };
      after = parts;
      const [, linkId, id = ""] = value.to;
      if (link_id !== undefined && linkId !== link_id) continue;
      if (!links.has(linkId)) links.set(linkId, await records.get("link", [linkId]));
      const [link, stored] = [links.get(linkId), await records.get("message", [linkId, id])];
      if (!link || !stored) continue;
      const message = publicMessage(stored, link);
      if (index === "open" && isClosedForGood(message)) {
        await changeMessage(records, stored, () => ({ closed: true as const }));
      }
      if ((state ?? message.state) === message.state && (kind ?? message.kind) === message.kind) {
        messages.push(message);
      }
    }
    if (rows.length <= limit) return { messages, next: null };
  }
}
