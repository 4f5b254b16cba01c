//! Proposals from either side: accepted, countered, reviewed and settled.

use serde_json::{Value, json};

use crate::company::{CAPABILITY, ORDER};
use crate::seen::{Grant, GrantKind, Origin, Proposal, Response, Tokens, time};
use crate::world::World;

impl World {
    async fn any_native_tokens(&self) -> Option<(usize, Tokens)> {
        let has_some = |it: &Grant| it.tokens.is_some() && it.kind != GrantKind::SignIn;
        let grant = self.dice().index(&self.seen().grants, has_some)?;
        Some((grant, self.tokens(grant).await?))
    }

    /// Any answer that shows an operation tells the agent its latest revision.
    fn note_view(&self, index: usize, view: &Value) {
        let (seen, shown) = (&mut *self.seen(), &view["proposal"]);
        let Some(revision) = shown["revision"].as_u64() else { return };
        let (day, proposal) = (shown["terms"]["day"].as_u64().unwrap(), &mut seen.proposals[index]);
        assert_eq!(
            *proposal.days.entry(revision).or_insert(day),
            day,
            "a revision's terms changed"
        );
        proposal.expiries.insert(revision, time(&shown["expires_at"]));
        seen.deadlines.push(time(&shown["expires_at"]));
    }

    pub async fn request_an_operation(&self) -> Option<()> {
        let (grant, tokens) = self.any_native_tokens().await?;
        let body = json!({"operation": CAPABILITY, "target": {"order_ref": ORDER}});
        let call = self.as_agent("request", &tokens, "POST", "/requests", body).await;
        if call.body["operation_id"].is_string() {
            let index = self.seen().proposals.len();
            let proposal = Proposal::new(&call.body["operation_id"], Origin::Agent { grant });
            self.seen().proposals.push(proposal);
            self.note_view(index, &call.body);
        }
        self.seen().agent_requests.push((grant, call));
        Some(())
    }

    /// To the latest revision that the agent knows, or to the first.
    async fn respond(&self, verb: &str, body: Value) -> Option<(usize, Response)> {
        let index = self.dice().index(&self.seen().proposals, |_| true)?;
        let (grant, tokens) = self.any_native_tokens().await?;
        let latest = *self.seen().proposals[index].days.keys().last()?;
        let revision = self.dice().pick(&[1, latest, latest]);
        let id = self.seen().proposals[index].operation_id.clone();
        let path = format!("/proposals/prop_{id}_r{revision}/{verb}");
        let call = self.as_agent(verb, &tokens, "POST", &path, body).await;
        self.note_view(index, &call.body);
        Some((index, Response { revision, grant, call }))
    }

    pub async fn accept(&self) -> Option<()> {
        let (index, response) = self.respond("accept", json!({"approved_by": "user"})).await?;
        self.seen().proposals[index].accepts.push(response);
        Some(())
    }

    pub async fn counter(&self) -> Option<()> {
        let (index, response) = self.respond("counter", json!({"proposed_terms": {}})).await?;
        self.seen().proposals[index].counters.push(response);
        Some(())
    }

    /// Staff may act on an operation that does not wait for them, and may do so twice.
    pub async fn act_as_staff(&self) -> Option<()> {
        let index = self.dice().index(&self.seen().proposals, |it| !it.accepts.is_empty())?;
        let path = format!("/operations/{}", self.seen().proposals[index].operation_id);
        if self.dice().one_in(3) {
            let outcome = self.dice().pick(&["succeeded", "failed"]);
            let body = json!({"outcome": outcome});
            let call = self.as_company("settle", "POST", &format!("{path}/settle"), body).await;
            self.seen().proposals[index].write_offs.extend((outcome == "failed").then_some(call));
            return Some(());
        }
        let shown = self.as_company("look", "GET", &path, Value::Null).await;
        let digest = shown.body.get("terms_digest")?;
        let decision = self.dice().pick(&["approved", "approved", "approved", "denied"]);
        let body = json!({"decision": decision, "terms_digest": digest, "role": "clerk"});
        let call = self.as_company("review", "POST", &format!("{path}/review"), body).await;
        self.seen().proposals[index].approvals.extend((decision == "approved").then_some(call));
        Some(())
    }
}
