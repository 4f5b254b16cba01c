// The company that the tests run: a library, so that no name of the examples can be relied on.

import { generateKeyPairSync, randomBytes } from "node:crypto";
import { DAY } from "./clock.js";

export const QUESTION = "loan.keep_or_return";
export const OTHER_QUESTION = "hold.collect_or_release";
export const NOTICE = "loan.recalled";
export const CAPABILITY = "loan.extend";

const option = (id, en) => ({ id, wording: { en } });

export const testConfig = ({ origin, backendUrl }) => ({
  company: { name: "Alder Library" },
  issuer: `${origin}/agents/v1`,
  backend: { url: backendUrl },
  ceilings: { max_per_day: 20, duration_seconds: 60 * DAY },
  actions: [
    {
      id: QUESTION,
      kind: "question",
      wording: { en: "Ask whether you want to keep a book" },
      options: [option("keep", "Keep it"), option("return", "Return it")],
    },
    {
      id: OTHER_QUESTION,
      kind: "question",
      wording: { en: "Ask whether you will collect a reserved book" },
      options: [option("collect", "Collect it"), option("release", "Release it")],
    },
    { id: NOTICE, kind: "notice", wording: { en: "Tell you that a book was recalled" } },
  ],
  capabilities: [{ id: CAPABILITY, target_member: "loan_ref", wording: { en: "Extend a loan" } }],
  development: { allow_loopback: true },
});

export const newSigningKey = () =>
  generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ format: "jwk" });

export const newBackendSecret = () => `whsec_${randomBytes(32).toString("base64")}`;

export function newSecrets() {
  const keySet = () => JSON.stringify({ keys: [newSigningKey()] });
  return {
    VXP_SEALING_KEY: randomBytes(32).toString("base64url"),
    VXP_RELATIONSHIP_KEYS: keySet(),
    VXP_PROOF_KEYS: keySet(),
    VXP_OPERATOR_KEYS: keySet(),
    VXP_API_KEYS: randomBytes(32).toString("base64url"),
    VXP_BACKEND_SECRETS: newBackendSecret(),
  };
}

/** A name that no other test uses. */
export const unique = (prefix) => `${prefix}-${randomBytes(9).toString("hex")}`;

/** A resource that the mock backend knows as this customer's. */
export const loanOf = (customer) => `loan-of-${customer}`;
