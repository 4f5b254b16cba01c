import { readDecision, renderConsent, renderOutcome } from "../wasm/web.js";
import type { ConsentError } from "./exchange.ts";
import { type ConsentView, type Decision, DecisionEvent } from "./types.ts";
import { ViewElement } from "./view-element.ts";

/** Refusals after which the view is no longer what the server would show. */
const OUTDATED = [
  "already_decided",
  "consent_expired",
  "invalid_authorization_details",
  "view_changed",
];

/** The end of `src`, with or without a user code. */
const ROUTE = /\/consents\/([^/]*)$/;
/** What a template makes of a code that the page's address did not have. */
const NO_CODE = ["", "null", "undefined"];

const flatten = (fields: FormData) => [...fields].flat().map(String);

/** What tells one request from another, in any language. */
function requestOf(view: string): string {
  const { prompt }: ConsentView = JSON.parse(view);
  return JSON.stringify([prompt?.agent_host, prompt?.user_code]);
}

/** `<vxp-consent>`: shows an agent's request and takes the person's decision. */
export class ConsentElement extends ViewElement<ConsentView, Decision> {
  static define(tag = "vxp-consent", registry = customElements): void {
    if (!registry.get(tag)) registry.define(tag, class extends ConsentElement {});
  }

  protected readonly defaultName = "consent";
  protected readonly takenEvent = "vxp-decided";

  /** The user code that the person typed, and the `src` that it completes. */
  #typed: { src: string; code: string } | undefined;
  /** What the person has chosen on the card of one request. It outlasts each reload of that card. */
  #chosen: { request: string; fields: string[] } | undefined;

  constructor() {
    super();
    this.screen.addEventListener("change", () => {
      if (!this.find("[name=view_id]")) return;
      this.#remember(this.shown, new FormData(this.screen));
    });
  }

  #remember(view: string, fields: FormData): void {
    this.#chosen = { request: requestOf(view), fields: flatten(fields) };
  }

  /** The code as a segment of a path: the typed one, that of `src`, or that of the page's address. */
  get #userCode(): string {
    if (this.#typed?.src === this.src) return encodeURIComponent(this.#typed.code);
    const given = ROUTE.exec(super.url().pathname)?.[1] ?? "";
    const linked = new URLSearchParams(location.search).get("user_code") ?? "";
    return NO_CODE.includes(given) ? encodeURIComponent(linked) : given;
  }

  protected override get takesUserCode(): boolean {
    return URL.canParse(this.src, document.baseURI) && ROUTE.test(super.url().pathname);
  }

  protected override get lacksUserCode(): boolean {
    return this.takesUserCode && !this.#userCode;
  }

  protected override url(): URL {
    const url = super.url();
    url.pathname = url.pathname.replace(ROUTE, () => `/consents/${this.#userCode}`);
    return url;
  }

  /** Shows the view in place of any earlier or server-rendered card, with the person's choices. */
  protected showView(view: string): void {
    const served = this.querySelector("[part=card]");
    if (served && this.outerForm) this.#remember(view, new FormData(this.outerForm));
    const problem = served?.querySelector("[role=alert]")?.textContent ?? "";
    const focused = served?.querySelector<HTMLInputElement>(":focus");

    const fields = this.#chosen?.request === requestOf(view) ? this.#chosen.fields : [];
    this.paint(renderConsent(JSON.parse(view), this.signInUrl || undefined, fields, problem));
    served?.remove();
    if (!focused) return;
    const controls = this.screen.querySelectorAll<HTMLInputElement>("[name], a");
    [...controls].find((it) => it.name === focused.name && it.value === focused.value)?.focus();
  }

  protected readChoice(fields: FormData): void {
    if (fields.has("user_code")) {
      // The edge ignores punctuation, and dots alone would leave the path.
      const code = String(fields.get("user_code")).replace(/[^\p{L}\p{N}]/gu, "");
      this.#typed = { src: this.src, code };
      return void this.reload();
    }
    if (!fields.has("decision")) return;
    const view: ConsentView = JSON.parse(this.shown);
    const read: { Ok?: Decision; Err?: string } = readDecision(view, flatten(fields));
    this.say(read.Err ?? "");
    if (read.Ok) this.choose(new DecisionEvent(read.Ok));
    else this.find("[name=relationship]")?.focus();
  }

  protected showTaken({ approved, relationship }: Decision): void {
    this.paint(renderOutcome(JSON.parse(this.shown), approved, relationship !== false));
  }

  protected async showRefused({ code }: ConsentError): Promise<void> {
    const reloads = this.src && OUTDATED.includes(code);
    if (reloads) await this.reload();
    const { prompt }: ConsentView = JSON.parse(this.shown);
    if (prompt) this.say(reloads ? prompt.changed : prompt.unsent);
  }
}
