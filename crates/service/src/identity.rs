//! Compares this deployment's sealing key and issuer with those that its data was stored under.

use serde_json::json;
use vxp_relationship::error::Result;
use vxp_relationship::identity::{Change, Identity, ReadIdentity, RecordIdentity};

use crate::deployment::Edge;

impl Edge {
    /// Refuses with 503 if the sealing key has changed. After one match, this isolate skips the check.
    pub async fn require_sealing_key(&self) -> Result<()> {
        let current = Identity::of(&self.company);
        if self.remembered_identity().is_some_and(|it| current.require_key_of(&it).is_ok()) {
            return Ok(());
        }
        let Some(recorded) = self.read_identity().await? else { return Ok(()) };
        current.require_key_of(&recorded).inspect_err(|refusal| {
            self.log().error("misconfigured", json!({"cause": refusal.description}));
        })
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
