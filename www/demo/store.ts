import { html, nothing } from "lit-html";
import { badge, inWords, stateBadge } from "../../examples/agent/page/link-view.ts";
import type { FraudCheck, Order } from "../../examples/store/records.ts";
import { nextIf, type Stage } from "./stage.ts";

const STATUSES: Record<Order["status"], [label: string, tone: string]> = {
  placed: ["Placed", "muted"],
  confirmed: ["Confirmed", "good"],
  held: ["On hold", "bad"],
};
const dollars = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });

function checkLine({ state, outcome }: FraudCheck) {
  if (state === "open") return html`<p class="waiting">Asked. Waiting for the agent's answer.</p>`;
  if (state === "answered")
    return html`<p>The agent answered: <strong>${inWords(outcome ?? "")}</strong></p>`;
  if (state === "refused")
    return html`<p class="bad"><strong>Refused:</strong> <code>${outcome}</code></p>`;
  return html`<p class="muted">The question ended unanswered (${state}).</p>`;
}

export function storeView({ scene, step, screen, post }: Stage) {
  const { customer, orders, relationship, checks } = scene;
  const lastCheck = (order: Order) => checks.findLast(({ order_id }) => order_id === order.id);
  const askable = relationship ? orders.filter((order) => lastCheck(order)?.state !== "open") : [];
  const suggested = askable.find(({ status }) => status === "placed") ?? askable[0];

  function orderCard(order: Order) {
    const check = lastCheck(order);
    const isNext = step.actor === "store" && order === suggested;
    const ask = html`<button
      class=${nextIf(isNext)}
      @click=${screen.act(() => post(`orders/${order.id}/ask`))}
    >
      Ask: confirm or block?
    </button>`;
    return html`<article class="card" aria-label="Order ${order.id}">
      <header>
        <h3>Order ${order.id}</h3>
        ${badge(...STATUSES[order.status])}
      </header>
      <p class="muted">${order.items} · ${dollars.format(order.total_cents / 100)}</p>
      ${check ? checkLine(check) : nothing}
      ${isNext || (askable.includes(order) && order.status === "placed") ? ask : nothing}
    </article>`;
  }

  return html`<article class="card">
      <header>
        <h3>${customer.name}'s agent</h3>
        ${relationship ? stateBadge(relationship.state) : badge("No relationship", "muted")}
      </header>
      <p class="muted">
        ${relationship?.state === "active" ? `Takes up to ${relationship.limits.max_per_day} requests a day.` : "Cannot be contacted."}
      </p>
    </article>
    ${orders.map(orderCard)}`;
}
