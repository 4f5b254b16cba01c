import { html, nothing } from "lit-html";
import type { LinkView } from "../views.ts";
import { linkView } from "./link-view.ts";
import { OwnerClient } from "./owner.ts";
import { Screen } from "./screen.ts";
import { type VerifiedLink, verifyLink } from "./verified.ts";

const LIMITS = { max_per_day: 3, duration_seconds: 30 * 24 * 3600 };

let owner: OwnerClient | undefined;
let verified: VerifiedLink[] = [];

const typed = (event: Event, name: string) =>
  String(new FormData(event.target as HTMLFormElement).get(name)).trim();

function wishOf(event: Event) {
  const company = typed(event, "company");
  return typed(event, "via") === "poppy"
    ? { company, via: "poppy" as const }
    : { company, ...LIMITS };
}

async function unlock(secret: string): Promise<void> {
  const client = new OwnerClient("", { authorization: `Bearer ${secret}` });
  await client.refresh();
  owner = client;
}

function controls(client: OwnerClient, link: LinkView) {
  const button = (label: string, action: (link: LinkView) => Promise<void>) =>
    html`<button @click=${screen.act(() => action(link))}>${label}</button>`;
  return html`<div class="buttons">
    ${
      link.consent
        ? html`<a class="button" href=${link.consent.url} target="_blank">Open the consent page</a>`
        : nothing
    }
    ${link.state === "active" ? [button("Check its state", client.check), button("Revoke", client.revoke)] : button("Forget", client.forget)}
  </div>`;
}

function view() {
  const client = owner;
  if (!client) {
    return html`<form class="card" @submit=${screen.act((event) => unlock(typed(event, "secret")))}>
      <label
        >Owner's secret
        <input name="secret" type="password" autocomplete="current-password" required
      /></label>
      <button>Unlock</button>
    </form>`;
  }
  return html`<form class="card" @submit=${screen.act((event) => client.ask(wishOf(event)))}>
      <label
        >A company's domain <input name="company" placeholder="vxp.roble.example" required
      /></label>
      <label class="choice"
        ><input type="checkbox" name="via" value="poppy" /> In a Poppy conversation, not through the
        inbox</label
      >
      <button>Ask for a relationship</button>
    </form>
    ${verified.map((it) => linkView(it, client, screen, controls(client, it.link)))}`;
}

const screen: Screen = new Screen(document.querySelector("main")!, {
  view,
  async refresh() {
    await owner?.refresh();
    verified = await Promise.all(owner?.links.map(verifyLink) ?? []);
  },
});
await screen.run();
