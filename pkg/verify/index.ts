// vxp-relationship/verify: is this message really from that company, for this agent, and in force?

import { loadWasm } from "../shared/wasm.ts";
import { Kind, refuseWithoutKeys, type Keys } from "../wasm/web.js";
import { publishedKeys, suppliedKeys } from "./keys.ts";
import { checkTexts, isText } from "./options.ts";
import { skipAudienceCheck } from "./types.ts";
import type {
  AgreementClaims,
  Company,
  CompanyRequestClaims,
  ExpectedAnswer,
  ReceiptClaims,
  RelationshipEntry,
  Verdict,
  VerifyOptions,
} from "./types.ts";

export { loadWasm, WasmLoadError, type WasmSource } from "../shared/wasm.ts";
export { KeysUnavailableError } from "./documents.ts";
export { fetchMaterial } from "./material.ts";
export { verifyProof } from "./proof.ts";
export type * from "./proof-types.ts";
export * from "./types.ts";

/** Longer input is cut here, which is still past the core's limit. Wasm never gives memory back. */
const MAX_COPIED_CHARS = 65_536;
/** This is the year 5138, so a larger `now` must have been given in milliseconds. */
const MAX_SECONDS = 1e11;

function checkOptions(options: VerifyOptions): void {
  if (!isText(options?.clientId) && options?.clientId !== skipAudienceCheck) {
    throw new TypeError("clientId must be your agent's client_id, or skipAudienceCheck");
  }
  checkTexts(options, ["issuer", "domain", "subject"]);
  const { now } = options;
  if (now !== undefined && !(typeof now === "number" && now >= 0 && now < MAX_SECONDS)) {
    throw new TypeError("now must be a number of Unix seconds, not milliseconds or a Date");
  }
}

function isUnknownKey(verdict: Verdict<unknown>): boolean {
  return !verdict.valid && verdict.error === "unknown_key";
}

async function verify<Claims>(
  kind: Kind,
  message: unknown,
  options: VerifyOptions,
  against: string | undefined,
): Promise<Verdict<Claims>> {
  checkOptions(options);
  const { clientId, subject, now, issuer, domain, jwks, material } = options;
  // Copy the options, because the caller may change them while this function waits.
  const company = { issuer, domain, jwks, material } as Company;
  const audience = clientId === skipAudienceCheck ? undefined : clientId;
  const jws = typeof message === "string" ? message.trim().slice(0, MAX_COPIED_CHARS) : "";
  const compared = against?.slice(0, MAX_COPIED_CHARS);
  const judgeBy = (keys: Keys): Promise<Verdict<Claims>> => {
    const millis = now === undefined ? Date.now() : now * 1000;
    return keys.verify(kind, jws, audience, subject, millis, compared);
  };

  await loadWasm();
  const supplied = suppliedKeys(company);
  if (supplied) return judgeBy(supplied);

  const published = publishedKeys(company);
  const { fresh } = published;
  if (fresh) {
    const verdict = await judgeBy(fresh);
    return isUnknownKey(verdict) ? judgeBy(await published.refetch()) : verdict;
  }

  const refusal: Verdict<Claims> | undefined = refuseWithoutKeys(kind, jws);
  if (refusal) return refusal;
  const { keys, failure } = await published.load();
  const verdict = await judgeBy(keys);
  // With only old keys to go by, an unknown one may be the company's new key.
  if (failure && isUnknownKey(verdict)) throw failure;
  return verdict;
}

/**
 * Verifies an agreement (R4). Given its whole entry of `relationships[]`, also checks that the
 * unsigned members say what was signed.
 *
 * @throws {KeysUnavailableError} The company's keys could not be had.
 * @throws {WasmLoadError} The WebAssembly could not be started.
 * @throws {TypeError} An option is missing or wrong.
 */
export async function verifyAgreement(
  agreement: string | RelationshipEntry,
  options: VerifyOptions,
): Promise<Verdict<AgreementClaims>> {
  return typeof agreement === "string"
    ? verify(Kind.Agreement, agreement, options, undefined)
    : verify(Kind.Agreement, agreement?.agreement, options, JSON.stringify(agreement));
}

/**
 * Verifies a company's request (R7), and with `agreement` that it stays inside it. It keeps no
 * record, so it notices neither a repeated `jti` nor a request over the daily limit. Throws as
 * {@link verifyAgreement} does.
 */
export async function verifyCompanyRequest(
  jws: string,
  options: VerifyOptions & { agreement?: string | RelationshipEntry | AgreementClaims },
): Promise<Verdict<CompanyRequestClaims>> {
  const agreement = options?.agreement;
  const held = typeof agreement === "string" ? { agreement } : agreement;
  return verify(Kind.Request, jws, options, JSON.stringify(held));
}

/**
 * Verifies the receipt for an answer (R17), and with `expected` that it records that answer. Throws
 * as {@link verifyAgreement} does.
 */
export async function verifyReceipt(
  jws: string,
  options: VerifyOptions & { expected?: ExpectedAnswer },
): Promise<Verdict<ReceiptClaims>> {
  // A member that is undefined by mistake must be refused, where JSON would drop it.
  const expected =
    options?.expected === undefined
      ? undefined
      : JSON.stringify(options.expected, (_, value) => value ?? null);
  return verify(Kind.Receipt, jws, options, expected);
}
