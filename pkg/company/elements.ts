// The server half of <vxp-consent> and <vxp-relationships>, behind the company's own login.

import { boundedText } from "../shared/body.ts";
import { isFromAnotherSite } from "../shared/same-site.ts";
import { CompanyApiError, type CompanyClient } from "./client.ts";
import type { JsonObject, NewDecision } from "./records.ts";
import { refusal } from "./refusal.ts";

const MAX_POST_BYTES = 16 * 1024;
const ROUTE = /\/(?:consents\/(?<userCode>[^/]*)|relationships)\/?$/;
/** A person thinks of their agent, not of each time that they approved it. */
const WHOLE_AGENT = { whole_agent: true };
/** The edge's refusals that are about the person's request. Any other is the company's to fix. */
const FOR_THE_PERSON = [400, 404, 409, 410, 429];

export interface SignedInCustomer {
  id: string | number;
  /** What they know their account by, such as its email address. The card shows it, or else `id`. */
  name?: string;
  /** How you authenticated them. It is kept with their decisions. */
  evidence?: NewDecision["evidence"];
}

type MaybeCustomer = SignedInCustomer | SignedInCustomer["id"] | null | undefined;

export interface ElementsOptions {
  client: CompanyClient;
  /** Who is signed in to your site, or nothing. No other source can name a customer. */
  getCustomer: (request: Request) => MaybeCustomer | Promise<MaybeCustomer>;
  /** Called with a failure that the browser sees only as a 500 or 502. By default `console.error`. */
  onError?: (error: unknown) => void;
}

class BadRequest extends Error {
  readonly status: number;

  constructor(message: string, status = 400) {
    super(message);
    this.status = status;
  }
}

async function readPost(request: Request): Promise<JsonObject> {
  // No form can send this type, and another site's script needs a preflight that is never granted.
  if (!/^application\/json\s*(;|$)/i.test(request.headers.get("content-type") ?? "")) {
    throw new BadRequest("the body must be application/json", 415);
  }
  const text = await boundedText(request, MAX_POST_BYTES);
  if (text === undefined) throw new BadRequest("the body may be 16 KB at most", 413);
  try {
    return { ...JSON.parse(text) };
  } catch {
    throw new BadRequest("the body is not JSON");
  }
}

function customerOf(
  found: MaybeCustomer,
): { id: string; name?: string; evidence: NewDecision["evidence"] } | null {
  if (!found && found !== 0) return null;
  const { id, name, evidence }: SignedInCustomer =
    typeof found === "object" ? found : { id: found };
  if (!(typeof id === "string" && id) && !Number.isSafeInteger(id)) {
    throw new TypeError("getCustomer must give a customer's id, {id, evidence}, or null");
  }
  return { id: String(id), name, evidence: evidence ?? { method: "company_login" } };
}

/**
 * The edge validates the id. Dots alone are refused here, because the client would throw as if the
 * company had made the mistake.
 */
function identifier(name: string, value: unknown): string {
  if (typeof value === "string" && /[^.]/.test(value) && value.isWellFormed()) return value;
  throw new BadRequest(`${name} is missing or malformed`);
}

function decodedUserCode(segment: string): string {
  try {
    return identifier("the user code", decodeURIComponent(segment));
  } catch {
    throw new BadRequest("the user code is missing or malformed");
  }
}

/**
 * Answers `…/consents/{user_code}` for `<vxp-consent>` and `…/relationships` for
 * `<vxp-relationships>`, under whichever path you mount it.
 */
export function createElementsHandler(
  options: ElementsOptions,
): (request: Request) => Promise<Response> {
  const { client, getCustomer, onError = console.error } = options;
  if (!client) throw new TypeError("client must be what createCompanyClient gives");
  if (typeof getCustomer !== "function") throw new TypeError("getCustomer must be a function");

  async function revoke(customerId: string, post: JsonObject): Promise<unknown> {
    return "delegation_id" in post
      ? client.revokeDelegationForPerson(
          customerId,
          identifier("delegation_id", post.delegation_id),
          WHOLE_AGENT,
        )
      : client.revokeForPerson(
          customerId,
          identifier("relationship_id", post.relationship_id),
          WHOLE_AGENT,
        );
  }

  async function answer(request: Request): Promise<Response> {
    const { pathname, searchParams } = new URL(request.url);
    const route = ROUTE.exec(pathname)?.groups;
    if (!route) {
      return refusal(404, "not_found", "the path must end in /consents/{code} or /relationships");
    }
    if (!["GET", "POST"].includes(request.method)) {
      const response = refusal(405, "method_not_allowed", "this route takes GET and POST");
      response.headers.set("allow", "GET, POST");
      return response;
    }
    if (isFromAnotherSite(request)) {
      return refusal(403, "access_denied", "the element must be on this route's own origin");
    }
    const customer = customerOf(await getCustomer(request));
    if (!customer) return refusal(401, "sign_in_required", "nobody is signed in");

    const locale = searchParams.get("locale") ?? request.headers.get("accept-language") ?? "";
    const post = request.method === "POST" ? await readPost(request) : undefined;
    if (route.userCode === undefined) {
      if (post) await revoke(customer.id, post);
      return Response.json(await client.overview(customer.id, locale, WHOLE_AGENT));
    }
    const userCode = decodedUserCode(route.userCode);
    if (!post) {
      const shown = { account_name: customer.name };
      return Response.json(await client.consentView(userCode, customer.id, locale, shown));
    }
    const { approved, relationship } = await client.decide(userCode, {
      customer_id: customer.id,
      evidence: customer.evidence,
      approved: post.approved,
      relationship: post.relationship,
      view_id: identifier("view_id", post.view_id),
      replace: true,
    } as NewDecision);
    return Response.json({ approved, relationship });
  }

  function failure(error: unknown): Response {
    if (error instanceof BadRequest) return refusal(error.status, "invalid_request", error.message);
    const isEdges = error instanceof CompanyApiError;
    // The edge's own `not_found` means that the client's issuer is wrong.
    if (
      isEdges &&
      (FOR_THE_PERSON.includes(error.status) || error.code === "agent_blocked") &&
      !/^(http_|not_found)/.test(error.code)
    ) {
      const response = refusal(error.status, error.code, String(error.body.error_description));
      if (error.retryAfter) response.headers.set("retry-after", String(error.retryAfter));
      return response;
    }
    onError(error);
    return refusal(isEdges ? 502 : 500, "server_error", "the cause is in the server's log");
  }

  return async (request) => {
    const response = await answer(request).catch(failure);
    response.headers.set("cache-control", "no-store");
    response.headers.set("x-content-type-options", "nosniff");
    return response;
  };
}
