//! Whether each statement may follow those before it.

use serde_json::{Map, Value};
use sha2::{Digest as _, Sha256};

use super::reading::{Members as _, is_number, same};
use super::statement::Statement;
use super::verdict::require;
use super::{Failure, require_version_and_company};
use crate::proof::Kind;

pub const CLOSED_STATES: [&str; 4] = ["succeeded", "failed", "cancelled", "expired"];

/// The statements that have passed. No terms can follow an approval, so the latest terms are the
/// approved ones.
#[derive(Default)]
pub struct Chain<'a> {
    pub statements: Vec<Statement<'a>>,
    revisions: usize,
    approval: Option<&'static str>,
    /// Whether the company's review approved.
    review: Option<bool>,
    pub executed: bool,
    /// The position of the latest final statement, and the state after it.
    last_final: Option<(usize, &'static str)>,
}

impl<'a> Chain<'a> {
    /// The payload at seq 0.
    pub fn opening(&self) -> &Value {
        self.statements.first().map_or(&Value::Null, |first| &first.payload)
    }

    pub fn final_state(&self) -> Option<&'static str> {
        self.last_final.map(|(_, state)| state)
    }

    /// The revision and method of an approval that no review overruled.
    pub fn standing_approval(&self) -> Option<(usize, &'static str)> {
        self.approval.filter(|_| !self.denied()).map(|method| (self.revisions, method))
    }

    pub fn latest(&self, kind: Kind) -> Option<&Statement<'a>> {
        self.statements.iter().rfind(|statement| statement.kind == kind)
    }

    pub fn append(
        &mut self,
        next: Statement<'a>,
        company: &str,
        client_id: Option<&str>,
    ) -> Result<(), Failure> {
        require_version_and_company(&next.payload, company)?;
        self.require_link(&next.payload, client_id)?;
        let may_follow_outcome =
            matches!(next.kind, Kind::ReadBack | Kind::Correction | Kind::Revocation);
        require(self.last_final.is_none() || may_follow_outcome, "after_final")?;
        require(self.statements.is_empty() == (next.kind == Kind::Request), "order_violation")?;
        match next.kind {
            Kind::Request => {}
            Kind::Terms => self.terms(&next)?,
            Kind::Counter => self.counter(&next)?,
            Kind::UserApproval => self.user_approval(&next)?,
            Kind::CompanyReview => self.company_review(&next)?,
            Kind::Execution => self.execution(&next)?,
            Kind::ReadBack => self.read_back(&next)?,
            Kind::Outcome => self.outcome(&next)?,
            Kind::Correction => self.correction(&next)?,
            Kind::Revocation => self.revocation(&next)?,
        }
        self.statements.push(next);
        Ok(())
    }

    fn require_link(&self, payload: &Value, client_id: Option<&str>) -> Result<(), Failure> {
        let constant =
            |name| self.statements.is_empty() || same(payload.at(name), self.opening().at(name));
        let expected = client_id.is_none_or(|client_id| payload.at("aud") == client_id);
        require(constant("op"), "op_mismatch")?;
        require(constant("aud") && expected, "aud_mismatch")?;
        require(constant("user"), "user_mismatch")?;
        require(is_number(payload.at("seq"), self.statements.len()), "seq_error")?;
        let prev = payload.at("prev");
        let linked = self.statements.last().map_or(prev.is_null(), |last| *prev == last.digest);
        require(linked, "chain_broken")?;
        require(payload.at("body").is_object(), "bad_body")
    }

    fn terms(&mut self, next: &Statement) -> Result<(), Failure> {
        self.revisions += 1;
        let in_turn = is_number(next.body("revision"), self.revisions) && self.approval.is_none();
        require(in_turn, "revision_error")?;
        let mut seen = Map::new();
        let is_new = |name: &Value| {
            name.as_str().is_some_and(|name| seen.insert(name.to_owned(), Value::Null).is_none())
        };
        let distinct = next.body("read_back_terms").as_array().map(|all| all.iter().all(is_new));
        let review_stated = next.body("company_review_required").is_boolean();
        require(review_stated && distinct == Some(true), "bad_terms")
    }

    fn counter(&self, next: &Statement) -> Result<(), Failure> {
        require(self.approval.is_none(), "order_violation")?;
        let on_latest = self.revisions > 0 && is_number(next.body("base_revision"), self.revisions);
        require(on_latest, "revision_error")
    }

    fn user_approval(&mut self, next: &Statement) -> Result<(), Failure> {
        require(self.approval.is_none() && self.revisions > 0, "order_violation")?;
        require(is_number(next.body("revision"), self.revisions), "approval_not_latest_revision")?;
        require(self.cites_latest_terms(next), "approval_terms_mismatch")?;
        let method = one_of(next.body("method"), &["agent_asserted", "company_channel"]);
        self.approval = Some(method.ok_or(Failure::of("bad_approval_method"))?);
        let code = next.body("terms_digest").as_str().map(display_code);
        let shown = code.is_some_and(|code| *next.body("display_code") == code);
        require(shown || method != Some("company_channel"), "display_code_mismatch")
    }

    fn company_review(&mut self, next: &Statement) -> Result<(), Failure> {
        let due = self.approval.is_some() && !self.executed && self.review.is_none();
        require(due && self.cites_latest_terms(next), "order_violation")?;
        let decision = one_of(next.body("decision"), &["approved", "denied"]);
        self.review = Some(decision.ok_or(Failure::of("bad_decision"))? == "approved");
        Ok(())
    }

    fn execution(&mut self, next: &Statement) -> Result<(), Failure> {
        let cleared = self.review.unwrap_or(self.latest_terms("company_review_required") != true);
        require(self.approval.is_some() && !self.executed && cleared, "order_violation")?;
        self.executed = true;
        require(self.cites_latest_terms(next), "execution_terms_mismatch")
    }

    fn read_back(&self, next: &Statement) -> Result<(), Failure> {
        require(self.executed, "order_violation")?;
        let method = one_of(next.body("method"), &["system_read_back", "manual", "none"]);
        require(method.is_some() && next.body("matches_terms").is_boolean(), "bad_read_back")
    }

    fn outcome(&mut self, next: &Statement) -> Result<(), Failure> {
        require(self.revisions > 0, "order_violation")?;
        require(self.cites_latest_terms(next), "outcome_terms_mismatch")?;
        let state = state_of(next)?;
        require(!self.denied() || state == "failed", "outcome_after_denial")?;
        if state == "succeeded" {
            let read_back = self.latest(Kind::ReadBack);
            self.require_success(read_back, "succeeded_without_matching_read_back")?;
        }
        self.last_final = Some((self.statements.len(), state));
        Ok(())
    }

    fn correction(&mut self, next: &Statement) -> Result<(), Failure> {
        let since = self.since_final(next.body("corrects"))?;
        let state = state_of(next)?;
        if state == "succeeded" {
            let cited = since.iter().find(|statement| *next.body("read_back") == statement.digest);
            self.require_success(cited, "correction_without_read_back")?;
        }
        self.last_final = Some((self.statements.len(), state));
        Ok(())
    }

    fn revocation(&mut self, next: &Statement) -> Result<(), Failure> {
        self.since_final(next.body("revokes"))?;
        self.last_final = Some((self.statements.len(), "revoked"));
        Ok(())
    }

    /// The statements after the latest final one, which `cited` must be the digest of.
    fn since_final(&self, cited: &Value) -> Result<&[Statement<'a>], Failure> {
        match self.last_final.and_then(|(position, _)| self.statements.get(position..)) {
            Some([last_final, since @ ..]) if *cited == last_final.digest => Ok(since),
            _ => Err(Failure::of("order_violation")),
        }
    }

    fn require_success(
        &self,
        read_back: Option<&Statement>,
        unmatched: &'static str,
    ) -> Result<(), Failure> {
        let matching = read_back.filter(|it| it.is_matching_read_back());
        let observed = matching.ok_or(Failure::of(unmatched))?.body("observed");
        let names = self.latest_terms("read_back_terms").items();
        let is_observed = |name: &Value| name.as_str().is_some_and(|it| observed.get(it).is_some());
        require(!names.is_empty() && names.iter().all(is_observed), "read_back_incomplete")
    }

    fn latest_terms(&self, name: &str) -> &Value {
        self.latest(Kind::Terms).map_or(&Value::Null, |terms| terms.body(name))
    }

    fn cites_latest_terms(&self, next: &Statement) -> bool {
        is_number(next.body("revision"), self.revisions)
            && same(next.body("terms_digest"), self.latest_terms("terms_digest"))
    }

    fn denied(&self) -> bool {
        self.review == Some(false)
    }
}

pub fn one_of(value: &Value, words: &[&'static str]) -> Option<&'static str> {
    words.iter().copied().find(|word| value == word)
}

fn state_of(statement: &Statement) -> Result<&'static str, Failure> {
    let state = statement.body("state");
    one_of(state, &CLOSED_STATES).or(one_of(state, &["unknown"])).ok_or(Failure::of("bad_state"))
}

/// The six digits that a person compares when approving through the company's own channel.
pub fn display_code(terms_digest: &str) -> String {
    let [a, b, c, d, ..]: [u8; 32] = Sha256::digest(terms_digest).into();
    format!("{:06}", u32::from_be_bytes([a, b, c, d]) % 1_000_000)
}
