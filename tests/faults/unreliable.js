// An inbox and a backend that are slow, hang, fail, or do the work and lose the answer.

import { randomInt } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

const never = () => new Promise(() => {});
const dropped = () => Response.error();

/** Each takes the work, and gives the answer. */
const FAULTS = [
  (work) => sleep(randomInt(500)).then(work),
  (work) => sleep(randomInt(500), work()),
  never,
  (work) => (work(), never()),
  dropped,
  (work) => (work(), dropped()),
  () => new Response(null, { status: 503 }),
  (work) => (work(), new Response(null, { status: 500 })),
];

/** Only a message's first two tries suffer, so that the backoff stays short. */
function unreliably() {
  const tries = new Map();
  return (name, work) => {
    tries.set(name, (tries.get(name) ?? 0) + 1);
    const suffers = tries.get(name) <= 2 && randomInt(3) === 0;
    return suffers ? FAULTS[randomInt(FAULTS.length)](work) : work();
  };
}

export function unreliableInbox(user) {
  const [suffer, taken] = [unreliably(), new Set()];
  user.inbox = ({ claims: { jti } }) =>
    suffer(jti, () => {
      if (taken.has(jti)) return Response.json({ error: "replayed_jti" }, { status: 409 });
      taken.add(jti);
      return new Response(null, { status: 202 });
    });
}

/** Gives the events that the backend has acknowledged, by id, and the terms applied, by operation. */
export function unreliableBackend(backend) {
  const [suffer, events, applied] = [unreliably(), new Map(), new Map()];
  for (const type of [
    "relationship.created",
    "relationship.revoked",
    "delivery.failed",
    "question.ended",
    "operation.finished",
  ]) {
    // An event that was not acknowledged must come again, so only an acknowledged one counts.
    backend.on[type] = async (_data, post) => {
      const answer = await suffer(post.id, () => undefined);
      if (!answer) events.set(post.id, post);
      return answer;
    };
  }
  backend.on["operation.quote"] = ({ parameters }) => ({ summary: "Extend it", terms: parameters });
  backend.on["operation.execute"] = ({ operation_id, terms, not_after }) =>
    suffer(operation_id, () => {
      if (Date.now() >= Date.parse(not_after)) return { status: "refused", reason: "too_late" };
      applied.set(operation_id, terms);
      return { status: "applied" };
    });
  backend.on["operation.read_back"] = ({ operation_id }) =>
    suffer(operation_id, () => ({
      observed: applied.get(operation_id) ?? { days: 0 },
      execution: applied.has(operation_id) ? "applied" : "not_applied",
    }));
  return { events, applied };
}
