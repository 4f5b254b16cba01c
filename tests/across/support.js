// What the tests of lists, batches and controls share.

import assert from "node:assert/strict";
import { eventually } from "../support/eventually.js";
import { ok } from "../support/http.js";
import { unique } from "../support/setup.js";

export function acrossCustomers({ company }) {
  /** A list's items as it stands. */
  const list = async (name, query) =>
    ok(await company.get(`/${name}?${new URLSearchParams(query)}`))[name];

  const post = (requests, members, key = unique("batch")) =>
    company.call("POST", "/batches", { requests, ...members }, { "idempotency-key": key });

  /** The batch with its `items`, once none is pending. */
  async function ended({ batch_id }) {
    const batch = await eventually(
      async () => {
        const current = ok(await company.get(`/batches/${batch_id}`));
        return current.counts.pending === 0 && current;
      },
      { timeout: 120_000 },
    );
    return { ...batch, ...ok(await company.get(`/batches/${batch_id}/items?limit=500`)) };
  }

  return {
    list,
    post,
    ended,
    /** Waits until the list's items have these members, in this order, and gives them. */
    lists: (name, query, expected) =>
      eventually(async () => {
        const items = await list(name, query);
        assert.equal(items.length, expected.length, JSON.stringify(items));
        expected.forEach((item, index) => assert.partialDeepStrictEqual(items[index], item));
        return items;
      }),
    setStatus: async ({ clientId }, status, reason) =>
      ok(await company.call("PUT", `/agents/${encodeURIComponent(clientId)}`, { status, reason })),
    setPause: async (paused) => ok(await company.call("PUT", "/pause", { paused })),
    newKey: async (scopes, members) =>
      ok(await company.call("POST", "/keys", { name: unique("key"), scopes, ...members }), 201),
  };
}

export const bearer = ({ key }) => ({ authorization: `Bearer ${key}` });
