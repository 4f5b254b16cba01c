// A company's words that `message.text` does not cover: its terms, its results and its refusals.

/** Joiners stay, because scripts and emoji need them. */
const HIDDEN = /(?![\u200c\u200d])[\p{Cc}\p{Default_Ignorable_Code_Point}]/gu;

/** One line, in which a person sees every character that a model reads. */
export const plainLine = (text: string): string =>
  text.replaceAll(/\s+/g, " ").replaceAll(HIDDEN, "").trim();

/** The same JSON, with each name and string as a plain line. */
export function plainJson<Value>(value: Value): Value {
  if (typeof value === "string") return plainLine(value) as Value;
  if (Array.isArray(value)) return value.map(plainJson) as Value;
  if (typeof value !== "object" || value === null) return value;
  const members = Object.entries(value).map(([name, it]) => [plainLine(name), plainJson(it)]);
  return Object.fromEntries(members);
}
