import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

const AXE = readFileSync(new URL(import.meta.resolve("axe-core/axe.min.js")), "utf8");
const WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];

/** Asserts that axe-core finds no violation in the page as it stands. */
export async function assertAccessible(page) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(AXE);
  // The checks that passed are most of the result, and would be slow to describe and to send.
  const options = { runOnly: WCAG_22_AA, resultTypes: ["violations"] };
  const violations = await page.evaluate(
    async (given) => (await window.axe.run(given)).violations,
    options,
  );
  assert.deepEqual(
    violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
    [],
  );
}
