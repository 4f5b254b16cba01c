// Collects what a later verification needs when the company can no longer be asked.

import { loadWasm } from "../shared/wasm.ts";
import { Keys } from "../wasm/web.js";
import { gather, KeysUnavailableError } from "./documents.ts";
import { discovered } from "./keys.ts";
import { checkTexts } from "./options.ts";
import type { ProofPackage } from "./proof-types.ts";
import { judgeOf } from "./proof.ts";
import type { Material, NamedCompany } from "./types.ts";

/**
 * Fetches the documents that verify this company's agreements, requests and receipts, and these
 * proofs. It says nothing of whether the proofs are valid.
 *
 * @throws {KeysUnavailableError} A document could not be had, or does not lead to the company.
 * @throws {TypeError} An option is missing or wrong.
 */
export async function fetchMaterial(
  company: NamedCompany,
  proofs: readonly (ProofPackage | string)[] = [],
): Promise<Required<Material>> {
  const { issuer, domain } = company;
  const named = { issuer, domain } as NamedCompany;
  checkTexts(named, ["issuer", "domain"]);
  const judges = proofs.map((proof) => judgeOf(proof, named));
  await loadWasm();
  const material = await gather(async (soFar) => {
    for (const judge of judges) {
      const [verdict, missing] = await judge(soFar);
      if (missing) return missing;
      if (!verdict.valid && verdict.error === "issuer_not_anchored") {
        throw new KeysUnavailableError("not_anchored", verdict.description ?? verdict.error);
      }
    }
    return Keys.nextDocument(issuer, domain, soFar);
  });
  // A company may issue proofs and offer no relationships.
  if (proofs.length === 0) discovered(named, material, false).free();
  const { docs } = JSON.parse(material) as { docs: Record<string, string> };
  // The first document is vxp.json or the metadata, and both state the issuer.
  const [first = "{}"] = Object.values(docs);
  return { anchor: { issuer: JSON.parse(first).issuer }, docs };
}
