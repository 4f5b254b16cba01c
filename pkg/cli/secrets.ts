// Makes the Worker's secrets, in the forms that docs/company/configuration.md gives.

import { generateKeyPairSync, randomBytes, type JsonWebKey } from "node:crypto";

export const randomSecret = (): string => randomBytes(32).toString("base64url");

export const backendSecret = (): string => `whsec_${randomBytes(32).toString("base64")}`;

export function signingKey(): JsonWebKey {
  return generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ format: "jwk" });
}

export function generateSecrets() {
  const keySet = () => JSON.stringify({ keys: [signingKey()] });
  return {
    VXP_SEALING_KEY: randomSecret(),
    VXP_RELATIONSHIP_KEYS: keySet(),
    VXP_PROOF_KEYS: keySet(),
    VXP_OPERATOR_KEYS: keySet(),
    VXP_API_KEYS: randomSecret(),
    VXP_BACKEND_SECRETS: backendSecret(),
  };
}

export type Secrets = ReturnType<typeof generateSecrets>;

/** The API keys or the backend's secrets, newest first. */
export const listed = (value: string): string[] => value.match(/[^\s,]+/g) ?? [];
