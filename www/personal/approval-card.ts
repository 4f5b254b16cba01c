// What an assistant asks to send. Nothing goes out unless the owner approves here.

import { html, nothing } from "lit-html";
import type { ApprovalView } from "vxp-relationship/mcp";
import { DECIDED } from "../../pkg/mcp/words.ts";
import { badge, controlsOf, detailList, outcomeLine, time, type Tools } from "./parts.ts";

export function approvalCard({ owner, screen }: Tools, approval: ApprovalView) {
  const { id, state, question, assistant = "Your assistant" } = approval;
  const { button, error, isBusy } = controlsOf(screen, `approval ${id} ${state}`);
  const decide = (decision: string) => () => owner.call("POST", `/approvals/${id}`, { decision });
  const ending =
    state === "pending"
      ? html`<p class="waiting meta">Decide by ${time(approval.expires_at)}</p>
          <div class="buttons">
            ${button("Approve", decide("approve"), { kind: "option" })}
            ${button("Deny", decide("deny"))}
          </div>`
      : nothing;
  const outcomes = state === "pending" ? [] : [DECIDED[state], approval.outcome];
  return html`<article class="card" aria-label="Approval: ${question}" aria-busy=${isBusy}>
    <div>
      <header>
        <h3>${question}</h3>
        ${badge("Approval", state === "pending" ? "waiting" : "muted")}
      </header>
      <p class="muted meta">Asked by <bdi>${assistant}</bdi></p>
    </div>
    ${detailList(approval.details)} ${ending}
    <div role="status">${outcomes.map(outcomeLine)}</div>
    ${error}
  </article>`;
}
