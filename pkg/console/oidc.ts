// Signing staff in with OpenID Connect: the code flow with PKCE, and a sealed cookie for the session.

import * as oauth from "oauth4webapi";
import { isFromAnotherSite } from "../shared/same-site.ts";
import { SealedCookie } from "./cookie.ts";
import { ROLES, type Role, type Staff } from "./roles.ts";

const SESSION_SECONDS = 8 * 3600;
const ATTEMPT_SECONDS = 600;
const TIMEOUT_MS = 10_000;
const MIN_SECRET_CHARS = 32;

export interface OidcOptions {
  /** Your identity provider's issuer. */
  issuer: string;
  clientId: string;
  clientSecret: string;
  /** The console's public URL. Register `{url}/_vxp/callback` as the client's redirect URI. */
  url: string;
  /** It seals the cookies, and has 32 characters or more. Changing it signs everybody out. */
  sessionSecret: string;
  /** By verified email address. It comes before the claim. */
  staff?: Record<string, Role>;
  /** The claim that holds a role or a group, or a list of them. */
  roleClaim?: string;
  /** By value of that claim. By default, a value must itself be a role. */
  roles?: Record<string, Role>;
  /** By default `openid profile email`. */
  scope?: string;
  /** By default eight hours. */
  sessionSeconds?: number;
  /** Called with the cause of a sign-in that failed. By default `console.error`. */
  onError?: (error: unknown) => void;
}

/** Pass the first three to `createConsoleHandler`, and give each request to `handle` first. */
export interface OidcSignIn {
  getStaff(request: Request): Promise<Staff | null>;
  signInUrl: string;
  signOutUrl: string;
  /** Answers the three routes of signing in and out, and gives nothing for any other request. */
  handle(request: Request): Promise<Response | undefined>;
}

type Attempt = { nonce: string; verifier: string; view: string };
/** The role is looked up at each request, so a change to `staff` or `roles` holds at once. */
type Identity = { name: string; email?: string; values: string[] };

function redirect(location: string, ...cookies: string[]): Response {
  const headers = new Headers({ location, "cache-control": "no-store" });
  for (const cookie of cookies) headers.append("set-cookie", cookie);
  return new Response(null, { status: 303, headers });
}

function rolesBy(table: Record<string, Role>, spell: (key: string) => string): Map<string, Role> {
  const unknown = Object.values(table).find((role) => !ROLES.includes(role));
  if (unknown) throw new TypeError(`"${unknown}" is none of the roles ${ROLES.join(", ")}`);
  return new Map(Object.entries(table).map(([key, role]) => [spell(key), role]));
}

