import { renderOverview, renderOverviewAfterStop } from "../wasm/web.js";
import { type Overview, type Revocation, RevocationEvent } from "./types.ts";
import { ViewElement } from "./view-element.ts";

/** `<vxp-relationships>`: shows a person's agents, and lets them revoke (R10). */
export class RelationshipsElement extends ViewElement<Overview, Revocation> {
  static define(tag = "vxp-relationships", registry = customElements): void {
    if (!registry.get(tag)) registry.define(tag, class extends RelationshipsElement {});
  }

  protected readonly defaultName = "revocation";
  protected readonly takenEvent = "vxp-revoked";
  /** The error message shown beside the button that was pressed last. */
  #problem: Element | null | undefined;

  protected showView(view: string): void {
    this.paint(renderOverview(JSON.parse(view)));
  }

  protected readChoice(fields: FormData): void {
    // The pressed button is the form's only field.
    const [[field, id] = []] = fields;
    if (!field) return;
    const button = [...this.screen.querySelectorAll("button")].find((it) => it.value === id);
    this.#problem = button?.parentElement?.querySelector("[part=problem]");
    this.#problem?.replaceChildren();
    this.choose(new RevocationEvent({ [field]: id } as Revocation));
  }

  protected showTaken(revocation: Revocation, answer: string): void {
    try {
      this.paint(renderOverviewAfterStop(JSON.parse(answer), this.#stopped(revocation)));
      this.shown = answer;
    } catch {
      // A server of the company's own making may acknowledge without the new view.
      void this.reload();
    }
  }

  /** Describes the button that was pressed, and the agent on whose card it is. */
  #stopped(revocation: Revocation): object {
    const [[field, id] = []] = Object.entries(revocation);
    const { agents }: Overview = JSON.parse(this.shown);
    const card = agents.find(({ stops }) => (stops as { id: string }[]).some((it) => it.id === id));
    return { field, name: card?.name, host: card?.host };
  }

  protected showRefused(): void {
    const { unsent }: Overview = JSON.parse(this.shown);
    this.#problem?.replaceChildren(unsent);
  }
}
