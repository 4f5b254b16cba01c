// A stand-in for the login that a store already has. Sessions end when the process does.

import { randomBytes, scryptSync, timingSafeEqual } from "node:crypto";
import { CUSTOMERS } from "../data.ts";

/** Every example customer has this password, and the sign-in page says so. */
export const EXAMPLE_PASSWORD = "oak-and-iron";
export const SESSION_SECONDS = 3600;

interface Session {
  customer: (typeof CUSTOMERS)[number];
  signedInAt: Date;
}

export class Logins {
  readonly #salt = randomBytes(16);
  readonly #passwordHash = this.#hash(EXAMPLE_PASSWORD);
  readonly #sessions = new Map<string, Session>();

  /** Gives the new session's token, or nothing if the email or the password is wrong. */
  signIn(email: string, password: string): string | undefined {
    const customer = CUSTOMERS.find((it) => it.email === email.trim().toLowerCase());
    const isRight = timingSafeEqual(this.#hash(password), this.#passwordHash);
    if (!customer || !isRight) return undefined;
    const token = randomBytes(32).toString("base64url");
    this.#sessions.set(token, { customer, signedInAt: new Date() });
    setTimeout(() => this.signOut(token), SESSION_SECONDS * 1000).unref();
    return token;
  }

  session(token: string): Session | undefined {
    return this.#sessions.get(token);
  }

  signOut(token: string): void {
    this.#sessions.delete(token);
  }

  #hash(password: string): Buffer {
    return scryptSync(password, this.#salt, 32);
  }
}
