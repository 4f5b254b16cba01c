import cardCss from "../../www/hosted/card.css";
import { loadWasm, WasmLoadError } from "../shared/wasm.ts";
import elementCss from "./element.css";
import { accepted, ConsentError, getJson, postJson } from "./exchange.ts";
import { setMarkup } from "./markup.ts";
import type { ChoiceEvent } from "./types.ts";
import { failureOf, type Waiting, waitingScreen } from "./waiting.ts";

const PROPERTIES = ["src", "view", "locale", "name", "signInUrl"] as const;

// A server that renders the page imports this module too, and has no `HTMLElement`.
const Base = globalThis.HTMLElement ?? Object;

/** The nearest `lang`, looking out through the shadow roots that the element is in. */
function inheritedLanguage(element: Element): string | null | undefined {
  const { host } = element.getRootNode() as Partial<ShadowRoot>;
  return element.closest("[lang]")?.getAttribute("lang") ?? (host && inheritedLanguage(host));
}

/** What both elements do: load a view, show it, and send the person's choice. */
export abstract class ViewElement<View, Choice> extends Base {
  static readonly formAssociated = true;
  static readonly observedAttributes = ["src", "view", "locale", "sign-in-url"];

  /** jsdom and happy-dom, in which teams test their pages, have only parts of this. */
  readonly #internals: Partial<ElementInternals> = this.attachInternals?.() ?? {};
  readonly #root = this.attachShadow({ mode: "open" });
  protected readonly screen = document.createElement("form");
  /** The JSON of the view on the screen. */
  protected shown = "";
  #outdated = true;
  /** Counts loads, so that an answer that was overtaken is dropped. */
  #turn = 0;

  protected abstract readonly defaultName: string;
  /** The event that follows a choice that the server took. */
  protected abstract readonly takenEvent: string;
  protected abstract showView(view: string): void;
  /** Reads the submitted form, and calls `choose` if it holds a choice. */
  protected abstract readChoice(fields: FormData): void;
  protected abstract showTaken(choice: Choice, answer: string): void;
  protected abstract showRefused(error: ConsentError): Promise<void> | void;

  constructor() {
    super();
    // Unlike a <style>, a constructed sheet passes `style-src 'self'`.
    const styles = new CSSStyleSheet();
    styles.replaceSync?.(cardCss + elementCss);
    this.#root.adoptedStyleSheets = [styles];
    this.#root.append(this.screen);
    this.screen.addEventListener("submit", (event) => this.#onSubmit(event));
    this.screen.addEventListener("change", () => {
      this.#internals.setFormValue?.(null);
      this.say("");
    });
  }

  /** A URL of your server: GET gives the view, and POST takes the person's choice. */
  get src(): string {
    return this.getAttribute("src") ?? "";
  }

  set src(url: string | null | undefined) {
    this.#reflect("src", url);
  }

  /** A view that you already have, or its JSON. With it, nothing is fetched. */
  get view(): View | null {
    return JSON.parse(this.getAttribute("view") || "null");
  }

  set view(view: View | string | null | undefined) {
    this.#reflect("view", view && (typeof view === "string" ? view : JSON.stringify(view)));
  }

  /** The language to ask `src` for. By default the page's, then the browser's. */
  get locale(): string {
    return this.getAttribute("locale") || inheritedLanguage(this) || navigator.language;
  }

  set locale(tag: string | null | undefined) {
    this.#reflect("locale", tag);
  }

  /** The field of the surrounding form that carries the person's choice, as JSON. */
  get name(): string {
    return this.getAttribute("name") || this.defaultName;
  }

  set name(name: string | null | undefined) {
    this.#reflect("name", name);
  }

  /** Where the person signs in again, or to another account. Without it, "Sign in" reloads the page. */
  get signInUrl(): string {
    return this.getAttribute("sign-in-url") ?? "";
  }
  set signInUrl(url: string | null | undefined) {
    this.#reflect("sign-in-url", url);
  }

  connectedCallback(): void {
    // A property set before the upgrade hides its accessor.
    for (const name of PROPERTIES.filter((property) => Object.hasOwn(this, property))) {
      const value = this[name];
      Reflect.deleteProperty(this, name);
      Reflect.set(this, name, value);
    }
    this.#schedule();
  }

  attributeChangedCallback(_name: string, before: string | null, after: string | null): void {
    if (before === after) return;
    this.#outdated = true;
    this.#schedule();
  }

  /** Loads the view from `src` again. */
  reload(): Promise<void> {
    return this.#load(this.src ? null : this.getAttribute("view"));
  }

  #reflect(name: string, value: unknown): void {
    if (value) this.setAttribute(name, String(value));
    else this.removeAttribute(name);
  }

