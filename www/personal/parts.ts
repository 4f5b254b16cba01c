// Small pieces that the cards share.

import { html, nothing } from "lit-html";
import type { Detail, Outcome } from "../../pkg/mcp/words.ts";
import type { OwnerCalls } from "./calls.ts";
import type { Question } from "./confirm.ts";
import type { Screen } from "./screen.ts";

/** What a card needs in order to act. */
export interface Tools {
  owner: OwnerCalls;
  screen: Screen;
}

export const badge = (label: string, tone: string) =>
  html`<span class="badge ${tone}">${label}</span>`;

export const outcomeLine = (outcome: Outcome | undefined) =>
  outcome ? html`<p class="outcome ${outcome[0]}">${outcome[1]}</p>` : nothing;

export function detailList(details: Detail[]) {
  const row = ([name, value]: Detail) =>
    html`<dt dir="auto">${name}</dt>
      <dd dir="auto">${value}</dd>`;
  return details.length > 0 ? html`<dl>${details.map(row)}</dl>` : nothing;
}

export function time(seconds: number) {
  const date = new Date(seconds * 1000);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  const style = {
    year,
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
  } as const;
  return html`<time datetime=${date.toISOString()}>${date.toLocaleString("en", style)}</time>`;
}

export const typed = (event: Event, name: string) =>
  String(new FormData(event.target as HTMLFormElement).get(name) ?? "").trim();

/** The buttons of one card. A busy one is not `disabled`, because that would drop the focus. */
export function controlsOf(screen: Screen, card: string) {
  type Action = (event: Event) => Promise<unknown>;
  const isBusy = screen.isBusy(card);
  return {
    isBusy,
    error: screen.errorOf(card),
    onSubmit: (action: Action) => screen.act(card, action),
    submit: (label: string) =>
      html`<button class="primary" aria-disabled=${isBusy}>${label}</button>`,
    button: (label: string, action: Action, options: { kind?: string; ask?: Question } = {}) =>
      html`<button
        type="button"
        dir="auto"
        class=${options.kind ?? ""}
        aria-disabled=${isBusy}
        @click=${screen.act(card, action, options.ask)}
      >
        ${label}
      </button>`,
  };
}

export type Controls = ReturnType<typeof controlsOf>;

export const section = (title: string, content: unknown) =>
  html`<section class="stack" aria-label=${title} tabindex="-1" data-focus-area>
    <h2>${title}</h2>
    ${content}
  </section>`;

export const empty = (content: unknown) => html`<p class="empty">${content}</p>`;
