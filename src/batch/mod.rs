//! Batches. One object holds them all and paces them together. Each item passes R6 in its own customer's
//! object, under an idempotency key, so asking again after a crash has no second effect.

pub mod create;
pub mod item;
pub mod pace;
pub mod record;
pub mod shapes;
pub mod upkeep;
