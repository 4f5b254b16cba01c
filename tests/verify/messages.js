// What each message must be judged as. A row is [name, outcome, company → [kind, message, options]].

import { SignJWT } from "jose";
import { CLIENT_ID, NOW, newKey } from "./company.js";

const segment = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
const P256_ORDER = 0xffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551n;

function withSegment(jws, index, change) {
  const segments = jws.split(".");
  return segments.with(index, change(segments[index])).join(".");
}

/** (r, s) and (r, n − s) are both valid, and other implementations send either. */
function mirrored(signature) {
  const hex = Buffer.from(signature, "base64url").toString("hex");
  const s = (P256_ORDER - BigInt(`0x${hex.slice(64)}`)).toString(16).padStart(64, "0");
  return Buffer.from(hex.slice(0, 64) + s, "hex").toString("base64url");
}

function forEveryKind(kind) {
  const signed = (how, options) => async (company) => [
    kind,
    await company.sign(kind, how),
    options,
  ];
  const made = (make) => async (company) => [kind, await make(await company.sign(kind), company)];
  const claiming = (claims) => signed({ claims });
  const secret = new Uint8Array(32);
  return [
    ["as signed", "valid", signed({}, { subject: "usr_1" })],
    ["with s mirrored", "valid", made((jws) => withSegment(jws, 2, mirrored))],
    ["as saved in a file", "valid", made((jws) => `\uFEFF${jws}\r\n`)],
    [
      "for another agent, unchecked",
      "valid",
      signed({ claims: { aud: "x" } }, { skipAudience: true }),
    ],
    ["from a clock 60 s ahead", "valid", claiming({ iat: NOW + 60 })],
    ["from a clock 61 s ahead", "not_yet_valid", claiming({ iat: NOW + 61 })],
    [
      "with a changed payload",
      "invalid_signature",
      made((jws, company) =>
        withSegment(jws, 1, () => segment(company.claims(kind, { rel: "x" }))),
      ),
    ],
    [
      "with a zero signature",
      "invalid_signature",
      made((jws) => withSegment(jws, 2, () => "A".repeat(86))),
    ],
    ["with no signature", "invalid_signature", made((jws) => withSegment(jws, 2, () => ""))],
    [
      "forged under the company's kid",
      "invalid_signature",
      made(async (_, company) =>
        company.sign(kind, { key: await newKey(), header: { kid: company.key.jwk.kid } }),
      ),
    ],
    [
      "forged with its own key in the header",
      "unknown_key",
      made(async (_, company) => {
        const key = await newKey();
        return company.sign(kind, {
          key,
          header: { jwk: key.jwk, jku: `${company.issuer}/other` },
        });
      }),
    ],
    [
      "with alg none",
      "unsupported_algorithm",
      made(
        (_, company) =>
          `${segment(company.header(kind, { alg: "none" }))}.${segment(company.claims(kind))}.`,
      ),
    ],
    [
      "with alg HS256",
      "unsupported_algorithm",
      made((_, company) =>
        new SignJWT(company.claims(kind))
          .setProtectedHeader(company.header(kind, { alg: "HS256" }))
          .sign(secret),
      ),
    ],
    ["of typ JWT", "wrong_type", signed({ header: { typ: "JWT" } })],
    [
      "of another kind",
      "wrong_type",
      made((_, company) => company.sign(kind === "request" ? "receipt" : "request")),
    ],
    ["without kid", "malformed_message", signed({ header: { kid: undefined } })],
    ["of another issuer", "wrong_issuer", claiming({ iss: "https://other.example" })],
    ["for another agent", "wrong_audience", claiming({ aud: "https://other.example/agent.json" })],
    ["for several agents", "wrong_audience", claiming({ aud: [CLIENT_ID, "x"] })],
    ["about another person", "wrong_subject", signed({}, { subject: "usr_2" })],
    ["without jti", "missing_jti", claiming({ jti: undefined })],
    ["with an empty jti", "missing_jti", claiming({ jti: "" })],
    ["without rel", "malformed_message", claiming({ rel: undefined })],
    [
      "with a claim twice",
      "malformed_message",
      made((_, company) =>
        company.sign(kind, {
          payload: JSON.stringify(company.claims(kind)).replace(/}$/, ',"aud":"x"}'),
        }),
      ),
    ],
    ["whose payload is an array", "malformed_message", signed({ payload: "[]" })],
    [
      "with an unknown claim in Latin-1",
      "malformed_message",
      made((_, company) => {
        const text = JSON.stringify(company.claims(kind, { note: "mañana" }));
        return company.sign(kind, { payload: Buffer.from(text, "latin1") });
      }),
    ],
    ["of a megabyte", "malformed_message", claiming({ padding: "x".repeat(1e6) })],
    ["that is prose", "malformed_message", made(() => "no es un JWS ñ")],
    ["that is null", "malformed_message", made(() => null)],
  ].map(([name, ...rest]) => [`${kind} ${name}`, ...rest]);
}

