use std::collections::BTreeMap;

use proptest::collection::{btree_map, vec};
use proptest::option;
use proptest::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Tree, parse_own};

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
        prop_assert_eq!(parse_own::<Sample>(&serde_json::to_vec(&sample).unwrap()).unwrap(), sample);
    }
}

#[test]
fn a_failure_has_its_path_and_its_cause() {
    for (text, path, cause) in [
        (r#"{"text": 1}"#, "text", "expected a string"),
        (r#"{"text": "a", "text": "b"}"#, "text", "duplicate field"),
        (r#"{"inner": {"text": "a", "txet": "b"}}"#, "inner.txet", "unknown field"),
        (r#"{"inner": ["a"]}"#, "inner", "invalid type: sequence"),
        (r#"{"lists": {"a": [], "b": ["Unit", "Other"]}}"#, "lists.b[1]", "unknown variant"),
        (r#"{"lists": {"a": [{"Unit": null, "Newtype": 1}]}}"#, "lists.a[0]", "invalid type: map"),
        (r#"{"lists": {"a": [{"Struct": {}}]}}"#, "lists.a[0]", "missing field `number`"),
        ("[]", "", "invalid type: sequence"),
    ] {
        let tree = Tree::parse(text.as_bytes()).unwrap();
        let error = tree.read::<Sample>().unwrap_err().to_string();
        assert_eq!(tree.path_at_fault(), path);
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn nesting_is_bounded() {
    let nested = |levels| "[".repeat(levels) + &"]".repeat(levels);
    assert!(Tree::parse(nested(127).as_bytes()).is_ok());
    assert!(Tree::parse(nested(100_000).as_bytes()).is_err());
}