export function createOidcSignIn(options: OidcOptions): OidcSignIn {
  const { sessionSecret, roleClaim, onError = console.error } = options;
  if (!(sessionSecret?.length >= MIN_SECRET_CHARS))
    throw new TypeError("sessionSecret must have 32 characters or more");
  if (!options.staff && !roleClaim)
    throw new TypeError("give staff or roleClaim, or nobody could sign in");
  if (!options.clientSecret) throw new TypeError("clientSecret is missing");
  const byEmail = rolesBy(options.staff ?? {}, (email) => email.trim().toLowerCase());
  const byValue = rolesBy(options.roles ?? Object.fromEntries(ROLES.map((it) => [it, it])), String);

  const home = new URL(options.url.replace(/\/*$/, "/"));
  const at = (route: string) => new URL(`_vxp/${route}`, home).href;
  const session = new SealedCookie<Identity>(
    "vxp_staff",
    home,
    sessionSecret,
    options.sessionSeconds ?? SESSION_SECONDS,
  );
  // Named by its `state`, so that sign-ins in two tabs do not undo each other.
  const attemptOf = (state: string) =>
    new SealedCookie<Attempt>(`vxp_sign_in_${state}`, home, sessionSecret, ATTEMPT_SECONDS);

  const [issuer, client] = [new URL(options.issuer), { client_id: options.clientId }];
  const isLocal = ["localhost", "127.0.0.1", "[::1]"].includes(issuer.hostname);
  const http = {
    [oauth.allowInsecureRequests]: isLocal,
    signal: () => AbortSignal.timeout(TIMEOUT_MS),
  };
  const discover = async () =>
    oauth.processDiscoveryResponse(issuer, await oauth.discoveryRequest(issuer, http));

  /** Of several roles, the last in `ROLES` counts. */
  function roleOf({ email = "", values }: Identity): Role | undefined {
    return (
      byEmail.get(email) ?? ROLES.findLast((role) => values.some((it) => byValue.get(it) === role))
    );
  }

  async function begin(url: URL): Promise<Response> {
    const [state, nonce, verifier] = [
      oauth.generateRandomState(),
      oauth.generateRandomNonce(),
      oauth.generateRandomCodeVerifier(),
    ];
    const target = new URL((await discover()).authorization_endpoint ?? "");
    const parameters = {
      client_id: client.client_id,
      redirect_uri: at("callback"),
      response_type: "code",
      scope: options.scope ?? "openid profile email",
      code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
      code_challenge_method: "S256",
      state,
      nonce,
    };
    for (const [name, value] of Object.entries(parameters)) target.searchParams.set(name, value);
    const view = (url.searchParams.get("return_to") ?? "").slice(0, 1000);
    return redirect(target.href, await attemptOf(state).set({ nonce, verifier, view }));
  }

  /** The ID token's claims, with those that the provider gives only as user information. */
  async function claimsOf(url: URL, state: string, { nonce, verifier }: Attempt) {
    const server = await discover();
    const takesBasic =
      server.token_endpoint_auth_methods_supported?.includes("client_secret_basic") ?? true;
    const auth = (takesBasic ? oauth.ClientSecretBasic : oauth.ClientSecretPost)(
      options.clientSecret,
    );
    const code = oauth.validateAuthResponse(server, client, url, state);
    const response = await oauth.authorizationCodeGrantRequest(
      server,
      client,
      auth,
      code,
      at("callback"),
      verifier,
      http,
    );
    const tokens = await oauth.processAuthorizationCodeResponse(server, client, response, {
      expectedNonce: nonce,
      requireIdToken: true,
    });
    const claims = oauth.getValidatedIdTokenClaims(tokens)!;
    if (!server.userinfo_endpoint) return claims;
    const info = await oauth.userInfoRequest(server, client, tokens.access_token, http);
    return {
      ...claims,
      ...(await oauth.processUserInfoResponse(server, client, claims.sub, info)),
    };
  }

  async function finish(request: Request, url: URL): Promise<Response> {
    const state = /^[\w-]{1,100}$/.exec(url.searchParams.get("state") ?? "")?.[0] ?? "none";
    const attempt = await attemptOf(state).read(request);
    if (!attempt) return redirect(`${home}#/?sign_in=failed`);
    const claims = await claimsOf(url, state, attempt);
    const email = claims.email_verified === true ? String(claims.email).toLowerCase() : undefined;
    const values = [claims[roleClaim ?? ""]]
      .flat()
      .map(String)
      .filter((it) => byValue.has(it));
    // People can often edit their own name, so the audit trail also gets what they cannot.
    const name = [claims.name, `<${email ?? claims.sub}>`]
      .filter(Boolean)
      .map((it) => String(it).slice(0, 80))
      .join(" ");
    const identity = { name, email, values };
    if (!roleOf(identity)) return redirect(`${home}#/?sign_in=no_role`, attemptOf(state).clear());
    const view = Object.assign(new URL(home), { hash: attempt.view });
    return redirect(view.href, attemptOf(state).clear(), await session.set(identity));
  }

  return {
    signInUrl: at("sign-in"),
    signOutUrl: at("sign-out"),

    async getStaff(request) {
      const identity = await session.read(request);
      const role = identity && roleOf(identity);
      return role ? { name: identity.name, role } : null;
    },

    async handle(request) {
      const url = new URL(request.url);
      const route = `${request.method} ${url.pathname.split("/_vxp/")[1]}`;
      try {
        if (route === "GET sign-in") return await begin(url);
        if (route === "GET callback") return await finish(request, url);
      } catch (error) {
        onError(error);
        return redirect(`${home}#/?sign_in=failed`);
      }
      const isSignOut = route === "POST sign-out" && !isFromAnotherSite(request);
      return isSignOut ? redirect(home.href, session.clear()) : undefined;
    },
  };
}
