// An assistant asks to sign in, and the owner decides.

import { html, nothing } from "lit-html";
import type { Applicant } from "../../pkg/personal/views.ts";
import { controlsOf, detailList, section, type Tools } from "./parts.ts";

export const authorizationPath = () => `/authorization${location.search}`;

export function authorizeView({ owner, screen }: Tools, applicant: Applicant) {
  const { name, domain, redirect_host, is_local } = applicant;
  const { button, error, isBusy } = controlsOf(screen, "authorize");
  const decide = (allowed: boolean) => async () => {
    const answer = await owner.call<{ redirect_to: string }>("POST", authorizationPath(), {
      allowed,
    });
    location.replace(answer.redirect_to);
  };
  const warning = html`<p class="waiting">
    Access goes to a program on this device. Allow it only if you have just started its sign-in.
  </p>`;
  return section(
    "An assistant asks to sign in",
    html`<div class="card" aria-busy=${isBusy}>
      ${detailList([
        ["Its name", name],
        ["Vouched for by", domain ?? "Nobody. It chose this name itself."],
        ["Access goes to", redirect_host],
      ])}
      ${is_local ? warning : nothing}
      <p>
        It will be able to read your inbox, ask companies for relationships, and ask them for other
        terms. It cannot answer, accept, decline or revoke without your approval.
      </p>
      <div class="buttons">
        ${button("Allow", decide(true), { kind: "primary" })} ${button("Deny", decide(false))}
      </div>
      ${error}
    </div>`,
  );
}
