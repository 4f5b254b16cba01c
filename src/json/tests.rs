use std::collections::BTreeMap;

use proptest::collection::{btree_map, vec};
use proptest::option;
use proptest::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{convert, parse_naming_fields, parse_own};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Unit,
    Newtype(i64),
    Tuple(bool, String),
    Struct { number: u64 },
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Sample {
    text: Option<String>,
    #[serde(default)]
    lists: BTreeMap<String, Vec<Shape>>,
    inner: Option<Box<Sample>>,
    #[serde(default)]
    any: Value,
}

fn shape() -> impl Strategy<Value = Shape> {
    prop_oneof![
        Just(Shape::Unit),
        any::<i64>().prop_map(Shape::Newtype),
        any::<(bool, String)>().prop_map(|(flag, text)| Shape::Tuple(flag, text)),
        any::<u64>().prop_map(|number| Shape::Struct { number }),
    ]
}

proptest! {
    #[test]
    fn what_serde_json_writes_is_read_back(
        text in option::of("(?s).*"),
        lists in btree_map(".*", vec(shape(), 0..4), 0..3),
    ) {
        let any = json!([lists, null, 0.5]);
        let sample = Sample { text, lists, inner: None, any };
        prop_assert_eq!(&convert::<Sample>(&json!(sample)).ok().unwrap(), &sample);
        prop_assert_eq!(parse_own::<Sample>(&serde_json::to_vec(&sample).unwrap()).unwrap(), sample);
    }
}

#[test]
fn a_failure_has_its_path_and_its_cause() {
    for (text, start) in [
        (r#"{"text": 1}"#, "text: invalid type: integer `1`, expected a string"),
        (r#"{"text": "a", "text": "b"}"#, "duplicate field `text`"),
        (r#"{"inner": {"text": "a", "text": "b"}}"#, "inner: duplicate field `text`"),
        (r#"{"inner": {"text": "a", "txet": "b"}}"#, "inner.txet: unknown field"),
        (r#"{"inner": ["a", {}, null, 1]}"#, "inner: invalid type: sequence"),
        (r#"{"lists": {"a": [], "b": ["Unit", "Other"]}}"#, "lists.b[1]: unknown variant"),
        (r#"{"lists": {"a": [{"Unit": null, "Newtype": 1}]}}"#, "lists.a[0]: invalid value: map"),
        (r#"{"lists": {"a": [{"Struct": {}}]}}"#, "lists.a[0].Struct: missing field `number`"),
        ("[]", "expected a JSON object"),
    ] {
        let error = parse_naming_fields::<Sample>(text.as_bytes()).unwrap_err();
        assert!(error.starts_with(start), "{text}: {error}");
    }
}

#[test]
fn a_struct_in_a_list_or_a_map_is_not_read_from_an_array() {
    let value = json!({"a": [{}, ["a", {}, null, 1]]});
    let misread = convert::<BTreeMap<String, Vec<Sample>>>(&value).unwrap_err();
    assert_eq!(misread.path, "a[1]");
}

#[test]
fn nesting_is_bounded() {
    let parse = |levels| {
        let text = format!(r#"{{"any": {}{}}}"#, "[".repeat(levels), "]".repeat(levels));
        parse_naming_fields::<Sample>(text.as_bytes())
    };
    assert!(parse(126).is_ok());
    assert!(parse(100_000).is_err());
}
