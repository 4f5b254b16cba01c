// Keeps a page in step with its server. Each card is busy, or has failed, by itself.

import { html, nothing, render } from "lit-html";
import { confirm, type Question, STEADY_MS } from "./confirm.ts";

interface Page<State> {
  load(): Promise<State>;
  view(state: State | undefined): unknown;
  /** Names what can be decided, in order. When that changes, the buttons wait a moment. */
  layoutOf?(state: State): string | undefined;
  refreshMs: number;
}

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

export class Screen<State = unknown> {
  readonly #root: HTMLElement;
  readonly #page: Page<State>;
  readonly #busy = new Set<string>();
  readonly #errors = new Map<string, string>();
  #state?: State;
  #loadError?: string;
  #loads = { started: 0, shown: 0 };
  /** How many clicks are so recent that nothing may move. */
  #holds = 0;
  #layout?: string;
  #settling?: ReturnType<typeof setTimeout>;

  constructor(root: HTMLElement, page: Page<State>) {
    this.#root = root;
    this.#page = page;
  }

  async run(): Promise<never> {
    document.addEventListener("visibilitychange", () => document.hidden || this.refresh());
    for (;;) {
      if (!document.hidden || !this.#state) await this.refresh();
      await pause(this.#page.refreshMs);
    }
  }

  async refresh(): Promise<void> {
    const turn = ++this.#loads.started;
    const outcome = await this.#page.load().then(
      (state) => ({ state, error: undefined }),
      (error: Error) => ({ state: this.#state, error: error.message }),
    );
    // A slow answer must not undo a later one.
    if (turn < this.#loads.shown) return;
    this.#loads.shown = turn;
    // A card that failed for the same reason as the refreshes has no news once they succeed.
    for (const [card, error] of this.#errors) {
      if (!outcome.error && error === this.#loadError) this.#errors.delete(card);
    }
    [this.#state, this.#loadError] = [outcome.state, outcome.error];
    this.draw();
  }

  isBusy(card: string): boolean {
    return this.#busy.has(card) || this.#settling !== undefined;
  }

  /** An event listener that runs `action`, after a yes to `question`. A busy card takes no other. */
  act(card: string, action: (event: Event) => Promise<unknown>, question?: Question) {
    return async (event: Event) => {
      event.preventDefault();
      if (this.isBusy(card) || (event as MouseEvent).detail > 1) return;
      if (question && !(await confirm(question))) return;
      this.#busy.add(card);
      this.draw();
      const steady = this.#hold();
      const error = await action(event).then(
        () => undefined,
        (failure: Error) => failure.message,
      );
      await this.refresh();
      await steady;
      if (error) this.#errors.set(card, error);
      else this.#errors.delete(card);
      this.#busy.delete(card);
      this.draw();
    };
  }

  /** Why the card's last action failed. It stays until it is dismissed, or another action ends. */
  errorOf(card: string) {
    const error = this.#errors.get(card);
    if (!error || error === this.#loadError) return nothing;
    const dismiss = async () => {};
    return html`<div class="error">
      <p role="alert">${error}</p>
      <button type="button" class="plain" @click=${this.act(card, dismiss)}>Dismiss</button>
    </div>`;
  }

  draw(): void {
    if (this.#holds > 0) return;
    this.#settleIfMoved();
    const focused = document.activeElement;
    const area = focused?.closest<HTMLElement>("[data-focus-area]");
    const warning = html`<p class="toast" role="alert">${this.#loadError}</p>`;
    render([this.#page.view(this.#state), this.#loadError ? warning : nothing], this.#root);
    // If the control that had the focus has moved or gone, the focus stays where it was.
    if (focused instanceof HTMLElement && document.activeElement !== focused) {
      (focused.isConnected ? focused : area)?.focus({ preventScroll: true });
    }
  }

  /** So that a tap meant for one card does not land on another that has just taken its place. */
  #settleIfMoved(): void {
    const before = this.#layout;
    this.#layout = this.#state && this.#page.layoutOf?.(this.#state);
    if (before === undefined || this.#layout === undefined || before === this.#layout) return;
    clearTimeout(this.#settling);
    this.#settling = setTimeout(() => {
      this.#settling = undefined;
      this.draw();
    }, STEADY_MS);
  }

  /** So that the second click of a pair lands on the same button, and not on the next card's. */
  async #hold(): Promise<void> {
    this.#holds++;
    await pause(STEADY_MS);
    this.#holds--;
    this.draw();
  }
}
