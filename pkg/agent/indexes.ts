// The indexes, as a function of each record. A transaction keeps them in step with what it writes.

import type { Acquaintance, Index, Kind, Pointer, StoredLink, StoredMessage } from "./kinds.ts";

const DIGITS = 15;
const LARGEST = 10 ** DIGITS - 1;
const FINAL_STATES = ["succeeded", "failed", "cancelled", "expired"];

const sortable = (count: number) => String(Math.min(count, LARGEST)).padStart(DIGITS, "0");
/** A time in Unix seconds, as a part of a key that sorts by it. */
export const timePart = (seconds: number) => sortable(Math.max(0, Math.ceil(seconds * 1000)));
export const timeOf = ({ at }: Pointer) => Number(at[0]) / 1000;

export const isFinal = (operationState = "") => FINAL_STATES.includes(operationState);

type Entry = [Index, Pointer];

const timed = (index: Index, seconds: number | undefined, to: Pointer["to"]): Entry[] =>
  seconds === undefined || seconds === Infinity
    ? []
    : [[index, { at: [timePart(seconds), ...to], to }]];

function ofLink({ id, state, poll_at, relationship, ended, own }: StoredLink): Entry[] {
  const expiry = state === "active" ? relationship?.claims.exp : undefined;
  const times = [poll_at, own.check_at, own.release?.at, expiry].map((at) => at ?? Infinity);
  return [
    ...timed("due", Math.min(...times), ["link", id]),
    ...timed("aged", own.release ? undefined : ended?.at, ["link", id]),
  ];
}

/** Whether the company may yet say something new of it. */
function isUnsettled(message: StoredMessage): boolean {
  if (message.kind === "proposal") return !isFinal(message.review?.state);
  return message.kind === "question" && !message.answer && !message.reported;
}

function ofMessage(message: StoredMessage): Entry[] {
  const { link_id, id, person, received_at, position, content } = message;
  const to: Pointer["to"] = ["message", link_id, id];
  const newestFirst = [sortable(LARGEST - received_at), sortable(LARGEST - position)];
  const listed = { at: [person, ...newestFirst, link_id], to };
  const deadline = Date.parse(String(content.expires_at)) / 1000 || 0;
  const entries: Entry[] = [
    ["inbox", listed],
    ...timed("due", message.handover?.at, to),
    ...timed("aged", Math.max(received_at, deadline), to),
  ];
  if (!message.closed) entries.push(["open", listed]);
  if (isUnsettled(message)) entries.push(["unsettled", { at: [link_id, id], to }]);
  return entries;
}

const ofAcquaintance = ({ person, issuer, idle_since }: Acquaintance) =>
  timed("aged", idle_since, ["acquaintance", person, issuer]);

export function entriesOf(kind: Kind, record: unknown): Entry[] {
  if (record === undefined) return [];
  if (kind === "link") return ofLink(record as StoredLink);
  if (kind === "message") return ofMessage(record as StoredMessage);
  return kind === "acquaintance" ? ofAcquaintance(record as Acquaintance) : [];
}
