// An agent and a backend on loopback that do as little as they can, so that the edge is what is measured.

import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { SignJWT, exportJWK, generateKeyPair, type JWTPayload } from "jose";

export const TERMS = { delivery_date: "2030-01-08" };

const BACKEND: Record<string, object> = {
  "operation.quote": { summary: "Deliver on another day", terms: TERMS },
  "operation.execute": { status: "applied" },
  "operation.read_back": { observed: TERMS, execution: "applied" },
};

const { privateKey, publicKey } = await generateKeyPair("ES256");
const jwk = await exportJWK(publicKey);

const server = createServer(async (request, response) => {
  response.setHeader("content-type", "application/json");
  if (request.url === "/inbox") {
    peers.received += 1;
    request.resume().on("end", () => response.writeHead(202).end('{"received":true}'));
  } else if (request.url === "/backend") {
    const { type } = (await json(request)) as { type: string };
    response.end(JSON.stringify(BACKEND[type] ?? {}));
  } else {
    const metadata = {
      client_id: peers.clientId,
      token_endpoint_auth_method: "private_key_jwt",
      jwks: { keys: [jwk] },
      extensions: { "vxpprotocol.org/relationship": { inbox_uri: peers.inbox } },
    };
    response.end(JSON.stringify(metadata));
  }
});
server.keepAliveTimeout = 0;
await once(server.listen(0, "127.0.0.1").unref(), "listening");
const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

export const peers = {
  clientId: `${origin}/agent.json`,
  inbox: `${origin}/inbox`,
  backend: `${origin}/backend`,
  received: 0,
};

function sign(claims: JWTPayload, header: object = {}): Promise<string> {
  return new SignJWT({ jti: randomUUID(), ...claims })
    .setProtectedHeader({ alg: "ES256", ...header })
    .setIssuedAt()
    .setExpirationTime("1m")
    .sign(privateKey);
}

export function assertion(issuer: string, sub = peers.clientId): Promise<string> {
  return sign({ iss: peers.clientId, sub, aud: issuer });
}

export function dpopProof(htm: string, htu: string, token?: string): Promise<string> {
  const ath = token && createHash("sha256").update(token).digest("base64url");
  return sign({ htm, htu, ath }, { typ: "dpop+jwt", jwk });
}
