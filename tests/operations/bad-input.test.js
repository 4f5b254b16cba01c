import assert from "node:assert/strict";
import { afterEach, test } from "node:test";
import { ok, refused, request as fetchAnswer } from "../support/http.js";
import { NOTICE } from "../support/setup.js";
import { LATER, startOperations } from "./world.js";

const { edge, company, link, staff } = await startOperations();
const { user, customer, loan, send, propose, allow, request, counter, read, remaining } =
  await link();
await allow();
const view = await propose();
const [requestPath, proposalPath] = [
  `/requests/${view.request_id}`,
  `/proposals/${view.proposal.id}`,
];
const operationPath = `/operations/${view.operation_id}`;

const snapshot = async () => [
  ok(await company.get(`/customers/${customer}/operations`)),
  await remaining(),
  loan.executions(),
];
const before = await snapshot();
afterEach(async () => assert.deepEqual(await snapshot(), before));

const invalid = (answer, cause) => refused(answer, 400, "invalid_request", cause);
const nested = (depth) => (depth === 0 ? 1 : { a: nested(depth - 1) });
const TOO_LARGE = [{ due: "x".repeat(5000) }, nested(17)];

const agentPost = (path) => (body) =>
  user.call("POST", path, body, { headers: { "idempotency-key": "k" } });
const staffPost = (path) => (body) => company.call("POST", operationPath + path, body);
const POSTS = {
  requests: agentPost("/requests"),
  accept: agentPost(`${proposalPath}/accept`),
  counter: agentPost(`${proposalPath}/counter`),
  review: staffPost("/review"),
  settle: staffPost("/settle"),
};

for (const [route, post] of Object.entries(POSTS)) {
  test(`${route}: a body that is malformed or too large is refused`, async () => {
    const notUtf8 = Uint8Array.of(0x7b, 0x22, 0xff, 0x22, 0x3a, 0x31, 0x7d);
    for (const body of ["", "{", "null", '["user"]', "{}", '{"a":1}', "[".repeat(9000), notUtf8]) {
      invalid(await post(body));
    }
    refused(await post({ padding: "x".repeat(40_000) }), 413, "payload_too_large");
  });
}

test("a request names the member at fault", async () => {
  invalid(await request({ operation: "loan.burn" }), /operation/);
  for (const target of [
    null,
    [],
    {},
    { loan_ref: 7 },
    { loan_ref: " " },
    { loan_ref: "x".repeat(129) },
  ]) {
    invalid(await request({ target }), /target/);
  }
  for (const parameters of [null, "soon", ...TOO_LARGE]) {
    invalid(await request({ parameters }), /parameters/);
  }
  invalid(await request({ parametres: {} }), /parametres/);
  invalid(await request({}, "k".repeat(256)), /Idempotency-Key/);
});

test("so do an accept, a counter, a review and a settlement", async () => {
  for (const approved_by of ["me", "", 7]) invalid(await POSTS.accept({ approved_by }));
  invalid(await POSTS.accept({ approved_by: "me" }), /approved_by/);
  for (const terms of [null, [], ...TOO_LARGE])
    invalid(await counter(view, terms), /proposed_terms/);
  for (const note of [7, "x".repeat(501)])
    invalid(await counter(view, { due: LATER }, note), /note/);

  const review = { decision: "approved", terms_digest: "sha-256:x", role: "librarian" };
  for (const [name, value] of [
    ["decision", "maybe"],
    ["terms_digest", 7],
    ["role", ""],
  ]) {
    invalid(await staff.review(view, { ...review, [name]: value }), new RegExp(name));
  }
  invalid(await staff.settle(view, "cancelled"), /outcome/);
});

test("so does the company's proposal", async () => {
  for (const parameters of [undefined, [], ...TOO_LARGE])
    invalid(await send({ parameters }), /parameters/);
  invalid(await send({ expires_in: 60 }), /expires_in/);
  invalid(await send({ action: NOTICE, summary: "Recalled" }), /parameters/);
});

test("a quote that could not be signed or kept is the backend's fault, and says why", async (t) => {
  t.after(() => (loan.quote = {}));
  const faults = [
    [{ summary: undefined }, /summary: must be present/],
    [{ summary: "x".repeat(501) }, /summary/],
    [{ review_required: "yes" }, /review_required/],
    [{ precondition: "x".repeat(5000) }, /precondition/],
    [{ requires: ["weather"] }, /requires/],
    ...[
      {},
      { fee: 1.5 },
      { fee: 2 ** 53 },
      { vxp_salt: "mine" },
      { a: { _sd: [] } },
      ...TOO_LARGE,
    ].map((terms) => [{ terms }, /terms/]),
  ];
  for (const [quote, cause] of faults) {
    loan.quote = quote;
    for (const ask of [send, request, () => counter(view, { due: LATER })]) {
      refused(await ask(), 502, "backend_unavailable", cause);
    }
  }
});

test("an identifier that is made up, altered or of another kind is missing", async () => {
  const strangers = (id) => [
    "x",
    id.slice(0, -4),
    `${id}AAAA`,
    "é",
    "x".repeat(5000),
    view.operation_id,
  ];
  for (const request_id of strangers(view.request_id)) {
    for (const path of ["", "/events", "/proof"]) {
      refused(
        await read({ request_id: encodeURIComponent(request_id) }, path),
        404,
        "request_not_found",
      );
    }
  }
  const revisions = ["0", "2", "-1", "", "99999999999"].map(
    (it) => `prop_${view.operation_id}_r${it}`,
  );
  for (const id of [...strangers(view.proposal.id), ...revisions]) {
    const path = `/proposals/${encodeURIComponent(id)}/accept`;
    refused(await user.call("POST", path, { approved_by: "user" }), 404, "proposal_not_found");
  }
  for (const operation_id of ["x", view.request_id, view.operation_id.slice(0, -4)]) {
    refused(await staff.read({ operation_id }), 404, "operation_not_found");
    refused(await staff.settle({ operation_id }, "failed"), 404, "operation_not_found");
  }
});

const AGENT_ROUTES = [
  ["POST", "/requests"],
  ...["", "/events", "/proof"].map((path) => ["GET", requestPath + path]),
  ["POST", `${requestPath}/cancel`],
  ...["/accept", "/counter"].map((path) => ["POST", proposalPath + path]),
];

test("every agent's route refuses the Bearer scheme, a missing proof and a wrong method", async () => {
  for (const [method, path] of AGENT_ROUTES) {
    const sentWith = (headers) => user.call(method, path, undefined, { headers });
    refused(await sentWith({ authorization: `Bearer ${user.accessToken}` }), 401, "invalid_token");
    refused(await sentWith({ dpop: null }), 401, "invalid_dpop_proof");
    const wrong = await user.call("DELETE", path);
    refused(wrong, 405, "method_not_allowed");
    assert.equal(wrong.headers.get("allow"), method);
  }
});

test("the staff's routes take the company's key, and not an agent's token", async () => {
  const headers = { authorization: `Bearer ${user.accessToken}` };
  for (const [method, path] of [
    ["GET", ""],
    ["GET", "/proof"],
    ["POST", "/review"],
    ["POST", "/settle"],
  ]) {
    const url = `${edge.issuer}/company/v1${operationPath}${path}`;
    refused(await fetchAnswer(url, { method, headers }), 401, "invalid_api_key");
    refused(await company.delete(operationPath + path), 405, "method_not_allowed");
  }
});
