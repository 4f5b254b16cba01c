//! This isolate's copy of the keys, the agents' statuses and the pause.

use std::rc::Rc;

use serde_json::json;
use vxp_relationship::admin::keys::{ApiKey, NoteKeyUse, Power, invalid_key};
use vxp_relationship::admin::{ReadControls, Snapshot};
use vxp_relationship::clock::{Instant, MINUTE};
use vxp_relationship::context::Controls;
use vxp_relationship::error::Result;

use crate::deployment::Edge;

/// How far the clocks of two of Cloudflare's machines may differ.
const CLOCK_SKEW_SECONDS: u64 = 2;

#[derive(Clone)]
pub struct ControlsCopy {
    /// When the read began, so that a slow one does not make an old copy look new.
    asked_at: Instant,
    changes: u64,
    controls: Rc<Controls>,
    keys: Rc<[ApiKey]>,
}

impl Edge {
    fn fresh_copy(&self) -> Option<ControlsCopy> {
        let copy = self.isolate.controls.borrow().clone()?;
        (self.now() < copy.asked_at.plus_seconds(Controls::FRESH_SECONDS)).then_some(copy)
    }

    async fn read_copy(&self) -> Result<ControlsCopy> {
        let asked_at = self.now();
        let Snapshot { changes, controls, keys } =
            self.controls_object().ask(&ReadControls).await?;
        if self.fresh_copy().is_none_or(|held| held.changes <= changes) {
            let copy =
                ControlsCopy { asked_at, changes, controls: Rc::new(controls), keys: keys.into() };
            self.isolate.controls.replace(Some(copy));
        }
        self.fresh_copy().ok_or_else(Controls::unreadable)
    }

    /// The controls, if this isolate has read them lately.
    pub fn known_controls(&self) -> Option<Rc<Controls>> {
        self.fresh_copy().map(|copy| copy.controls)
    }

    pub async fn controls(&self) -> Result<Rc<Controls>> {
        match self.known_controls() {
            Some(controls) => Ok(controls),
            None => Ok(self.read_copy().await?.controls),
        }
    }

    /// Reads the controls for the transactions that follow. If that fails, those that need them refuse.
    pub async fn load_controls(&self) {
        if let Err(error) = self.controls().await {
            self.log().failure("controls_unreadable", &error, json!({}));
        }
    }

    /// Makes a change that was just stored hold in this isolate at once.
    pub async fn reload_controls(&self) {
        if self.read_copy().await.is_err() {
            self.isolate.controls.take();
        }
    }

    pub async fn require_admitted(&self, client_id: &str) -> Result<()> {
        self.controls().await?.require_admitted(&self.company.config, client_id)
    }

    pub async fn power_of(&self, key: &str) -> Result<Power> {
        if let Some(power) = Power::of_secret(&self.company, key) {
            return Ok(power);
        }
        let made_at = ApiKey::made_at(&self.company, key).ok_or_else(invalid_key)?;
        let may_lack_it =
            |copy: &ControlsCopy| copy.asked_at <= made_at.plus_seconds(CLOCK_SKEW_SECONDS);
        let copy = match self.fresh_copy() {
            Some(copy) if !may_lack_it(&copy) => copy,
            _ => self.read_copy().await?,
        };
        let power =
            ApiKey::find(&copy.keys, key, self.now()).ok_or_else(invalid_key)?.power.clone();
        self.note_use(&power.key_id)?;
        Ok(power)
    }

    fn note_use(&self, key_id: &str) -> Result<()> {
        let noted_at = self.isolate.key_uses.borrow().get(key_id).copied();
        if noted_at.is_some_and(|at| self.now() < at.plus_seconds(MINUTE)) {
            return Ok(());
        }
        self.isolate.key_uses.borrow_mut().insert(key_id.into(), self.now());
        self.in_background(self.controls_object().ask(&NoteKeyUse(key_id.into())))
    }
}
