import { AgentError, asRefusal } from "./error.ts";
import { send } from "./http.ts";
import { rule } from "./rules.ts";
import type { Company, Via } from "./types.ts";

const MAX_REDIRECTS = 5;

const notFound = (cause: string) => new AgentError(502, "company_not_found", cause);

async function get(url: string): Promise<Response> {
  const got = await send(url, { headers: { accept: "application/json" } }).catch(asRefusal);
  if (got instanceof AgentError) throw notFound(got.message);
  return got;
}

/** Poppy §3: `poppy.json` may redirect, and then speaks for the host that finally serves it. */
async function followRedirects(origin: string, typed: string, first: string) {
  let [url, response] = [first, await get(first)];
  let domain: string | null = typed;
  for (
    let hops = 0;
    hops < MAX_REDIRECTS && response.status >= 300 && response.status < 400;
    hops++
  ) {
    const location = response.headers.get("location");
    if (location === null || !URL.canParse(location, url)) break;
    url = new URL(location, url).href.split("#")[0]!;
    domain = rule("followRedirect", { domain: typed, origin, url });
    response = await get(url);
  }
  if (!domain) throw notFound(`${first} redirects to ${url}, which is not a well-known path`);
  return { url, response, domain };
}

/** Fetches the documents that the core asks for, and nothing else. */
export async function discover(origin: string, typed: string, via: Via): Promise<Company> {
  const docs: Record<string, string> = {};
  for (let domain = typed; ;) {
    const { company, missing = "" } = rule("discover", { domain, via, origin, material: { docs } });
    if (company) return company;
    const mayRedirect = via === "poppy" && Object.keys(docs).length === 0;
    const found = mayRedirect
      ? await followRedirects(origin, domain, missing)
      : { url: missing, response: await get(missing), domain };
    const { status } = found.response;
    if (status !== 200) throw notFound(`${found.url} answered ${status}`);
    docs[found.url] = await found.response.text();
    domain = found.domain;
  }
}
