//! An agent without an inbox: its conversation, and the person on an offer's approval page.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::company::ISSUER;
use crate::peers::agent::VXP;
use crate::peers::inbox;
use crate::platform::SECOND;
use crate::seen::{Call, Conversation, Grant, GrantKind, LOST, Reply, text};
use crate::world::{World, form_text, request};

/// Each sign-in has its own User ID.
fn user_of(sign_in: usize) -> String {
    format!("user-{sign_in}")
}

/// Personal words that only this sign-in's conversation holds.
pub fn words_of(sign_in: usize) -> String {
    format!("I am caller {sign_in}.")
}

/// VXP's payloads, wherever they are in these events.
pub fn payloads(events: &Value) -> Vec<&Value> {
    match events {
        Value::Array(items) => items.iter().flat_map(payloads).collect(),
        Value::Object(members) if members.contains_key(VXP) => vec![&members[VXP]],
        Value::Object(members) => members.values().flat_map(payloads).collect(),
        _ => Vec::new(),
    }
}

fn hidden_field<'a>(page: &'a Call, name: &str) -> Option<&'a str> {
    let (_, rest) = page.body["html"].as_str()?.split_once(&format!(r#"name="{name}" value=""#))?;
    rest.split('"').next()
}

/// The person's browser, on one page.
struct Browser<'a> {
    world: &'a World,
    path: &'a str,
    cookies: BTreeMap<String, String>,
}

impl Browser<'_> {
    /// A GET if there are no fields.
    async fn visit(&mut self, fields: &[(&str, &str)]) -> Call {
        let cookies: Vec<_> = self.cookies.values().map(String::as_str).collect();
        let headers =
            vec![("cookie", cookies.join("; ")), ("sec-fetch-site", "same-origin".into())];
        let method = if fields.is_empty() { "GET" } else { "POST" };
        let http = request(method, self.path, headers, form_text(fields));
        let page = self.world.call("page", http).await;
        if let Some((cookie, _)) = page.body["cookie"].as_str().and_then(|it| it.split_once(';')) {
            self.cookies.insert(cookie.split('=').next().unwrap().into(), cookie.into());
        }
        page
    }
}

impl World {
    pub async fn converse(&self) -> Option<()> {
        let is_signed_in = |it: &Grant| it.kind == GrantKind::SignIn && it.tokens.is_some();
        let sign_in = self.dice().index(&self.seen().grants, is_signed_in)?;
        let has_conversation = self.seen().grants[sign_in].conversation.is_some();
        if !has_conversation || self.dice().one_in(8) {
            return self.ask_for_an_offer(sign_in).await;
        }
        self.read_conversation(sign_in).await?;
        self.reply().await
    }

    async fn say(&self, sign_in: usize, mut message: Value) -> Option<Call> {
        let tokens = self.tokens(sign_in).await?;
        let conversation = self.seen().grants[sign_in].conversation.clone();
        let path = conversation.map_or(String::new(), |it| format!("/{}/messages", it.id));
        message["author"] = json!({"type": "agent"});
        let body = json!({"id": self.unique(), "message": message});
        let call = self.as_poppy_user(&user_of(sign_in), &tokens, &path, body).await;
        if let Some(id) = call.body["conversation_id"].as_str() {
            let started = Conversation { id: id.into(), cursor: None };
            self.seen().grants[sign_in].conversation.get_or_insert(started);
        }
        Some(call)
    }

    /// The output is the link of the last offer that it read, if any.
    async fn read_conversation(&self, sign_in: usize) -> Option<Option<String>> {
        let tokens = self.tokens(sign_in).await?;
        let Conversation { id, cursor } = self.seen().grants[sign_in].conversation.clone()?;
        let cursor = cursor.map_or(String::new(), |cursor| format!("&cursor={cursor}"));
        let path = format!("/{id}/events?wait={}{cursor}", self.dice().pick(&[0, 5]));
        let read = self.as_poppy_user(&user_of(sign_in), &tokens, &path, Value::Null).await;
        let (seen, mut offer) = (&mut self.seen(), None);
        let cursor = Some(read.body["cursor"].as_str()?.into());
        seen.grants[sign_in].conversation = Some(Conversation { id, cursor });
        for payload in payloads(&read.body["events"]) {
            match payload["type"].as_str() {
                Some("relationship_offer") => offer = Some(text(&payload["approval_url"]).into()),
                Some("company_request") => {
                    inbox::receive(seen, inbox::claims_of(&payload["message"]));
                }
                _ => {}
            }
        }
        Some(offer)
    }

    pub async fn ask_for_an_offer(&self, sign_in: usize) -> Option<()> {
        let words = format!("{} Alert me.", words_of(sign_in));
        let asked = self.say(sign_in, json!({"text": words})).await?;
        let link = self.read_conversation(sign_in).await??;
        let path = link.strip_prefix(ISSUER).unwrap();
        let mut browser = Browser { world: self, path, cookies: BTreeMap::new() };

        let first_page = browser.visit(&[]).await;
        let csrf = ("csrf", hidden_field(&first_page, "csrf")?);
        browser.visit(&[csrf, ("contact", "person@mail.example")]).await;
        self.platform.executor.sleep(SECOND).await;
        let code = self.seen().one_time_code.clone()?;
        browser.visit(&[csrf, ("code", &code)]).await;
        let card = browser.visit(&[]).await;
        let view_id = hidden_field(&card, "view_id")?;

        let grant = self.add_grant(GrantKind::Offer { sign_in }, asked);
        let choice = self.seen().grants[grant].choice.clone();
        let relationship = if choice.is_approved { choice.to_json() } else { false.into() };
        let answer = json!({"approved": choice.is_approved, "relationship": relationship, "view_id": view_id});
        let mut decision = browser.visit(&[csrf, ("consent", &answer.to_string())]).await;
        // Any other page says why the decision was not taken.
        let is_outcome = |html: &str| html.contains("mark done") || !choice.is_approved;
        if decision.is_ok() && !decision.body["html"].as_str().is_some_and(is_outcome) {
            decision.outcome = "refused".into();
        }
        self.seen().grants[grant].decisions.push(decision);
        Some(())
    }

    pub async fn reply_in_conversation(&self, claims: Value, decision: &'static str) -> Option<()> {
        let sign_in = (0..).find(|sign_in| claims["sub"] == user_of(*sign_in))?;
        let alert_id = text(&claims["content"]["alert_id"]);
        let data = json!({VXP: {"alert_id": alert_id, "decision": decision}});
        let said = self.say(sign_in, json!({"data": data})).await.filter(|it| !it.is_refused())?;
        self.seen().spoken_answers.extend(said.is_ok().then(|| alert_id.into()));
        // The conversation takes the answer to the customer's object whenever it can.
        let call = Call { outcome: LOST.into(), returned: u64::MAX, ..said };
        self.seen().replies.push(Reply { claims, decision, is_from_stranger: false, call });
        Some(())
    }
}