  #schedule(): void {
    queueMicrotask(() => {
      if (this.#outdated && this.isConnected) void this.#load(this.getAttribute("view"));
    });
  }

  /** Shows the given view, or else that of `src`. */
  async #load(given: string | null): Promise<void> {
    const turn = ++this.#turn;
    this.#outdated = false;
    this.#wait("loading");
    if (!given && !this.src) return;
    if (!given && this.lacksUserCode) return this.#showWaiting("user_code");
    try {
      const [view] = await Promise.all([given || accepted(getJson(this.url())), loadWasm()]);
      if (turn !== this.#turn) return;
      this.showView(view);
      this.shown = view;
    } catch (cause) {
      if (turn !== this.#turn) return;
      const isKnown = cause instanceof ConsentError || cause instanceof WasmLoadError;
      const error = isKnown ? cause : new ConsentError("invalid_view", cause);
      if (error instanceof WasmLoadError) this.#wait("failed");
      else this.#showWaiting(failureOf(error));
      this.#report(error);
    }
  }

  /** Whether `src` has a place for a user code that the person types. */
  protected get takesUserCode(): boolean {
    return false;
  }

  protected get lacksUserCode(): boolean {
    return false;
  }

  #showWaiting(state: Waiting): void {
    this.paint(waitingScreen(state, this.locale, this.takesUserCode));
    // A link to a fragment of this page would not load it again.
    const page = location.href.replace(/#.*/, "");
    this.find("[part~=sign-in]")?.setAttribute("href", this.signInUrl || page);
  }

  protected url(): URL {
    const url = new URL(this.src, document.baseURI);
    url.searchParams.set("locale", this.locale);
    return url;
  }

  /** While the element cannot render, the page's own content stands in if there is any. */
  #wait(state: "loading" | "failed"): void {
    const hasFallback = [...this.childNodes].some((node) =>
      node instanceof Element ? !node.slot : node instanceof Text && node.data.trim(),
    );
    if (!hasFallback) this.#showWaiting(state);
    else if (!this.find("slot:not([name])")) this.paint("<slot></slot>");
  }

  protected get outerForm(): HTMLFormElement | null {
    return this.#internals.form ?? null;
  }

  protected paint(html: string): void {
    const hadFocus = this.#root.activeElement;
    setMarkup(this.screen, html);
    this.screen.ariaBusy = null;
    this.#internals.setFormValue?.(null);
    const start =
      this.find("[autofocus], input[name=user_code]") ??
      this.find("[part=title]") ??
      this.find("[part=card]");
    if (!hadFocus || !start) return;
    if (!start.matches("input")) start.tabIndex = -1;
    start.focus();
  }

  protected find(selector: string): HTMLElement | null {
    return this.screen.querySelector(selector);
  }

  protected say(problem: string): void {
    this.find("[part=problem]")?.replaceChildren(problem);
  }

  #onSubmit(event: SubmitEvent): void {
    // Ignore the forms in the page's fallback content, whose events bubble through the slot.
    if (event.target !== this.screen) return;
    event.preventDefault();
    const fields = new FormData(this.screen, event.submitter);
    if (fields.has("retry")) void this.reload();
    else if (!this.screen.ariaBusy) this.readChoice(fields);
  }

  /** The choice goes to a listener that answers it, or else to `src`, or else with the form around. */
  protected choose(event: ChoiceEvent<Choice>): void {
    const goesOn = this.dispatchEvent(event);
    const choice = event.detail;
    if (event.response) return void this.#send(choice, event.response);
    if (!goesOn) return;
    if (this.src) return void this.#send(choice, postJson(this.url(), choice));
    const fields = new FormData();
    fields.set(this.name, JSON.stringify(choice));
    this.#internals.setFormValue?.(fields);
    this.outerForm?.requestSubmit();
  }

  async #send(choice: Choice, response: Promise<Response>): Promise<void> {
    const turn = this.#turn;
    this.screen.ariaBusy = "true";
    const answer = await accepted(response).catch((error: ConsentError) => error);
    const isCurrent = turn === this.#turn;
    if (isCurrent) this.screen.ariaBusy = null;
    if (typeof answer === "string") {
      if (isCurrent) this.showTaken(choice, answer);
      return void this.#emit(this.takenEvent, choice);
    }
    this.#report(answer);
    if (!isCurrent) return;
    if (failureOf(answer) === "signed_out") this.#showWaiting("unchanged");
    else await this.showRefused(answer);
  }

  #report(error: ConsentError | WasmLoadError): void {
    if (this.#emit("vxp-error", error)) console.error(`<${this.localName}>`, error);
  }

  #emit(type: string, detail: unknown): boolean {
    const init = { detail, bubbles: true, composed: true, cancelable: true };
    return this.dispatchEvent(new CustomEvent(type, init));
  }
}
