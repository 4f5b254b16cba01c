import cardCss from "../../www/hosted/card.css";
import { loadWasm, WasmLoadError } from "../shared/wasm.ts";
import { readDecision, renderConsent, renderOutcome } from "../wasm/web.js";
import elementCss from "./element.css";
import { accepted, ConsentError, getJson, postJson } from "./exchange.ts";
import { type ConsentView, type Decision, DecisionEvent } from "./types.ts";
import { waitingScreen } from "./waiting.ts";

const PROPERTIES = ["src", "view", "locale", "name"] as const;

/** Refusals after which the view is no longer what the server would show. */
const OUTDATED = [
  "already_decided",
  "consent_expired",
  "invalid_authorization_details",
  "view_changed",
];

// A server that renders the page imports this module too.
const Base = globalThis.HTMLElement ?? Object;

const flatten = (fields: FormData) => [...fields].flat().map(String);

/** `<vxp-consent>`: shows an agent's request and takes the person's decision. */
export class ConsentElement extends Base {
  static readonly formAssociated = true;
  static readonly observedAttributes = ["src", "view", "locale"];

  static define(tag = "vxp-consent", registry = customElements): void {
    if (!registry.get(tag)) registry.define(tag, class extends ConsentElement {});
  }

  readonly #internals = this.attachInternals();
  readonly #root = this.attachShadow({ mode: "open" });
  readonly #screen = document.createElement("form");
  /** The JSON of the view on the screen. */
  #shown = "";
  #outdated = true;
  /** Counts loads, so that an answer that was overtaken is dropped. */
  #turn = 0;

