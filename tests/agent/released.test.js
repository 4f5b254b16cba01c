// The library of version 0.1.0, from git, knows none of the additions. It works with today's edge, and
// today's library opens what it stored.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { memoryStorage } from "vxp-relationship/agent";
import { PROPOSAL, startPoppyWorld } from "../poppy/world.js";
import { DAY } from "../support/clock.js";
import { requestBody } from "../support/company.js";
import { eventually } from "../support/eventually.js";
import { lending } from "../support/history.js";
import { ok } from "../support/http.js";
import { temporaryFolder } from "../support/state-folder.js";
import { inNode } from "./runtimes.js";

const RELEASE = "f1cbf0502edb90237726bfc1199a863e68dcfde2";
const ROOT = join(import.meta.dirname, "../..");

/** The released TypeScript, on today's packages and wasm. */
async function releasedLibrary() {
  const outfile = join(temporaryFolder(), "agent.mjs");
  const fromGit = {
    name: "git",
    setup({ onResolve, onLoad }) {
      onResolve({ filter: /./ }, ({ path, importer, namespace, kind }) => {
        if (kind !== "entry-point" && namespace !== "git") return undefined;
        if (path.endsWith("/wasm/agent.js")) return { path: join(ROOT, "pkg/wasm/agent.js") };
        if (path === "#agent-wasm") return { path, namespace: "wasm" };
        if (!path.startsWith(".")) return { path: import.meta.resolve(path), external: true };
        return { path: posix.join(posix.dirname(importer), path), namespace: "git" };
      });
      onLoad({ filter: /./, namespace: "git" }, ({ path }) => ({
        // The one file that calls the wasm has to be of the wasm's own version.
        contents: path.endsWith("/rules.ts")
          ? readFileSync(join(ROOT, path))
          : execFileSync("git", ["show", `${RELEASE}:${path}`], { cwd: ROOT }),
        loader: "ts",
      }));
      onLoad({ filter: /./, namespace: "wasm" }, () => ({
        contents: `import { readFileSync } from "node:fs";
          export const agentWasm = () => readFileSync(${JSON.stringify(join(ROOT, "pkg/dist/agent.wasm"))});`,
      }));
    },
  };
  const options = { bundle: true, format: "esm", platform: "node", outfile, plugins: [fromGit] };
  await build({ ...options, entryPoints: ["./pkg/agent/index.ts"] });
  return import(pathToFileURL(outfile));
}

const { edge, backend, company, newCustomer, approve } = await startPoppyWorld();
Object.assign(backend.on, lending);
const domain = new URL(edge.origin).host;

test("the released library completes every flow, and today's goes on from its records", async (t) => {
  const storage = memoryStorage();
  const running = await inNode(() => storage);
  t.after(running.close);
  const { createAgent } = await releasedLibrary();
  const old = (running.agent = createAgent({ url: running.url, name: "Old", storage }));

  async function relate(person, via) {
    const customer = newCustomer();
    const { id, consent } = await old.ask({ company: domain, person, via });
    ok(await company.decide(consent.user_code, customer.id));
    const until = (holds) => eventually(async () => holds(await old.poll(id)));
    if (via === "poppy")
      await approve({ approval_url: (await old.poll(id)).consent.url }, customer);
    const path = `/relationships/${await until((link) => link.relationship?.id)}`;
    async function deliver(members) {
      const { length } = await old.messages(id);
      ok(await company.send(path, requestBody(customer.id, members)), 201);
      return until(async () => (await old.messages(id))[length]);
    }
    return { id, path, deliver };
  }
  const [native, spoken, revoked, forgotten] = [
    await relate("ana"),
    await relate("ana", "poppy"),
    await relate("bo"),
    await relate("cy-7731"),
  ];
  const open = [];
  for (const { deliver } of [native, spoken]) {
    await old.answer(await deliver({ data: { shelf: 3 } }), "keep");
    open.push(await deliver({ expires_in: 7 * DAY }));
  }
  const offer = await native.deliver({ action: PROPOSAL, summary: undefined, parameters: {} });
  await old.accept(offer, {
    personApproved: true,
    terms_digest: (await old.review(offer)).terms_digest,
  });
  const proof = await old.proof(offer);
  await revoked.deliver();
  await old.revoke(revoked.id);
  await old.forget(forgotten.id);
  const [links, messages] = [await old.links(), await old.messages(native.id)];

  running.restart();
  const { agent } = running;
  assert.deepEqual(await agent.links(), links);
  assert.partialDeepStrictEqual(await agent.messages(native.id), messages);
  const states = async (id) => (await agent.messages(id)).map(({ state }) => state);
  assert.deepEqual(
    [await states(native.id), await states(revoked.id)],
    [["answered", "open", "answered"], ["ended"]],
  );
  const { messages: waiting } = await agent.for("ana").listMessages({ state: "open" });
  assert.deepEqual(new Set(waiting.map(({ id }) => id)), new Set(open.map(({ id }) => id)));
  await agent.erase("cy-7731");
  assert.doesNotMatch(JSON.stringify(storage.scan("", "~", Infinity)), /cy-7731/);

  // Its tokens are bound to its one key, and must outlast that key's rotation.
  await agent.rotateKey();
  for (const question of open)
    assert.equal((await agent.answer(question, "return")).decision, "return");
  assert.deepEqual(await agent.proof(offer), proof);
  ok(await company.delete(native.path));
  await agent.tick();
  await edge.advance(2 * DAY);
  // The edge fetches the new key for this call, and until then refuses calls that overlap it.
  assert.equal((await agent.check(spoken.id)).state, "active");
  assert.deepEqual((await agent.tick()).failures, []);
  const ends = await Promise.all(
    [native, spoken].map(async ({ id }) => (await agent.link(id)).state),
  );
  assert.deepEqual(ends, ["revoked", "active"]);

  // A server that is still on the release deletes a link, and knows nothing of its indexes.
  await old.forget(spoken.id);
  await edge.advance(2 * DAY);
  assert.equal((await agent.tick()).next_at, undefined);
});
