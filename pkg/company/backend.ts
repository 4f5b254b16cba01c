// The route that the edge posts to: it verifies each post and hands it to your function for its type.

import { Webhook } from "standardwebhooks";
import type { CallsByType, EventsByType, Execution } from "../generated/api.ts";
import { boundedText } from "../shared/body.ts";
import { parseExactly, stringifyExactly } from "../shared/json.ts";
import { refusal } from "./refusal.ts";

const MAX_POST_BYTES = 256 * 1024;
const SECRET = /^whsec_[A-Za-z0-9+/]+=*$/;

type Answer<T> = T | Promise<T>;

/** The resource that a call is about. */
export type Resource = Pick<Execution, "customer_id" | "capability" | "identifier">;

/** The calls that the edge makes while someone waits. They are not retried. */
export type Calls = {
  [Type in keyof CallsByType]?: (
    data: CallsByType[Type]["body"]["data"],
  ) => Answer<CallsByType[Type]["answer"]>;
};

export interface EventInfo {
  /** The event's id, which is the same each time that the event is sent. */
  id: string;
  timestamp: string;
}

/** Each event comes at least once, in any order. Throwing makes the edge send it again. */
export type Events = {
  [Type in keyof EventsByType]?: (
    data: EventsByType[Type]["body"]["data"],
    event: EventInfo,
  ) => Answer<void>;
};

export interface BackendOptions {
  /** One of VXP_BACKEND_SECRETS, or several while you change it. */
  secret: string | string[];
  calls?: Calls;
  events?: Events;
  /** Called with whatever one of your functions throws. By default `console.error`. */
  onError?: (error: unknown) => void;
}

interface Post {
  type: string;
  timestamp: string;
  data: never;
}

function verified(webhooks: Webhook[], body: string, request: Request): Post | Error {
  let failure = new Error("no secret is configured");
  for (const webhook of webhooks) {
    try {
      webhook.verify(body, Object.fromEntries(request.headers));
      return parseExactly(body) as Post;
    } catch (error) {
      failure = error as Error;
    }
  }
  return failure;
}

export function createBackendHandler(
  options: BackendOptions,
): (request: Request) => Promise<Response> {
  const secrets = [options.secret].flat().flatMap((list) => list?.match(/[^\s,]+/g) ?? []);
  if (secrets.length === 0 || !secrets.every((secret) => SECRET.test(secret))) {
    throw new TypeError("secret must be one of VXP_BACKEND_SECRETS, which start with whsec_");
  }
  const webhooks = secrets.map((secret) => new Webhook(secret));
  const { calls = {}, events = {}, onError = console.error } = options;

  async function dispatch({ type, timestamp, data }: Post, id: string): Promise<Response> {
    if (id.startsWith("evt_")) {
      await events[type as keyof Events]?.(data, { id, timestamp });
      return new Response(null, { status: 204 });
    }
    const name = type as keyof Calls;
    if (!calls[name])
      return refusal(501, "not_implemented", `this backend has no function for ${type}`);
    const answer = stringifyExactly((await calls[name](data)) ?? {});
    return new Response(answer, { headers: { "content-type": "application/json" } });
  }

  return async (request) => {
    if (request.method !== "POST")
      return refusal(405, "method_not_allowed", "this route takes POST");
    const body = await boundedText(request, MAX_POST_BYTES);
    if (body === undefined)
      return refusal(413, "payload_too_large", "the body may be 256 KB at most");
    const post = verified(webhooks, body, request);
    if (post instanceof Error) return refusal(401, "invalid_signature", post.message);
    return dispatch(post, request.headers.get("webhook-id") ?? "").catch((error: unknown) => {
      onError(error);
      return refusal(500, "server_error", `the function for ${post.type} threw`);
    });
  };
}
