//! Random histories of one customer, on a virtual clock, judged by a model that shares no rule with
//! the product. A call's steps are interleaved with other calls, timers, crashes and lost messages.
//!
//! `VXP_HISTORIES` sets how many are run. `VXP_SEED` runs that one alone, and prints each transaction.

mod audit;
mod consent;
mod dice;
mod history;
mod model;
mod network;
mod operations;
mod requests;

use std::collections::BTreeMap;
use std::thread;

use super::world::World;
use history::History;

/// An unoptimized build runs these in seconds. `npm test` asks for more.
const DEFAULT_HISTORIES: u64 = 500;

/// If the histories stopped reaching one of these, they would prove little.
const MUST_HAPPEN: [&str; 17] = [
    "crash",
    "redelivery",
    "repeat",
    "relationship_limit_exceeded",
    "relationship_revoked",
    "relationship_expired",
    "already_answered",
    "entregado",
    "fallido",
    "answered",
    "expired",
    "revoked",
    "undeliverable",
    "cancelled",
    "succeeded",
    "not_applied",
    "waiting_human",
];

type Tally = BTreeMap<String, u64>;

fn setting(name: &str) -> Option<u64> {
    let text = std::env::var(name).ok()?;
    Some(text.trim().parse().unwrap_or_else(|_| panic!("{name} must be a whole number")))
}

struct SeedOnFailure(u64);

impl Drop for SeedOnFailure {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("Replay it with: VXP_SEED={} cargo test simulation -- --nocapture", self.0);
        }
    }
}

fn play(seeds: impl Iterator<Item = u64>, is_traced: bool) -> Tally {
    let (mut world, mut tally) = (World::new(), Tally::new());
    let start = world.now;
    for seed in seeds {
        let _named = SeedOnFailure(seed);
        world.now = start;
        History::new(&mut world, &mut tally, seed, is_traced).play();
    }
    tally
}

#[test]
fn every_history_keeps_the_invariants() {
    if let Some(seed) = setting("VXP_SEED") {
        play(seed..=seed, true);
        return;
    }
    let histories = setting("VXP_HISTORIES").unwrap_or(DEFAULT_HISTORIES);
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let shares = (0..cores as u64).map(|first| (first..histories).step_by(cores));
    let players: Vec<_> = shares.map(|seeds| thread::spawn(|| play(seeds, false))).collect();
    let mut tally = Tally::new();
    for (what, count) in players.into_iter().flat_map(|player| player.join().unwrap()) {
        *tally.entry(what).or_default() += count;
    }
    println!("{histories} histories: {tally:?}");
    for what in MUST_HAPPEN.into_iter().filter(|_| histories >= DEFAULT_HISTORIES) {
        assert!(tally.contains_key(what), "no history reached {what}");
    }
}

#[test]
fn a_seed_plays_the_same_history_wherever_it_comes() {
    let mut apart = play(7..8, false);
    for (what, count) in play(8..9, false) {
        *apart.entry(what).or_default() += count;
    }
    assert_eq!(play(7..9, false), apart);
}
