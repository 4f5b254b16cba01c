// OAuth in front of the MCP endpoint, as MCP specifies it, by Cloudflare's provider library.

import { AuthorizationError, CimdFetchError } from "@cloudflare/workers-oauth-provider";
import { OAuthAuthorizationServer, OAuthResourceServer } from "@cloudflare/workers-oauth-provider";
import { AgentError } from "vxp-relationship/agent";
import { plainLine } from "../mcp/plain.ts";
import { randomId } from "../mcp/stored.ts";
import { OAuthTable } from "./oauth-table.ts";
import { type Applicant, AUTHORIZE_PATH, OWNER } from "./views.ts";

export const MCP_PATH = "/mcp";
export const MAX_NAME_CHARS = 60;
/** Anyone may register a client, so those that the owner has not allowed give way to newer ones. */
const MAX_UNUSED_CLIENTS = 50;
const IDLE_SECONDS = 90 * 24 * 3600;

export interface Assistant {
  id: string;
  name: string;
}

interface Endpoint {
  /** Whose token this is, if the owner made it by hand. */
  holderOf(token: string): Promise<Assistant | undefined>;
  serve(request: Request, assistant: Assistant): Promise<Response>;
}

type Env = { OAUTH_KV: OAuthTable };

/** The library writes the token's owner on the context, so each request has its own. */
const newContext = () => ({ waitUntil() {} }) as unknown as ExecutionContext;

export class OAuth {
  readonly mcpUrl: string;
  readonly #origin: string;
  readonly #env: Env;
  readonly #issuer: OAuthAuthorizationServer<Env>;
  readonly #resource: OAuthResourceServer<Env, Assistant>;

  constructor(sql: SqlStorage, origin: string, endpoint: Endpoint) {
    const resource = (this.mcpUrl = origin + MCP_PATH);
    this.#origin = origin;
    this.#env = { OAUTH_KV: new OAuthTable(sql) };
    this.#issuer = new OAuthAuthorizationServer({
      issuer: origin,
      resources: [resource],
      authorizeEndpoint: AUTHORIZE_PATH,
      tokenEndpoint: "/oauth/token",
      clientRegistrationEndpoint: "/oauth/register",
      clientRegistrationCallback: () => this.#dropUnusedClients(),
      clientIdMetadataDocumentEnabled: true,
      refreshTokenTTL: IDLE_SECONDS,
      refreshTokenIdleTTL: IDLE_SECONDS,
      // By default each refusal is logged, and strangers cause most of them.
      onError() {},
    });
    this.#resource = new OAuthResourceServer<Env, Assistant>({
      resourceMetadata: { resource, authorization_servers: [origin] },
      validateToken: (env) => async (audience, token) => {
        const props = await endpoint.holderOf(token);
        return props ? { props, audience } : this.#issuer.validateToken(audience, token, env);
      },
      handler: { fetch: (request, _, { props }) => endpoint.serve(request, props) },
    });
  }

  /** Discovery, registration, tokens and their revocation. */
  serveIssuer(request: Request): Promise<Response> {
    return this.#issuer.fetch(request, this.#env, newContext());
  }

  /** The MCP endpoint, and the document that says who issues its tokens. */
  serveResource(request: Request): Promise<Response> {
    return this.#resource.fetch(request, this.#env, newContext());
  }

  /** `query` is that of the authorization request, with its question mark. */
  async applicantIn(query: string): Promise<Applicant> {
    const described = await this.#api.describeConsent(await this.#parse(query));
    return {
      name: plainLine(described.clientName).slice(0, MAX_NAME_CHARS) || "An assistant",
      domain: described.clientDomain,
      redirect_host: described.redirectHost,
      is_local: described.redirectIsLoopback,
    };
  }

  /** Gives the URL that takes the owner's decision back to the assistant. */
  async decide(query: string, isAllowed: boolean): Promise<string> {
    const request = await this.#parse(query);
    if (!isAllowed) {
      const refusal = { ...request, description: "the owner said no" };
      return new AuthorizationError("access_denied", refusal).redirectTo!;
    }
    const assistant: Assistant = { id: randomId(), name: (await this.applicantIn(query)).name };
    const grant = { request, userId: OWNER, scope: [], metadata: assistant, props: assistant };
    return (await this.#api.completeAuthorization(grant)).redirectTo;
  }

  async assistants(): Promise<(Assistant & { created_at: number })[]> {
    return (await this.#grants()).map((it) => ({ ...it.metadata, created_at: it.createdAt }));
  }

  async revoke(assistantId: string): Promise<void> {
    const grant = (await this.#grants()).find(({ metadata }) => metadata.id === assistantId);
    if (grant) await this.#api.revokeGrant(grant.id, OWNER);
  }

  get #api() {
    return this.#issuer.getOAuthApi(this.#env);
  }

  async #grants() {
    return (await this.#api.listUserGrants(OWNER)).items;
  }

  async #parse(query: string) {
    try {
      return await this.#api.parseAuthRequest(new Request(this.#origin + AUTHORIZE_PATH + query));
    } catch (error) {
      if (!(error instanceof AuthorizationError || error instanceof CimdFetchError)) throw error;
      const cause = error instanceof CimdFetchError ? "its document cannot be read" : error.message;
      throw new AgentError(400, "invalid_request", `This assistant cannot sign in: ${cause}`);
    }
  }

  async #dropUnusedClients(): Promise<void> {
    const used = new Set((await this.#grants()).map(({ clientId }) => clientId));
    const unused = (await this.#api.listClients()).items
      .filter(({ clientId }) => !used.has(clientId))
      .sort((one, other) => (other.registrationDate ?? 0) - (one.registrationDate ?? 0));
    for (const { clientId } of unused.slice(MAX_UNUSED_CLIENTS - 1)) {
      await this.#api.deleteClient(clientId);
    }
  }
}
