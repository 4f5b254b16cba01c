// An answer is `{status, headers, body}`, with the body parsed if it is JSON.

import assert from "node:assert/strict";

export async function read(response) {
  const { status, headers } = response;
  const isJson = headers.get("content-type")?.includes("json");
  return { status, headers, body: await (isJson ? response.json() : response.text()) };
}

/** Sets each entry on `Headers` or `URLSearchParams`; null removes one. */
export function override(target, entries = {}) {
  for (const [name, value] of Object.entries(entries)) {
    if (value === null) target.delete(name);
    else target.set(name, value);
  }
  return target;
}

/** A string or bytes go as they are, and anything else as JSON. */
export const encode = (body) =>
  typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body);

/** `fetch` that follows no redirect and gives an answer. */
export const request = async (url, init) => read(await fetch(url, { redirect: "manual", ...init }));

const show = ({ status, body }) => `${status} ${JSON.stringify(body)}`;

/** Asserts the status and gives the body. */
export function ok(answer, status = 200) {
  assert.equal(answer.status, status, `expected ${status}, got ${show(answer)}`);
  return answer.body;
}

/** Asserts a protocol error whose description matches `cause`, and gives the body. */
export function refused(answer, status, error, cause = /\S/) {
  const expected = `${status} ${error}`;
  const got = `${answer.status} ${answer.body.error}`;
  assert.equal(got, expected, `expected ${expected}, got ${show(answer)}`);
  assert.match(answer.body.error_description, cause);
  return answer.body;
}

/** How often each outcome came: `{201: 3, "429 rate_limited": 7}`. */
export function tally(answers) {
  const counts = {};
  for (const { status, body } of answers) {
    const outcome = body.error ? `${status} ${body.error}` : status;
    counts[outcome] = (counts[outcome] ?? 0) + 1;
  }
  return counts;
}

/** Starts `count` calls at once. */
export const atOnce = (count, call) =>
  Promise.all(Array.from({ length: count }, (_, index) => call(index)));
