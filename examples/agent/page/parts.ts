import { html } from "lit-html";

export const badge = (label: string, tone: string) =>
  html`<span class="badge ${tone}">${label}</span>`;

/** What this browser's own check of a signed thing found. */
export function seal(
  name: string,
  verdict: { valid: true; claims?: object } | { valid: false; error: string },
) {
  if (!verdict.valid) return html`<p class="seal bad">${name} not verified: ${verdict.error}</p>`;
  return html`<details class="seal good">
    <summary>${name} verified in this browser</summary>
    <pre>${JSON.stringify(verdict.claims ?? verdict, null, 2)}</pre>
  </details>`;
}
