use serde_json::{Value, json};

use crate::clock::{DAY, Instant};
use crate::config::Config;
use crate::consent::compose::compose;
use crate::consent::direction::direction;
use crate::consent::form::{ConsentChoice, Fields};
use crate::consent::render::screen;
use crate::consent::request::{ConsentRequest, UserCode};
use crate::consent::view::{Status, View};
use crate::consent::words::{Intl, Words};
use crate::oauth::details::{CAPABILITY_TYPE, Details, RELATIONSHIP_TYPE};
use crate::testing::{CAPABILITY, NOTICE, QUESTION, company, config_json};

struct PlainIntl;

impl Intl for PlainIntl {
    fn plural(&self, _: &str, count: u64) -> String {
        if count == 1 { "one" } else { "other" }.into()
    }

    fn number(&self, _: &str, number: u64) -> String {
        number.to_string()
    }

    fn date(&self, _: &str, at: Instant) -> String {
        format!("day {}", at.seconds() / DAY)
    }

    fn date_and_time(&self, _: &str, at: Instant) -> String {
        at.rfc3339()
    }
}

fn request(with_capability: bool) -> ConsentRequest {
    let mut details = vec![json!({
        "type": RELATIONSHIP_TYPE, "actions": [QUESTION, NOTICE],
        "limits": {"max_per_day": 4, "duration_seconds": 2 * DAY},
    })];
    if with_capability {
        details.push(json!({
            "type": CAPABILITY_TYPE, "actions": [CAPABILITY], "identifier": "P-1",
            "limits": {"max_total_clp": 5000},
        }));
    }
    ConsentRequest {
        user_code: Some(UserCode::from_random(0)),
        client_id: "https://аgent.example:8443/agent.json".into(),
        client_name: Some("Juniper".into()),
        details: Details::parse(&company().config, &json!(details).to_string()).unwrap(),
        created_at: Instant(0),
        expires_at: Instant(600_000),
    }
}

fn view(request: &ConsentRequest, status: Status, resource: &str) -> View {
    compose(&company().config, &PlainIntl, request, status, &[resource.into()], "en")
}

fn answer(with_capability: bool, form: &str) -> Result<Value, String> {
    let prompt = view(&request(with_capability), Status::Pending, "Order 1").prompt.unwrap();
    let form = format!("{form}&view_id=v");
    let fields = Fields(url::form_urlencoded::parse(form.as_bytes()).into_owned().collect());
    let answer = ConsentChoice::read(&prompt, &fields)?;
    Ok(json!([answer.approved, answer.relationship]))
}

#[test]
fn durations_are_exact() {
    let config = company().config;
    for (locale, seconds, text) in [
        ("en", 1, "1 second"),
        ("en", 3600, "1 hour"),
        ("en", 5400, "1 hour and 30 minutes"),
        ("en", DAY - 1, "23 hours, 59 minutes and 59 seconds"),
        ("es", DAY + 7200, "1 día y 2 horas"),
        ("es", 90 * DAY, "90 días"),
    ] {
        assert_eq!(Words { config: &config, intl: &PlainIntl, locale }.duration(seconds), text);
    }
}

#[test]
fn the_company_rewords_and_adds_languages() {
    let mut config = config_json();
    config["company"]["name"] = json!("{count} & Co");
    config["languages"] = json!({
        "es": {"decision.deny": "No, gracias"},
        "gl": {"days.other": "{count} dias em {company}"},
    });
    let config = Config::parse(&config.to_string()).unwrap();
    let words = |locale| Words { config: &config, intl: &PlainIntl, locale };
    assert_eq!(words("es-CL").text("decision.deny"), "No, gracias");
    assert_eq!(words("es-CL").text("decision.approve"), "Aprobar");
    assert_eq!(words("gl").count("days", 1), "1 dias em {count} & Co");
    assert_eq!(words("gl").text("decision.approve"), "Approve");
}

