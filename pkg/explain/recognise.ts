// Finds signed documents in text as people paste it: quoted, wrapped, or inside other JSON.

import type { RelationshipEntry } from "vxp-relationship/verify";
import { InputError, type MessageKind } from "./report.ts";
import { entryOf, headerOf, isObject, parsed, payloadOf, textOf, type Json } from "./values.ts";

export const MAX_INPUT_SIZE = 2 ** 21;
export const TOO_LARGE = "That is larger than 2 MB, which no agreement or proof is.";
const MAX_DOCUMENTS = 50;
const MAX_DEPTH = 32;

const KINDS: Record<string, MessageKind> = {
  "vxp-relationship+jwt": "agreement",
  "vxp-company-request+jwt": "request",
  "vxp-reply-receipt+jwt": "receipt",
};

/** What terminals, mail quoting and shells put where a long line breaks. */
const GAP = /(?:\\[nr]|[\s>\\\u00ad\u200b])+/g;
const LINE_BREAK = /[\r\n]+(?:>[> ]*)?/g;
/** A gap, unless another message's header starts after it. */
const SPACE = String.raw` (?!eyJ(?:hbGci|0eXAi|raWQi))`;
/**
 * Matches a JWS that may have gaps anywhere. Only its length, 86 characters, tells an ES256 signature
 * from prose. A truncated one matches too, so that it is reported.
 */
const JWS = String.raw`(?<![\w-])e ?y ?J[\w -]{1,400}\.(?:[\w-]|${SPACE})*(?:\.(?:(?:${SPACE})?[\w-]){0,86}[\w-]*)?`;
/** Matches from a header or a payload onwards, whatever became of the segments before it. */
const REMAINS = new RegExp(String.raw`e ?y ?J(?:[\w.-]|${SPACE})*`, "g");
/** A dot with base64 on both sides, which the end of a sentence is not. */
const SEGMENTS = /[\w-] ?\.(?: ?[\w-]+)? ?[\w-]{20}/;
const STATEMENT = "vxp-stmt+sd-jwt";

export interface Message {
  kind: MessageKind;
  jws: string;
  entry?: RelationshipEntry;
}

/** `text` is as it was written where that is known, since parsing hides a repeated name. */
export interface JsonDocument {
  value: Json;
  text: string;
}

/** Something that looks like a signed message, and whose header names none of the three kinds. */
export interface Lookalike {
  kind: "lookalike";
  /** The kind that its claims suggest. */
  resembles?: MessageKind;
  /** The type that its header names, if that can be read. */
  typ: unknown;
}

export type Found = Message | Lookalike | ({ kind: "proof" } & JsonDocument);

function kindOfClaims({ rel, actions, action, alert }: Json): MessageKind | undefined {
  if (!rel) return undefined;
  return actions ? "agreement" : action ? "request" : alert ? "receipt" : undefined;
}

/** Whether it is whole, and made for another purpose. */
export const isForeign = (found: Found) =>
  found.kind === "lookalike" && found.typ !== undefined && !found.resembles;

/** The outermost balanced `{…}`, as `[start, end]`. */
function objectSpans(text: string): [number, number][] {
  const spans: [number, number][] = [];
  const open: number[] = [];
  let quoted = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === "\\") at++;
    else if (character === '"') quoted = !quoted && open.length > 0;
    else if (character === "{" && !quoted) open.push(at);
    else if (character === "}" && !quoted && open.length > 0) {
      const start = open.pop()!;
      while ((spans.at(-1)?.[0] ?? -1) > start) spans.pop();
      spans.push([start, at + 1]);
    }
  }
  return spans;
}

/** Parses JSON as it is, or else after undoing what mail and word processors do to it. */
function readable(json: string): { value: unknown; text: string } | undefined {
  const joined = json.replace(LINE_BREAK, "");
  const plain = joined.replace(/[“”]/g, '"').replaceAll("\u00a0", " ");
  for (const text of [json, joined, plain]) {
    const value = parsed(text);
    if (value !== undefined) return { value, text };
  }
  return undefined;
}

class Search {
  readonly documents = new Map<string, Found>();
  readonly operations: JsonDocument[] = [];
  hasLooseStatements = false;

  inText(text: string, depth: number): void {
    const whole = readable(text.trim());
    if (whole) return this.#inJson(whole.value, depth, whole.text);
    let from = 0;
    for (const [start, end] of objectSpans(text)) {
      const json = readable(text.slice(start, end));
      if (!json) continue;
      this.#inProse(text.slice(from, start));
      this.#inJson(json.value, depth, json.text);
      from = end;
    }
    this.#inProse(text.slice(from));
  }

