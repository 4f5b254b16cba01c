//! What an agent asks for, accepts and counters, before an operation is executed.

pub mod held;
pub mod proposal;
pub mod request;
