//! Compares this deployment's sealing key, jurisdiction and issuer with those that its data was stored under.

use futures_util::future::try_join_all;
use serde_json::json;
use vxp_relationship::error::Result;
use vxp_relationship::identity::{
    Change, HoldsRecords, Identity, ReadIdentity, RecordIdentity, jurisdiction_changed,
};

use crate::deployment::Edge;

impl Edge {
    /// Refuses with 503 if the sealing key or the jurisdiction has changed. After one match, this isolate
    /// skips the check.
    pub async fn require_same_objects(&self) -> Result<()> {
        let current = Identity::of(&self.company);
        if self.remembered_identity().is_some_and(|it| current.require_same_objects(&it).is_ok()) {
            return Ok(());
        }
        let verdict = match self.read_identity().await? {
            Some(recorded) => current.require_same_objects(&recorded),
            None if self.has_data_outside_jurisdiction().await? => Err(jurisdiction_changed(None)),
            None => Ok(()),
        };
        verdict.inspect_err(|refusal| {
            self.log().error("misconfigured", json!({"cause": refusal.description}));
        })
    }

    /// Release 0.1 recorded no identity. Its Guards show that it has customers, since they keep an agent's
    /// keys for as long as its delegations last.
    async fn has_data_outside_jurisdiction(&self) -> Result<bool> {
        if self.jurisdiction().is_none() || self.isolate.is_new_deployment.get() {
            return Ok(false);
        }
        let asked = self.guards_outside_jurisdiction().map(|guard| guard.ask(&HoldsRecords));
        let has_data = try_join_all(asked).await?.contains(&true);
        self.isolate.is_new_deployment.set(!has_data);
        Ok(has_data)
    }

    /// A warning, if the issuer has changed.
    pub async fn issuer_change(&self) -> Result<Option<String>> {
        let current = Identity::of(&self.company);
        if self.remembered_identity().as_ref() == Some(&current) {
            return Ok(None);
        }
        Ok(self.read_identity().await?.and_then(|recorded| current.issuer_change_from(&recorded)))
    }

    pub fn remembered_identity(&self) -> Option<Identity> {
        self.isolate.recorded_identity.borrow().clone()
    }

    /// Called by a customer's object that holds data, which shows that the key in use is that data's.
    /// A failure is only logged: the call's own work is done, and the next one tries again.
    pub async fn record_first_identity(&self) {
        if let Err(error) = self.record_identity(None).await {
            self.log().failure("background_work_failed", &error, json!({}));
        }
    }

    pub async fn record_identity(&self, accepted: Option<Change>) -> Result<()> {
        let call = RecordIdentity { current: Identity::of(&self.company), accepted };
        let recorded = self.identity_guard().ask(&call).await?;
        self.isolate.recorded_identity.replace(Some(recorded));
        Ok(())
    }

    async fn read_identity(&self) -> Result<Option<Identity>> {
        let recorded = self.identity_guard().ask(&ReadIdentity).await?;
        self.isolate.recorded_identity.replace(recorded.clone());
        Ok(recorded)
    }
}