  #inProse(prose: string): void {
    const text = prose.replace(GAP, " ");
    const pattern = new RegExp(JWS, "g");
    let from = 0;
    for (let match; (match = pattern.exec(text));) {
      const jws = match[0].replaceAll(" ", "");
      const kind = entryOf(KINDS, headerOf(jws).typ);
      // A match that is no message may run into one.
      if (!kind) {
        pattern.lastIndex = match.index + 1;
        continue;
      }
      this.#inRemains(text.slice(from, match.index));
      this.#add(jws, { kind, jws });
      from = pattern.lastIndex;
    }
    this.#inRemains(text.slice(from));
  }

  #inRemains(text: string): void {
    for (const [spaced] of text.matchAll(REMAINS)) {
      const jws = spaced.replaceAll(" ", "");
      const { typ, alg } = headerOf(jws);
      if (typ === STATEMENT) this.hasLooseStatements = true;
      else if (SEGMENTS.test(spaced)) {
        const resembles = kindOfClaims(payloadOf(jws)) ?? kindOfClaims(headerOf(jws));
        this.#add(jws, { kind: "lookalike", resembles, typ: typ ?? (alg && "JWS") });
      }
    }
  }

  #inJson(value: unknown, depth: number, text?: string): void {
    if (depth > MAX_DEPTH) return;
    if (typeof value === "string") {
      return value.includes("{") ? this.inText(value, depth + 1) : this.#inProse(value);
    }
    const rest = isObject(value) ? this.#take(value, text) : (value ?? {});
    for (const member of Object.values(rest)) this.#inJson(member, depth + 1);
  }

  /** Gives the members that may hold other documents. */
  #take(value: Json, text: string | undefined): Json {
    if (Array.isArray(value.statements)) {
      const statements = value.statements.map((it) =>
        typeof it === "string" ? it.replace(GAP, "") : it,
      );
      const isIntact = value.statements.every((it, seq) => it === statements[seq]);
      const proof = { ...value, statements };
      const json = (isIntact && text) || textOf(proof);
      this.#add(json, { kind: "proof", value: proof, text: json });
      return { ...value, statements: null, log: null };
    }
    const jws = typeof value.agreement === "string" ? value.agreement.replace(GAP, "") : "";
    if (entryOf(KINDS, headerOf(jws).typ)) {
      const entry = { ...value, agreement: jws };
      this.#add(textOf(entry), { kind: "agreement", jws, entry });
      return { ...value, agreement: null };
    }
    if (value.operation_id && (isObject(value.proposal) || isObject(value.terms))) {
      this.operations.push({ value, text: text ?? textOf(value) });
    }
    return value;
  }

  #add(identity: string, found: Found): void {
    if (this.documents.set(identity, found).size <= MAX_DOCUMENTS) return;
    throw new InputError("document", `Give at most ${MAX_DOCUMENTS} documents at a time.`);
  }
}

function whyNothing({ documents, operations, hasLooseStatements }: Search, text: string): string {
  if (text.trim() === "") return "Give an agreement, a request, a receipt or a proof to check.";
  if (hasLooseStatements) {
    return "These are statements of a proof, but the JSON around them is missing or cut short. Give the whole proof, from its first { to its last }.";
  }
  if (operations.length > 0) {
    return "This is an operation, which is not signed. Give its proof too, from its proof_url.";
  }
  const [other] = documents.values();
  return other?.kind === "lookalike"
    ? `This is signed as “${textOf(other.typ)}”, which is not an agreement, a request, a receipt or a proof.`
    : "No agreement, request, receipt or proof is in this text. The first three begin with “eyJ” and have two dots; a proof is JSON with “statements”.";
}

function searched(text: string): Search {
  if (text.length > MAX_INPUT_SIZE) throw new InputError("document", TOO_LARGE);
  const search = new Search();
  search.inText(text, 0);
  return search;
}

/**
 * Joins the files' texts, after any `earlier` text. A file that holds no document is refused, so that it cannot pass because
 * another is valid.
 */
export function joinedFiles(files: { name: string; text: string }[], earlier = ""): string {
  for (const { name, text } of files.length > 1 || earlier ? files : []) {
    const search = searched(text);
    if (search.documents.size + search.operations.length === 0) {
      throw new InputError("document", `${name}: ${whyNothing(search, text)}`);
    }
  }
  return [earlier, ...files.map(({ text }) => text)].filter(Boolean).join("\n");
}

/**
 * Keys are never taken from here: a forger would paste their own.
 *
 * @throws {InputError} There is nothing to check.
 */
export function recognise(text: string): { documents: Found[]; operations: JsonDocument[] } {
  const search = searched(text);
  // A proof that is cut short must not go unnoticed beside something that is valid.
  if ([...search.documents.values()].every(isForeign) || search.hasLooseStatements) {
    throw new InputError("document", whyNothing(search, text));
  }
  return { documents: [...search.documents.values()], operations: search.operations };
}
