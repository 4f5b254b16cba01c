// The file of secrets, as `vxp keys` changes it.

import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { test } from "node:test";
import { calculateJwkThumbprint } from "jose";
import { newSecrets, newSigningKey } from "../support/setup.js";
import { exited, newFolder, withBomAndCrlf } from "./vxp.js";

const FILE = ".prod.vars";

function folderWith(text) {
  const folder = newFolder(text ? { [FILE]: text } : {});
  return {
    ...folder,
    keys: (verb, ...words) => folder.vxp(["keys", verb, FILE, ...words]),
    jwks: () => JSON.parse(folder.variables(FILE).VXP_RELATIONSHIP_KEYS).keys,
  };
}

const asText = (secrets, line = (name, value) => `${name}=${value}`) =>
  Object.entries({ ...newSecrets(), ...secrets })
    .map((entry) => `${line(...entry)}\n`)
    .join("");

test("generate makes a private file once, keeps it from git, and prints no secret", async () => {
  const { keys, start, path, read, variables } = folderWith();
  await start("git", ["init"]).close();
  const made = await keys("generate");
  exited(made, 0, /\.gitignore keeps \.prod\.vars out of git/);
  exited(await start("git", ["check-ignore", FILE]).close(), 0);
  assert.equal(statSync(path(FILE)).mode & 0o777, 0o600);

  const text = read(FILE);
  exited(await keys("generate"), 2, /exists/);
  assert.equal(read(FILE), text);

  const rotated = await keys("rotate", "api", "backend");
  const { VXP_API_KEYS, VXP_BACKEND_SECRETS } = variables(FILE);
  for (const secret of `${VXP_API_KEYS},${VXP_BACKEND_SECRETS}`.split(",")) {
    assert.ok(!(made.output + rotated.output).includes(secret));
  }
});

test("a rotation keeps only the public part of the earlier key, and may be staged", async () => {
  const { keys, jwks } = folderWith(asText());
  const [{ d, ...earlier }] = jwks();
  const kid = await calculateJwkThumbprint(earlier);
  exited(await keys("rotate", "relationship", "--stage"), 0, /relationship +staged/);
  const [signing, staged] = jwks();
  assert.equal(signing.d, d);

  exited(await keys("rotate", "relationship"), 0, new RegExp(`relationship +earlier +${kid}`));
  assert.equal(jwks()[0].d, staged.d);
  assert.deepEqual(jwks().slice(1), [earlier]);
});

test("what would lose a key is refused, and the file stays as it was", async () => {
  const { keys, read, jwks } = folderWith(asText());
  exited(await keys("rotate", "relationship"), 0);
  const [text, current] = [read(FILE), await calculateJwkThumbprint(jwks()[0])];
  for (const [words, message] of [
    [["rotate", "sealing"], /sealing key never changes/],
    [["rotate", "api", "relatoinship"], /KIND is one of .* not "relatoinship"/],
    [["rotate", "api", "--stage"], /--stage is for/],
    [["rotate"], /name a KIND/],
    [["retire", "api"], /the only api key is in use/],
    [["retire", "relationship"], /stops verifying, so name it/],
    [["retire", "relationship", current], /is in use/],
    [["retire", "relationship", "-unknown"], /no relationship key -unknown/],
  ]) {
    exited(await keys(...words), 2, message);
  }
  assert.equal(read(FILE), text);
});

test("a set that would not fit in a Worker's secret is refused", async () => {
  const VXP_PROOF_KEYS = JSON.stringify({ keys: Array.from({ length: 40 }, newSigningKey) });
  exited(await folderWith(asText({ VXP_PROOF_KEYS })).keys("rotate", "proof"), 2, /5 KB.*retire/);
});

test("a file as people type it is read, and its other lines are kept", async () => {
  const before = "# Producción\n# VXP_API_KEYS=old\nOTHER=$1 and $&\n";
  const line = (name, value) =>
    `export ${name} = ${value.replace(/^{.*/, (json) => `'${json.replace("[", "\n[")}'`)}  # note`;
  const text = withBomAndCrlf(before + asText({}, line));
  const { keys, read } = folderWith(text);
  exited(await keys("rotate", "API", "proof"), 0, /api +earlier/, /proof +earlier/);
  const others = (it) => it.trim().replace(/^export VXP_(API|PROOF)_KEYS[^#]*/gm, "");
  assert.equal(others(read(FILE)), others(text));
});

test("a malformed secret is named and never quoted", async () => {
  const run = await folderWith(asText({ VXP_PROOF_KEYS: "{pasted-badly" })).keys("list");
  exited(run, 2, /\.prod\.vars: VXP_PROOF_KEYS must be a JWK Set/);
  assert.doesNotMatch(run.output, /pasted/);
});
