// The official Python client signs in to the personal agent through OAuth, and its owner approves in Chromium.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { verifyProof, verifyReceipt } from "vxp-relationship/verify";
import { inspect, press, sees, startAgent } from "../personal/agent.js";
import { launchBrowser } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { virtualEnvironment } from "../support/python.js";
import { startLibrary } from "./world.js";

const SCRIPTS = join(import.meta.dirname, "python");

const programs = await virtualEnvironment("mcp-client", join(SCRIPTS, "requirements.txt"));
const [library, agent, browser] = [await startLibrary(), await startAgent(), await launchBrowser()];
after(() => browser.close());

for (const [mode, revision] of Object.entries({ auto: /^2026-07-28$/, legacy: /^2025-/ })) {
  test(`in mode ${mode}, it goes from connect to a verified receipt and a verified proof`, async (t) => {
    const page = await agent.open(t, browser);
    let side, question, result;
    const steps = {
      async "sign in"(url) {
        await page.goto(url);
        await agent.unlock(page);
        await sees(page, "Python <assistant>");
        await inspect(page, "authorize");
        await press(page, "Allow");
        await page.waitForURL(/callback/);
      },
      async "consent, ask and propose"(userCode) {
        side = await library.consent(userCode);
        await eventually(async () => (await agent.overview()).links.every((it) => it.relationship));
        question = await side.send();
        await side.propose();
      },
      async approve(url) {
        await page.goto(url);
        await press(page, "Approve");
        await sees(page, "You approved this.");
      },
      done: (given) => (result = given),
    };
    const args = [join(SCRIPTS, "use_tools.py"), agent.mcp, library.domain, mode];
    const env = { ...process.env, NO_PROXY: "127.0.0.1,localhost" };
    const python = spawn(join(programs, "python"), args, {
      env,
      stdio: ["pipe", "pipe", "inherit"],
    });
    t.after(() => python.kill());
    for await (const line of createInterface(python.stdout)) {
      const [step, value] = JSON.parse(line);
      await steps[step](value);
      python.stdin.write("\n");
    }

    const parties = { issuer: library.edge.issuer, clientId: `${agent.url}/agent.json` };
    assert.match(result.revision, revision);
    assert.equal((await verifyReceipt(result.answer.receipt, parties)).claims.decision, "return");
    assert.equal(await side.decisionOn(question), "return");
    assert.equal(result.review.proof.verified, true);
    assert.equal(
      (await verifyProof(result.review.proof_package, parties)).final_state,
      "succeeded",
    );
    assert.equal(side.loan.executions(), 1);
  });
}
