// Runs in Chromium: the verifier, jose making the same checks, and the signature alone.

import { base64url, createLocalJWKSet, importJWK, jwtVerify, type JSONWebKeySet } from "jose";

export interface Scene {
  issuer: string;
  clientId: string;
  /** Each with its subject. */
  agreements: [string, string][];
  proof: object;
}

export type Contender = "product" | "jose" | "signature" | "proof";
type Check = (jws: string, subject: string) => Promise<boolean>;

interface Verifier {
  verifyAgreement(jws: string, options: object): Promise<{ valid: boolean }>;
  verifyProof(proof: object, options: object): Promise<{ valid: boolean }>;
  fetchMaterial(company: object, proofs: object[]): Promise<object>;
}

const isText = (value: unknown) => typeof value === "string" && value !== "";

async function contenders(scene: Scene, verifier: Verifier): Promise<Record<Contender, Check>> {
  const { issuer, clientId, proof } = scene;
  const jwks: JSONWebKeySet = await (await fetch(`${issuer}/keys/relationship`)).json();
  const [keys, key] = [createLocalJWKSet(jwks), await importJWK(jwks.keys[0] ?? {})];
  const material = await verifier.fetchMaterial({ issuer }, [proof]);
  const [encoder, algorithm] = [new TextEncoder(), { name: "ECDSA", hash: "SHA-256" }];
  return {
    product: async (jws, subject) =>
      (await verifier.verifyAgreement(jws, { issuer, clientId, subject })).valid,
    async jose(jws, subject) {
      const { payload, protectedHeader } = await jwtVerify(jws, keys, {
        algorithms: ["ES256"],
        typ: "vxp-relationship+jwt",
        issuer,
        audience: clientId,
        subject,
        requiredClaims: ["iat", "exp"],
      });
      const { aud, rel, jti, actions, limits, iat = 0 } = payload;
      return (
        [protectedHeader.kid, aud, rel, jti].every(isText) &&
        Array.isArray(actions) &&
        actions.every(isText) &&
        Number.isInteger((limits as { max_per_day: unknown }).max_per_day) &&
        iat <= Date.now() / 1000 + 60
      );
    },
    signature(jws) {
      const dot = jws.lastIndexOf(".");
      const signature = base64url.decode(jws.slice(dot + 1)) as BufferSource;
      const signed = encoder.encode(jws.slice(0, dot));
      return crypto.subtle.verify(algorithm, key as CryptoKey, signature, signed);
    },
    proof: async () => (await verifier.verifyProof(proof, { issuer, material })).valid,
  };
}

let checks: Promise<Record<Contender, Check>> | undefined;

/** Checks per second, with `width` of them in flight. */
export async function rate(scene: Scene, name: Contender, count: number, width: number) {
  const entry = "/verify.js";
  checks ??= contenders(scene, await import(entry));
  const check = (await checks)[name];
  const start = performance.now();
  async function lane(): Promise<void> {
    for (let done = 0; done < count / width; done++) {
      const [jws = "", subject = ""] = scene.agreements[done % scene.agreements.length] ?? [];
      if (!(await check(jws, subject))) throw new Error(`${name} refused what is valid`);
    }
  }
  await Promise.all(Array.from({ length: width }, lane));
  return (count * 1000) / (performance.now() - start);
}
