// The owner's page: the lock, the four tabs, and the two screens that an assistant links to.

import { html, nothing } from "lit-html";
import type { ApprovalView } from "vxp-relationship/mcp";
import { type Applicant, AUTHORIZE_PATH, type Overview } from "../../pkg/personal/views.ts";
import { approvalCard } from "./approval-card.ts";
import { assistantsSection, hideToken } from "./assistants.ts";
import { authorizationPath, authorizeView } from "./authorize.ts";
import { CallError, OwnerCalls } from "./calls.ts";
import { checkOnce, companiesTab } from "./companies-tab.ts";
import { countWaiting, historyQuery, inboxLayout, inboxTab, noteHandled } from "./inbox-tab.ts";
import { controlsOf, empty, section, type Tools, typed } from "./parts.ts";
import { Screen } from "./screen.ts";
import { standingTab } from "./standing-tab.ts";
import { webhookSection } from "./webhook.ts";

type State =
  | { shows: "lock" }
  | { shows: "tabs"; overview: Overview }
  | { shows: "approval"; approval: ApprovalView }
  | { shows: "applicant"; applicant: Applicant }
  | { shows: "refusal"; cause: string };

const TABS: Record<string, [label: string, view: (tools: Tools, it: Overview) => unknown]> = {
  "#inbox": ["Inbox", inboxTab],
  "#companies": ["Companies", companiesTab],
  "#answers": ["Answers", standingTab],
  "#settings": ["Settings", (...given) => [assistantsSection(...given), webhookSection(...given)]],
};

const owner = new OwnerCalls();
owner.onHandled = noteHandled;

async function loadUnlocked(): Promise<State> {
  if (location.pathname === AUTHORIZE_PATH) {
    return { shows: "applicant", applicant: await owner.call("GET", authorizationPath()) };
  }
  const id = new URLSearchParams(location.search).get("approval");
  if (id) {
    const path = `/approvals/${encodeURIComponent(id)}`;
    return { shows: "approval", approval: await owner.call("GET", path) };
  }
  const overview = await owner.call<Overview>("GET", `/overview?${historyQuery()}`);
  // In a conversation a check is a message, so that waits until the companies are shown.
  checkOnce(
    tools,
    overview.links.filter(({ via }) => via === "inbox"),
  );
  return { shows: "tabs", overview };
}

async function load(): Promise<State> {
  try {
    return await loadUnlocked();
  } catch (error) {
    if (!(error instanceof CallError)) throw error;
    if (error.code === "locked") return { shows: "lock" };
    if (error.code !== "approval_not_found" && error.code !== "invalid_request") throw error;
    return { shows: "refusal", cause: error.message };
  }
}

function lockView() {
  const { onSubmit, submit, error, isBusy } = controlsOf(screen, "unlock");
  const unlock = (event: Event) =>
    owner.call("POST", "/session", { secret: typed(event, "secret") });
  return section(
    "Locked",
    html`<form class="card" aria-busy=${isBusy} @submit=${onSubmit(unlock)}>
      <label>
        Owner's secret
        <input name="secret" type="password" autocomplete="current-password" required />
      </label>
      <p class="muted">This browser stays unlocked for 30 days, or until you lock it.</p>
      ${submit("Unlock")} ${error}
    </form>`,
  );
}

async function lock(): Promise<void> {
  await owner.call("DELETE", "/session");
  sessionStorage.clear();
  hideToken();
}

const currentTab = () => (Object.hasOwn(TABS, location.hash) ? location.hash : "#inbox");

function navigation(waiting: number) {
  const count = waiting > 0 ? html`<span class="count">${waiting}</span>` : nothing;
  const tab = ([hash, [label]]: [string, (typeof TABS)[string]]) =>
    html`<a href=${hash} aria-current=${hash === currentTab() ? "page" : nothing}>
      ${label} ${hash === "#inbox" ? count : nothing}
    </a>`;
  return html`<nav aria-label="Tabs">${Object.entries(TABS).map(tab)}</nav>`;
}

function content(state: State) {
  const back = html`<a class="button" href="/">Go to the inbox</a>`;
  switch (state.shows) {
    case "lock":
      return lockView();
    case "tabs":
      return TABS[currentTab()]![1](tools, state.overview);
    case "approval":
      return section("Your assistant asks", [approvalCard(tools, state.approval), back]);
    case "applicant":
      return authorizeView(tools, state.applicant);
    case "refusal":
      return section("This link does not work", [empty(state.cause), back]);
  }
}

function view(state: State | undefined) {
  const overview = state?.shows === "tabs" ? state.overview : undefined;
  const waiting = overview ? countWaiting(overview) : 0;
  const name = overview?.name ?? "Your agent";
  document.title = waiting > 0 ? `(${waiting}) ${name}` : name;
  const { button, error } = controlsOf(screen, "lock");
  return html`<header class="top">
      <h1>${name}</h1>
      ${state && state.shows !== "lock" ? button("Lock", lock) : nothing}
    </header>
    ${overview ? navigation(waiting) : nothing}
    <main>${error} ${state ? content(state) : nothing}</main>`;
}

const screen: Screen<State> = new Screen(document.getElementById("page")!, {
  load,
  view,
  layoutOf: (state) =>
    state.shows === "tabs" && currentTab() === "#inbox" ? inboxLayout(state.overview) : undefined,
  refreshMs: 2000,
});
const tools: Tools = { owner, screen: screen as Screen };

addEventListener("hashchange", () => {
  scrollTo(0, 0);
  screen.draw();
});
await screen.run();
