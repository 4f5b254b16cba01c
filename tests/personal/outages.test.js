// The owner's page while a company hangs or is down.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, test } from "node:test";
import { startLibrary } from "../mcp/world.js";
import { launchBrowser } from "../support/browser.js";
import { ok } from "../support/http.js";
import { button, card, goTo, inspect, press, region, sees, startAgent } from "./agent.js";

const healthy = await startLibrary();
const ailing = await startLibrary({ company: { name: "Birch Library" } });
const [agent, browser] = [await startAgent(), await launchBrowser()];
after(() => browser.close());
const [alder, birch] = [await agent.relate(healthy), await agent.relate(ailing)];
await birch.send({ summary: "Birch asks?" });
await birch.send({ summary: "Birch asks again?" });

test("a company that hangs holds up no other, and each error stays on its own card", async (t) => {
  const question = await alder.send({ summary: "Alder asks?" });
  await ailing.edge.kill();
  const silent = createServer().listen(ailing.edge.port, "127.0.0.1");
  await once(silent, "listening");
  const page = await agent.unlock(await agent.open(t, browser));
  const [hung, second] = [card(page, "Birch asks?"), card(page, "Birch asks again?")];
  await press(hung, "Keep it");
  await press(card(page, "Alder asks?"), "Return it");
  await sees(region(page, "History"), "Answered: Return it.");
  assert.equal(await alder.decisionOn(question), "return");
  assert.equal(await hung.getAttribute("aria-busy"), "true");

  silent.close().closeAllConnections();
  await press(second, "Keep it");
  for (const it of [hung, second]) await sees(it.getByRole("alert"), "could not be reached");
  await sees(hung, "Request verified by your agent");
  await inspect(page, "outage");
  await press(second, "Dismiss");
  await second.getByRole("alert").waitFor({ state: "detached" });

  await ailing.edge.start();
  await press(hung, "Keep it");
  await sees(hung, "Answered: Keep it.");
  assert.equal(await page.getByRole("alert").count(), 0);
});

test("a revocation during an outage says that the company has not heard, until the agent has told it", async (t) => {
  const path = await birch.path();
  await ailing.edge.kill();
  const page = await agent.unlock(await agent.open(t, browser));
  await goTo(page, "Companies");
  const link = card(page, "Birch Library");
  await press(link, "Revoke");
  await press(page, "Yes, revoke");
  await sees(link, "The company has not been told yet.");
  assert.doesNotMatch(await link.innerText(), /Revoked/);
  assert.equal(await button(link, "Forget").count(), 0);
  await inspect(page, "untold");

  await agent.restart();
  await ailing.edge.start();
  await link.getByText("You revoked the relationship.").waitFor({ timeout: 240_000 });
  assert.equal(ok(await ailing.company.get(path)).state, "revoked");
});

test("the page keeps what it has while the agent is out of reach, and says so until it is back", async (t) => {
  const page = await agent.unlock(await agent.open(t, browser));
  await card(page, "Alder asks?").waitFor();
  await page.context().setOffline(true);
  await sees(page.getByRole("alert"), "does not answer");
  assert.equal(await card(page, "Alder asks?").count(), 1);
  await page.context().setOffline(false);
  await page.getByRole("alert").waitFor({ state: "detached" });
});
