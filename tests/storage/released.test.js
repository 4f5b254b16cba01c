import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";

test("the storage fixture of 0.1.0 has the bytes that were released", () => {
  const bytes = readFileSync(new URL("0.1.0.json.gz", import.meta.url));
  assert.equal(
    createHash("sha256").update(bytes).digest("hex"),
    "efb2e4b3347c95380dc46876e5c79d5c50af3f05ea42a3f82c495288e30512ec",
    "It stands for data that deployments hold. Restore it from git, and make the code open it.",
  );
});
