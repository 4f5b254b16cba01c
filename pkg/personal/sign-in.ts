// Who the owner is: whoever has the secret, or a browser in which it was entered.

import { parseCookie, stringifySetCookie } from "cookie";
import { AgentError } from "vxp-relationship/agent";
import { digestOf, randomId } from "../mcp/stored.ts";

const SESSION_SECONDS = 30 * 24 * 3600;
const SESSIONS = "session/";
const WRONG_TRIES_PER_MINUTE = 10;

/** On loopback every port shares its cookies, so there the name and the path keep this one apart. */
function cookieAt(url: string) {
  const { protocol, port } = new URL(url);
  return protocol === "https:"
    ? { name: "__Host-vxp_owner", path: "/", secure: true }
    : { name: `vxp_owner_${port}`, path: "/owner" };
}

const setCookie = ({ url }: Request, value: string, maxAge: number) =>
  stringifySetCookie({ ...cookieAt(url), value, maxAge, httpOnly: true, sameSite: "strict" });

export class SignIn {
  readonly #kv: SyncKvStorage;
  readonly #secret: string;
  #wrongTries = { until: 0, byVisitor: new Map<string | null, number>() };

  constructor(kv: SyncKvStorage, secret = "") {
    this.#kv = kv;
    this.#secret = secret.trim();
  }

  /** Throws unless the request has the secret as its bearer token, or a session's cookie. */
  async require(request: Request): Promise<void> {
    const bearer = request.headers.get("authorization")?.replace(/^Bearer +/i, "");
    if (bearer !== undefined) return this.#requireSecret(request, bearer);
    const expiry = this.#kv.get<number>(await this.#keyOf(this.#tokenIn(request))) ?? 0;
    if (expiry <= Date.now()) throw new AgentError(401, "locked", "Unlock the agent first.");
  }

  /** Starts a session, and gives its `Set-Cookie` header. */
  async unlock(request: Request, secret: string): Promise<string> {
    await this.#requireSecret(request, secret);
    for (const [key, expiry] of Array.from(this.#kv.list<number>({ prefix: SESSIONS }))) {
      if (expiry <= Date.now()) this.#kv.delete(key);
    }
    const token = randomId(32);
    this.#kv.put(await this.#keyOf(token), Date.now() + SESSION_SECONDS * 1000);
    return setCookie(request, token, SESSION_SECONDS);
  }

  /** Ends the request's session, and gives a `Set-Cookie` header. */
  async lock(request: Request): Promise<string> {
    this.#kv.delete(await this.#keyOf(this.#tokenIn(request)));
    return setCookie(request, "", 0);
  }

  async #requireSecret({ headers }: Request, typed: string): Promise<void> {
    const bytesOf = async (text: string) => new TextEncoder().encode(await digestOf(text));
    const [given, expected] = [await bytesOf(typed.trim()), await bytesOf(this.#secret)];
    if (this.#wrongTries.until <= Date.now()) {
      this.#wrongTries = { until: Date.now() + 60_000, byVisitor: new Map() };
    }
    const visitor = headers.get("cf-connecting-ip");
    const tries = this.#wrongTries.byVisitor.get(visitor) ?? 0;
    if (tries >= WRONG_TRIES_PER_MINUTE) {
      const cause = "Too many wrong secrets were tried. Wait a minute.";
      throw new AgentError(429, "too_many_tries", cause, { retry_after: 60 });
    }
    if (crypto.subtle.timingSafeEqual(given, expected)) return;
    this.#wrongTries.byVisitor.set(visitor, tries + 1);
    throw new AgentError(401, "invalid_secret", "That is not the owner's secret.");
  }

  #tokenIn({ headers, url }: Request): string {
    return parseCookie(headers.get("cookie") ?? "")[cookieAt(url).name] ?? "";
  }

  /** The secret is part of the key, so that changing it locks every browser. */
  async #keyOf(token: string): Promise<string> {
    return SESSIONS + (await digestOf([this.#secret, token]));
  }
}
