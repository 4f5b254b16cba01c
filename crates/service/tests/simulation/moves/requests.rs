//! The company's requests, and the agent's answers to its questions.

use serde_json::{Value, json};

use crate::company::{CUSTOMER, NOTICE, ORDER, PROPOSAL, QUESTION};
use crate::peers::agent::PERSON;
use crate::platform::{DAY, HOUR, MINUTE, SECOND};
use crate::seen::{LOST, Reply, Request, text, time};
use crate::world::{World, company_request};

pub fn body_of(number: usize, request: Request) -> Value {
    let owner = if request.is_own_target { CUSTOMER } else { "someone else" };
    let mut body = json!({"action": request.action, "target": {"id": ORDER, "customer_id": owner}});
    match request.action {
        PROPOSAL => body["parameters"] = json!({"request": number}),
        _ => body["summary"] = number.to_string().into(),
    }
    if request.action == QUESTION {
        body["expires_in"] = request.expires_in_seconds.into();
    }
    body
}

impl World {
    /// The output is the new request's number.
    pub fn new_request(&self) -> usize {
        let (dice, number) = (self.dice(), self.seen().requests.len());
        let grant = dice.index(&self.seen().grants, |grant| grant.relationship.is_some());
        self.seen().requests.push(Request {
            idempotency_key: if dice.one_in(15) { dice.below(number + 1) } else { number },
            grant: grant.filter(|_| !dice.one_in(4)),
            action: dice.pick(&[QUESTION, QUESTION, QUESTION, PROPOSAL, PROPOSAL, NOTICE]),
            is_own_target: !dice.one_in(15),
            expires_in_seconds: dice.pick(&[5 * SECOND, MINUTE, HOUR, DAY]) / SECOND,
            is_in_batch: false,
        });
        number
    }

    pub async fn send_new(&self) -> Option<()> {
        self.send(self.new_request()).await
    }

    pub async fn send_again(&self) -> Option<()> {
        let number = self.dice().index(&self.seen().requests, |it| !it.is_in_batch)?;
        self.send(number).await
    }

    async fn send(&self, number: usize) -> Option<()> {
        let request = self.seen().requests[number];
        let relationship = request.grant.and_then(|it| self.seen().grants[it].relationship.clone());
        let path = match relationship {
            Some(relationship) => format!("/relationships/{}/requests", relationship.id),
            None => format!("/customers/{CUSTOMER}/requests"),
        };
        let mut http = company_request("POST", &path, &body_of(number, request));
        http.headers.push(("idempotency-key", request.idempotency_key.to_string()));
        if self.dice().one_in(3) {
            http.headers.push(("prefer", "respond-async".into()));
        }
        let mut call = self.call("send", http).await;
        if call.body["error_description"].as_str().is_some_and(|it| it.contains("may have arrived"))
        {
            call.outcome = LOST.into();
        }
        if call.status == 200 {
            self.platform.count("send: repeat");
        }
        self.seen().deadlines.extend(call.body.get("created_at").map(|at| time(at) + DAY));
        self.seen().sends.push((number, call));
        Some(())
    }

    pub async fn cancel(&self) -> Option<()> {
        let index = self.dice().index(&self.seen().sends, |(_, call)| call.is_ok())?;
        let record = self.seen().sends[index].1.body.clone();
        let path = format!("/outbox/{}/cancel", text(&record["outbox_id"]));
        let call = self.as_company("cancel", "POST", &path, Value::Null).await;
        self.seen().cancellations.push((record, call));
        Some(())
    }

    pub async fn reply(&self) -> Option<()> {
        let is_question = |claims: &Value| claims["action"] == QUESTION;
        let index = self.dice().index(&self.seen().inbox, is_question)?;
        let claims = self.seen().inbox[index].clone();
        let decision = self.dice().pick(&["confirm", "confirm", "block", "block", "maybe"]);
        if claims["sub"] != PERSON {
            return self.reply_in_conversation(claims, decision).await;
        }
        let is_from_stranger = self.dice().one_in(10);
        let grant = self.seen().grant_of(&claims["rel"]).filter(|_| !self.dice().one_in(4));
        let tokens = match grant {
            _ if is_from_stranger => self.session("another person").await?,
            Some(grant) => self.tokens(grant).await?,
            None => self.session(PERSON).await?,
        };
        let path = format!("/relationships/{}/replies", text(&claims["rel"]));
        let body = json!({"alert_id": claims["content"]["alert_id"], "decision": decision});
        let call = self.as_agent("reply", &tokens, "POST", &path, body).await;
        self.seen().replies.push(Reply { claims, decision, is_from_stranger, call });
        Some(())
    }
}
