// The calls to a company's OAuth endpoints.

import * as oauth from "oauth4webapi";
import { malformedResponse } from "./error.ts";
import { bodyOf, refusalIn, send } from "./http.ts";
import { DEVICE_CODE, type Identity, JWT_BEARER } from "./identity.ts";
import type { StoredLink, Tokens } from "./kinds.ts";
import { now } from "./time.ts";
import type { Link } from "./types.ts";

const DEFAULT_TOKEN_SECONDS = 300;

/** Discovery has judged every URL, and lets plain http through only on loopback. */
export const transport = {
  async [oauth.customFetch](url: string, init: object) {
    const response = await send(url, init);
    // The library would call an outage malformed, and lose its `Retry-After`.
    if (response.status === 429 || response.status >= 500) await bodyOf(response);
    return response;
  },
  [oauth.allowInsecureRequests]: true,
};

/** Tries again with a DPoP nonce if asked to (RFC 9449 §8), and throws only `AgentError`s. */
async function exchange<T>(call: () => Promise<T>): Promise<T> {
  try {
    return await call().catch((error) =>
      oauth.isDPoPNonceError(error) ? call() : Promise.reject(error),
    );
  } catch (error) {
    if (error instanceof oauth.ResponseBodyError) throw refusalIn(error.response, error.cause);
    if (error instanceof oauth.WWWAuthenticateChallengeError) await bodyOf(error.response);
    const isNonconforming =
      error instanceof oauth.OperationProcessingError ||
      error instanceof oauth.UnsupportedOperationError;
    throw isNonconforming ? malformedResponse(error.message) : error;
  }
}

/** One person at one company, by one path. */
export type Peer = Pick<Link, "company" | "subject" | "via"> & {
  own?: Pick<StoredLink["own"], "dpop_key">;
};

export class Issuer {
  readonly #identity: Identity;
  readonly #peer: Peer;
  readonly #server: oauth.AuthorizationServer;
  readonly #client: oauth.Client;

  constructor(identity: Identity, peer: Peer) {
    const { revocation_endpoint, ...endpoints } = peer.company.oauth;
    this.#identity = identity;
    this.#peer = peer;
    this.#client = { client_id: identity.clientId };
    this.#server = {
      ...endpoints,
      issuer: peer.company.issuer,
      revocation_endpoint: revocation_endpoint ?? undefined,
    };
  }

  /** Starts a device authorization (RFC 8628 §3.1). */
  authorize(parameters: Record<string, string>): Promise<oauth.DeviceAuthorizationResponse> {
    return exchange(async () => {
      const form = { ...parameters, ...this.#resource() };
      const response = await oauth.deviceAuthorizationRequest(
        ...(await this.#parties()),
        form,
        transport,
      );
      return oauth.processDeviceAuthorizationResponse(this.#server, this.#client, response);
    });
  }

  redeem(deviceCode: string) {
    return this.#grant(DEVICE_CODE, { device_code: deviceCode });
  }

  /** A company may rotate the refresh token, or leave it out of its answer. */
  async refresh(refresh_token: string): Promise<Tokens> {
    const { tokens } = await this.#grant("refresh_token", { refresh_token });
    return { ...tokens, refresh_token: tokens.refresh_token ?? refresh_token };
  }

  /** A native token with no delegation: enough to read, answer and revoke, but not to accept. */
  async session(): Promise<Tokens> {
    return (await this.#grant(JWT_BEARER, {})).tokens;
  }

  /** Revokes the token (RFC 7009), which ends the delegation and its relationship (R10). */
  revoke({ refresh_token, access_token }: Tokens): Promise<void> {
    return exchange(async () => {
      const token = refresh_token ?? access_token;
      const response = await oauth.revocationRequest(...(await this.#parties()), token, transport);
      await oauth.processRevocationResponse(response);
    });
  }

  #grant(type: string, parameters: Record<string, string>) {
    const { company, subject, via, own } = this.#peer;
    return exchange(async () => {
      const form = new URLSearchParams({ ...parameters, ...this.#resource() });
      // Poppy's issuer never learns the pseudonym.
      if (via === "inbox" && type !== "refresh_token") {
        form.set("assertion", await this.#identity.userAssertion(company.issuer, subject));
      }
      const DPoP = company.oauth.dpop ? await this.#identity.dpop(own?.dpop_key) : undefined;
      const answer = await oauth.processGenericTokenEndpointResponse(
        this.#server,
        this.#client,
        await oauth.genericTokenEndpointRequest(...(await this.#parties()), type, form, {
          ...transport,
          DPoP,
        }),
      );
      const { access_token, token_type, refresh_token, relationships } = answer;
      const expires_at = now() + (answer.expires_in ?? DEFAULT_TOKEN_SECONDS);
      const tokens: Tokens = { access_token, token_type, refresh_token, expires_at };
      return { tokens, granted: Array.isArray(relationships) ? relationships[0] : undefined };
    });
  }

  /** On a shared issuer, `resource` is what selects the native profile. */
  #resource(): Record<string, string> {
    return this.#peer.via === "inbox" ? { resource: this.#peer.company.endpoint } : {};
  }

  async #parties() {
    const { privateKey, kid } = await this.#identity.keys.signing();
    return [this.#server, this.#client, oauth.PrivateKeyJwt({ key: privateKey, kid })] as const;
  }
}
