// Keeps a page in step with its server: it refreshes every second and after each action.

import { html, nothing, render } from "lit-html";

const REFRESH_MS = 1000;

interface Page {
  refresh(): Promise<void>;
  view(): unknown;
}

export class Screen {
  readonly #root: HTMLElement;
  readonly #page: Page;
  /** Refreshes and actions take turns, so that a slow answer never undoes a later one. */
  #turn = Promise.resolve();
  #acting = false;
  #actionError?: string;
  #refreshError?: string;

  constructor(root: HTMLElement, page: Page) {
    this.#root = root;
    this.#page = page;
  }

  async run(): Promise<never> {
    for (;;) {
      await (this.#turn = this.#turn.then(() => this.#refresh()));
      await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
    }
  }

  /** An event listener that runs `action`. A second click meanwhile does nothing. */
  act(action: (event: Event) => Promise<unknown>) {
    return (event: Event) => {
      event.preventDefault();
      if (this.#acting) return;
      this.#acting = true;
      this.#actionError = undefined;
      this.#draw();
      this.#turn = this.#turn.then(async () => {
        await action(event).catch((error: Error) => (this.#actionError = error.message));
        this.#acting = false;
        await this.#refresh();
      });
    };
  }

  async #refresh(): Promise<void> {
    const earlier = this.#refreshError;
    this.#refreshError = await this.#page.refresh().then(
      () => undefined,
      (error: Error) => error.message,
    );
    // An action that failed for the same reason as the refreshes is no news once they succeed.
    if (!this.#refreshError && this.#actionError === earlier) this.#actionError = undefined;
    this.#draw();
  }

  #draw(): void {
    const error = this.#actionError ?? this.#refreshError;
    this.#root.ariaBusy = String(this.#acting);
    render(
      [this.#page.view(), error ? html`<p class="toast" role="alert">${error}</p>` : nothing],
      this.#root,
    );
  }
}
