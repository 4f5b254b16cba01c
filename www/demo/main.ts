import { html, nothing } from "lit-html";
import type { LinkWithMessages } from "../../pkg/personal/views.ts";
import { fetchJson, OwnerCalls } from "../personal/calls.ts";
import { Screen } from "../personal/screen.ts";
import "./samples.ts";
import { agentView } from "./agent.ts";
import { companyView } from "./company.ts";
import { closeConsent, phoneView } from "./phone.ts";
import { play, via } from "./plays.ts";
import type { Scene } from "./scene.ts";
import type { Stage } from "./stage.ts";
import { CHAPTERS, currentStep, type Step } from "./story.ts";

// The demo's server passes these calls on to the agent, with the owner's secret.
const owner = new OwnerCalls("/agent");
const customer = new URLSearchParams(location.search).get("customer") ?? "";
let issuer: string | undefined;
/** This company's links, newest first. The agent also holds links to the other company. */
let links: LinkWithMessages[] = [];

function sceneUrl(path: string, fields: Record<string, string> = {}): string {
  const relationship = links[0]?.relationship?.id ?? "";
  return `/scenes/${play.id}${path}?${new URLSearchParams({ ...fields, customer, relationship })}`;
}

const post: Stage["post"] = (path, fields) =>
  fetchJson(sceneUrl(`/${path}`, fields), { method: "POST" });

const STORY = "story";
const act: Stage["act"] = (action) => screen.act(STORY, action);

async function load(): Promise<Stage> {
  issuer ??= (await fetchJson<Scene>(sceneUrl(""))).issuer;
  const consentUrl = links[0]?.consent?.url;
  links = (await owner.links()).filter((link) => link.issuer === issuer && link.via === via);
  const [link] = links;
  if (link?.consent?.url !== consentUrl) closeConsent();
  const scene = await fetchJson<Scene>(sceneUrl(""));
  // In a conversation an agent learns of a revocation only by looking, so the demo has it look.
  if (link?.state === "active" && scene.relationship?.state === "revoked") {
    await owner.onLink(link, "check");
  }
  return {
    scene,
    link,
    step: currentStep(scene, link),
    owner,
    screen: screen as Screen,
    act,
    post,
  };
}

async function playAgain(): Promise<void> {
  await post("reset");
  for (const link of links) await owner.forget(link);
}

function showActor(): void {
  const turn = document.querySelector(".actor.turn");
  (turn?.querySelector(".next, .option") ?? turn)?.scrollIntoView({ block: "center" });
}

function chapter(
  { title, gist, wasPlayed }: (typeof CHAPTERS)[number],
  index: number,
  { step, scene }: Stage,
) {
  return html`<li
    class=${wasPlayed(scene) ? "done" : ""}
    aria-current=${index === step.chapter ? "step" : nothing}
  >
    <strong>${title}</strong> <span>${gist}</span>
  </li>`;
}

function guide(shown: Stage) {
  const { step } = shown;
  const again = html`<button
    class=${step.name === "end" ? "next" : "plain"}
    @click=${act(playAgain)}
  >
    ${step.name === "end" ? "Play again" : "Start over"}
  </button>`;
  return html`<ol class="chapters">
      ${CHAPTERS.map((it, index) => chapter(it, index, shown))}
    </ol>
    <section class="guide" aria-label="What to do next">
      <div role="status">
        <h2>${step.title}</h2>
        <p>${step.text}</p>
      </div>
      <div class="guide-buttons">
        ${step.actor ? html`<button @click=${showActor}>Show me</button>` : nothing}
        ${step.name === "ask" ? nothing : again}
      </div>
      ${screen.errorOf(STORY)}
    </section>`;
}

function otherPages({ issuer, site }: Scene) {
  const entry = (url: string, name: string, gist: string) =>
    html`<li><a href=${url} target="_blank">${name}</a> <span class="muted">${gist}</span></li>`;
  return html`<ul class="pages" aria-label="Other pages">
    ${entry(`${issuer}/relationships`, "The hosted relationships page", "Review and revoke. The phone gets the code.")}
    ${site ? entry(`${site}/agents`, `The ${play.id}'s own site`, "The same screens as elements, behind its own login.") : nothing}
    ${entry("/verify/", "The verification page", "Check an agreement, a request, a receipt or a proof.")}
  </ul>`;
}

function view(stage: Stage | undefined) {
  if (!stage) return nothing;
  main.ariaBusy = String(screen.isBusy(STORY));
  const { step, scene } = stage;
  const { name } = scene.customer;
  const actor = (id: Step["actor"], title: string, role: string, content: unknown) =>
    html`<section class="actor stack ${step.actor === id ? "turn" : ""}" aria-label=${title}>
      <header>
        <h2>${title}</h2>
        <p class="muted">${role}</p>
      </header>
      ${content}
    </section>`;
  return html`${guide(stage)}
    <div class="actors">
      ${actor("agent", `${name}'s agent`, `Acts for ${name}, and verifies what it gets`, agentView(stage))}
      ${actor("phone", `${name}'s phone`, "A mock: no real message is sent", phoneView(stage))}
      ${actor("company", `The ${play.id}`, `${play.company}, behind its VXP edge`, companyView(stage))}
    </div>
    ${otherPages(scene)}`;
}

const here = location.pathname + (via === "poppy" ? "?via=poppy" : "");
document.querySelector(`nav [href="${here}"]`)?.setAttribute("aria-current", "page");
const main = document.querySelector("main")!;
const screen: Screen<Stage> = new Screen(main, { load, view, refreshMs: 1000 });
await screen.run();
