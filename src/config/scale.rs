//! The settings for work across customers.

use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Agents {
    pub admit: Admission,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Admission {
    /// Every agent that was not blocked.
    #[default]
    All,
    /// Only the agents that were given the status `allowed`.
    Allowed,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Batches {
    /// How many first attempts all batches together may have open to one inbox host. Up to 200.
    pub max_open_per_host: u32,
}

impl Batches {
    /// The most calls that batches have open to all hosts together.
    pub(crate) const MAX_OPEN: u32 = 200;
}

impl Default for Batches {
    fn default() -> Self {
        Self { max_open_per_host: 16 }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Index {
    /// How many objects hold the lists, up to 256. Raise it at any time. Never lower it: the customers in
    /// the shards that are left out would be missing from the lists.
    pub shards: u32,
}

impl Default for Index {
    fn default() -> Self {
        Self { shards: 4 }
    }
}
