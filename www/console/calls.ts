// The page's calls to its server, and the hooks that keep their answers fresh.

import { keepPreviousData, QueryClient, useQuery } from "@tanstack/preact-query";
import type { Calls } from "../../pkg/console/calls.ts";
import type { Session } from "../../pkg/console/handler.ts";
import { mayCall, type CallName } from "../../pkg/console/roles.ts";
import { parseExactly, stringifyExactly, type JsonObject } from "../../pkg/shared/json.ts";

const REFRESH_MS = 4000;
/** These cost the edge more, or post to the backend, so they are asked less often. */
const SLOW_CALLS = [
  "agents",
  "configuration",
  "findCustomers",
  "health",
  "proof",
  "session",
  "stats",
];
const SLOW_REFRESH_MS = 60_000;

type AllCalls = Calls & { session(): Promise<Session> };
type Name = keyof AllCalls;
export type Answer<N extends Name> = Awaited<ReturnType<AllCalls[N]>>;

export class Refusal extends Error {
  readonly status: number;
  readonly code: string;
  readonly body: JsonObject;

  constructor(status: number, body: JsonObject) {
    super(String(body.error_description ?? ""));
    [this.status, this.code, this.body] = [status, String(body.error), body];
  }
}

export async function call<N extends Name>(
  name: N,
  ...args: Parameters<AllCalls[N]>
): Promise<Answer<N>> {
  const response = await fetch(`_vxp/calls/${name}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: stringifyExactly(args),
    // A login in front of the console redirects once its session has ended.
    redirect: "manual",
  }).catch(() => {
    throw new Refusal(0, { error: "offline" });
  });
  const isSignedOut = response.status === 401 || response.type === "opaqueredirect";
  if (isSignedOut) {
    queries.setQueryData<Session>(["session"], (session) => ({ ...session, staff: null }));
    throw new Refusal(401, { error: "sign_in_required" });
  }
  const body = await response
    .text()
    .then(parseExactly)
    .catch(() => undefined);
  if (!response.ok || body === undefined)
    throw new Refusal(response.status, (body ?? { error: "offline" }) as JsonObject);
  return body as Answer<N>;
}

export const queries: QueryClient = new QueryClient({
  defaultOptions: { queries: { retry: false, networkMode: "always" } },
});

/** The latest answer to a call that only reads. */
export function useCall<N extends Name>(name: N, ...args: Parameters<AllCalls[N]>) {
  const isSlow = SLOW_CALLS.includes(name);
  return useQuery({
    queryKey: [name, ...args],
    queryFn: () => call(name, ...args),
    refetchInterval: isSlow ? SLOW_REFRESH_MS : REFRESH_MS,
    staleTime: isSlow ? SLOW_REFRESH_MS : 0,
    // While another page of a list loads, the old one keeps its place.
    placeholderData: name.startsWith("list") || name === "audit" ? keepPreviousData : undefined,
  });
}

/** Every item of a short list, kept fresh. */
export function useEveryPage<Item>(
  key: unknown[],
  page: (cursor?: string) => Promise<[Item[], string | null]>,
) {
  return useQuery({ queryKey: key, queryFn: () => everyPage(page), refetchInterval: REFRESH_MS });
}

export async function everyPage<Item>(
  page: (cursor?: string) => Promise<[Item[], string | null]>,
): Promise<Item[]> {
  const all: Item[] = [];
  let cursor: string | undefined;
  do {
    const [items, next] = await page(cursor);
    all.push(...items);
    cursor = next ?? undefined;
  } while (cursor);
  return all;
}

export function useMay(): (name: CallName) => boolean {
  const staff = useCall("session").data?.staff;
  return (name) => Boolean(staff && mayCall(staff.role, name));
}
