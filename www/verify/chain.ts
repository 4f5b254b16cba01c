// Draws a proof's chain. Any page can import it with chain.css, and give it `stepsOf(proof, verdict)`.

import { html, nothing } from "lit-html";
import type { Step } from "../../pkg/explain/report.ts";

function stepView({ title, state, signer, time, details }: Step) {
  return html`<li class="${state} ${signer ?? ""}">
    <p class="chain-title">${title}${state === "failed" ? ": the check failed here" : nothing}</p>
    ${details.map((detail) => html`<p>${detail}</p>`)}
    ${signer ? html`<p class="chain-signer"><b>Signed by the ${signer}</b> · ${time}</p>` : nothing}
  </li>`;
}

export const chainView = (steps: Step[]) =>
  html`<ol class="chain" role="list">
    ${steps.map(stepView)}
  </ol>`;
