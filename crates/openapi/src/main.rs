//! Prints the OpenAPI document. scripts/lib/api.ts runs it, and makes the TypeScript types from it.

mod paths;
mod responses;
mod schemas;
mod webhooks;

use serde_json::{Value, json};

use schemas::Schemas;

const DESCRIPTION: &str = "`paths` are the calls that your servers make. A body is JSON of at most \
32 KB, except a batch, and an unknown member in it is refused. Lists are newest first, except an export. Answers may \
gain members.

`webhooks` are what the edge posts to `backend.url`, all to that one URL and told apart by `type`. \
Each is signed as Standard Webhooks specifies. Answer within 10 seconds, with at most 64 KB.";

fn main() -> Result<(), String> {
    println!("{:#}", document()?);
    Ok(())
}

fn document() -> Result<Value, String> {
    let mut schemas = Schemas::new();
    let topics = vxp_service::description::topics();
    let paths = paths::describe(&topics, &mut schemas);
    let webhooks = webhooks::describe(&mut schemas);
    let tags = topics.iter().map(|topic| (topic.name, topic.about)).chain(webhooks::TAGS);
    let tags: Vec<Value> =
        tags.map(|(name, description)| json!({"name": name, "description": description})).collect();
    let license = env!("CARGO_PKG_LICENSE");
    let issuer =
        json!({"description": "That of your configuration.", "default": "https://vxp.example.com"});
    Ok(json!({
        "openapi": "3.1.0",
        "info": {
            "title": "VXP Relationship: the company's API and backend",
            "version": env!("CARGO_PKG_VERSION"),
            "description": DESCRIPTION,
            "license": {"name": license, "identifier": license},
        },
        "servers": [{"url": "{issuer}/company/v1", "variables": {"issuer": issuer}}],
        "security": [{"apiKey": []}],
        "tags": tags,
        "paths": paths,
        "webhooks": webhooks,
        "components": {
            "securitySchemes": {
                "apiKey": {"type": "http", "scheme": "bearer", "description": "One of `VXP_API_KEYS`, or a key with one of the call's `x-scopes`."},
            },
            "headers": responses::shared_headers(),
            "responses": responses::shared(&mut schemas),
            "schemas": schemas.into_components()?,
        },
    }))
}