const at = (kind, now, claims) => async (company) => [
  kind,
  await company.sign(kind, { claims }),
  { now },
];
const entry = (changes) => async (company) => ["agreement", await company.entry(changes)];
const answer = (expected) => async (company) => [
  "receipt",
  await company.sign("receipt"),
  { expected },
];
const under = (hold, claims) => async (company) => [
  "request",
  await company.sign("request", { claims }),
  { agreement: await hold(company) },
];
const agreement = (claims) => (company) => company.sign("agreement", { claims });
const using = (choose) => async (company) => [
  "agreement",
  await company.sign("agreement"),
  choose(company),
];

export const MESSAGES = [
  ...["agreement", "request", "receipt"].flatMap(forEveryKind),

  ["agreement in its last second", "valid", at("agreement", NOW + 86_399)],
  ["agreement at its exp", "relationship_expired", at("agreement", NOW + 86_400)],
  ["request 29 s past its exp", "valid", at("request", NOW + 3629)],
  ["request 30 s past its exp", "message_expired", at("request", NOW + 3630)],
  ["request without exp", "message_expired", at("request", NOW, { exp: undefined })],
  ["receipt years later", "valid", at("receipt", NOW + 1e9)],
  ["request by the real clock", "message_expired", at("request", undefined, { iat: 1, exp: 2 })],

  ["entry as issued", "valid", entry({})],
  [
    "entry with its actions reordered",
    "valid",
    entry({ actions: ["order.notify", "order.confirm"] }),
  ],
  [
    "entry with its expiry in another zone",
    "valid",
    entry({ expires_at: "2027-01-16T05:00:00.5-03:00" }),
  ],
  ["entry with another id", "unsigned_mismatch", entry({ relationship_id: "rel_2" })],
  [
    "entry with an action more",
    "unsigned_mismatch",
    entry({ actions: ["order.confirm", "order.notify", "x"] }),
  ],
  ["entry with an action fewer", "unsigned_mismatch", entry({ actions: ["order.confirm"] })],
  ["entry with a higher limit", "unsigned_mismatch", entry({ limits: { max_per_day: 3 } })],
  [
    "entry with a later expiry",
    "unsigned_mismatch",
    entry({ expires_at: "2027-01-16T08:00:01.000Z" }),
  ],
  ["entry that is not Unicode", "unsigned_mismatch", entry({ relationship_id: "\uD800" })],
  ["entry without its agreement", "malformed_message", entry({ agreement: undefined })],

  ["request under a JWS", "valid", under(agreement())],
  ["request under an entry", "valid", under((company) => company.entry())],
  ["request under verified claims", "valid", under((company) => company.claims("agreement"))],
  [
    "request under another relationship",
    "relationship_mismatch",
    under(agreement({ rel: "rel_2" })),
  ],
  [
    "request under another person's agreement",
    "relationship_mismatch",
    under(agreement({ sub: "usr_2" })),
  ],
  [
    "request under another company's claims",
    "relationship_mismatch",
    under((company) => company.claims("agreement", { iss: "x" })),
  ],
  [
    "request older than its agreement",
    "relationship_mismatch",
    under(agreement(), { iat: NOW - 61 }),
  ],
  [
    "request for an action outside it",
    "action_not_authorized",
    under(agreement(), { action: "order.cancel" }),
  ],
  ["request under an expired JWS", "relationship_expired", under(agreement({ exp: NOW }))],
  [
    "request under expired claims",
    "relationship_expired",
    under((company) => company.claims("agreement", { exp: NOW })),
  ],
  [
    "request under a revoked entry",
    "relationship_revoked",
    under((company) => company.entry({ state: "revoked" })),
  ],
  [
    "request under a widened entry",
    "invalid_agreement",
    under((company) => company.entry({ actions: ["x"] })),
  ],
  [
    "request under a forged agreement",
    "invalid_agreement",
    under(async (company) => company.sign("agreement", { key: await newKey() })),
  ],
  ["request under a null agreement", "TypeError", under(() => null)],
  [
    "request under an entry with no JWS",
    "TypeError",
    under((company) => company.entry({ agreement: undefined })),
  ],

  [
    "receipt for the answer given",
    "valid",
    answer({ alert_id: "alr_1", decision: "block", rel: "rel_1" }),
  ],
  [
    "receipt for another decision",
    "receipt_mismatch",
    answer({ alert_id: "alr_1", decision: "confirm" }),
  ],
  [
    "receipt for another question",
    "receipt_mismatch",
    answer({ alert_id: "alr_2", decision: "block" }),
  ],
  [
    "receipt of another relationship",
    "receipt_mismatch",
    answer({ alert_id: "alr_1", decision: "block", rel: "x" }),
  ],
  [
    "receipt against a misspelt answer",
    "TypeError",
    answer({ alertId: "alr_2", decision: "block" }),
  ],

  ["no clientId", "TypeError", using(() => ({ clientId: undefined }))],
  ["no company", "TypeError", using(() => ({ issuer: undefined }))],
  ["both issuer and domain", "TypeError", using(({ domain }) => ({ domain }))],
  ["now in milliseconds", "TypeError", using(() => ({ now: NOW * 1000 }))],
  ["one key in place of a set", "TypeError", using(({ key }) => ({ jwks: key.jwk }))],
];
