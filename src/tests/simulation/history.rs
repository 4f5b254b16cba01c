//! One history: the objects, their alarm and the clock, and the choice of what happens next.

use std::any::type_name;

use serde_json::json;

use super::Tally;
use super::dice::Dice;
use super::model::Model;
use super::network::{Backend, Message};
use crate::clock::{DAY, HOUR, Instant, MINUTE};
use crate::company::Company;
use crate::error::{Code, Result};
use crate::jose::{Jws, PrivateKey, Signer, Unsigned, ready};
use crate::store::{MemoryStore, Tx, UseCase};
use crate::tests::world::World;
use crate::wake::{Fire, Work};

const MOVES: usize = 40;
/// Less than the three days for which an event is retried.
const STORMY_SECONDS: u64 = 2 * DAY;
/// Longer than any question or proposal of a history stays open.
const CALM_SECONDS: u64 = 2 * DAY;
const CUSTOMER_OBJECT: usize = 0;

/// The rest of a call, after an await. A crash loses it.
pub type Step<'a> = Box<dyn FnOnce(&mut History<'a>) + 'a>;

pub fn stamped(company: &Company, message: &Unsigned) -> Jws {
    ready(message.sign(&Stamp, &company.secrets.relationship_keys.current)).flatten().unwrap()
}

pub enum Waiting<'a> {
    Step(Step<'a>),
    /// It may still arrive when its sender has died or given up, and then nobody takes the answer.
    Message {
        message: Message,
        is_awaited: bool,
    },
}

pub struct History<'a> {
    pub world: &'a mut World,
    pub dice: Dice,
    pub model: Model,
    pub backend: Backend,
    pub waiting: Vec<Waiting<'a>>,
    /// From then on nothing fails.
    pub is_calm: bool,
    /// The Customer, then a Consent for each request.
    pub objects: Vec<MemoryStore>,
    /// The Customer's. As in the edge, only a transaction's `wake_at` and the end of an alarm set it.
    alarm: Option<Instant>,
    transactions: u64,
    tally: &'a mut Tally,
    is_traced: bool,
}

/// Real signatures would take most of the time, and the core's tests check them elsewhere.
struct Stamp;

impl Signer for Stamp {
    async fn sign(&self, _: &PrivateKey, _: &[u8]) -> Option<Vec<u8>> {
        Some(Vec::new())
    }
}

impl<'a> History<'a> {
    pub fn new(world: &'a mut World, tally: &'a mut Tally, seed: u64, is_traced: bool) -> Self {
        Self {
            world,
            dice: Dice(seed),
            model: Model::default(),
            backend: Backend::default(),
            waiting: Vec::new(),
            is_calm: false,
            objects: vec![MemoryStore::default()],
            alarm: None,
            transactions: 0,
            tally,
            is_traced,
        }
    }

    pub fn play(mut self) {
        let last_moment = self.now().plus_seconds(STORMY_SECONDS);
        for opening in [Self::ask, Self::decide, Self::poll] {
            opening(&mut self);
            self.finish_waiting();
        }
        for _ in 0..MOVES {
            self.make_a_move(last_moment);
            while !self.waiting.is_empty() && !self.dice.one_in(3) {
                self.go_on();
            }
        }
        self.calm_down();
        self.audit();
    }

    fn make_a_move(&mut self, last_moment: Instant) {
        match self.dice.below(100) {
            0..3 => self.ask(),
            3..8 => self.decide(),
            8..14 => self.poll(),
            14..32 => self.initiate(),
            32..36 => self.repeat_a_call(),
            36..46 => self.reply(),
            46..48 => self.cancel(),
            48..51 => self.revoke(),
            51..55 => self.request_an_operation(),
            55..67 => self.accept(),
            67..70 => self.counter(),
            70..75 => self.act_as_staff(),
            75..79 => self.crash(),
            79..90 => self.ring_if_due(),
            _ => self.pass_time(last_moment),
        }
    }

    pub fn now(&self) -> Instant {
        self.world.now
    }

    pub fn count(&mut self, what: &str) {
        *self.tally.entry(what.into()).or_default() += 1;
    }

    pub fn trace(&self, what: std::fmt::Arguments) {
        if self.is_traced {
            println!("{} {what}", self.now().rfc3339());
        }
    }

    pub fn sign(&self, message: &Unsigned) -> Jws {
        stamped(&self.world.company, message)
    }

