// What surrounds a chain: its anchor, its log and its operation. Cases are as in statements.js.

import { CLIENT_ID, newKey } from "../company.js";
import { OP, SUCCESS, TERMS, UNKNOWN } from "./company.js";
import { salt } from "./format.js";

const METADATA = "oauth-authorization-server";
const absent = () => undefined;

const members = (changes) => async (company) => ({ ...(await company.proof()), ...changes });
const text = (change) => async (company) => change(JSON.stringify(await company.proof()));
const options = (given) => async (company) => [await company.proof(), given];

const published =
  (changes, issue = "proof") =>
  async (company) => {
    const proof = await company[issue]();
    return [proof, { material: company.material(changes) }];
  };
const block = (change, issue) =>
  published(
    { [METADATA]: (it) => ({ ...it, vxp_proof: { ...it.vxp_proof, ...change(it.vxp_proof) } }) },
    issue,
  );

const logged = (shape) => (company) => company.logged(shape);
const log = (change) => async (company) => {
  const proof = await company.logged();
  return { ...proof, log: { ...proof.log, ...change(proof.log) } };
};
const entry = (change) =>
  log(({ inclusion }) => ({
    inclusion: inclusion.with(2, { ...inclusion[2], ...change(inclusion[2]) }),
  }));
const byStranger = (which) => async (company) =>
  company.logged({ [which]: { key: await newKey() } });

const about = (changes, steps) => async (company) => [
  await company.proof(steps),
  { operation: company.operation(changes) },
];
/** The company did sign these terms. */
const agreed = (terms) => (company) =>
  about(
    { terms },
    SUCCESS.with(1, ["terms", { terms_digest: company.termsDigest({ terms }) }]),
  )(company);

async function nativeView(company) {
  const { operation_id, result, state, ...proposal } = company.operation();
  const view = { operation_id, result, proposal, state: "closed", projections: { poppy: state } };
  return [await company.proof(), { operation: view }];
}

