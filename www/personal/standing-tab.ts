// The answers that the agent gives without asking.

import { html, nothing } from "lit-html";
import { repeat } from "lit-html/directives/repeat.js";
import type { StandingAnswer } from "vxp-relationship/mcp";
import { readable } from "../../pkg/mcp/words.ts";
import type { Overview } from "../../pkg/personal/views.ts";
import { controlsOf, detailList, empty, section, time, type Tools } from "./parts.ts";

function standingCard({ owner, screen }: Tools, standing: StandingAnswer) {
  const { id, company, options, option } = standing;
  const { button, error, isBusy } = controlsOf(screen, `standing ${id}`);
  return html`<article class="card" aria-label="Standing answer to ${company}" aria-busy=${isBusy}>
    <div>
      <h3 dir="auto">${company}</h3>
      <p class="muted meta">${standing.domain} · Set ${time(standing.created_at)}</p>
    </div>
    ${detailList([
      ["When it wants to", standing.title ?? readable(standing.action)],
      ["With the choices", options.map(({ label }) => label).join(" / ")],
      ["You always answer", options.find((it) => it.id === option)?.label ?? option],
    ])}
    ${button("Remove", () => owner.call("DELETE", `/standing-answers/${id}`))} ${error}
  </article>`;
}

export function standingTab(tools: Tools, { standing_answers: all }: Overview) {
  const hint = 'There are none. To set one, tick "Always answer" before you answer a question.';
  return section("Standing answers", [
    html`<p class="muted">
      Your agent gives these at once, whatever the question's own text says. If the company changes
      the choices, it asks you again.
    </p>`,
    repeat(
      all,
      ({ id }) => id,
      (standing) => standingCard(tools, standing),
    ),
    all.length > 0 ? nothing : empty(hint),
  ]);
}
