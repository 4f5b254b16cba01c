// A running edge, restarted on the secrets that `vxp keys` writes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { decodeProtectedHeader } from "jose";
import { Webhook } from "standardwebhooks";
import { verifyAgreement, verifyProof, verifyReceipt } from "vxp-relationship/verify";
import { auditChain } from "../operations/audit.js";
import { startOperations } from "../operations/world.js";
import { eventually } from "../support/eventually.js";
import { ok, refused, request } from "../support/http.js";
import { exited, newFolder } from "./vxp.js";

const { edge, agent, backend, company, establish, link } = await startOperations();
const lines = Object.entries(edge.secrets).map(([name, value]) => `${name}=${value}\n`);
const folder = newFolder({ secrets: lines.join("") });
const options = { issuer: edge.issuer, clientId: agent.clientId };
const kidOf = (jws) => decodeProtectedHeader(jws).kid;

async function deploy(verb, ...words) {
  exited(await folder.vxp(["keys", verb, "secrets", ...words]), 0);
  const secrets = folder.variables("secrets");
  await edge.restart({ secrets });
  return secrets;
}

test("after a rotation, what was signed still verifies and live tokens still work", async () => {
  const { user, tokens, granted, send } = await establish();
  const { receipt } = ok(await user.reply(ok(await send(), 201), "keep"));
  const open = ok(await send(), 201);
  const { propose, accept, read, audit, user: reader } = await link();
  const done = ok(await accept(await propose()));
  const proof = ok(await read(done, "/proof"));
  const halfway = await propose({ parameters: { due: "2027-01-29" } });
  ok(await read(halfway, "/proof"));

  await deploy("rotate", "relationship", "proof", "operator");

  assert.ok((await verifyAgreement(granted, options)).valid);
  assert.ok((await verifyReceipt(receipt, options)).valid);
  assert.ok((await verifyProof(proof, { issuer: edge.issuer })).valid);
  await auditChain(reader, proof, done);
  assert.deepEqual(ok(await read(done, "/proof")), proof);

  const later = ok(await user.reply(open, "return")).receipt;
  assert.notEqual(kidOf(later), kidOf(receipt));
  await agent.verify(later, "vxp-reply-receipt+jwt");
  ok(await user.refresh(tokens));
  // Its first statements have the old keys, and the rest the new.
  await audit(ok(await accept(halfway)));
  exited(await folder.vxp(["doctor", edge.origin]), 0);

  await deploy("retire", "relationship", kidOf(receipt));
  const jwks = ok(await request(`${edge.issuer}/keys/relationship`));
  assert.equal((await verifyReceipt(receipt, { ...options, jwks })).error, "unknown_key");
  assert.ok((await verifyReceipt(later, { ...options, jwks })).valid);
});

test("a staged key is published before it signs", async () => {
  const signer = async () => kidOf((await establish()).granted.agreement);
  await deploy("rotate", "relationship", "--stage");
  const { keys } = ok(await request(`${edge.issuer}/keys/relationship`));
  assert.ok(keys.every((key) => !("d" in key)));
  assert.equal(await signer(), keys[0].kid);
  await deploy("rotate", "relationship");
  assert.equal(await signer(), keys.at(-1).kid);
});

test("API keys and the backend's secret overlap until the earlier ones are retired", async () => {
  const list = (key) =>
    company.call("GET", "/customers/someone/relationships", undefined, {
      authorization: `Bearer ${key}`,
    });
  const { VXP_API_KEYS, VXP_BACKEND_SECRETS } = await deploy("rotate", "api", "backend");
  const [newKey, oldKey] = VXP_API_KEYS.split(",");
  assert.equal(oldKey, edge.secrets.VXP_API_KEYS);
  ok(await list(oldKey));
  ok(await list(newKey));

  // The mock backend still has the earlier secret.
  const { customer } = await establish();
  const { text, headers } = await eventually(
    () => backend.received("relationship.created", { customer_id: customer })[0],
  );
  new Webhook(VXP_BACKEND_SECRETS.split(",")[0]).verify(text, headers);

  await deploy("retire", "api");
  refused(await list(oldKey), 401, "invalid_api_key");
  ok(await list(newKey));
  await deploy("retire", "backend");
  const health = await folder.vxp(["health", "--issuer", edge.issuer, "--secrets", "secrets"]);
  exited(health, 1, /backend +failed/);
});
