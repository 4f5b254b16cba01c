//! The moves that give authority: the device flow, and the person's decision behind the company's login.

use serde_json::{Value, json};

use crate::company::{CAPABILITY, CUSTOMER, NOTICE, ORDER, PROPOSAL, QUESTION};
use crate::peers::agent::{DPOP_KEY, OTHER_DPOP_KEY, PERSON};
use crate::platform::{DAY, HOUR, MINUTE, SECOND};
use crate::seen::{Call, Choice, Grant, GrantKind, Tokens, text};
use crate::world::World;

const ACTIONS: [&str; 3] = [QUESTION, PROPOSAL, NOTICE];
const ASKED_PER_DAY: usize = 5;
const TOKEN_PATH: &str = "/oauth/token";

impl Choice {
    pub fn to_json(&self) -> Value {
        let limits = json!({"max_per_day": self.max_per_day, "duration_seconds": self.seconds});
        json!({"actions": self.actions, "limits": limits})
    }
}

fn authorization_details(has_capability: bool) -> String {
    let limits = json!({"max_per_day": ASKED_PER_DAY, "duration_seconds": 4 * DAY / SECOND});
    let kind = |name| format!("https://vxpprotocol.org/rar/{name}");
    let mut details =
        vec![json!({"type": kind("relationship"), "actions": ACTIONS, "limits": limits})];
    if has_capability {
        details.push(
            json!({"type": kind("capability"), "actions": [CAPABILITY], "identifier": ORDER}),
        );
    }
    Value::from(details).to_string()
}

fn tokens_from(call: &Call, dpop_key: u8) -> Option<Tokens> {
    let access = call.body["access_token"].as_str()?.into();
    let refresh = call.body["refresh_token"].as_str().unwrap_or_default().into();
    Some(Tokens { access, refresh, dpop_key, issued_at: call.start })
}

impl World {
    /// The whole way, from the request for consent to a relationship.
    pub async fn connect(&self) -> Option<()> {
        let grant = self.ask().await?;
        self.decide(grant).await;
        self.poll(grant).await?;
        if self.seen().grants[grant].kind == GrantKind::SignIn {
            self.ask_for_an_offer(grant).await?;
        }
        Some(())
    }

    /// The output is the new grant's number.
    pub fn add_grant(&self, kind: GrantKind, asked: Call) -> usize {
        let (dice, grants) = (self.dice(), &mut self.seen().grants);
        let (actions, most_per_day) = match kind {
            GrantKind::Offer { .. } => (1, 2),
            _ => (dice.pick(&[1, 2, 3, 3, 3]), ASKED_PER_DAY),
        };
        let length = dice.pick(&[MINUTE, 10 * MINUTE, 2 * HOUR, 3 * DAY, 3 * DAY, 3 * DAY]);
        let choice = Choice {
            is_approved: !dice.one_in(15),
            actions: ACTIONS[..actions].to_vec(),
            max_per_day: 1 + dice.below(most_per_day).max(dice.below(most_per_day)),
            seconds: length / SECOND + grants.len() as u64,
        };
        grants.push(Grant::new(kind, choice, asked));
        grants.len() - 1
    }

    pub async fn ask(&self) -> Option<usize> {
        let has_capability = self.dice().one_in(2);
        let details = authorization_details(has_capability);
        let (kind, field) = if self.dice().one_in(5) {
            (GrantKind::SignIn, ("scope", "account"))
        } else {
            (GrantKind::Native { has_capability }, ("authorization_details", details.as_str()))
        };
        let asked = self.oauth("ask", "/oauth/device", None, &[field]).await;
        assert!(!asked.is_refused(), "a request for consent was refused: {asked:?}");
        asked.is_ok().then(|| self.add_grant(kind, asked))
    }

    fn any_device_code(&self) -> Option<usize> {
        self.dice().index(&self.seen().grants, |it| !matches!(it.kind, GrantKind::Offer { .. }))
    }

    pub async fn decide_any(&self) -> Option<()> {
        self.decide(self.any_device_code()?).await;
        Some(())
    }

    /// Once a decision is acknowledged, the person tries the opposite.
    pub async fn decide(&self, index: usize) {
        let (path, body) = {
            let grant = &self.seen().grants[index];
            let approved = grant.choice.is_approved != grant.decisions.iter().any(Call::is_ok);
            let wants_contact = approved && grant.kind != GrantKind::SignIn;
            let body = json!({
                "customer_id": CUSTOMER,
                "evidence": {"method": "password", "grant": index},
                "approved": approved,
                "relationship": if wants_contact { grant.choice.to_json() } else { false.into() },
            });
            (format!("/consents/{}/decision", text(&grant.asked.body["user_code"])), body)
        };
        let call = self.as_company("decide", "POST", &path, body).await;
        let grant = &mut self.seen().grants[index];
        if let Some(id) = call.body["delegation_id"].as_str() {
            grant.delegation_id = Some(id.into());
        }
        grant.decisions.push(call);
    }

    pub async fn poll_any(&self) -> Option<()> {
        self.poll(self.any_device_code()?).await
    }

    pub async fn poll(&self, index: usize) -> Option<()> {
        let is_native = self.seen().grants[index].kind != GrantKind::SignIn;
        let device_code = self.seen().grants[index].asked.body["device_code"].clone();
        let key = if is_native && self.dice().one_in(4) { OTHER_DPOP_KEY } else { DPOP_KEY };
        let fields = [
            ("grant_type", "urn:ietf:params:oauth:grant-type:device_code"),
            ("device_code", text(&device_code)),
            ("assertion", &self.assertion(PERSON)),
        ];
        let call = self.oauth("poll", TOKEN_PATH, is_native.then_some(key), &fields).await;
        let (seen, tokens) = (&mut self.seen(), tokens_from(&call, key));
        if call.is_ok() && is_native {
            seen.note_relationship(index, &call.body["relationships"][0]);
        }
        seen.grants[index].polls.push((key, call));
        seen.grants[index].tokens = Some(tokens?);
        Some(())
    }

    /// The grant's tokens, refreshed if they are old. They outlive the revocation of their delegation.
    pub async fn tokens(&self, index: usize) -> Option<Tokens> {
        let old = self.seen().grants[index].tokens.clone()?;
        if self.now() < old.issued_at + 55 * MINUTE {
            return Some(old);
        }
        let key = (self.seen().grants[index].kind != GrantKind::SignIn).then_some(old.dpop_key);
        let fields = [("grant_type", "refresh_token"), ("refresh_token", &old.refresh)];
        let call = self.oauth("refresh", TOKEN_PATH, key, &fields).await;
        let (grant, tokens) = (&mut self.seen().grants[index], tokens_from(&call, old.dpop_key));
        grant.refreshes.push(call);
        grant.tokens = Some(tokens?);
        grant.tokens.clone()
    }

    /// A token with no delegation.
    pub async fn session(&self, sub: &str) -> Option<Tokens> {
        let fields = [
            ("grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"),
            ("assertion", &self.assertion(sub)),
        ];
        tokens_from(&self.oauth("session", TOKEN_PATH, Some(DPOP_KEY), &fields).await, DPOP_KEY)
    }
}
