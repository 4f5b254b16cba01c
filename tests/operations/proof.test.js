// Issuing. Every other test here also audits the chain of its own flow.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as jose from "jose";
import { atOnce, ok, refused } from "../support/http.js";
import { CAPABILITY, newSigningKey } from "../support/setup.js";
import { digestOf } from "./audit.js";
import { LATER, startOperations } from "./world.js";

const { edge, agent, link, delegate, staff } = await startOperations();

test("the first statement binds the request and its key", async () => {
  const { loan, request, cancel, audit } = await delegate();
  const view = ok(await cancel(ok(await request({}, 'a "key"'), 201)));
  const asked = {
    operation: CAPABILITY,
    target: { loan_ref: loan.identifier },
    parameters: { due: LATER },
  };
  assert.deepEqual((await audit(view)).body("request"), {
    channel: "vxp",
    client_id: agent.clientId,
    request_digest: digestOf({ binding: "vxp.request", ...asked }),
    idempotency_key_digest: digestOf('a "key"'),
  });
});

test("the metadata declares that one operator holds both keys, and no log", async () => {
  const { vxp_proof } = await agent.metadata();
  assert.deepEqual([vxp_proof.custody, vxp_proof.log], ["operator_hosted", undefined]);
  assert.notEqual(vxp_proof.operator.issuer, edge.issuer);
});

test("each revision has a fresh salt, even for the same terms", async () => {
  const { propose, counter } = await link();
  const first = await propose();
  const views = [first, ok(await counter(first, { due: LATER })), await propose()];
  const salts = new Set(views.map(({ proposal }) => proposal.terms.vxp_salt));
  assert.equal(salts.size, 3);
  for (const salt of salts) assert.match(salt, /^[\w-]{21}[AQgw]$/);
});

test("only public terms are outside disclosures, and the customer is nowhere", async () => {
  const { customer, loan, propose, accept, audit } = await link();
  const parameters = { due: LATER, street: "Lowick Lane" };
  loan.faults.read_back = (usual) => ({ observed: { ...usual().observed, phone: "555 0100" } });
  const { chain, body } = await audit(ok(await accept(await propose({ parameters }))));
  assert.deepEqual(body("read_back").observed, { ...parameters, reader: "Dorothea Brooke" });
  const signed = chain.map(({ text }) => text).join();
  assert.ok(signed.includes(LATER));
  for (const secret of ["Dorothea", "Lowick", "555 0100", customer])
    assert.ok(!signed.includes(secret), secret);
  assert.ok(!edge.logs.join().includes("Dorothea"));
});

test("terms in any script, and of any shape, are proved as they were quoted", async () => {
  const { propose, accept, audit } = await link();
  const terms = {
    due: 'el 22 "ñ"\n\u2028\u007f',
    "\u{1f4da}": [-1, null, { a: true }],
    "\uff01": 2 ** 53 - 1,
  };
  const view = ok(await accept(await propose({ parameters: terms })));
  assert.partialDeepStrictEqual((await audit(view)).body("read_back").observed, terms);
});

test("a read-back that no statement could carry is recorded as text", async () => {
  const { loan, propose, accept, audit } = await link();
  loan.faults.read_back = () => ({ observed: { due: 1.5, reader: { _sd: [] } } });
  const { body } = await audit(ok(await accept(await propose()), 202));
  assert.deepEqual(body("read_back").observed, { due: "1.5", reader: '{"_sd":[]}' });
});

test("a statement is signed once, for concurrent readers and for the company", async () => {
  const { propose, accept, read } = await link();
  const view = await propose();
  const early = ok(await read(view, "/proof")).statements;
  ok(await accept(view));
  const proofs = await atOnce(6, async (at) =>
    ok(await (at % 2 ? read : staff.read)(view, "/proof")),
  );
  for (const proof of proofs) assert.deepEqual(proof, proofs[0]);
  assert.deepEqual([early.length, proofs[0].statements.slice(0, 2)], [2, early]);
  refused(
    await staff.read({ operation_id: view.request_id }, "/proof"),
    404,
    "operation_not_found",
  );
});

test("a chain that spans a rotation of both keys holds", async () => {
  const { propose, accept, read, audit } = await link();
  const view = await propose();
  ok(await read(view, "/proof"));
  const rotated = (name) => [
    name,
    JSON.stringify({ keys: [newSigningKey(), ...JSON.parse(edge.secrets[name]).keys] }),
  ];
  await edge.restart({
    secrets: Object.fromEntries(["VXP_PROOF_KEYS", "VXP_OPERATOR_KEYS"].map(rotated)),
  });
  await audit(ok(await accept(view)));
  const { statements } = ok(await read(view, "/proof"));
  assert.equal(new Set(statements.map((it) => jose.decodeProtectedHeader(it).kid)).size, 4);
});
