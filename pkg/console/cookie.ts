// A cookie whose value the browser can neither read nor change.

import { parseCookie, stringifySetCookie } from "cookie";
import { EncryptJWT, jwtDecrypt, type JWTPayload } from "jose";

export class SealedCookie<Value extends JWTPayload> {
  readonly #name: string;
  readonly #url: URL;
  readonly #secret: string;
  readonly #seconds: number;

  constructor(name: string, url: URL, secret: string, seconds: number) {
    // The prefix keeps a sibling host from planting the cookie, but needs https.
    this.#name = url.protocol === "https:" ? `__Host-${name}` : name;
    [this.#url, this.#secret, this.#seconds] = [url, secret, seconds];
  }

  /** Each cookie of each console has its own key, so that one cannot stand for another. */
  async #key(): Promise<Uint8Array> {
    const material = JSON.stringify(["vxp console", this.#name, this.#url.href, this.#secret]);
    return new Uint8Array(
      await crypto.subtle.digest("SHA-256", new TextEncoder().encode(material)),
    );
  }

  #header(value: string, maxAge: number): string {
    const secure = this.#url.protocol === "https:";
    return stringifySetCookie({
      name: this.#name,
      value,
      maxAge,
      secure,
      path: "/",
      httpOnly: true,
      sameSite: "lax",
    });
  }

  /** A `Set-Cookie` header. */
  async set(value: Value): Promise<string> {
    const sealed = await new EncryptJWT(value)
      .setProtectedHeader({ alg: "dir", enc: "A256GCM" })
      .setExpirationTime(`${this.#seconds}s`)
      .encrypt(await this.#key());
    return this.#header(sealed, this.#seconds);
  }

  /** A `Set-Cookie` header. */
  clear(): string {
    return this.#header("", 0);
  }

  async read(request: Request): Promise<Value | undefined> {
    const sealed = parseCookie(request.headers.get("cookie") ?? "")[this.#name];
    if (!sealed) return undefined;
    return jwtDecrypt<Value>(sealed, await this.#key()).then(
      ({ payload }) => payload,
      () => undefined,
    );
  }
}
