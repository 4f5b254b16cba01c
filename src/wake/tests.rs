use super::agenda::{Agenda, Turn, alarm_time, moved_alarm};
use super::connections::{Lane, Slot};
use crate::clock::{HOUR, Instant};
use crate::retry::LEASE_SECONDS;
use crate::store::{Job, MemoryStore, Store, Tx};
use crate::testing::company;

const NOW: Instant = Instant(1_800_000_000_000);

/// Takes turns until nothing can fire. Gives the jobs that fired, and adds to the count of turns.
fn ring(agenda: &mut Agenda, tx: &mut Tx, turns: &mut usize) -> Vec<(Job, Option<Slot>)> {
    let mut fired = Vec::new();
    loop {
        *turns += 1;
        match agenda.next_turn(tx).unwrap() {
            Turn::Fire(timer) => {
                tx.unschedule(timer.job.clone(), timer.due).unwrap();
                let slot = Lane::of(&timer.job).map(|lane| agenda.take_slot(lane, tx.now).unwrap());
                fired.push((timer.job, slot));
            }
            Turn::Passed | Turn::Unreadable => {}
            Turn::Finished => return fired,
        }
    }
}

#[test]
fn a_long_queue_behind_a_hanging_inbox_fires_in_order_in_linear_time() {
    const COUNT: u64 = 500;
    let (company, mut store) = (company(), MemoryStore::default());
    let tx = &mut Tx::new(&company, &mut store, NOW, "seed");
    let events: Vec<Job> = (0..COUNT).map(|n| Job::SendEvent(n.to_string())).collect();
    for (n, event) in (0..).zip(&events) {
        tx.schedule(Job::Deliver(format!("hanging.{n}")), Instant(n)).unwrap();
        tx.schedule(event.clone(), Instant(COUNT + n)).unwrap();
    }

    let (mut agenda, mut turns, mut sent) = (Agenda::default(), 0, Vec::new());
    while agenda.wake_at(tx).unwrap().unwrap() <= NOW {
        for (job, slot) in ring(&mut agenda, tx, &mut turns) {
            if let Job::SendEvent(_) = job {
                agenda.release(&slot.unwrap(), NOW);
                sent.push(job);
            }
        }
    }
    assert_eq!(sent, events);
    assert!(turns < 4 * events.len(), "{turns} turns");

    // The three posts to the inbox never report back, so their room lapses.
    tx.now = agenda.wake_at(tx).unwrap().unwrap();
    assert_eq!(tx.now, NOW.plus_seconds(LEASE_SECONDS));
    assert_eq!(ring(&mut agenda, tx, &mut turns).len(), 3);
}

#[test]
fn an_unreadable_timer_waits_and_hides_no_timer_that_is_set_before_it() {
    let (company, mut store) = (company(), MemoryStore::default());
    store.put("timer/newer", "not JSON").unwrap();
    let tx = &mut Tx::new(&company, &mut store, NOW, "seed");
    let mut agenda = Agenda::default();
    assert!(ring(&mut agenda, tx, &mut 0).is_empty());
    assert_eq!(agenda.wake_at(tx).unwrap(), Some(NOW.plus_seconds(HOUR)));

    tx.schedule(Job::Sweep, NOW).unwrap();
    agenda.note_timer(NOW);
    assert_eq!(tx.timers(2).unwrap().len(), 1);
    assert_eq!(ring(&mut agenda, tx, &mut 0).len(), 1);
}

#[test]
fn an_alarm_is_set_for_the_future_and_moved_only_earlier_unless_it_is_lost() {
    let (soon, later) = (NOW.plus_millis(1), NOW.plus_seconds(HOUR));
    assert_eq!(alarm_time(NOW, NOW), soon);
    assert_eq!(moved_alarm(later, NOW, NOW), Some(soon));
    assert_eq!(moved_alarm(soon, later, NOW), None);
    assert_eq!(moved_alarm(NOW, NOW, soon), None);
    assert_eq!(moved_alarm(NOW, later.plus_seconds(HOUR), later), Some(later.plus_millis(1)));
}
