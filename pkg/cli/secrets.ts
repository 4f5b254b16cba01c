// Makes the Worker's secrets, in the forms that docs/configuration.md gives.

import { generateKeyPairSync, randomBytes } from "node:crypto";

export const randomSecret = (): string => randomBytes(32).toString("base64url");

function keySet(): string {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  return JSON.stringify({ keys: [privateKey.export({ format: "jwk" })] });
}

export function generateSecrets() {
  return {
    VXP_SEALING_KEY: randomSecret(),
    VXP_RELATIONSHIP_KEYS: keySet(),
    VXP_PROOF_KEYS: keySet(),
    VXP_OPERATOR_KEYS: keySet(),
    VXP_API_KEYS: randomSecret(),
    VXP_BACKEND_SECRETS: `whsec_${randomBytes(32).toString("base64")}`,
  };
}

export type Secrets = ReturnType<typeof generateSecrets>;
