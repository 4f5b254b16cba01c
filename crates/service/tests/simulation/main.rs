//! Random histories of one customer, played through the real flows on a platform that fails as
//! Cloudflare can, and judged by a model that shares no rule with the product.
//!
//! `moves` call the product over HTTP, `peers` answer its posts, and both write down what they have
//! `seen`. The `model` judges that once all is at rest.
//!
//! `VXP_HISTORIES` sets how many are run. `VXP_SKIP` leaves out the first ones, to go on with a run
//! that was stopped. `VXP_SEED` runs that one alone, and prints a trace.

#![allow(clippy::expect_used, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

mod company;
mod dice;
mod history;
mod model;
mod moves;
mod peers;
mod platform;
mod seen;
mod world;

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{iter, panic, thread};

/// With glibc's allocator, a fifth of a run's time goes to allocating.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// An unoptimized build runs these in seconds. `npm test` asks for more.
const DEFAULT_HISTORIES: u64 = 100;
/// This many reach everything in [`MUST_HAPPEN`].
const THOROUGH_HISTORIES: u64 = 2000;
/// A million histories take hours, so a run says how far it is.
const PROGRESS_EVERY: u64 = 20_000;

/// If the histories stopped reaching one of these, they would prove little.
const MUST_HAPPEN: &[&str] = &[
    "crash",
    "misconfigured",
    "lost call",
    "dropped work",
    "late alarm",
    "redelivery",
    "hint",
    "send: repeat",
    "send: idempotency_key_reused",
    "send: relationship_limit_exceeded",
    "send: relationship_revoked",
    "send: relationship_expired",
    "reply: already_answered",
    "reply: alert_expired",
    "hold: ok",
    "item: accepted",
    "item: cancelled",
    "item: relationship_limit_exceeded",
    "all expired",
    "decide: lost",
    "counter: ok",
    "review: ok",
    "settle: ok",
    "erase: ok",
    "erase: operation_unsettled",
    "delivery: entregado",
    "delivery: fallido",
    "question: answered",
    "question: expired",
    "question: revoked",
    "question: undeliverable",
    "question: cancelled",
    "operation: succeeded",
    "operation: not_applied",
    "operation: waiting_human",
    "poppy: relationship_agreement",
    "poppy: company_request",
    "poppy: reply_receipt",
    "poppy: reply_error",
];

/// How often each thing happened.
type Tally = BTreeMap<String, u64>;

fn add(total: &mut Tally, more: Tally) {
    for (what, count) in more {
        *total.entry(what).or_default() += count;
    }
}

fn setting(name: &str) -> Option<u64> {
    let text = std::env::var(name).ok()?;
    Some(text.trim().parse().unwrap_or_else(|_| panic!("{name} must be a whole number")))
}

/// It stops at the first failure of any thread.
fn play(seeds: impl Iterator<Item = u64>, has_failed: &AtomicBool) -> Tally {
    let mut tally = Tally::new();
    for seed in seeds.take_while(|_| !has_failed.load(Ordering::Relaxed)) {
        let Ok(more) = panic::catch_unwind(|| history::play(seed, false)) else {
            has_failed.store(true, Ordering::Relaxed);
            let command = "cargo test -p vxp-service --test simulation every_history";
            eprintln!("Replay it with: VXP_SEED={seed} {command} -- --nocapture");
            break;
        };
        add(&mut tally, more);
        if (seed + 1) % PROGRESS_EVERY == 0 {
            println!("{} histories so far", seed + 1);
        }
    }
    tally
}

#[test]
fn every_history_keeps_the_invariants() {
    if let Some(seed) = setting("VXP_SEED") {
        history::play(seed, true);
        return;
    }
    let histories = setting("VXP_HISTORIES").unwrap_or(DEFAULT_HISTORIES);
    let skipped = setting("VXP_SKIP").unwrap_or(0);
    let seeds = Mutex::new(skipped..histories);
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let (mut tally, has_failed) = (Tally::new(), AtomicBool::new(false));
    thread::scope(|scope| {
        let shares = (0..cores).map(|_| iter::from_fn(|| seeds.lock().unwrap().next()));
        let players: Vec<_> = shares.map(|it| scope.spawn(|| play(it, &has_failed))).collect();
        players.into_iter().for_each(|player| add(&mut tally, player.join().unwrap()));
    });
    assert!(!has_failed.into_inner(), "a history broke an invariant");
    let played = histories.saturating_sub(skipped);
    println!("{played} histories: {tally:?}");
    for what in MUST_HAPPEN.iter().filter(|_| played >= THOROUGH_HISTORIES) {
        assert!(tally.contains_key(*what), "no history reached {what}");
    }
}

#[test]
fn a_seed_plays_the_same_history_every_time() {
    let play_some = || (0..5).map(|seed| history::play(seed, false)).collect::<Vec<_>>();
    assert_eq!(play_some(), play_some());
}
