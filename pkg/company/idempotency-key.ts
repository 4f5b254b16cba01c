// How an idempotency key travels in headers, which runtimes write alike only for ASCII.

const PRINTABLE_ASCII = /^[ -~]*$/;
/** What HTTP strips from a header's value (RFC 9110 §5.5). */
const OUTER_WHITE_SPACE = /^[ \t\r\n]|[ \t\r\n]$/;

export function idempotencyHeaders(key: string): Record<string, string> {
  const named = `idempotencyKey ${JSON.stringify(key)}`;
  if (OUTER_WHITE_SPACE.test(key)) throw new TypeError(`${named} begins or ends with white space`);
  if (!key.isWellFormed()) throw new TypeError(`${named} has half of a character`);
  if (PRINTABLE_ASCII.test(key)) return { "idempotency-key": key };
  // The second header tells "Å" from a key that really is "%C3%85".
  return { "idempotency-key": encodeURIComponent(key), "idempotency-key-encoding": "percent" };
}
