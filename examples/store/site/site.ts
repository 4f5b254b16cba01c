// The store's account area, with both elements behind its own login. Mount it at /account.

import { readFileSync } from "node:fs";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { deleteCookie, setCookie } from "hono/cookie";
import { csrf } from "hono/csrf";
import { languageDetector } from "hono/language";
import { secureHeaders } from "hono/secure-headers";
import { parse as parseCookies } from "hono/utils/cookie";
import { type CompanyClient, createElementsHandler } from "vxp-relationship/company";
import { Logins, SESSION_SECONDS } from "./logins.ts";
import { agentsPage, connectPage, signInPage, type Visit } from "./pages.ts";
import { type Language, TEXTS } from "./texts.ts";

const COOKIE = "store_session";
/** The parameter that asks for the sign-in form even while someone is signed in. */
const SIGN_IN = "sign_in";
const MAX_FORM_BYTES = 4096;
const STYLE = readFileSync(new URL("style.css", import.meta.url), "utf8");

const tokenOf = (request: Request) =>
  parseCookies(request.headers.get("cookie") ?? "")[COOKIE] ?? "";

export function createSite(issuer: string, client: CompanyClient): Hono {
  const logins = new Logins();

  const elements = createElementsHandler({
    client,
    getCustomer(request) {
      const session = logins.session(tokenOf(request));
      if (!session) return null;
      const evidence = { method: "password", signed_in_at: session.signedInAt.toISOString() };
      return { id: session.customer.id, name: session.customer.email, evidence };
    },
  });

  function visitOf(c: Context): Visit {
    const query = new URLSearchParams({ ...c.req.query(), [SIGN_IN]: "" });
    return {
      issuer,
      language: c.get("language") as Language,
      wanted: c.req.header("accept-language"),
      signInUrl: `${c.req.path}?${query}`,
      name: logins.session(tokenOf(c.req.raw))?.customer.name,
    };
  }

  function show(c: Context, page: typeof agentsPage) {
    const visit = visitOf(c);
    c.header("cache-control", "no-store");
    return c.html(
      visit.name && c.req.query(SIGN_IN) === undefined ? page(visit) : signInPage(visit),
    );
  }

  async function signIn(c: Context) {
    const { email = "", password = "" } = await c.req.parseBody();
    const token = logins.signIn(String(email), String(password));
    if (!token) return c.html(signInPage(visitOf(c), String(email)), 403);
    logins.signOut(tokenOf(c.req.raw));
    const url = new URL(c.req.url);
    url.searchParams.delete(SIGN_IN);
    const secure = url.protocol === "https:";
    setCookie(c, COOKIE, token, {
      httpOnly: true,
      sameSite: "Lax",
      secure,
      maxAge: SESSION_SECONDS,
    });
    return c.redirect(url.pathname + url.search, 303);
  }

  // The elements' script and wasm come from the edge here. With a bundler, 'self' is enough.
  const edge = new URL(issuer).origin;
  const contentSecurityPolicy = {
    defaultSrc: ["'self'"],
    scriptSrc: [edge, "'wasm-unsafe-eval'"],
    connectSrc: ["'self'", edge],
    imgSrc: ["data:"],
    frameAncestors: ["'none'"],
  };

  return new Hono()
    .all("/vxp/*", (c) => elements(c.req.raw))
    .use(secureHeaders({ contentSecurityPolicy, referrerPolicy: "same-origin" }))
    .use(csrf(), bodyLimit({ maxSize: MAX_FORM_BYTES }))
    .get("/style.css", (c) => c.body(STYLE, 200, { "content-type": "text/css" }))
    .use(
      languageDetector({
        order: ["header"],
        caches: false,
        supportedLanguages: Object.keys(TEXTS),
        fallbackLanguage: "en",
      }),
    )
    .get("/agents", (c) => show(c, agentsPage))
    .get("/connect", (c) => show(c, connectPage))
    .on("POST", ["/agents", "/connect"], signIn)
    .post("/sign-out", (c) => {
      logins.signOut(tokenOf(c.req.raw));
      deleteCookie(c, COOKIE);
      return c.redirect("/account/agents", 303);
    });
}