    fn transact<T>(&mut self, object: usize, body: impl FnOnce(&mut Tx) -> Result<T>) -> Result<T> {
        self.transactions += 1;
        let (world, seed) = (&self.world, self.transactions.to_string());
        let (output, wake_at) = self.objects[object].transaction(|store| {
            let mut tx = Tx::new(&world.company, store, world.now, &seed);
            Ok((body(&mut tx)?, tx.wake_at))
        })?;
        if object == CUSTOMER_OBJECT {
            self.alarm = self.alarm.into_iter().chain(wake_at).min();
        }
        Ok(output)
    }

    pub fn run_in<U: UseCase>(&mut self, object: usize, use_case: U) -> Result<U::Output> {
        let result = self.transact(object, |tx| use_case.run(tx));
        let refusal = result.as_ref().err();
        self.trace(format_args!("{} {:?}", type_name::<U>(), refusal.map(|error| error.code)));
        self.count("transaction");
        if let Some(error) = refusal {
            assert_ne!(error.code, Code::ServerError, "{}", error.description);
            self.count(json!(error.code).as_str().unwrap());
        }
        result
    }

    pub fn run<U: UseCase>(&mut self, use_case: U) -> Result<U::Output> {
        self.run_in(CUSTOMER_OBJECT, use_case)
    }

    pub fn later(&mut self, step: impl FnOnce(&mut Self) + 'a) {
        self.waiting.push(Waiting::Step(Box::new(step)));
    }

    fn go_on(&mut self) {
        let index = self.dice.index(&self.waiting, |_| true).unwrap();
        match self.waiting.remove(index) {
            Waiting::Step(step) => step(self),
            Waiting::Message { message, is_awaited } => self.carry(message, is_awaited),
        }
    }

    fn finish_waiting(&mut self) {
        while !self.waiting.is_empty() {
            self.go_on();
        }
    }

    fn crash(&mut self) {
        self.trace(format_args!("crash"));
        self.count("crash");
        self.waiting.retain_mut(|waiting| match waiting {
            Waiting::Step(_) => false,
            Waiting::Message { is_awaited, .. } => {
                *is_awaited = false;
                true
            }
        });
    }

    /// Often to the very millisecond at which something ends. The alarm may be late.
    fn pass_time(&mut self, last_moment: Instant) {
        let now = self.now();
        let deadlines = self.model.deadlines();
        let next = match self.dice.below(8) {
            0..3 => self.alarm,
            3 | 4 => (self.dice.index(&deadlines, |deadline| *deadline > now))
                .map(|index| Instant(deadlines[index].0 - self.dice.below(2) as u64)),
            _ => Some(now.plus_seconds(self.dice.pick(&[1, 3, 11, 16, MINUTE, 5 * MINUTE, HOUR]))),
        };
        self.world.now = next.filter(|next| *next <= last_moment).unwrap_or(now).max(now);
        if !self.dice.one_in(3) {
            self.ring_if_due();
        }
    }

    fn ring_if_due(&mut self) {
        let now = self.now();
        if self.alarm.take_if(|alarm| *alarm <= now).is_none() {
            return;
        }
        let earliest = |history: &mut Self| {
            history.transact(CUSTOMER_OBJECT, |tx| tx.timers(1)).unwrap().pop()
        };
        while let Some(timer) = earliest(self) {
            if timer.due > now {
                self.alarm = Some(timer.due);
                break;
            }
            self.trace(format_args!("{:?} is due", timer.job));
            match self.run(Fire(timer)).unwrap() {
                Some(Work::Deliver(attempt)) => self.deliver(attempt),
                Some(Work::Operate(step)) => self.operate(step),
                Some(Work::SendEvent(event)) => self.send(Message::Event(event)),
                Some(Work::Announce(_) | Work::Errand(_)) => panic!("there is no conversation"),
                None => {}
            }
        }
    }

    /// Nobody calls any more: whatever is unfinished must end by the alarm alone.
    fn calm_down(&mut self) {
        self.is_calm = true;
        let end = self.now().plus_seconds(CALM_SECONDS);
        for _ in 0..1000 {
            self.finish_waiting();
            let Some(alarm) = self.alarm.filter(|alarm| *alarm <= end) else { return };
            self.world.now = self.now().max(alarm);
            self.ring_if_due();
        }
        panic!("the alarm never comes to rest");
    }
}
