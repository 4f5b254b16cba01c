// The assistants that may read the inbox, and how to add one.

import { html, nothing } from "lit-html";
import { repeat } from "lit-html/directives/repeat.js";
import type { AssistantView, Overview } from "../../pkg/personal/views.ts";
import { badge, controlsOf, section, time, type Tools, typed } from "./parts.ts";

/** The token that was just made. The agent keeps only its hash. */
let made: { id: string; token: string } | undefined;

export function hideToken(): void {
  made = undefined;
}

function assistantCard({ owner, screen }: Tools, assistant: AssistantView) {
  const { id, name, via, trusted } = assistant;
  const { button, error, isBusy } = controlsOf(screen, `assistant ${id}`);
  const trust = () => owner.call("PUT", `/assistants/${id}`, { trusted: !trusted });
  const askToTrust = {
    title: `Approve inside ${name}?`,
    text: "Do this only if it shows its forms to you, and never lets its model fill them in. A yes from it will count as yours.",
    yes: "Yes, trust it",
    no: "Not now",
  };
  const askToRemove = {
    title: `Remove ${name}?`,
    text: "It can no longer read your inbox or ask for anything.",
    yes: "Yes, remove it",
  };
  const token = html`<p>Copy this token now. It is not shown again.</p>
    <p><code class="copyable">${made?.token}</code></p>`;
  return html`<article class="card" aria-label="Assistant ${name}" aria-busy=${isBusy}>
    <div>
      <header>
        <h3 dir="auto">${name}</h3>
        ${trusted ? badge("Trusted", "waiting") : nothing}
      </header>
      <p class="muted meta">
        ${via === "oauth" ? "Signed in" : "Token made"} ${time(assistant.created_at)}
      </p>
    </div>
    ${made?.id === id ? token : nothing}
    <p>
      ${trusted ? "You can approve in its own forms." : "You approve its requests on this page."}
    </p>
    <div class="buttons">
      ${trusted ? button("Stop trusting it", trust) : button("Trust its forms", trust, { ask: askToTrust })}
      ${button("Remove", () => owner.call("DELETE", `/assistants/${id}`), { ask: askToRemove })}
    </div>
    ${error}
  </article>`;
}

export function assistantsSection(tools: Tools, { assistants, mcp_url }: Overview) {
  const { onSubmit, submit, error, isBusy } = controlsOf(tools.screen, "token");
  async function makeToken(event: Event): Promise<void> {
    const form = event.target as HTMLFormElement;
    made = await tools.owner.call("POST", "/assistants", { name: typed(event, "name") });
    form.reset();
  }
  return section("Assistants", [
    html`<form class="card" aria-busy=${isBusy} @submit=${onSubmit(makeToken)}>
      <p>Add this address to your assistant as an MCP server. It will send you here to sign in.</p>
      <p><code class="copyable">${mcp_url}</code></p>
      <label>
        Or name an assistant that needs a token
        <input name="name" maxlength="60" autocomplete="off" required />
      </label>
      ${submit("Make a token")} ${error}
    </form>`,
    repeat(
      assistants.toReversed(),
      ({ id }) => id,
      (assistant) => assistantCard(tools, assistant),
    ),
  ]);
}
