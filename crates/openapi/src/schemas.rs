//! JSON Schemas of the Rust types, in the plain form that client generators handle best.

use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, ReplaceBoolSchemas, Transform};
use schemars::{Schema, SchemaGenerator};
use serde_json::{Value, json};
use vxp_relationship::shape::Object;
use vxp_service::description::SchemaOf;

/// An `Option` that the edge writes is null, and one that it reads may be left out. So each direction
/// has its own generator.
pub struct Schemas {
    written: SchemaGenerator,
    read: SchemaGenerator,
    named: Object,
}

impl Schemas {
    pub fn new() -> Self {
        let settings = SchemaSettings::draft2020_12()
            .with(|settings| settings.definitions_path = "/components/schemas".into());
        Self {
            written: settings.clone().for_serialize().into_generator(),
            read: settings.for_deserialize().into_generator(),
            named: Object::new(),
        }
    }

    /// The generator for what the edge sends.
    pub fn written(&mut self, schema_of: SchemaOf) -> Value {
        simplified(schema_of(&mut self.written))
    }

    /// The generator for what the edge receives.
    pub fn read(&mut self, schema_of: SchemaOf) -> Value {
        simplified(schema_of(&mut self.read))
    }

    /// Makes a component of a schema, and gives the reference to it.
    pub fn name(&mut self, name: &str, schema: Value) -> Value {
        self.named.insert(name.into(), schema);
        json!({"$ref": format!("#/components/schemas/{name}")})
    }

    pub fn into_components(mut self) -> Result<Object, String> {
        let written = self.written.take_definitions(false);
        for (name, schema) in written.into_iter().chain(self.read.take_definitions(false)) {
            let schema = simplified(Schema::try_from(schema).map_err(|error| error.to_string())?);
            let schema = self.with_named_variants(&name, schema);
            if self.named.get(&name).is_some_and(|other| *other != schema) {
                return Err(format!("two different schemas have the name {name}"));
            }
            self.named.insert(name, schema);
        }
        Ok(self.named)
    }

    /// Names each variant that has a `type`, as in `ExportedRecordOutbox`. A generator would number it.
    fn with_named_variants(&mut self, name: &str, mut schema: Value) -> Value {
        for variant in schema.get_mut("oneOf").and_then(Value::as_array_mut).into_iter().flatten() {
            if let Some(Value::String(kind)) = variant.pointer("/properties/type/enum/0") {
                let variant_name = format!("{name}{}", pascal_case(kind));
                *variant = self.name(&variant_name, variant.take());
            }
        }
        schema
    }
}

pub fn json_body(schema: &Value) -> Value {
    json!({"application/json": {"schema": schema}})
}

pub fn pascal_case(kind: &str) -> String {
    let mut name = String::new();
    for word in kind.split(['.', '_']) {
        let mut letters = word.chars();
        name.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        name.extend(letters);
    }
    name
}

fn simplified(mut schema: Schema) -> Value {
    let steps: [fn(&mut Schema); 5] = [
        forbid_null_if_optional,
        list_choices,
        use_one_of,
        drop_rust_details,
        join_description_lines,
    ];
    for step in steps {
        RecursiveTransform(step).transform(&mut schema);
    }
    // `true` is a valid schema for any value, but not to every tool.
    let mut replace_booleans = ReplaceBoolSchemas::default();
    replace_booleans.skip_additional_properties = true;
    replace_booleans.transform(&mut schema);
    schema.to_value()
}

/// Serde takes null for an absent member, but the edge never writes one, and the document offers none.
fn forbid_null_if_optional(object: &mut Schema) {
    let required = object.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
    let members = object.get_mut("properties").and_then(Value::as_object_mut);
    for (name, member) in members.into_iter().flatten() {
        if let Value::Object(member) = member
            && !required.contains(&json!(name))
        {
            forbid_null(member);
        }
    }
}

fn forbid_null(schema: &mut Object) {
    if let Some(Value::Array(types)) = schema.get("type")
        && let [only, null] = types.as_slice()
        && null == "null"
    {
        schema.insert("type".into(), only.clone());
    }
    for keyword in ["enum", "anyOf"] {
        if let Some(Value::Array(choices)) = schema.get_mut(keyword) {
            choices.retain(|choice| !choice.is_null() && *choice != json!({"type": "null"}));
        }
    }
    if let Some(Value::Array(choices)) = schema.get("anyOf")
        && let [Value::Object(only)] = choices.as_slice()
    {
        let mut only = only.clone();
        schema.remove("anyOf");
        only.append(schema);
        *schema = only;
    }
}

/// Schemars writes a tag as `const`, and an enum with a comment on a variant as `oneOf`.
fn list_choices(schema: &mut Schema) {
    let alternatives = schema.get("oneOf").and_then(Value::as_array);
    let choices = match alternatives {
        Some(alternatives) => alternatives.iter().map(text_choices).collect(),
        None => text_choices(schema.as_value()).map(|choices| vec![choices]),
    };
    if let Some(choices) = choices {
        schema.remove("oneOf");
        schema.remove("const");
        schema.insert("type".into(), json!("string"));
        schema.insert("enum".into(), json!(choices.concat()));
    }
}

fn text_choices(schema: &Value) -> Option<Vec<Value>> {
    if schema.get("type")? != "string" {
        return None;
    }
    match schema.get("const") {
        Some(only) => Some(vec![only.clone()]),
        None => schema.get("enum")?.as_array().cloned(),
    }
}

fn use_one_of(schema: &mut Schema) {
    if let Some(alternatives) = schema.remove("anyOf") {
        schema.insert("oneOf".into(), alternatives);
    }
}

/// The width of an integer, and a default that only stands for "absent", are no part of the API.
fn drop_rust_details(schema: &mut Schema) {
    if schema.get("format").and_then(Value::as_str).is_some_and(|it| it.contains("int")) {
        schema.remove("format");
    }
    for (keyword, value) in [
        ("minimum", json!(0)),
        ("maximum", json!(u16::MAX)),
        ("default", json!(null)),
        ("default", json!(false)),
        ("default", json!([])),
    ] {
        if schema.get(keyword) == Some(&value) {
            schema.remove(keyword);
        }
    }
}

fn join_description_lines(schema: &mut Schema) {
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
}
