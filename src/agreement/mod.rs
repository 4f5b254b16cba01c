//! What the company and the agent both hold: the signed messages, and the count of the daily limit.

pub mod allowance;
pub mod claims;
