// The companies that may reach the owner, those that no longer may, and asking another.

import { html, nothing } from "lit-html";
import { repeat } from "lit-html/directives/repeat.js";
import type { LinkView, Overview } from "../../pkg/personal/views.ts";
import { linkCard } from "./link-card.ts";
import { controlsOf, empty, section, type Tools, typed } from "./parts.ts";

const checked = new Set<string>();

/** A company need not say that it has revoked, so each is asked once for each visit to the page. */
export function checkOnce({ owner }: Tools, links: LinkView[]): void {
  for (const link of links.filter(({ id, state }) => state === "active" && !checked.has(id))) {
    checked.add(link.id);
    // The agent repeats a check that fails.
    owner.onLink(link, "check").catch(() => {});
  }
}

function askForm({ owner, screen }: Tools) {
  const { onSubmit, submit, error, isBusy } = controlsOf(screen, "ask");
  async function ask(event: Event): Promise<void> {
    const form = event.target as HTMLFormElement;
    const via = typed(event, "via") === "poppy" ? "poppy" : "inbox";
    await owner.ask({ company: typed(event, "company"), via });
    form.reset();
  }
  return html`<form class="card" aria-busy=${isBusy} @submit=${onSubmit(ask)}>
    <label>
      A company's domain
      <input
        name="company"
        placeholder="hotel.example"
        inputmode="url"
        autocapitalize="none"
        required
      />
    </label>
    <label class="choice muted">
      <input type="checkbox" name="via" value="poppy" /> In a Poppy conversation, not through the
      inbox
    </label>
    ${submit("Ask for a relationship")} ${error}
  </form>`;
}

export function companiesTab(tools: Tools, { links }: Overview) {
  checkOnce(tools, links);
  const cards = (shown: LinkView[]) =>
    repeat(
      shown,
      ({ id }) => id,
      (link) => linkCard(tools, link),
    );
  const isCurrent = (it: LinkView) =>
    ["pending", "active"].includes(it.state) || Boolean(it.relationship && it.revocation_pending);
  const [current, ended] = [links.filter(isCurrent), links.filter((it) => !isCurrent(it))];
  return html`${section("Connect a company", askForm(tools))}
  ${section("Your companies", [cards(current), current.length > 0 ? nothing : empty("No company can reach you.")])}
  ${ended.length > 0 ? section("Ended", cards(ended)) : nothing}`;
}
