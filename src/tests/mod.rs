//! The company's rules, run natively on stores in memory and a clock that the test moves.

mod authorization;
mod backend;
mod capacity;
mod configuration;
mod delivery;
mod expiry;
mod gate;
mod last_checks;
mod operations;
mod reserve;
mod retention;
mod scale;
mod spending;
mod terms;
mod world;

use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run.
fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(2027), failure_persistence: None, ..Config::default() }
}
