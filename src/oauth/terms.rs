//! What a relationship allows: as asked, as capped by the company (R1), as narrowed by the person.

use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::error::{Code, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct Limits {
    pub max_per_day: u32,
    pub duration_seconds: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Terms {
    pub actions: Vec<String>,
    pub limits: Limits,
}

/// Limits of which either may be left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(deny_unknown_fields)]
pub struct SomeLimits {
    #[cfg_attr(feature = "schema", schemars(range(min = 1)))]
    pub max_per_day: Option<u64>,
    #[cfg_attr(feature = "schema", schemars(range(min = 1)))]
    pub duration_seconds: Option<u64>,
}

impl Terms {
    /// R1: only published actions. Limits above the ceilings are lowered, not refused.
    pub fn asked(config: &Config, actions: &[String], limits: SomeLimits) -> Result<Self> {
        let refuse = |cause: String| Err(Code::InvalidAuthorizationDetails.because(cause));
        if actions.is_empty() {
            return refuse("a relationship needs at least one action".into());
        }
        if let Some(unknown) = actions.iter().find(|action| config.action(action).is_none()) {
            return refuse(format!("{unknown} is not among company_initiated_actions"));
        }
        let max_per_day = limits.max_per_day.unwrap_or(config.defaults.max_per_day.into());
        let duration_seconds = limits.duration_seconds.unwrap_or(config.defaults.duration_seconds);
        if max_per_day == 0 || duration_seconds == 0 {
            return refuse(
                "limits.max_per_day and limits.duration_seconds must be 1 or more".into(),
            );
        }
        let limits = Limits {
            max_per_day: u32::try_from(max_per_day)
                .unwrap_or(u32::MAX)
                .min(config.ceilings.max_per_day),
            duration_seconds: duration_seconds.min(config.ceilings.duration_seconds),
        };
        Ok(Self { actions: distinct(actions), limits })
    }

    /// Applies R1 again, since the configuration may have changed. Gives `None` if no action is left.
    pub(crate) fn within(&self, config: &Config) -> Option<Self> {
        let mut actions = self.actions.clone();
        actions.retain(|action| config.action(action).is_some());
        let limits = SomeLimits {
            max_per_day: Some(self.limits.max_per_day.into()),
            duration_seconds: Some(self.limits.duration_seconds),
        };
        Self::asked(config, &actions, limits).ok()
    }

    /// The person may allow less than was asked, never more. What they leave out stays as asked.
    pub fn narrowed(&self, actions: Option<&[String]>, limits: SomeLimits) -> Result<Self> {
        let actions = actions.unwrap_or(&self.actions);
        if actions.is_empty() || actions.iter().any(|action| !self.actions.contains(action)) {
            return Err(Code::InvalidRequest.because(
                "relationship.actions: must be one or more of the actions that were asked for",
            ));
        }
        let Limits { max_per_day, duration_seconds } = self.limits;
        let limits = Limits {
            max_per_day: at_most("max_per_day", limits.max_per_day, max_per_day)?,
            duration_seconds: at_most(
                "duration_seconds",
                limits.duration_seconds,
                duration_seconds,
            )?,
        };
        Ok(Self { actions: distinct(actions), limits })
    }
}

fn at_most<T>(field: &str, chosen: Option<u64>, asked: T) -> Result<T>
where
    T: Copy + Ord + TryFrom<u64> + std::fmt::Display,
{
    let Some(chosen) = chosen else { return Ok(asked) };
    T::try_from(chosen).ok().filter(|value| chosen > 0 && *value <= asked).ok_or_else(|| {
        Code::InvalidRequest
            .because(format!("relationship.limits.{field}: must be from 1 to {asked}"))
    })
}

/// Each name once, in the order given.
pub(crate) fn distinct(names: &[String]) -> Vec<String> {
    let mut seen = std::collections::BTreeSet::new();
    names.iter().filter(|name| seen.insert(*name)).cloned().collect()
}
