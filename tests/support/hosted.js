// The hosted pages over plain HTTP, and the customers who sign in to them.

import { randomBytes, randomInt } from "node:crypto";
import { capabilityEntry, relationshipEntry } from "./agent.js";
import { ok, override, request } from "./http.js";
import { loanOf, unique } from "./setup.js";

/** An address of its own, so that one visitor's counts are not another's. */
export const newAddress = () =>
  `2001:db8:${randomBytes(4).toString("hex").replace(/.{4}/, "$&:")}::1`;

/** Gives `ask`, with which the agent asks a new customer who has an email and a phone. */
export function hostedCustomers({ backend, agent: usualAgent }) {
  const directory = new Map();
  backend.on["customers.find"] = ({ contact }) => ({
    customer_ids: directory.get(contact.value) ?? [],
  });

  function newCustomer() {
    const id = unique("customer");
    const customer = { id, email: `${id}@example.com`, phone: `+569${randomInt(1e7, 1e8)}` };
    directory.set(customer.email, [id]).set(customer.phone, [id]);
    const sent = () => backend.received("code.send", { customer_id: id });
    const code = async () => (await backend.next("code.send", { customer_id: id })).code;
    return { ...customer, sent, code };
  }

  async function ask({ agent = usualAgent, capability = true, ...relationship } = {}) {
    const [customer, user] = [newCustomer(), await agent.user()];
    const details = [relationshipEntry(relationship)];
    if (capability) details.push(capabilityEntry(loanOf(customer.id)));
    const device = ok(await agent.requestConsent(details));
    const link = device.verification_uri_complete;
    return { customer, device, link, redeem: () => user.redeem(device) };
  }

  return { directory, newCustomer, ask };
}

/** A browser without scripts: cookies, redirects and one form. */
export class Visitor {
  cookies = new Map();
  address = newAddress();

  async open(url, { headers, ...init } = {}) {
    const cookie = [...this.cookies].map((pair) => pair.join("=")).join("; ");
    const usual = new Headers({ cookie, "cf-connecting-ip": this.address });
    const page = await request(url, { ...init, headers: override(usual, headers) });
    for (const line of page.headers.getSetCookie()) {
      this.cookies.set(...line.split(";")[0].split("="));
    }
    if (page.status === 303) return this.open(new URL(page.headers.get("location"), url));
    const action = page.body.match(/<form method="post" action="([^"]*)"/)?.[1];
    if (action) {
      const hidden = page.body.matchAll(/type="hidden" name="(csrf|view_id)" value="([^"]*)"/g);
      this.action = new URL(action.replaceAll("&amp;", "&"), url);
      this.hidden = Object.fromEntries([...hidden].map(([, name, value]) => [name, value]));
    }
    return page;
  }

  /** Posts the last form that it was shown. A null field is left out. */
  submit(fields, headers) {
    const body = override(new URLSearchParams(this.hidden), fields);
    return this.open(this.action, { method: "POST", body, headers });
  }

  async askForCode(link, contact) {
    await this.open(link);
    return this.submit({ contact });
  }

  async signIn(link, customer) {
    await this.askForCode(link, customer.email);
    return this.submit({ code: await customer.code() });
  }
}
