//! The authorization server: who the agent is, what it asks for, and its tokens.

pub mod details;
