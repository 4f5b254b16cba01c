// Reads and words JSON of any shape. Nothing here verifies anything.

export type Json = Record<string, unknown>;

export const isObject = (value: unknown): value is Json =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const asObject = (value: unknown): Json => (isObject(value) ? value : {});

/** Parses JSON, or gives `undefined` if the text is not JSON. */
export function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function segment(jws: unknown, index: number): Json {
  try {
    const encoded = String(jws).split(".")[index] ?? "";
    const binary = atob(encoded.replaceAll("-", "+").replaceAll("_", "/"));
    const bytes = Uint8Array.from(binary, (character) => character.charCodeAt(0));
    return asObject(JSON.parse(new TextDecoder().decode(bytes)));
  } catch {
    return {};
  }
}

export const headerOf = (jws: unknown) => segment(jws, 0);
export const payloadOf = (jws: unknown) => segment(jws, 1);

export const textOf = (value: unknown): string =>
  typeof value === "string" ? value : (JSON.stringify(value) ?? "");

export const listOf = (values: unknown, type?: Intl.ListFormatType): string =>
  new Intl.ListFormat("en-GB", { type }).format([values].flat().map(textOf));

export const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** Formats a time in the reader's time zone. */
export function timeOf(seconds: unknown): string {
  const date = new Date(typeof seconds === "number" ? seconds * 1000 : NaN);
  if (Number.isNaN(date.getTime())) return textOf(seconds);
  return date.toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "long" });
}

/** Looks up an untrusted key in a table, ignoring inherited members. */
export const entryOf = <Value>(table: Record<string, Value>, key: unknown): Value | undefined =>
  typeof key === "string" && Object.hasOwn(table, key) ? table[key] : undefined;

/** Decodes UTF-8, or the UTF-16 that Windows PowerShell writes. */
export function fileText(bytes: Uint8Array): string {
  const marked = entryOf(
    { "255,254": "utf-16le", "254,255": "utf-16be" },
    bytes.slice(0, 2).join(),
  );
  return new TextDecoder(marked).decode(bytes);
}
