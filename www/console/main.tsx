// The console's frame: who is signed in, the navigation, and which view the URL names.

import { QueryClientProvider } from "@tanstack/preact-query";
import { render, type ComponentType } from "preact";
import type { Session } from "../../pkg/console/handler.ts";
import type { CallName, Staff } from "../../pkg/console/roles.ts";
import { queries, useCall, useMay } from "./calls.ts";
import { href, usePlace, useScrollToNewViews } from "./location.ts";
import { LatestOutcome } from "./parts/action.tsx";
import { Empty, Loaded, Note, Page } from "./parts/basics.tsx";
import { Agents } from "./views/agents.tsx";
import { Audit } from "./views/audit.tsx";
import { Batch, Batches } from "./views/batches.tsx";
import { Customer } from "./views/customer.tsx";
import { Customers } from "./views/customers.tsx";
import { Events } from "./views/events.tsx";
import { Home } from "./views/home.tsx";
import { Keys } from "./views/keys.tsx";
import { NewBatch } from "./views/new-batch.tsx";
import { Pause, PauseBanner } from "./views/pause.tsx";
import { Request } from "./views/request.tsx";
import { Requests } from "./views/requests.tsx";
import { Review, Reviews } from "./views/reviews.tsx";
import { plain } from "./words.ts";

interface Section {
  path: string;
  label: string;
  List: ComponentType;
  One?: ComponentType<{ id: string }>;
  needs?: CallName;
}

const SECTIONS: Section[] = [
  { path: "", label: "Now", List: Home },
  { path: "requests", label: "Requests", List: Requests, One: Request },
  { path: "reviews", label: "Reviews", List: Reviews, One: Review },
  { path: "customers", label: "Customers", List: Customers, One: Customer },
  {
    path: "batches",
    label: "Batches",
    List: Batches,
    One: ({ id }) => (id === "new" ? <NewBatch /> : <Batch id={id} />),
  },
  { path: "events", label: "Events", List: Events },
  { path: "agents", label: "Agents", List: Agents },
  { path: "keys", label: "Keys", List: Keys, needs: "keys" },
  { path: "pause", label: "Pause", List: Pause },
  { path: "audit", label: "Audit trail", List: Audit, needs: "audit" },
];

const SIGN_IN_PROBLEMS: Record<string, string> = {
  no_role: "You signed in, but your account has no role here. Ask an admin for one.",
  failed: "Signing in did not work. Try again, and tell an engineer if it goes on.",
};

function View() {
  const [place, may] = [usePlace(), useMay()];
  useScrollToNewViews(place);
  const [path = "", id] = place.path;
  const section = SECTIONS.find((it) => it.path === path);
  if (!section)
    return (
      <Page title="No such page">
        <Empty>Choose one from the menu.</Empty>
      </Page>
    );
  if (section.needs && !may(section.needs))
    return (
      <Page title={section.label}>
        <Empty>Only an admin can see this. Ask one if you need it.</Empty>
      </Page>
    );
  return id && section.One ? <section.One key={id} id={id} /> : <section.List />;
}

function SignedIn({ staff, signOutUrl }: { staff: Staff; signOutUrl?: string }) {
  const [[current = ""], may] = [usePlace().path, useMay()];
  return (
    <div class="frame">
      <header class="side">
        <strong>{useCall("configuration").data?.company ?? "Console"}</strong>
        <nav aria-label="Sections">
          {SECTIONS.filter(({ needs }) => !needs || may(needs)).map(({ path, label }) => (
            <a
              key={path}
              href={href(path ? [path] : [])}
              aria-current={path === current ? "page" : undefined}
            >
              {label}
            </a>
          ))}
        </nav>
        <div class="staff">
          <span>
            <bdi>{staff.name}</bdi> · {plain(staff.role)}
          </span>
          {signOutUrl && (
            <form method="post" action={signOutUrl}>
              <button class="outline">Sign out</button>
            </form>
          )}
        </div>
      </header>
      <main tabIndex={-1}>
        <PauseBanner />
        <View />
        <LatestOutcome />
      </main>
    </div>
  );
}

function SignedOut({ signInUrl }: Pick<Session, "signInUrl">) {
  const { path, query } = usePlace();
  const target = signInUrl && new URL(signInUrl, location.href);
  if (target) target.searchParams.set("return_to", href(path, { ...query, sign_in: undefined }));
  const failure = SIGN_IN_PROBLEMS[query.sign_in ?? ""];
  return (
    <main class="alone">
      <Page title="You are signed out">
        {failure && <Note tone="bad">{failure}</Note>}
        {target ? (
          <a role="button" href={target.href}>
            Sign in
          </a>
        ) : (
          <p>
            Sign in to your company's site, and then{" "}
            <button class="outline" onClick={() => location.reload()}>
              reload this page
            </button>
          </p>
        )}
      </Page>
    </main>
  );
}

function Console() {
  const query = useCall("session");
  const session = query.data;
  if (!session)
    return (
      <main class="alone">
        <Page title="Console">
          <Loaded query={query}>{() => null}</Loaded>
        </Page>
      </main>
    );
  return session.staff ? (
    <SignedIn staff={session.staff} signOutUrl={session.signOutUrl} />
  ) : (
    <SignedOut signInUrl={session.signInUrl} />
  );
}

render(
  <QueryClientProvider client={queries}>
    <Console />
  </QueryClientProvider>,
  document.getElementById("console")!,
);
