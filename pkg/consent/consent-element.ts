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

const flatten = (fields: FormData) => [...fields].flat().map(String);

/** `<vxp-consent>`: shows an agent's request and takes the person's decision. */
export class ConsentElement extends ViewElement<ConsentView, Decision> {
  static define(tag = "vxp-consent", registry = customElements): void {
    if (!registry.get(tag)) registry.define(tag, class extends ConsentElement {});
  }

  protected readonly defaultName = "consent";
  protected readonly takenEvent = "vxp-decided";

  /**
   * Shows the view in place of a server-rendered card, keeping what the person has entered in that
   * card.
   */
  protected showView(view: string): void {
    const served = this.querySelector("[part=card]");
    const form = served && this.outerForm;
    const problem = served?.querySelector("[role=alert]")?.textContent ?? "";
    const focused = served?.querySelector<HTMLInputElement>(":focus");
    const fields = form ? flatten(new FormData(form)) : [];
    this.paint(renderConsent(JSON.parse(view), fields, problem));
    served?.remove();
    if (!focused) return;
    const controls = this.screen.querySelectorAll<HTMLInputElement>("[name], a");
    [...controls].find((it) => it.name === focused.name && it.value === focused.value)?.focus();
  }

  protected readChoice(fields: FormData): void {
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
