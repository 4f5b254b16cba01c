// Others' text must not move the cursor, start a line of its own, or reverse what follows it.

import { stringifyExactly } from "../shared/json.ts";

const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

function printable(line: string): string {
  return line.replace(UNPRINTABLE, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Each argument is one line of standard output. */
export function print(...lines: string[]): void {
  for (const line of lines) console.log(printable(line));
}

/** Each argument is one line of standard error. */
export function warn(...lines: string[]): void {
  for (const line of lines) console.error(printable(line));
}

/**
 * Prints JSON with unsafe characters escaped. The escapes are JSON's own, so a program reads back the
 * same value.
 */
export function printJson(value: unknown): void {
  console.log(stringifyExactly(value, 2).split("\n").map(printable).join("\n"));
}