// prettier-ignore
export const PACKAGES = [
  ["no company named", "no_anchor", options({ material: { docs: {} } })],
  ["an issuer that is no URL", "issuer_not_anchored", options({ issuer: "shop.example" })],
  ["no metadata", "issuer_not_anchored", published({ [METADATA]: absent })],
  ["metadata that is not JSON", "issuer_not_anchored", published({ [METADATA]: () => "<html>" })],
  ["metadata that is an array", "malformed_input", published({ [METADATA]: () => "[]" })],
  ["metadata of another issuer", "issuer_not_anchored", published({ [METADATA]: (it) => ({ ...it, issuer: `${it.issuer}/` }) })],
  ["a block of another company", "issuer_not_anchored", block(() => ({ company: "https://other.example" }))],
  ["company keys elsewhere", "issuer_not_anchored", block((it) => ({ jwks_uri: it.operator.jwks_uri }))],
  ["operator keys elsewhere", "issuer_not_anchored", block((it) => ({ operator: { ...it.operator, jwks_uri: it.jwks_uri } }))],
  ["no operator", "issuer_not_anchored", block(() => ({ operator: undefined }))],
  ["no operator keys", "issuer_not_anchored", published({ "operator/jwks": absent })],
  ["a key set that repeats a name", "duplicate_member", published({ "proof-keys": () => '{"keys":[],"keys":[]}' })],
  ["documents saved as text", "succeeded", published({ [METADATA]: (it) => `\uFEFF${JSON.stringify(it)}\r\n` })],

  ["a package as text", "succeeded", text((json) => `\uFEFF${json}\r\n`)],
  ["a package cut short", "malformed_input", text((json) => json.slice(0, -9))],
  ["a package that repeats a name", "duplicate_member", text((json) => json.replace("{", '{"v":"0.1",'))],
  ["a package over 1 MB", "malformed_input", members({ padding: "x".repeat(2 ** 20) })],
  ["513 statements", "malformed_input", members({ statements: Array(513).fill("") })],
  ["a package of another version", "bad_version", members({ v: 0.1, company: "x" })],
  ["a package of another company", "company_mismatch", members({ company: "x" })],
  ["a package with no statements", "no_outcome", members({ statements: undefined })],
  ["a package of another operation", "op_mismatch", members({ op: "op_other" })],
  ["the expected agent", "succeeded", options({ clientId: CLIENT_ID })],
  ["another agent than expected", "aud_mismatch at 0", options({ clientId: "https://other.example" })],

  ["an empty log", "succeeded", members({ log: {} })],
  ["a log that has not grown", "succeeded", logged({ after: 0 })],
  ...[0, 1, 2, 5, 10].flatMap((before) =>
    [1, 2, 11].map((after) => [`a log of ${before + 6} that grew by ${after}`, "succeeded", logged({ before, after })])),
  ["a log that the metadata lacks", "malformed_input", block(() => ({ log: undefined }), "logged")],
  ["no log keys", "issuer_not_anchored", published({ "log/jwks": absent }, "logged")],
  ["a checkpoint of one segment", "malformed_input", log(() => ({ checkpoint: "x" }))],
  ["a stranger's checkpoint", "checkpoint_signature_invalid", byStranger("signed")],
  ["a checkpoint of another type", "checkpoint_signature_invalid", logged({ signed: { header: { typ: "JWT" } } })],
  ["a checkpoint of another log", "log_origin_mismatch", logged({ signed: { origin: "other" } })],
  ["a package of another log", "log_origin_mismatch", log(() => ({ origin: "other" }))],
  ["a statement left out of the log", "log_inclusion_missing at 2", entry(() => ({ seq: 9 }))],
  ["a short tag", "log_bad_leaf at 2", entry(() => ({ tag: salt(31) }))],
  ["a number for a salt", "not_sd_jwt", entry(() => ({ salt: 7 }))],
  ["an entry with no path", "malformed_input", entry(() => ({ path: undefined }))],
  ["another salt", "log_inclusion_failed at 2", entry(() => ({ salt: salt(32) }))],
  ["another leaf", "log_inclusion_failed at 2", entry((it) => ({ leaf_index: it.leaf_index + 1 }))],
  ["a leaf past the tree", "log_inclusion_failed at 2", entry((it) => ({ leaf_index: it.leaf_index + 16 }))],
  ["a path too long", "log_inclusion_failed at 2", entry((it) => ({ path: [...it.path, salt(32)] }))],
  ["no current checkpoint", "issuer_not_anchored", published({ "log/checkpoint": absent }, "logged")],
  ["a stranger's current checkpoint", "checkpoint_signature_invalid", byStranger("current")],
  ["a log that shrank", "equivocation_detected", logged({ current: { tree_size: 8 } })],
  ["two roots of one size", "equivocation_detected", logged({ after: 0, current: { root_hash: salt(32) } })],
  ["no consistency proof", "issuer_not_anchored", published({ consistency: absent }, "logged")],
  ["a rewritten history", "equivocation_detected", logged({ current: { root_hash: salt(32) } })],
  ["a consistency proof with a hash to spare", "equivocation_detected",
    published({ consistency: ({ path }) => ({ path: [...path, salt(32)] }) }, "logged")],

  ["its operation", "succeeded", about()],
  ["its operation as the company serves it", "succeeded", nativeView],
  ["an earlier revision", "succeeded", about({}, SUCCESS.toSpliced(1, 0, "terms"))],
  ["an operation still in progress", "unknown", about({ state: "in_progress", result: null }, UNKNOWN)],
  ["an operation whose proof was revoked", "revoked", about({}, [...SUCCESS, "revocation"])],
  ["another operation's id", "operation_id_mismatch", about({ operation_id: `${OP}x` })],
  ["a revision never offered", "operation_revision_unknown", about({ revision: 2 })],
  ["an operation with no summary", "malformed_input", about({ summary: undefined })],
  ["another summary", "operation_terms_mismatch", about({ summary: "Deliver for free." })],
  ["a fraction in the terms", "number_out_of_profile", about({ terms: { ...TERMS, price: 0.5 } })],
  ["terms with a short salt", "weak_terms_salt", agreed({ ...TERMS, vxp_salt: salt(15) })],
  ["a read-back of another date", "read_back_terms_mismatch at 4", agreed({ ...TERMS, date: "2027-01-21" })],
  ["another state", "operation_state_mismatch", about({ state: "failed" })],
  ["an open operation with a closed proof", "operation_state_mismatch", about({ state: "in_progress" })],
  ["another result", "operation_result_mismatch", about({ result: null })],
];
