//! The document's `webhooks`: every event and call that the edge posts to the backend.

use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value, json};
use vxp_relationship::backend::webhook::{Answered, Envelope, Webhook};
use vxp_relationship::batch::shapes::BatchFinished;
use vxp_relationship::consent::calls::{DescribeResource, FindCustomers, SendCode};
use vxp_relationship::operation::calls::{
    ExecutionRequest, QuoteRequest, ReadBackRequest, ReadRequest,
};
use vxp_relationship::operation::shapes::{OperationFinished, ReviewRequired};
use vxp_relationship::outbox::shapes::{DeliveryFailed, QuestionEnded};
use vxp_relationship::relationship::shapes::{
    RelationshipCreated, RelationshipExpired, RelationshipExpiring, RelationshipRevoked,
};
use vxp_relationship::shape::Object;
use vxp_service::description::{HealthChecked, SchemaOf};

use crate::schemas::{Schemas, json_body, pascal_case};

pub const TAGS: [(&str, &str); 2] = [
    ("events", "Sent at least once, in any order. Anything but 2xx is retried for three days."),
    ("calls", "Someone is waiting for your answer. Implement only those that you use."),
];

pub fn describe(schemas: &mut Schemas) -> Object {
    let events = [
        post::<RelationshipCreated>("An agent redeemed an approval"),
        post::<RelationshipRevoked>("A relationship was revoked"),
        post::<RelationshipExpiring>("A relationship will soon expire"),
        post::<RelationshipExpired>("A relationship expired"),
        post::<DeliveryFailed>("A request will not be delivered"),
        post::<QuestionEnded>("A question reached its final state"),
        post::<ReviewRequired>("An operation waits for staff"),
        post::<OperationFinished>("An operation ended"),
        post::<BatchFinished>("Each item of a batch was accepted or refused"),
        post::<HealthChecked>("You called the health check. It is sent once"),
    ];
    let calls = [
        answered::<FindCustomers>("Find the customers with this phone or email"),
        post::<SendCode>("Send `message` through a channel linked to this customer"),
        answered::<DescribeResource>("Describe a resource in the person's words"),
        answered::<QuoteRequest>("Offer terms, and change nothing"),
        answered::<ExecutionRequest>(
            "Apply the terms, unless `not_after` has passed or the precondition fails",
        ),
        answered::<ReadBackRequest>("Read the present value of each of these terms"),
        answered::<ReadRequest>("Answer a read capability"),
    ];
    let events = events.iter().map(|event| (event, &EVENTS));
    let posts = events.chain(calls.iter().map(|call| (call, &CALLS)));
    posts.map(|(post, family)| (post.kind.into(), post.describe(family, schemas))).collect()
}

struct Family {
    tag: &'static str,
    id_pattern: &'static str,
    /// This word ends the name of the body's schema, as in `QuestionEndedEvent`.
    suffix: &'static str,
}

const EVENTS: Family = Family { tag: "events", id_pattern: "^evt_", suffix: "Event" };
const CALLS: Family = Family { tag: "calls", id_pattern: "^call_", suffix: "Call" };

struct Post {
    kind: &'static str,
    summary: &'static str,
    body: SchemaOf,
    /// The schema of the answer. Without one, any 2xx response is accepted.
    answer: Option<SchemaOf>,
}

fn post<W: Webhook + JsonSchema>(summary: &'static str) -> Post {
    Post {
        kind: W::TYPE,
        summary,
        body: SchemaGenerator::subschema_for::<Envelope<W>>,
        answer: None,
    }
}

fn answered<C: Answered<Answer: JsonSchema> + JsonSchema>(summary: &'static str) -> Post {
    Post { answer: Some(SchemaGenerator::subschema_for::<C::Answer>), ..post::<C>(summary) }
}

impl Post {
    fn describe(&self, family: &Family, schemas: &mut Schemas) -> Value {
        let mut body = schemas.written(self.body);
        if let Some(kind) = body.pointer_mut("/properties/type") {
            *kind = json!({"type": "string", "enum": [self.kind]});
        }
        // Generators make models of components, and most of them skip `webhooks`.
        let body = schemas.name(&(pascal_case(self.kind) + family.suffix), body);
        let responses = match self.answer {
            Some(answer) => {
                let content = json_body(&schemas.read(answer));
                json!({"200": {"description": "The answer.", "content": content}})
            }
            None => json!({"2XX": {"description": "Taken. The body is ignored."}}),
        };
        json!({"post": {
            "operationId": self.kind,
            "tags": [family.tag],
            "summary": self.summary,
            "security": [],
            "parameters": [
                header("webhook-id", "The same each time that an event is sent.", family.id_pattern),
                header("webhook-timestamp", "Unix seconds.", "^[0-9]+$"),
                header("webhook-signature", "One for each of `VXP_BACKEND_SECRETS`.", "^v1,"),
            ],
            "requestBody": {"required": true, "content": json_body(&body)},
            "responses": responses,
        }})
    }
}

fn header(name: &str, description: &str, pattern: &str) -> Value {
    json!({
        "name": name,
        "in": "header",
        "required": true,
        "description": description,
        "schema": {"type": "string", "pattern": pattern},
    })
}
