// JSON in which no number changes. The edge keeps 64-bit integers, which `JSON.parse` would round, and
// `JSON.stringify` would write NaN as null. A bigint passes through either as a marked string.

export type Json = null | boolean | number | string | Json[] | JsonObject;
export interface JsonObject {
  [member: string]: Json;
}

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

const wouldRound = (token: string) => /^-?\d{16,20}$/.test(token) && `${Number(token)}` !== token;

/** Parses JSON. an integer that a `number` would change comes as a `bigint`. */
export function parseExactly(text: string): unknown {
  const mark = crypto.randomUUID();
  const marked = text.replace(STRING_OR_NUMBER, (it) => (wouldRound(it) ? `"${mark}${it}"` : it));
  return JSON.parse(marked, (_, value: unknown) =>
    typeof value === "string" && value.startsWith(mark) ? BigInt(value.slice(mark.length)) : value,
  );
}

/** Writes a `bigint` as a number, and throws on NaN and the infinities. */
export function stringifyExactly(whole: unknown, indent?: number): string {
  const mark = crypto.randomUUID();
  function replacer(name: string, value: unknown): unknown {
    if (typeof value === "number" && !Number.isFinite(value)) {
      throw new TypeError(`the member "${name}" is ${value}, which JSON cannot hold`);
    }
    return typeof value === "bigint" ? `${mark}${value}` : value;
  }
  return JSON.stringify(whole, replacer, indent).replace(
    new RegExp(`"${mark}(-?\\d+)"`, "g"),
    "$1",
  );
}
