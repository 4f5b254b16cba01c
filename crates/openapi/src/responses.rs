//! What a route answers: its own statuses, its refusals, and those of every route.

use std::collections::BTreeMap;

use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value, json};
use vxp_relationship::customer::shapes::OperationUnsettled;
use vxp_relationship::error::{Code, ErrorBody};
use vxp_relationship::operation::shapes::{NotWaiting, QuoteUnavailable, ReadBackMismatch};
use vxp_relationship::outbox::shapes::AlreadyAnswered;
use vxp_relationship::shape::{Object, members_of};
use vxp_service::description::{Description, FailedChecks};

use crate::schemas::{Schemas, json_body};

const SHARED_REFUSALS: [Code; 6] = [
    Code::InvalidRequest,
    Code::InvalidApiKey,
    Code::InsufficientScope,
    Code::PayloadTooLarge,
    Code::ServerError,
    Code::TemporarilyUnavailable,
];

// The body of any refusal, with everything that the company's routes give to `Error::with_members`.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct Error {
    #[schemars(flatten)]
    body: ErrorBody<'static>,
    #[schemars(flatten)]
    already_answered: Option<AlreadyAnswered>,
    #[schemars(flatten)]
    quote_unavailable: Option<QuoteUnavailable>,
    #[schemars(flatten)]
    not_waiting: Option<NotWaiting>,
    #[schemars(flatten)]
    read_back_mismatch: Option<ReadBackMismatch>,
    #[schemars(flatten)]
    operation_unsettled: Option<OperationUnsettled>,
    #[schemars(flatten)]
    failed_checks: Option<FailedChecks>,
}

pub fn of_route(route: &Description, schemas: &mut Schemas) -> BTreeMap<u16, Value> {
    let mut responses = BTreeMap::new();
    let answer = schemas.written(route.signature.answer);
    for (status, meaning) in route.signature.statuses {
        let content = json!({route.signature.media_type: {"schema": answer}});
        responses.insert(*status, response(meaning, content, Object::new()).into());
    }
    let has_body = route.signature.input.body.is_some();
    for code in SHARED_REFUSALS {
        if has_body || code != Code::PayloadTooLarge {
            let status = status_of(code);
            responses.insert(status, json!({"$ref": format!("#/components/responses/{status}")}));
        }
    }
    // A route's own refusals take the place of the shared ones with the same status.
    let mut own = route.refusals.to_vec();
    let shares_status =
        |code: &Code| route.refusals.iter().any(|it| status_of(*it) == status_of(*code));
    own.extend(
        SHARED_REFUSALS.into_iter().filter(shares_status).filter(|it| !route.refusals.contains(it)),
    );
    responses.extend(refusals(&own, schemas));
    responses
}

pub fn shared(schemas: &mut Schemas) -> BTreeMap<u16, Value> {
    refusals(&SHARED_REFUSALS, schemas)
}

pub fn shared_headers() -> Value {
    json!({"RequestId": header("The `request_id` in the log.", "string")})
}

fn status_of(code: Code) -> u16 {
    code.because("").status
}

fn refusals(codes: &[Code], schemas: &mut Schemas) -> BTreeMap<u16, Value> {
    let mut by_status = BTreeMap::<u16, Vec<Code>>::new();
    for code in codes {
        by_status.entry(status_of(*code)).or_default().push(*code);
    }
    let error = schemas.written(SchemaGenerator::subschema_for::<Error>);
    by_status.into_iter().map(|(status, codes)| (status, refusal(status, &codes, &error))).collect()
}

fn refusal(status: u16, codes: &[Code], error: &Value) -> Value {
    let quoted = |code| format!("`{}`", json!(code).as_str().unwrap_or_default());
    let description = codes.iter().map(quoted).collect::<Vec<_>>().join(", ");
    let mut headers = Object::new();
    if status == 429 {
        headers.insert("Retry-After".into(), header("Seconds.", "integer"));
    }
    let mut refusal = response(&description, json_body(error), headers);
    refusal.insert("x-error-codes".into(), json!(codes));
    refusal.into()
}

fn response(description: &str, content: Value, mut headers: Object) -> Object {
    headers.insert("X-Request-Id".into(), json!({"$ref": "#/components/headers/RequestId"}));
    members_of(&json!({"description": description, "headers": headers, "content": content}))
}

fn header(description: &str, kind: &str) -> Value {
    json!({"description": description, "required": true, "schema": {"type": kind}})
}
