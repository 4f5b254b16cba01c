// How many calls to objects follow one another in a request. Each may cross a continent.

import { ok } from "../support/http.js";
import { median } from "./statistics.ts";

/** Of an answer from an edge that was started with `tracing`: `{hops, calls}`. */
export const traceOf = ({ headers }) => JSON.parse(headers.get("x-trace"));

/** For an agent that other customers have approved, and a customer who is new. It needs `tracing`. */
export async function serialHops({ approve, establish }) {
  await establish();
  const { send } = await establish();
  ok(await send(), 201);

  // A cache lasts half a minute, and so may run out in one of the three.
  const [redeems, sends] = [[], []];
  for (let round = 0; round < 3; round++) {
    const { user, device } = await approve();
    const redeemed = await user.redeem(device);
    ok(redeemed);
    redeems.push(traceOf(redeemed).hops);

    const sent = await (await establish()).send();
    ok(sent, 201);
    sends.push(traceOf(sent).hops);
  }
  return { redeem: median(redeems), send: median(sends) };
}
