// Where the agent tells the owner that something has arrived.

import { html, nothing } from "lit-html";
import { keyed } from "lit-html/directives/keyed.js";
import type { Overview, WebhookView } from "../../pkg/personal/views.ts";
import { controlsOf, section, time, type Tools, typed } from "./parts.ts";

function lastPost({ last }: WebhookView) {
  if (!last) return nothing;
  return last.failure
    ? html`<p class="bad">The last post, on ${time(last.at)}, failed: ${last.failure}.</p>`
    : html`<p class="good">The last post was taken on ${time(last.at)}.</p>`;
}

export function webhookSection({ owner, screen }: Tools, { webhook }: Overview) {
  const { onSubmit, submit, button, error, isBusy } = controlsOf(screen, "webhook");
  const save = (event: Event) => {
    const format = typed(event, "format") || "json";
    return owner.call("PUT", "/webhook", { url: typed(event, "url"), format });
  };
  const fields = html`<label>
      Webhook address <input name="url" type="url" value=${webhook?.url ?? ""} required />
    </label>
    <label class="choice muted">
      <input type="checkbox" name="format" value="text" ?checked=${webhook?.format === "text"} />
      Send plain text, not JSON
    </label>`;
  return section(
    "Notifications",
    html`<form class="card" aria-busy=${isBusy} @submit=${onSubmit(save)}>
      <p>Your agent can post one line to a chat or push service when something arrives.</p>
      ${keyed(webhook?.url, fields)}
      <div role="status">${webhook ? lastPost(webhook) : nothing}</div>
      <div class="buttons">
        ${submit("Save and test")}
        ${webhook ? button("Switch off", () => owner.call("DELETE", "/webhook")) : nothing}
      </div>
      ${error}
    </form>`,
  );
}
