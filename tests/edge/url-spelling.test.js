// Checking a configuration fetches nothing, so these tests see the URL guard as a pure function.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { checkConfig, initSync } from "../../pkg/wasm/edge.js";
import { testConfig } from "../support/setup.js";

initSync({ module: readFileSync(new URL("../../pkg/dist/edge.wasm", import.meta.url)) });

const production = {
  ...testConfig({ origin: "https://alder.example", backendUrl: "https://api.alder.example/vxp" }),
  development: undefined,
};
const check = (members) => checkConfig(JSON.stringify({ ...production, ...members }));

test("invariant 6: no spelling of an address or a private name passes", () => {
  for (const host of [
    "10.0.0.1",
    "0xa000001",
    "012.0.0.1.",
    "１０。０。０。１",
    "[fd00::1]:8443",
    "[::ffff:10.0.0.1]",
    "db.INTERNAL.",
    "db.ｉｎｔｅｒｎａｌ",
    "db%2Einternal:8443",
  ]) {
    assert.throws(() => check({ consent_url: `https://${host}/` }), /public host name/, host);
  }
  for (const [url, cause] of [
    ["https://alder.example@10.0.0.1/", /credentials/],
    ["https://:secret@alder.example/", /credentials/],
    ["https://alder.example/#", /fragment/],
    ["https:/", /absolute URL/],
    ["mailto:a@alder.example", /not https/],
  ]) {
    assert.throws(() => check({ consent_url: url }), cause, url);
  }
});

test("an issuer has one spelling, with an international name in Punycode", () => {
  assert.throws(
    () => check({ issuer: "HTTPS://Ñandú.example:443/a/../vxp/?from=@" }),
    /write it as https:\/\/xn--and-6ma2c\.example\/vxp$/,
  );
  assert.equal(check({ issuer: "https://xn--and-6ma2c.example:8443/vxp" }), "/vxp");
});
