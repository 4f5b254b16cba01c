// The elements in the simulated DOMs that teams test their own pages with.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Window } from "happy-dom";
import { JSDOM } from "jsdom";
import { eventually } from "../support/eventually.js";
import { hostedCustomers } from "../support/hosted.js";
import { ok } from "../support/http.js";
import { startWorld } from "../support/world.js";

const GLOBALS = `window document location customElements HTMLElement Element Text CSSStyleSheet
  CustomEvent FormData`.split(/\s+/);
const WINDOWS = {
  jsdom: (url) => new JSDOM("", { url }).window,
  "happy-dom": (url) => new Window({ url }),
};

const world = await startWorld();
const { device, customer } = await hostedCustomers(world).ask();
const view = ok(await world.company.view(device.user_code, customer.id));

for (const [name, openWindow] of Object.entries(WINDOWS)) {
  test(`in ${name}, the card renders and a press gives a decision`, async (t) => {
    const window = openWindow("http://127.0.0.1/");
    const usual = GLOBALS.map((key) => [key, globalThis[key]]);
    t.after(() => (Object.assign(globalThis, Object.fromEntries(usual)), window.close()));
    for (const key of GLOBALS) globalThis[key] = window[key];
    await import(`${import.meta.resolve("vxp-relationship/consent")}?${name}`);

    const element = Object.assign(document.createElement("vxp-consent"), { view });
    document.body.append(element, document.createElement("vxp-relationships"));
    const decisions = [];
    element.addEventListener("vxp-decision", ({ detail }) => decisions.push(detail.approved));
    (await eventually(() => element.shadowRoot.querySelector("[part~=deny]"))).click();
    assert.deepEqual(decisions, [false]);
  });
}