#[test]
fn a_pending_view_states_the_terms() {
    let html = screen(&view(&request(true), Status::Pending, "Order 1"), &Fields::default(), "").0;
    for text in [
        "Let Shop contact my agent",
        "xn--gent-43d.example:8443",
        "BBBB-BBBB",
        "Change a delivery date",
        "Order 1",
        "Up to CLP 5000 in total",
        "Valid for 30 days, until day 30.",
        "Ask about an order",
        "4 messages",
        "2 days, until day 2",
    ] {
        assert!(html.contains(text), "{text} is missing from {html}");
    }
}

#[test]
fn other_views_show_nothing_of_the_request() {
    for status in [Status::Expired, Status::Decided, Status::WrongAccount] {
        assert_eq!(view(&request(true), status, "Order 1").prompt, None);
    }
}

#[test]
fn the_view_id_follows_what_is_shown() {
    let id = |resource| view(&request(true), Status::Pending, resource).view_id;
    assert!(id("Order 1").starts_with("en."));
    assert_eq!(id("Order 1"), id("Order 1"));
    assert_ne!(id("Order 1"), id("Order 2"));
}

#[test]
fn text_from_others_stays_one_inert_bounded_line() {
    let hostile = format!("<b>\u{202e}Bank\u{0}\r\n\u{2066} {}", "x".repeat(500));
    let request = ConsentRequest { client_name: Some(hostile.clone()), ..request(true) };
    let view = view(&request, Status::Pending, &hostile);
    let name = view.prompt.clone().unwrap().agent_name.unwrap();
    assert_eq!(name, format!("<b>Bank {}…", "x".repeat(51)));
    let html = screen(&view, &Fields::default(), "").0;
    assert!(!html.contains("<b>") && !html.contains(['\u{202e}', '\u{2066}', '\0']));
    assert!(!html.contains(&"x".repeat(200)));
}

#[test]
fn the_form_gives_what_the_person_chose() {
    let checked = "decision=approve&relationship=on";
    let less =
        json!({"actions": [NOTICE], "limits": {"max_per_day": 1, "duration_seconds": 2 * DAY}});
    for (form, expected) in [
        (checked.to_owned(), json!([true, true])),
        (format!("{checked}&action={QUESTION}&action={NOTICE}&max_per_day=4"), json!([true, true])),
        (format!("{checked}&action=&action={NOTICE}&max_per_day=1"), json!([true, less])),
        ("decision=approve&max_per_day=1".into(), json!([true, false])),
        ("decision=approve&relationship=false".into(), json!([true, false])),
        ("decision=deny&relationship=on".into(), json!([false, false])),
    ] {
        assert_eq!(answer(true, &form), Ok(expected), "{form}");
    }
}

#[test]
fn approving_nothing_is_not_an_answer() {
    assert!(answer(false, "decision=approve").unwrap_err().starts_with("Check the box"));
    let no_actions = answer(true, "decision=approve&relationship=on&action=");
    assert!(no_actions.unwrap_err().starts_with("Choose at least one"));
    assert!(answer(true, "relationship=on").is_err());
}

#[test]
fn a_card_runs_the_way_of_its_script() {
    for locale in ["ar", "he-IL", "FA", "pa-Arab", "ckb"] {
        assert_eq!(direction(locale), "rtl", "{locale}");
    }
    for locale in ["en", "arn", "ar-Latn", "zh-Hant", ""] {
        assert_eq!(direction(locale), "ltr", "{locale}");
    }
}

#[test]
fn a_text_that_a_right_to_left_language_lacks_keeps_its_own_direction() {
    let mut config = config_json();
    config["languages"] = json!({"ar": {"decision.deny": "رفض"}});
    let config = Config::parse(&config.to_string()).unwrap();
    let words = Words { config: &config, intl: &PlainIntl, locale: "ar" };
    assert_eq!(words.text("decision.deny"), "رفض");
    let until = words.text_with("overview.until", &[("time", "1/2")]);
    assert_eq!(until, "\u{2068}Until \u{2068}1/2\u{2069}\u{2069}");
    assert!(words.text("code.text").is_ascii());
}
