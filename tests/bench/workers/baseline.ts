// The yardstick: one question in plain JavaScript with jose, written to be fast. It checks the key,
// calls one object, passes the gate, keeps idempotency, signs, stores, posts and records. It sets no
// timer, so unlike the product it would neither retry nor expire anything.

import { DurableObject } from "cloudflare:workers";
import { CompactSign, importJWK } from "jose";

interface Env {
  CUSTOMER: DurableObjectNamespace<Customer>;
  VXP_API_KEYS: string;
  VXP_RELATIONSHIP_KEYS: string;
}

interface Terms {
  issuer: string;
  clientId: string;
  inbox: string;
  sub: string;
  customer: string;
  actions: string[];
  maxPerDay: number;
  expiresAt: number;
  revoked: boolean;
}

interface Question {
  action: string;
  target: { id: string; customer_id: string };
  summary: string;
}

interface Answer {
  status: number;
  json: string;
}

const [HOUR, DAY] = [3_600_000, 86_400_000];
const encoder = new TextEncoder();
const refusal = (status: number, error: string): Answer => ({
  status,
  json: JSON.stringify({ error }),
});
let signingKey: ReturnType<typeof importJWK> | undefined;

export class Customer extends DurableObject<Env> {
  #terms?: Terms;

  establish(terms: Terms): void {
    this.ctx.storage.sql.exec(
      `CREATE TABLE relationship (terms TEXT);
       CREATE TABLE outbox (key TEXT PRIMARY KEY, body TEXT, at INTEGER, jws TEXT, record TEXT) WITHOUT ROWID;
       CREATE INDEX recent ON outbox (at);
       INSERT INTO relationship VALUES (?)`,
      JSON.stringify(terms),
    );
  }

  #gate(terms: Terms, { action, target }: Question, now: number): Answer | undefined {
    if (terms.revoked) return refusal(403, "relationship_revoked");
    if (now >= terms.expiresAt) return refusal(403, "relationship_expired");
    if (!terms.actions.includes(action)) return refusal(403, "action_not_authorized");
    const recent = "SELECT count(*) AS used FROM outbox WHERE at > ?";
    const { used } = this.ctx.storage.sql.exec<{ used: number }>(recent, now - DAY).one();
    if (used >= terms.maxPerDay) return refusal(429, "relationship_limit_exceeded");
    return target.customer_id === terms.customer ? undefined : refusal(404, "target_not_found");
  }

  async send(rel: string, key: string, body: string): Promise<Answer> {
    const [{ sql }, now, question] = [this.ctx.storage, Date.now(), JSON.parse(body) as Question];
    const [earlier] = sql.exec("SELECT body, record FROM outbox WHERE key = ?", key);
    if (earlier) {
      return earlier.body === body
        ? { status: 200, json: `${earlier.record}` }
        : refusal(409, "key_reused");
    }
    this.#terms ??= JSON.parse(`${sql.exec("SELECT terms FROM relationship").one().terms}`);
    const terms = this.#terms as Terms;
    const refused = this.#gate(terms, question, now);
    if (refused) return refused;
    sql.exec("INSERT INTO outbox (key, body, at) VALUES (?, ?, ?)", key, body, now);

    const content = {
      alert_id: crypto.randomUUID(),
      options: ["confirm", "block"],
      reply_url: `${terms.issuer}/vxp/relationships/${rel}/replies`,
      expires_at: new Date(now + HOUR).toISOString(),
      order_ref: question.target.id,
      summary: question.summary,
    };
    const iat = Math.floor(now / 1000);
    const parties = { iss: terms.issuer, aud: terms.clientId, sub: terms.sub, rel };
    const times = { iat, exp: iat + 3600, jti: crypto.randomUUID() };
    const claims = JSON.stringify({ ...parties, action: question.action, content, ...times });
    signingKey ??= importJWK(JSON.parse(this.env.VXP_RELATIONSHIP_KEYS).keys[0], "ES256");
    const message = await new CompactSign(encoder.encode(claims))
      .setProtectedHeader({ alg: "ES256", typ: "vxp-company-request+jwt", kid: "baseline" })
      .sign(await signingKey);
    sql.exec("UPDATE outbox SET jws = ? WHERE key = ?", message, key);

    const response = await fetch(terms.inbox, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ message }),
      redirect: "manual",
    });
    await response.arrayBuffer();
    const delivery = response.ok ? "entregado" : "fallido";
    const record = JSON.stringify({ outbox_id: key, delivery, http: response.status, content });
    sql.exec("UPDATE outbox SET record = ? WHERE key = ?", record, key);
    return { status: 201, json: record };
  }
}

async function answer(request: Request, env: Env): Promise<Answer> {
  const given = encoder.encode(request.headers.get("authorization") ?? "");
  const expected = encoder.encode(`Bearer ${env.VXP_API_KEYS}`);
  if (given.length !== expected.length || !crypto.subtle.timingSafeEqual(given, expected)) {
    return refusal(401, "invalid_api_key");
  }
  const rel = request.url.split("/")[6] ?? "";
  const customer = env.CUSTOMER.getByName(rel);
  if (request.method === "PUT") {
    await customer.establish(await request.json());
    return { status: 201, json: "{}" };
  }
  return customer.send(rel, request.headers.get("idempotency-key") ?? "", await request.text());
}

export default {
  async fetch(request: Request, env: Env): Promise<Response> {
    const { status, json } = await answer(request, env);
    return new Response(json, { status, headers: { "content-type": "application/json" } });
  },
};
