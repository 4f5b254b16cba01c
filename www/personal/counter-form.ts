// Asking for other terms. What is typed is kept for the tab, so that a reload does not lose it.

import { html } from "lit-html";
import { guard } from "lit-html/directives/guard.js";
import { keyed } from "lit-html/directives/keyed.js";
import type { Proposal, Review } from "vxp-relationship/agent";
import { idOf } from "../../pkg/mcp/ids.ts";
import { readable, termsOf } from "../../pkg/mcp/words.ts";
import { type Controls, type Tools, typed } from "./parts.ts";

type Term = [name: string, value: unknown];

const isDay = ([, value]: Term) => /^\d{4}-\d\d-\d\d$/.test(String(value));

/** No company says which terms can be countered, so these are the dates, or all if none is a date. */
function openTerms(review: Review): Term[] {
  const isSimple = ([, value]: Term) => ["string", "number"].includes(typeof value);
  const terms = Object.entries(termsOf(review)).filter(isSimple);
  return terms.some(isDay) ? terms.filter(isDay) : terms;
}

export function counterForm(
  { owner }: Tools,
  controls: Controls,
  proposal: Proposal,
  review: Review,
) {
  const terms = openTerms(review);
  const key = `counter ${idOf(proposal)} ${review.terms_digest}`;
  const draft = new URLSearchParams(sessionStorage.getItem(key) ?? "");

  function keep({ target }: Event): void {
    const { name, value } = target as HTMLInputElement;
    draft.set(name, value);
    sessionStorage.setItem(key, String(draft));
  }
  async function send(event: Event): Promise<void> {
    const asTyped = ([name, value]: Term) => {
      const text = typed(event, name);
      return [name, typeof value === "number" ? Number(text) : text];
    };
    await owner.onMessage(proposal, "counter", { terms: Object.fromEntries(terms.map(asTyped)) });
    sessionStorage.removeItem(key);
  }
  function field(term: Term) {
    const [name, value] = term;
    const type = isDay(term) ? "date" : typeof value === "number" ? "number" : "text";
    const start = draft.get(name) ?? String(value);
    return html`<label>
      ${readable(name)} <input type=${type} step="any" name=${name} value=${start} required />
    </label>`;
  }

  // The fields are drawn once for each revision, so that no refresh touches what is being typed.
  const form = html`<details class="counter" ?open=${guard([], () => draft.size > 0)}>
    <summary>Ask for other terms</summary>
    <form class="stack" @input=${keep} @submit=${controls.onSubmit(send)}>
      ${guard([], () => terms.map(field))} ${controls.submit("Counter")}
    </form>
  </details>`;
  return keyed(key, form);
}
