// Asks before something that cannot be undone.

import { html, render } from "lit-html";

/** Longer than the gap between the two clicks of a double click. */
export const STEADY_MS = 500;

export interface Question {
  title: string;
  text: string;
  yes: string;
  no?: string;
}

/** Its buttons wait a moment, so that the click which opened it cannot answer it. */
export function confirm({ title, text, yes, no = "Keep it" }: Question): Promise<boolean> {
  const { promise, resolve } = Promise.withResolvers<boolean>();
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.ariaLabel = title;
  dialog.addEventListener("close", () => {
    dialog.remove();
    resolve(dialog.returnValue === "yes");
  });
  // It also closes late, or a second click would land on the page behind it.
  function draw(isReady: boolean): void {
    const button = (label: string, value: string) => {
      const press = () => {
        if (!isReady) return;
        draw(false);
        setTimeout(() => dialog.close(value), STEADY_MS);
      };
      return html`<button class=${value} aria-disabled=${!isReady} @click=${press}>
        ${label}
      </button>`;
    };
    const content = html`<div class="stack">
      <h2>${title}</h2>
      <p>${text}</p>
      <div class="buttons">${button(no, "no")} ${button(yes, "yes")}</div>
    </div>`;
    render(content, dialog);
  }
  draw(false);
  dialog.showModal();
  setTimeout(draw, STEADY_MS, true);
  return promise;
}
