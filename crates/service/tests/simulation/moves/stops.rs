//! The moves that take authority back.

use serde_json::Value;

use crate::company::CUSTOMER;
use crate::seen::{Call, LOST, Stop};
use crate::world::World;

impl World {
    pub async fn stop(&self) -> Option<()> {
        match self.dice().below(8) {
            0..3 => self.revoke_relationship().await,
            3 | 4 => self.revoke_delegation().await,
            _ => self.stop_everything().await,
        }
    }

    /// The stop comes between a decision, which may have been cut short, and the agent's poll.
    pub async fn stop_during_consent(&self) -> Option<()> {
        let grant = self.ask().await?;
        self.decide(grant).await;
        self.platform.executor.sleep(1).await;
        self.stop_everything().await;
        self.platform.executor.sleep(1).await;
        self.poll(grant).await
    }

    async fn delete(&self, name: &str, path: &str) -> Call {
        self.as_company(name, "DELETE", path, Value::Null).await
    }

    fn note_stop(&self, stop: Stop, call: Call) -> Option<()> {
        self.seen().stops.push((stop, call));
        Some(())
    }

    async fn revoke_relationship(&self) -> Option<()> {
        let grant = self.dice().index(&self.seen().grants, |it| it.relationship.is_some())?;
        let id = self.seen().grants[grant].relationship.clone()?.id;
        let path = format!("/relationships/{id}");
        let call = match self.dice().below(3) {
            0 => self.delete("revoke", &path).await,
            1 => self.delete("revoke", &format!("/customers/{CUSTOMER}{path}")).await,
            _ => {
                self.as_agent("revoke", &self.tokens(grant).await?, "DELETE", &path, Value::Null)
                    .await
            }
        };
        self.note_stop(Stop::Relationship(grant), call)
    }

    async fn revoke_delegation(&self) -> Option<()> {
        let grant = self.dice().index(&self.seen().grants, |it| it.delegation_id.is_some())?;
        let path = format!("/delegations/{}", self.seen().grants[grant].delegation_id.clone()?);
        let call = match self.dice().below(3) {
            0 => self.delete("revoke", &path).await,
            1 => {
                let token = self.seen().grants[grant].tokens.clone()?.refresh;
                self.oauth("revoke", "/oauth/revoke", None, &[("token", &token)]).await
            }
            _ => {
                let path = format!("/customers/{CUSTOMER}{path}?whole_agent=true");
                let mut call = self.delete("disconnect", &path).await;
                // An erasure can come between the stop and the reading of its result.
                if call.status == 404 {
                    call.outcome = LOST.into();
                }
                return self.note_stop(Stop::WholeAgent, call);
            }
        };
        self.note_stop(Stop::Delegation(grant), call)
    }

    async fn stop_everything(&self) -> Option<()> {
        let customer = format!("/customers/{CUSTOMER}");
        if self.dice().one_in(2) {
            let call = self.delete("revoke all", &format!("{customer}/relationships")).await;
            return self.note_stop(Stop::AllRelationships, call);
        }
        self.note_stop(Stop::Erasure, self.delete("erase", &customer).await)
    }
}
