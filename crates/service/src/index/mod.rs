//! The index's shards, in SQL, and the merging of their answers.

mod agents;
mod backlog;
mod search;
mod stats;
mod tables;
mod update;

pub use agents::{Agent, AgentPage, CountAgents};
pub use backlog::CountBacklog;
pub use stats::{CountRequests, Grouping, Stats};
pub use update::ForgetCustomer;
