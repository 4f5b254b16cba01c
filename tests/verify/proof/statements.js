// One statement by itself. A case is `[name, the final state or "code at seq", prepare]`, and
// `prepare(company)` gives the package or `[package, options]`.

import { newKey } from "../company.js";
import { OBSERVED, SUCCESS, TERMS } from "./company.js";
import { base64url, disclosure, hashOf, salt } from "./format.js";

const P256_ORDER = 0xffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551n;

const terms = (faults, body) => (company) =>
  company.proof(SUCCESS.with(1, ["terms", body, faults]));

const segment = (index, change) => ({
  wire(sdJwt) {
    const segments = sdJwt.slice(0, -1).split(".");
    return `${segments.with(index, change(segments[index])).join(".")}~`;
  },
});
const replaced = (index, text) => segment(index, () => base64url(text));
const literal = (json) => terms({ text: (text) => text.replace('"?"', json) }, { note: "?" });

function withHighS(signature) {
  const bytes = Buffer.from(signature, "base64url");
  const s = BigInt(`0x${bytes.toString("hex", 32)}`);
  bytes.write((s > P256_ORDER / 2n ? s : P256_ORDER - s).toString(16), 32, "hex");
  return base64url(bytes);
}

const withKey = (change) => async (company) => [
  await company.proof(),
  { material: company.material({ "proof-keys": ({ keys }) => ({ keys: [change(keys[0])] }) }) },
];

const ADDRESS = disclosure(salt(), "address", TERMS.address);
const readBack = (observed, disclosures) => (company) =>
  company.proof(SUCCESS.with(4, ["read_back", { observed }, { disclosures }]));
/** Hides one member of what was observed, and presents `presented`. */
const hiding = (hidden, presented = [hidden]) =>
  readBack({ date: TERMS.date, _sd: [hashOf(hidden)] }, presented);
const ITEM = disclosure(salt(), "ladder");
const NESTED = disclosure(salt(), "contact", { _sd: [hashOf(ADDRESS)] });

