// What `vxp check` says of languages and the theme, and `vxp catalog`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { exited, newFolder } from "./vxp.js";

function project(members, wording = {}) {
  const config = {
    company: { name: "Shop" },
    issuer: "https://vxp.shop.example",
    backend: { url: "https://shop.example/vxp" },
    actions: [{ id: "order.late", kind: "notice", wording: { en: "Report a delay", ...wording } }],
    ...members,
  };
  return newFolder({ "vxp.config.json": JSON.stringify(config) });
}

test("a wording that nobody is shown, and texts that a language lacks, are named", async () => {
  const unused = project({}, { it: "Segnalare un ritardo", fr: "Signaler un retard" });
  const run = await unused.vxp(["check"]);
  exited(run, 0, /languages\.it: is missing, so the wordings in it are not shown/);
  assert.doesNotMatch(run.output, /\bfr\b/);

  const partial = project({ languages: { it: { "approved.title": "Approvato" } } });
  exited(
    await partial.vxp(["check"]),
    0,
    /languages\.it: lacks \d+ of the texts: account\.label, approved\.message, cap/,
    /vxp catalog it --missing/,
    /actions\[0\]\.wording: no text in it/,
  );
  const missing = JSON.parse(exited(await partial.vxp(["catalog", "it", "--missing"]), 0));
  assert.deepEqual([missing["approved.title"], missing["denied.title"]], [undefined, "Denied"]);
});

test("a printed catalog has its language's plural forms, and is complete", async () => {
  const ar = JSON.parse(exited(await project().vxp(["catalog", "ar"]), 0));
  assert.equal(ar["days.few"], "{count} days");
  const run = await project({ languages: { ar } }, { ar: "تأخير" }).vxp(["check"]);
  assert.equal(run.output, "vxp.config.json is in order.\n");
  exited(await project().vxp(["catalog", "de-AT"]), 0, /"decision\.deny": "Ablehnen"/);
  exited(await project().vxp(["catalog", "pt_BR"]), 2, /not a language tag/);
});

test("no built-in language lacks a text", async () => {
  for (const tag of ["es", "pt", "fr", "de"]) {
    const missing = JSON.parse(exited(await project().vxp(["catalog", tag, "--missing"]), 0));
    assert.deepEqual(missing, {}, tag);
  }
});

test("a mistake in the theme is named", async () => {
  for (const [theme, field] of [
    [{ dark: { accent: "red}</style>" } }, /theme\.dark\.accent: must be a colour/],
    [{ logo_url: "logo.png" }, /theme\.logo_url/],
  ]) {
    exited(await project({ theme }).vxp(["check"]), 1, field);
  }
});
