// The store's account pages. `html` escapes every value.

import { html } from "hono/html";
import { CUSTOMERS } from "../data.ts";
import config from "../vxp.config.json" with { type: "json" };
import { EXAMPLE_PASSWORD } from "./logins.ts";

type Html = ReturnType<typeof html>;

export function layout(issuer: string, title: string, name: string | undefined, content: Html) {
  const account = html`<form method="post" action="/account/sign-out">
    <a href="/account/agents">${name}'s agents</a> <button>Sign out</button>
  </form>`;
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${title} · ${config.company.name}</title>
        <link rel="icon" href="data:," />
        <link rel="stylesheet" href="/account/style.css" />
        <script type="module" src="${issuer}/assets/consent.js"></script>
      </head>
      <body>
        <header>
          <h1>${config.company.name}</h1>
          ${name && account}
        </header>
        <main>${content}</main>
      </body>
    </html>`;
}

/** The form posts to the page that asked for it, so the user code survives the sign-in. */
export const signInForm = (email: string, failed: boolean) =>
  html`<form method="post" class="panel">
    <h2>Sign in</h2>
    <label>Email <input name="email" value="${email}" autocomplete="username" required /></label>
    <label>
      Password <input name="password" type="password" autocomplete="current-password" required />
    </label>
    ${failed && html`<p role="alert">That email or password is not right.</p>`}
    <button>Sign in</button>
    <p>
      This store is an example. Sign in as ${CUSTOMERS.map((it) => it.email).join(" or ")}, with the
      password <code>${EXAMPLE_PASSWORD}</code>.
    </p>
  </form>`;

/** Asks for the user code, when the person typed the agent's short link, which has none. */
export const userCodeForm = () =>
  html`<form class="panel">
    <h2>Connect an agent</h2>
    <label>The code that your agent shows <input name="user_code" required /></label>
    <button>Continue</button>
  </form>`;

export const consent = (userCode: string) =>
  html`<vxp-consent src="/account/vxp/consents/${encodeURIComponent(userCode)}"></vxp-consent>
    <p><a href="/account/connect">Enter another code</a></p>`;

export const agents = () =>
  html`<vxp-relationships src="/account/vxp/relationships"></vxp-relationships>
    <p><a href="/account/connect">Connect an agent</a></p>`;
