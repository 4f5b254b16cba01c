import { html, nothing } from "lit-html";
import { stateBadge } from "../personal/link-card.ts";
import { play } from "./plays.ts";
import type { Text } from "./scene.ts";
import { nextIf, type Stage } from "./stage.ts";

let consentWindow: Window | null = null;

/** The consent page refuses to be framed. A small window at the left leaves the phone in sight. */
function openConsent(event: MouseEvent): void {
  if (consentWindow?.closed === false) {
    event.preventDefault();
    return consentWindow.focus();
  }
  const { href } = event.currentTarget as HTMLAnchorElement;
  consentWindow = window.open(
    href,
    "consent",
    `width=440,height=780,left=${screenX},top=${screenY}`,
  );
  if (consentWindow) event.preventDefault();
}

export function closeConsent(): void {
  consentWindow?.close();
  consentWindow = null;
}

function ownLoginLink(site: string, userCode: string) {
  const url = `${site}/connect?${new URLSearchParams({ user_code: userCode })}`;
  return html`<a href=${url} target="_blank">Or decide on the ${play.id}'s own site</a>`;
}

function consentCard({ scene, link }: Stage) {
  if (!link?.consent) return nothing;
  const userCode = link.consent.user_code;
  return html`<article class="card">
    <p class="sender">Example Agent</p>
    <p>
      May ${link.company.name} contact me about your ${play.item.toLowerCase()}s? To decide, sign in
      there as
    </p>
    <p><strong class="copyable">${scene.customer.email}</strong></p>
    <a class="button next" href=${link.consent.url} target="consent" @click=${openConsent}>
      Open the consent page
    </a>
    ${scene.site && userCode ? ownLoginLink(scene.site, userCode) : nothing}
  </article>`;
}

function textCard({ to, text }: Text) {
  // With a capturing group, the codes are the odd parts.
  const parts = text.split(/\b(\d{6,})\b/);
  return html`<article class="card text">
    <p class="sender">${to.includes("@") ? "Email" : "SMS"} to ${to}</p>
    <p>
      ${parts.map((part, index) => (index % 2 ? html`<strong class="copyable code">${part}</strong>` : part))}
    </p>
  </article>`;
}

function accountCard({ scene, step, act, post }: Stage) {
  const { relationship } = scene;
  if (!relationship) return nothing;
  const active = relationship.state === "active";
  const revoke = html`<button
    class=${nextIf(step.name === "revoke")}
    @click=${act(() => post("revoke"))}
  >
    Revoke
  </button>`;
  return html`<article class="card">
    <header>
      <p class="sender">${play.company} account</p>
      ${stateBadge(relationship.state)}
    </header>
    <p>
      We ${active ? "may" : "may no longer"} contact your agent at
      ${new URL(relationship.client_id).host}.
    </p>
    ${active ? revoke : nothing}
  </article>`;
}

export function phoneView(stage: Stage) {
  const { scene, link } = stage;
  const quiet = link?.state !== "pending" && !scene.relationship && !scene.text;
  return html`<div class="phone stack">
    <p class="clock">${new Date().toLocaleTimeString("en-GB", { timeStyle: "short" })}</p>
    ${accountCard(stage)} ${consentCard(stage)}
    <div class="stack" aria-live="polite">${scene.text ? textCard(scene.text) : nothing}</div>
    ${quiet ? html`<p class="quiet">No notifications</p>` : nothing}
  </div>`;
}
