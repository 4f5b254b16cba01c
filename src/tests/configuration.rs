use serde_json::json;

use crate::config::{Config, Secrets};
use crate::testing::{config_json, secret};

#[test]
fn a_file_as_editors_save_it_reads_like_a_clean_one() {
    let text =
        serde_json::to_string_pretty(&config_json()).unwrap().replace("Shop", "Ferretería Ñuñoa");
    let config = Config::parse(&format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"))).unwrap();
    assert_eq!(config.company.name, "Ferretería Ñuñoa");
}

#[test]
fn a_mistake_is_named_by_its_field() {
    let notice_with = |name: &str, value| {
        let mut notice = config_json()["actions"][1].clone();
        notice[name] = value;
        notice
    };
    for (pointer, value, message) in [
        ("/company", json!({"nmae": "Shop"}), "company.nmae: unknown field"),
        ("/issuer", json!("https://Shop.example/"), "issuer: write it as https://shop.example"),
        ("/issuer", json!("http://localhost:1"), "issuer: is not https; on a laptop"),
        ("/actions/0/kind", json!("poll"), "actions[0].kind: unknown variant"),
        ("/actions/0/options", json!([]), "actions[0].options: a question needs"),
        ("/actions/1/id", json!("order.confirm"), "actions[1].id: order.confirm appears twice"),
        ("/actions/1/wording", json!({"es": "Avisar"}), "actions[1].wording: needs text for"),
        ("/actions/1", notice_with("open_options", json!(true)), "actions[1].open_options: only a"),
        (
            "/actions/1",
            notice_with("reserved_per_day", json!(10)),
            "actions[1].reserved_per_day: must be less",
        ),
        (
            "/actions/2/capability",
            json!("order.missing"),
            "actions[2].capability: a proposal needs",
        ),
    ] {
        let mut config = config_json();
        *config.pointer_mut(pointer).unwrap() = value;
        let error = Config::parse(&config.to_string()).unwrap_err();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn r5_refuses_a_key_that_serves_two_purposes() {
    let shared = Secrets::read(|name| secret(&name.replace("PROOF", "RELATIONSHIP")));
    assert!(shared.err().unwrap().contains("a key appears twice"));
}

/// `VXP_WRITE_SCHEMA=1 cargo test --all-features schema` rewrites the file.
#[cfg(feature = "schema")]
#[test]
fn the_published_schema_is_that_of_the_types() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/config.schema.json");
    let schema = format!("{:#}\n", schemars::schema_for!(Config).to_value());
    if std::env::var_os("VXP_WRITE_SCHEMA").is_some() {
        std::fs::write(path, &schema).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), schema);
}
