// Hands a proof to the core, with the documents that it asks for.

import { loadWasm } from "../shared/wasm.ts";
import { judgeProof } from "../wasm/web.js";
import { gather, KeysUnavailableError } from "./documents.ts";
import { checkTexts } from "./options.ts";
import type { ProofOptions, ProofPackage, ProofVerdict } from "./proof-types.ts";

/** Longer input is cut here, which is still past the core's limit. Wasm never gives memory back. */
const MAX_COPIED_CHARS = 2 ** 20 + 1;
const MAX_MATERIAL_CHARS = 2 ** 21;

/**
 * Options that other verifiers have. They are refused, because ignoring one would look like having
 * checked it.
 */
const UNSUPPORTED_OPTIONS = ["card", "pactReceipt"];

function jsonText(value: unknown): string {
  try {
    return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
  } catch {
    // The value is circular, or too deep for the engine. The core refuses it as it does any other
    // non-JSON.
    return "";
  }
}

type Judgement = [verdict: ProofVerdict, missingUrl: string | null];

/** Gives a function that judges the proof by the documents at hand. */
export function judgeOf(proof: ProofPackage | string, options: ProofOptions) {
  const { issuer, domain, clientId, material, operation } = options;
  const copied = (value: unknown) => jsonText(value).slice(0, MAX_COPIED_CHARS);
  const [text, shown] = [copied(proof), operation === undefined ? undefined : copied(operation)];
  const saved = material !== undefined;
  return async (documents: string): Promise<Judgement> =>
    judgeProof(text, issuer, domain, documents, saved, clientId, shown);
}

/**
 * Verifies an operation's proof, and with `operation` that it records what the agent was shown.
 * Nothing is kept between calls, since a log's checkpoint must be the current one.
 *
 * @throws {WasmLoadError} The WebAssembly could not be started.
 * @throws {TypeError} An option is wrong, or is not one that a proof is checked against.
 */
export async function verifyProof(
  proof: ProofPackage | string,
  options: ProofOptions,
): Promise<ProofVerdict> {
  const given = { ...options };
  for (const [name, value] of Object.entries(given)) {
    if (value !== undefined && UNSUPPORTED_OPTIONS.includes(name)) {
      throw new TypeError(`a proof cannot be checked against the option ${name}`);
    }
  }
  checkTexts(given, ["issuer", "domain", "clientId"]);
  const saved = given.material === undefined ? undefined : jsonText(given.material).trim();
  if (saved && saved.length > MAX_MATERIAL_CHARS) {
    throw new TypeError("material is larger than 2 MB");
  }
  const judge = judgeOf(proof, given);

  await loadWasm();
  if (saved !== undefined) return (await judge(saved))[0];
  let verdict!: ProofVerdict;
  try {
    await gather(async (documents) => {
      const [soFar, missing] = await judge(documents);
      verdict = soFar;
      return missing ?? undefined;
    });
  } catch (error) {
    if (!(error instanceof KeysUnavailableError)) throw error;
    // The format has a code for a document that cannot be had, and the verdict so far carries it.
    return Object.assign(verdict, { description: error.message, unavailable: error.reason });
  }
  return verdict;
}
