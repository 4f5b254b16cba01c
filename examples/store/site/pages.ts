// The store's account pages. `html` escapes every value.

import { html } from "hono/html";

import { CUSTOMERS } from "../data.ts";
import config from "../vxp.config.json" with { type: "json" };
import { EXAMPLE_PASSWORD } from "./logins.ts";
import { type Language, TEXTS } from "./texts.ts";

export interface Visit {
  issuer: string;
  /** The language of the store's own words. */
  language: Language;
  /** The languages that the browser asks for. The elements have more of them than the store has. */
  wanted?: string;
  /** This page, with the sign-in form in the place of its content. */
  signInUrl: string;
  /** Who is signed in. */
  name?: string;
}

function layout({ issuer, language, name }: Visit, title: string, content: unknown) {
  const texts = TEXTS[language];
  const account = html`<form method="post" action="/account/sign-out">
    ${name} · <a href="/account/agents">${texts.agents}</a> <button>${texts.signOut}</button>
  </form>`;
  return html`<!doctype html>
    <html lang="${language}">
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
export function signInPage(visit: Visit, refusedEmail?: string) {
  const texts = TEXTS[visit.language];
  const form = html`<form method="post" class="panel">
    <h2>${texts.signIn}</h2>
    <label>
      ${texts.email} <input name="email" value="${refusedEmail}" autocomplete="username" required />
    </label>
    <label>
      ${texts.password}
      <input name="password" type="password" autocomplete="current-password" required />
    </label>
    ${refusedEmail !== undefined && html`<p role="alert">${texts.wrongPassword}</p>`}
    <button>${texts.signIn}</button>
    <p>
      ${texts.example} ${CUSTOMERS.map((it) => it.email).join(", ")};
      <code>${EXAMPLE_PASSWORD}</code>
    </p>
  </form>`;
  return layout(visit, texts.signIn, form);
}

/** The element takes the user code from the page's address, or else asks for it. */
export function connectPage(visit: Visit) {
  const texts = TEXTS[visit.language];
  const content = html`<vxp-consent
      src="/account/vxp/consents/"
      locale="${visit.wanted}"
      sign-in-url="${visit.signInUrl}"
    ></vxp-consent>
    <noscript><p class="panel">${texts.consentNeedsScripts}</p></noscript>`;
  return layout(visit, texts.connect, content);
}

export function agentsPage(visit: Visit) {
  const texts = TEXTS[visit.language];
  const content = html`<vxp-relationships
      src="/account/vxp/relationships"
      locale="${visit.wanted}"
      sign-in-url="${visit.signInUrl}"
    ></vxp-relationships>
    <noscript><p class="panel">${texts.agentsNeedScripts}</p></noscript>
    <p><a href="/account/connect">${texts.connect}</a></p>`;
  return layout(visit, texts.agents, content);
}
