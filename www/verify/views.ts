import { html, nothing } from "lit-html";
import { HEADINGS, type Fact, type Report } from "../../pkg/explain/report.ts";
import { tally } from "../../pkg/explain/tally.ts";
import { chainView } from "./chain.ts";

const MARKS: Record<Report["status"], string> = {
  valid: "M6 12.5l4 4 8-9",
  expired: "M12 6v6.5l4 2.5",
  revoked: "M7 12h10",
  invalid: "M7.5 7.5l9 9m0-9l-9 9",
  unchecked: "M12 6.5v7m0 4v.1",
};

/** Quoted words are the company's. They keep their own direction, and cannot reorder ours. */
const withQuotesApart = (text: string) =>
  text.split(/(?<=“)([^”]*)/).map((part, index) => (index % 2 ? html`<bdi>${part}</bdi>` : part));

const factsView = (facts: Fact[]) =>
  html`<dl>
    ${facts.map(
      ([label, value]) =>
        html`<dt>${label}</dt>
          <dd><bdi>${withQuotesApart(value)}</bdi></dd>`,
    )}
  </dl>`;

function pointsView(report: Report, part: "establishes" | "leavesOpen") {
  return html`<section class=${part}>
    <h3>${HEADINGS[part]}</h3>
    <ul>
      ${report[part].map((point) => html`<li>${point}</li>`)}
    </ul>
  </section>`;
}

/** Green must not suggest success where a genuine proof records anything else. */
function toneOf({ status, verdict }: Report): string {
  if (status === "invalid") return status;
  const isSuccess = !("final_state" in verdict) || verdict.final_state === "succeeded";
  return status === "valid" && isSuccess ? status : "caution";
}

export function reportsView(reports: Report[]) {
  const tones = reports.map(toneOf);
  const worst = ["invalid", "caution", "valid"].find((tone) => tones.includes(tone));
  const top = html`<p class="tally ${worst}" tabindex="-1">${tally(reports)}</p>`;
  return [reports.length > 1 ? top : nothing, reports.map(reportView)];
}

function reportView(report: Report) {
  const { status, chain, verdict } = report;
  const steps = html`<section>
    <h3>${HEADINGS.chain}</h3>
    ${chainView(chain)}
  </section>`;
  const points = html`<div class="points">
    ${pointsView(report, "establishes")} ${pointsView(report, "leavesOpen")}
  </div>`;
  return html`<article class="panel report ${toneOf(report)}">
    <header>
      <svg viewBox="0 0 24 24" aria-hidden="true"><path d=${MARKS[status]} /></svg>
      <h2 tabindex="-1">${report.headline}</h2>
      <p>${withQuotesApart(report.summary)}</p>
      ${report.alone ? html`<p class="alone">${report.alone}</p>` : nothing}
    </header>
    ${factsView(report.facts)} ${chain.length > 0 ? steps : nothing}
    ${report.establishes.length > 0 ? points : nothing}
    <details>
      <summary>The verdict as JSON</summary>
      <pre>${JSON.stringify(verdict, null, 2)}</pre>
    </details>
  </article>`;
}

export const welcomeView = html`<section class="placeholder">
  <h2>What you can check</h2>
  ${factsView([
    ["Agreement", "What a person allowed a company to send their agent, and until when."],
    ["Request", "What the company sent. Add the agreement to see that it was allowed."],
    ["Receipt", "The answer that the company says it got."],
    [
      "Proof",
      "Each step of a change, from the offer to the result. Add the operation to compare its terms.",
    ],
  ])}
</section>`;

export const waitingView = html`<p class="placeholder" role="status">Checking…</p>`;

export const brokenView = (error: Error) =>
  html`<p class="placeholder problem" role="alert">Nothing was checked. ${error.message}</p>`;
