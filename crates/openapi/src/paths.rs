//! The document's `paths`: each row of the company's route table.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use vxp_relationship::shape::Object;
use vxp_service::description::{Description, Topic};

use crate::responses;
use crate::schemas::{Schemas, json_body};

pub fn describe(topics: &[Topic], schemas: &mut Schemas) -> BTreeMap<&'static str, Object> {
    let mut paths = BTreeMap::<_, Object>::new();
    for topic in topics {
        for route in &topic.routes {
            let operation = operation(topic.name, route, schemas);
            paths
                .entry(route.path)
                .or_default()
                .insert(route.method.to_lowercase(), operation.into());
        }
    }
    paths
}

fn operation(tag: &str, route: &Description, schemas: &mut Schemas) -> Object {
    let input = &route.signature.input;
    let mut parameters = path_parameters(route.path);
    for (place, schema_of) in [("query", input.query), ("header", input.headers)] {
        if let Some(schema_of) = schema_of {
            parameters.extend(members_as_parameters(place, &schemas.read(schema_of)));
        }
    }
    let mut lines = route.doc.iter().map(|line| line.trim()).filter(|line| !line.is_empty());

    let mut operation = Object::new();
    operation.insert("operationId".into(), json!(route.id));
    operation.insert("tags".into(), json!([tag]));
    operation.insert("summary".into(), json!(lines.next()));
    operation.insert("x-scopes".into(), json!(route.scopes));
    let description = lines.collect::<Vec<_>>().join(" ");
    if !description.is_empty() {
        operation.insert("description".into(), json!(description));
    }
    operation.insert("parameters".into(), json!(parameters));
    if let Some(body) = input.body {
        let content = json_body(&schemas.read(body));
        operation.insert("requestBody".into(), json!({"required": true, "content": content}));
    }
    operation.insert("responses".into(), json!(responses::of_route(route, schemas)));
    operation
}

fn path_parameters(path: &str) -> Vec<Value> {
    let names = path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
    let parameter =
        |name| json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}});
    names.map(parameter).collect()
}

fn members_as_parameters(place: &str, object: &Value) -> Vec<Value> {
    let required = object.get("required").and_then(Value::as_array);
    let mut parameters = Vec::new();
    for (name, schema) in object.get("properties").and_then(Value::as_object).into_iter().flatten()
    {
        let mut schema = schema.as_object().cloned().unwrap_or_default();
        parameters.push(json!({
            "name": name,
            "in": place,
            "required": required.is_some_and(|names| names.contains(&json!(name))),
            "description": schema.remove("description").unwrap_or(json!("")),
            "schema": schema,
        }));
    }
    parameters
}