// prettier-ignore
export const STATEMENTS = [
  ["a signature with a high S", "succeeded", terms(segment(2, withHighS))],
  ["an extra header member", "succeeded", terms({ header: { note: "x" } })],
  ["text that is not ASCII", "succeeded", terms({}, { note: "¿Sí? 🛒\u2028/" })],
  ["a number for a statement", "not_sd_jwt at 1", terms({ wire: () => 7 })],
  ["no final tilde", "not_sd_jwt at 1", terms({ wire: (text) => text.slice(0, -1) })],
  ["four segments", "not_sd_jwt at 1", terms({ wire: (text) => `e30.${text}` })],
  ["a padded signature", "non_canonical_encoding at 1", terms(segment(2, (text) => `${text}==`))],
  ["spare bits", "non_canonical_encoding at 1", terms(segment(2, (text) => `${text.slice(0, -1)}B`))],
  ["a repeated header name", "duplicate_member", terms(replaced(0, '{"alg":"ES256","alg":"none"}'))],
  ["a repeated payload name", "duplicate_member", literal('{"a":1,"a":1}')],
  ["a payload that is not JSON", "not_sd_jwt at 1", terms(replaced(1, "{"))],
  ["a payload that is an array", "not_sd_jwt at 1", terms(replaced(1, "[]"))],
  ["another typ", "bad_header at 1", terms({ header: { typ: "JWT" } })],
  ["alg none", "bad_header at 1", terms(replaced(0, '{"alg":"none","typ":"vxp-stmt+sd-jwt"}'))],
  ["a critical header", "bad_header at 1", terms({ header: { crit: ["urgent"], urgent: true } })],
  ["a third signer", "unknown_issuer at 1", terms({ payload: { iss: "https://other.example" } })],
  ["a key that is not published", "unknown_key at 1", async (company) => terms({ key: await newKey() })(company)],
  ["the other role's key", "unknown_key at 1", (company) => terms({ key: company.keys.operator })(company)],
  ["a kid that is not the key's thumbprint", "unknown_key at 1", withKey((jwk) => ({ ...jwk, x: jwk.y }))],
  ["a published private key", "signature_invalid at 1", withKey((jwk) => ({ ...jwk, d: salt(32) }))],
  ["a forged signature", "signature_invalid at 1", async (company) =>
    terms({ key: await newKey(), header: { kid: company.keys.company.jwk.kid } })(company)],
  ["a short signature", "signature_invalid at 1", terms(segment(2, (text) => text.slice(0, 84)))],
  ["a fraction", "number_out_of_profile", literal("1.0")],
  ["an unsafe integer", "number_out_of_profile", literal("9007199254740992")],
  ["NaN", "number_out_of_profile", literal("NaN")],
  ["half a surrogate pair", "lone_surrogate", literal('"\\ud83d"')],
  ["half a surrogate pair in a name", "malformed_input", literal('{"\\ud83d":1}')],
  ["a space in the payload", "non_canonical_payload at 1", literal(" 1")],
  ["minus zero", "non_canonical_payload at 1", literal("-0")],
  ["a byte-order mark", "non_canonical_payload at 1", terms({ text: (text) => `\uFEFF${text}` })],
  ["terms signed by the operator", "role_mismatch at 1", (company) =>
    terms({ key: company.keys.operator, payload: { iss: company.operator } })(company)],
  ["an unknown kind", "role_mismatch at 1", terms({ payload: { kind: "promise" } })],
  ["an array for a kind", "malformed_input", terms({ payload: { kind: ["terms"] } })],

  ["a disclosed term", "succeeded", hiding(ADDRESS)],
  ["a disclosure inside another", "succeeded", readBack({ ...OBSERVED, _sd: [hashOf(NESTED)] }, [ADDRESS, NESTED])],
  ["array items, one withheld", "succeeded",
    readBack({ ...OBSERVED, items: [{ "...": hashOf(ITEM) }, { "...": salt(32) }] }, [ITEM])],
  ["a withheld term", "read_back_incomplete at 5", hiding(ADDRESS, [])],
  ["a stated _sd_alg", "succeeded", terms({ payload: { _sd_alg: "sha-256" } })],
  ["another _sd_alg", "bad_sd_alg at 1", terms({ payload: { _sd_alg: "sha-512" } })],
  ["a nested _sd_alg", "bad_sd_alg at 1", terms({}, { _sd_alg: "sha-256" })],
  ["a disclosure given twice", "disclosure_repeated at 4", hiding(ADDRESS, [ADDRESS, ADDRESS])],
  ["a padded disclosure", "non_canonical_encoding at 4", hiding(`${ADDRESS}=`)],
  ["a disclosure that is not ASCII", "malformed_input", hiding("é")],
  ["an empty disclosure", "disclosure_malformed at 4", hiding(ADDRESS, [""])],
  ["a disclosure that is not JSON", "disclosure_malformed at 4", hiding(base64url("["))],
  ["an item's disclosure for a member", "disclosure_malformed at 4", hiding(ITEM)],
  ["a string for _sd", "bad_sd at 4", readBack({ _sd: hashOf(ADDRESS) })],
  ["an item's marker with company", "bad_sd at 4", readBack({ items: [{ "...": hashOf(ITEM), a: 1 }] })],
  ["a hash that appears twice", "sd_digest_repeated at 4", readBack({ _sd: [hashOf(ITEM), hashOf(ITEM)] })],
  ["a salt of 15 bytes", "weak_salt at 4", hiding(disclosure(salt(15), "address", "x"))],
  ["a disclosure named _sd", "disclosure_bad_name at 4", hiding(disclosure(salt(), "_sd", []))],
  ["a disclosure over a signed member", "disclosure_claim_exists at 4", hiding(disclosure(salt(), "date", "x"))],
  ["an altered disclosure", "disclosure_digest_mismatch at 4", hiding(ADDRESS, [disclosure(salt(), "address", "x")])],
];