  constructor() {
    super();
    // Unlike a <style>, a constructed sheet passes `style-src 'self'`.
    const styles = new CSSStyleSheet();
    styles.replaceSync(cardCss + elementCss);
    this.#root.adoptedStyleSheets = [styles];
    this.#root.append(this.#screen);
    this.#screen.addEventListener("submit", (event) => this.#onSubmit(event));
    this.#screen.addEventListener("change", () => {
      this.#internals.setFormValue(null);
      this.#say("");
    });
  }

  /** A URL of your server: GET gives the view, and POST takes the decision. */
  get src(): string {
    return this.getAttribute("src") ?? "";
  }

  set src(url: string | null | undefined) {
    this.#reflect("src", url);
  }

  /** A view that you already have, or its JSON. With it, nothing is fetched. */
  get view(): ConsentView | null {
    return JSON.parse(this.getAttribute("view") || "null");
  }

  set view(view: ConsentView | string | null | undefined) {
    this.#reflect("view", view && typeof view === "object" ? JSON.stringify(view) : view);
  }

  /** The language to ask `src` for. By default the page's, then the browser's. */
  get locale(): string {
    const inherited = this.closest("[lang]")?.getAttribute("lang");
    return this.getAttribute("locale") || inherited || navigator.language;
  }

  set locale(tag: string | null | undefined) {
    this.#reflect("locale", tag);
  }

  /** The field of the surrounding form that carries the decision, as JSON. */
  get name(): string {
    return this.getAttribute("name") || "consent";
  }

  set name(name: string | null | undefined) {
    this.#reflect("name", name);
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

  #reflect(name: string, value: string | null | undefined): void {
    if (value) this.setAttribute(name, value);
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
    try {
      const [view] = await Promise.all([given || this.#fetchView(), loadWasm()]);
      if (turn === this.#turn) this.#show(view);
    } catch (cause) {
      if (turn !== this.#turn) return;
      const isKnown = cause instanceof ConsentError || cause instanceof WasmLoadError;
      const error = isKnown ? cause : new ConsentError("invalid_view", cause);
      if (error instanceof WasmLoadError) this.#wait("failed");
      else this.#paint(waitingScreen(failureOf(error), this.locale));
      this.#report(error);
    }
  }

  #fetchView(): Promise<string> {
    const url = new URL(this.src, document.baseURI);
    url.searchParams.set("locale", this.locale);
    return accepted(getJson(url));
  }

  /** While the element cannot render, the page's own content stands in if there is any. */
  #wait(state: "loading" | "failed"): void {
    const hasFallback = [...this.childNodes].some((node) =>
      node instanceof Element ? !node.slot : node instanceof Text && node.data.trim(),
    );
    if (!hasFallback) this.#paint(waitingScreen(state, this.locale));
    else if (!this.#find("slot:not([name])")) this.#paint("<slot></slot>");
  }

  /** A card that the server rendered gives way, with whatever the person has done in it. */
  #show(view: string): void {
    const served = this.querySelector("[part=card]");
    const form = served && this.#internals.form;
    const problem = served?.querySelector("[role=alert]")?.textContent ?? "";
    const focused = served?.querySelector<HTMLInputElement>(":focus");
    this.#paint(renderConsent(view, form ? flatten(new FormData(form)) : [], problem));
    this.#shown = view;
    served?.remove();
    if (!focused) return;
    const controls = [...this.#screen.elements] as HTMLInputElement[];
    controls.find(({ name, value }) => name === focused.name && value === focused.value)?.focus();
  }

  #paint(html: string): void {
    const hadFocus = this.#root.activeElement;
    this.#screen.innerHTML = html;
    this.#screen.ariaBusy = null;
    this.#internals.setFormValue(null);
    const start = this.#find("[part=title]") ?? this.#find("[part=card]");
    if (!hadFocus || !start) return;
    start.tabIndex = -1;
    start.focus();
  }

  #find(selector: string): HTMLElement | null {
    return this.#screen.querySelector(selector);
  }

  #say(problem: string): void {
    this.#find("[part=problem]")?.replaceChildren(problem);
  }

  #onSubmit(event: SubmitEvent): void {
    // The fallback's own forms bubble through the slot.
    if (event.target !== this.#screen) return;
    event.preventDefault();
    const fields = new FormData(this.#screen, event.submitter);
    if (fields.has("retry")) return void this.#load(this.getAttribute("view"));
    if (!fields.has("decision") || this.#screen.ariaBusy) return;
    const read: { Ok?: Decision; Err?: string } = JSON.parse(
      readDecision(this.#shown, flatten(fields)),
    );
    this.#say(read.Err ?? "");
    if (read.Ok) this.#decide(read.Ok);
    else this.#find("[name=relationship]")?.focus();
  }

  #decide(decision: Decision): void {
    const event = new DecisionEvent(decision);
    const goesOn = this.dispatchEvent(event);
    if (event.response) return void this.#send(decision, event.response);
    if (!goesOn) return;
    if (this.src) return void this.#send(decision, postJson(this.src, decision));
    const fields = new FormData();
    fields.set(this.name, JSON.stringify(decision));
    this.#internals.setFormValue(fields);
    this.#internals.form?.requestSubmit();
  }

  async #send(decision: Decision, response: Promise<Response>): Promise<void> {
    const [turn, view] = [this.#turn, this.#shown];
    this.#screen.ariaBusy = "true";
    try {
      await accepted(response);
    } catch (error) {
      this.#report(error as ConsentError);
      if (turn === this.#turn) await this.#recover(error as ConsentError);
      return;
    }
    if (turn === this.#turn) {
      this.#paint(renderOutcome(view, decision.approved, decision.relationship !== false));
    }
    this.#emit("vxp-decided", decision);
  }

  async #recover({ code }: ConsentError): Promise<void> {
    const reloads = this.src && OUTDATED.includes(code);
    this.#screen.ariaBusy = null;
    if (reloads) await this.#load(null);
    const { prompt }: ConsentView = JSON.parse(this.#shown);
    if (prompt) this.#say(reloads ? prompt.changed : prompt.unsent);
  }

  #report(error: ConsentError | WasmLoadError): void {
    if (this.#emit("vxp-error", error)) console.error("<vxp-consent>", error);
  }

  #emit(type: string, detail: unknown): boolean {
    const init = { detail, bubbles: true, composed: true, cancelable: true };
    return this.dispatchEvent(new CustomEvent(type, init));
  }
}

function failureOf({ code }: ConsentError): "unknown" | "failed" {
  return code === "consent_not_found" ? "unknown" : "failed";
}
