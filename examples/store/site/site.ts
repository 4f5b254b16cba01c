// The store's account area, with both elements behind its own login. Mount it at /account.

import { readFileSync } from "node:fs";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { deleteCookie, setCookie } from "hono/cookie";
import { csrf } from "hono/csrf";
import { secureHeaders } from "hono/secure-headers";
import { parse as parseCookies } from "hono/utils/cookie";
import { type CompanyClient, createElementsHandler } from "vxp-relationship/company";
import { Logins, SESSION_SECONDS } from "./logins.ts";
import { agents, consent, layout, signInForm, userCodeForm } from "./pages.ts";

const COOKIE = "store_session";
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
      return { id: session.customer.id, evidence };
    },
  });

  function page(c: Context, title: string, content: ReturnType<typeof agents>) {
    const name = logins.session(tokenOf(c.req.raw))?.customer.name;
    c.header("cache-control", "no-store");
    if (!name) return c.html(layout(issuer, "Sign in", name, signInForm("", false)));
    return c.html(layout(issuer, title, name, content));
  }

  async function signIn(c: Context) {
    const { email = "", password = "" } = await c.req.parseBody();
    const token = logins.signIn(String(email), String(password));
    if (!token) {
      return c.html(layout(issuer, "Sign in", undefined, signInForm(String(email), true)), 403);
    }
    const { protocol, pathname, search } = new URL(c.req.url);
    const secure = protocol === "https:";
    setCookie(c, COOKIE, token, {
      httpOnly: true,
      sameSite: "Lax",
      secure,
      maxAge: SESSION_SECONDS,
    });
    return c.redirect(pathname + search, 303);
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
    .get("/agents", (c) => page(c, "Your agents", agents()))
    .get("/connect", (c) => {
      const userCode = c.req.query("user_code");
      return page(c, "Connect an agent", userCode ? consent(userCode) : userCodeForm());
    })
    .on("POST", ["/agents", "/connect"], signIn)
    .post("/sign-out", (c) => {
      logins.signOut(tokenOf(c.req.raw));
      deleteCookie(c, COOKIE);
      return c.redirect("/account/agents", 303);
    });
}
