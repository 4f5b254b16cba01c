// A ready approval page, with no script, for a maker to serve behind their own sign-in.

import { html } from "hono/html";
import { AgentError } from "vxp-relationship/agent";
import { boundedText } from "../shared/body.ts";
import { isFromAnotherSite } from "../shared/same-site.ts";
import type { Approvals, ApprovalView } from "./approvals.ts";
import { plainLine } from "./plain.ts";
import { DECIDED } from "./words.ts";

const MAX_FORM_BYTES = 1024;
const HEADERS = {
  "cache-control": "no-store",
  "content-security-policy":
    "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'",
  "content-type": "text/html; charset=utf-8",
  "referrer-policy": "same-origin",
};

async function page(status: number, title: string, content: unknown = ""): Promise<Response> {
  const text = await html`<!doctype html>
    <html lang="en">
      <meta charset="utf-8" />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <title>${title}</title>
      <style>
        html {
          color-scheme: light dark;
          font: 1rem/1.5 system-ui;
        }
        main {
          max-width: 32rem;
          margin: 2rem auto;
          padding: 0 0.5rem;
        }
        dt {
          font-weight: 600;
        }
        dd {
          margin: 0 0 0.75rem;
          overflow-wrap: anywhere;
          white-space: pre-line;
        }
        button {
          font: inherit;
          padding: 0.6rem 1.4rem;
        }
      </style>
      <main>
        <h1>${title}</h1>
        ${content}
      </main>
    </html>`;
  return new Response(String(text), { status, headers: HEADERS });
}

function approvalPage(approval: ApprovalView, problem?: AgentError): Promise<Response> {
  const { question, details, state, outcome, assistant = "Your assistant" } = approval;
  const ending =
    state === "pending"
      ? html`<form method="post">
          <p>${assistant} asks for this. Nothing is sent unless you approve.</p>
          <button name="decision" value="approve">Approve</button>
          <button name="decision" value="deny">Deny</button>
        </form>`
      : html`<p role="status">${DECIDED[state][1]} ${outcome?.[1]}</p>`;
  const row = ([name, value]: string[]) =>
    html`<dt>${name}</dt>
      <dd dir="auto">${value}</dd>`;
  return page(
    problem?.status ?? 200,
    question,
    html`<dl>${details.map(row)}</dl>
      ${problem && html`<p role="alert">It did not work: ${plainLine(problem.message)}.</p>`}
      ${ending}`,
  );
}

/** A browser names where each form came from, so a post that does not is no person's. */
const isOwnForm = (request: Request) =>
  (request.headers.has("sec-fetch-site") || request.headers.has("origin")) &&
  !isFromAnotherSite(request);

export async function serveApproval(
  approvals: Approvals,
  request: Request,
  person: string | null | undefined,
): Promise<Response> {
  if (!person) return page(401, "Sign in, and then open this link again");
  const url = new URL(request.url);
  const id = url.searchParams.get("approval") ?? url.pathname.split("/").at(-1) ?? "";
  const approval = await approvals.get(person, id).catch((error) => {
    if (!(error instanceof AgentError)) throw error;
  });
  if (!approval) return page(404, "You have no such request to approve");
  if (request.method !== "POST") return approvalPage(approval);
  if (!isOwnForm(request)) return page(403, "Decide on the approval page itself");
  const form = new URLSearchParams(await boundedText(request, MAX_FORM_BYTES));
  try {
    // `decide` refuses any other value.
    return await approvalPage(await approvals.decide(person, id, form.get("decision") as "deny"));
  } catch (error) {
    if (!(error instanceof AgentError)) throw error;
    return approvalPage(await approvals.get(person, id), error);
  }
}
