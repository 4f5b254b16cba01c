// openapi-python-client makes a client of the OpenAPI document, and that client is used for real.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { startPoppyWorld } from "../poppy/world.js";
import { capabilityEntry, relationshipEntry } from "../support/agent.js";
import { documentText, postTypes } from "../support/contract.js";
import { accept, askToExtend, lending, withHistory } from "../support/history.js";
import { requestBody } from "../support/company.js";
import { ok } from "../support/http.js";
import { storedObjects, wakeAll } from "../support/storage.js";
import { virtualEnvironment } from "../support/python.js";
import { CAPABILITY, QUESTION, loanOf, testConfig, unique } from "../support/setup.js";

const READ = "loan.read";
const SCRIPTS = join(import.meta.dirname, "python");
const programs = await virtualEnvironment(
  "openapi-python-client",
  join(SCRIPTS, "requirements.txt"),
);

const document = JSON.parse(documentText);
const cwd = mkdtempSync(join(tmpdir(), "vxp-python-"));
after(() => rmSync(cwd, { recursive: true }));

function run(program, args, input) {
  const PATH = [programs, process.env.PATH].join(delimiter);
  const env = { ...process.env, PATH, PYTHONPATH: cwd };
  const running = promisify(execFile)(program, args, { cwd, env });
  running.child.stdin.end(input);
  return running;
}

const reading = { id: READ, effect: "read", target_member: "loan_ref", wording: { en: "See" } };
const world = await startPoppyWorld({
  config: { capabilities: [...testConfig({}).capabilities, reading] },
});
const { edge, backend, company, native } = world;
Object.assign(backend.on, lending, { "capability.read": () => ({ result: { due: "Friday" } }) });

/** A customer whose agent has read, spent under a cap, and asked for what needs a review. */
async function spender() {
  const [customer, user] = [unique("customer"), await native.agent.user()];
  const loan_ref = loanOf(customer);
  const capped = { actions: [CAPABILITY, READ], limits: { max_total_clp: 100 } };
  const details = [relationshipEntry(), { ...capabilityEntry(loan_ref), ...capped }];
  const device = ok(await native.agent.requestConsent(details));
  ok(await company.decide(device.user_code, customer));
  ok(await user.redeem(device));
  const headers = { "idempotency-key": unique("key") };
  ok(await user.call("POST", "/requests", { operation: READ, target: { loan_ref } }, { headers }));
  const link = { customer, user };
  ok(await accept(link, ok(await askToExtend(link), 201)));
  ok(await accept(link, ok(await askToExtend(link, { parameters: { review: true } }), 201)), 202);
  return customer;
}

/** Causes a post of every type, and gives customers who have a record of every type between them. */
async function makeHistory() {
  backend.on["relationship.revoked"] = () => new Response(null, { status: 500 });
  const revoked = await withHistory(native);
  revoked.user.inbox = () => new Response(null, { status: 400 });
  ok(await revoked.send(), 201);
  ok(await company.delete(revoked.path));
  ok(await company.get("/health"));
  const batch = { requests: [requestBody("nobody")] };
  ok(await company.call("POST", "/batches", batch, { "idempotency-key": "one" }), 202);
  const customers = [revoked.customer, await spender(), (await world.establish()).customer.id];
  await native.establish({ limits: { duration_seconds: 60 } });
  for (const seconds of [46, 14]) {
    await edge.advance(seconds);
    await wakeAll(edge, storedObjects(edge.stateFolder));
    await backend.next("relationship.expiring");
  }
  for (const type of postTypes) await backend.next(type);
  return customers;
}

const nameOf = ({ $ref }) => $ref.split("/").at(-1);
const modelOf = (type) =>
  nameOf(document.webhooks[type].post.requestBody.content["application/json"].schema);

test("openapi-python-client generates a client with no warning", async () => {
  const path = fileURLToPath(import.meta.resolve("vxp-relationship/openapi.json"));
  const output = ["--meta", "none", "--output-path", "vxp_client", "--fail-on-warning"];
  const { stderr } = await run("openapi-python-client", ["generate", "--path", path, ...output]);
  assert.equal(stderr, "");
});

test("that client sends, reads, lists, exports every type of record and parses every post", async () => {
  const given = {
    url: `${edge.issuer}/company/v1`,
    key: edge.secrets.VXP_API_KEYS,
    action: QUESTION,
    customer: (await native.establish()).customer,
    exported: await makeHistory(),
    posts: backend.posts.map(({ type, text }) => ({ model: modelOf(type), text })),
  };
  const { stdout } = await run("python", [join(SCRIPTS, "use_client.py")], JSON.stringify(given));
  const { schemas } = document.components;
  const recordTypes = schemas.ExportedRecord.oneOf.flatMap(
    (variant) => schemas[nameOf(variant)].properties.type.enum,
  );
  assert.deepEqual(JSON.parse(stdout), {
    requests: {
      delivery: "entregado",
      summary: "¿Lo conservas?",
      newest_is_sent: true,
      cancelled: "cancelled",
      refusal: "outbox_not_found",
    },
    exported: recordTypes.toSorted(),
    posts: postTypes.toSorted(),
  });
});
