//! One object's records, and the transaction that a use case runs in.

mod controls;
mod expiring;
mod jobs;
pub(crate) mod marks;
mod memory;
mod page;
mod shaped;
mod timers;
mod walk;
mod window;

use std::ops::Range;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::clock::Instant;
use crate::company::Company;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::jose::base64url;
use crate::json::parse_own;
pub use crate::released::store::*;
pub(crate) use expiring::Expiring;
pub use memory::MemoryStore;
pub(crate) use page::MAX_PAGE_BYTES;
pub use page::{Page, PageRequest};
#[doc(hidden)]
pub use shaped::Shaped;
pub use timers::{Hint, Job, Timer};
pub(crate) use walk::{BATCH, Batch};
#[doc(hidden)]
pub use window::Window;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Ascending,
    Descending,
}

/// An ordered map of text. The host makes each use case atomic: all of its writes last, or none.
pub trait Store {
    fn get(&self, key: &str) -> Result<Option<String>>;
    fn put(&mut self, key: &str, value: &str) -> Result<()>;
    fn delete(&mut self, key: &str) -> Result<()>;
    /// Keys and values, in byte order of the keys.
    fn scan(&self, keys: Range<&str>, order: Order, limit: usize) -> Result<Vec<(String, String)>>;
    fn size_in_bytes(&self) -> Result<u64>;
}

/// Stored as JSON under `KIND/key`. A new member needs a default, so that older records still open.
pub trait Record: Serialize + DeserializeOwned {
    const KIND: &'static str;
    /// Whether each change is marked for the index.
    #[doc(hidden)]
    const IS_INDEXED: bool = false;
}

/// One step of the protocol in one object. An `Err` undoes its writes.
pub trait UseCase {
    type Output;

    fn run(self, tx: &mut Tx) -> Result<Self::Output>;
}

pub struct Tx<'a> {
    pub company: &'a Company,
    pub now: Instant,
    store: &'a mut dyn Store,
    seed: &'a str,
    draws: u32,
    /// The earliest timer that this transaction set. The host must wake the object by then.
    pub wake_at: Option<Instant>,
    /// A host that gives none has no index, no audit trail and no controls.
    #[doc(hidden)]
    pub context: Option<Context>,
}

fn path<R: Record>(key: &str) -> String {
    format!("{}/{key}", R::KIND)
}

/// Sorts after every character that a key has.
const KEY_END: char = '~';

fn decode<R: DeserializeOwned>(json: &str) -> Result<R> {
    // Serde's message could quote personal data.
    parse_own(json.as_bytes()).map_err(|_| unreadable(std::any::type_name::<R>()))
}

fn unreadable(kind: &str) -> Error {
    Error::internal(format!("unreadable {kind}"))
}

impl<'a> Tx<'a> {
    /// `seed` is never used twice. All of the transaction's randomness derives from it.
    pub fn new(
        company: &'a Company,
        store: &'a mut dyn Store,
        now: Instant,
        seed: &'a str,
    ) -> Self {
        Self { company, now, store, seed, draws: 0, wake_at: None, context: None }
    }

    /// 128 unpredictable bits in base64url.
    pub fn random(&mut self) -> String {
        self.draws += 1;
        self.company
            .secrets
            .sealer
            .hash("random", &[self.seed, &base64url(self.draws.to_be_bytes())])
    }

    /// A number from 0 up to `bound`, which is not 0.
    pub(crate) fn random_below(&mut self, bound: u64) -> u64 {
        let mix = |sum: u64, byte: u8| sum.wrapping_mul(61).wrapping_add(byte.into());
        self.random().bytes().fold(0, mix) % bound
    }

    /// A key that sorts by its time of creation.
    pub fn new_key(&mut self) -> String {
        let random = self.random();
        format!("{:011x}{random:.9}", self.now.0)
    }

    pub fn get<R: Record>(&self, key: &str) -> Result<Option<R>> {
        self.store.get(&path::<R>(key))?.as_deref().map(decode).transpose()
    }

    pub fn put<R: Record>(&mut self, key: &str, record: &R) -> Result<()> {
        self.mark::<R>(key)?;
        self.store.put(&path::<R>(key), &serde_json::to_string(record).map_err(Error::internal)?)
    }

    pub fn delete<R: Record>(&mut self, key: &str) -> Result<()> {
        self.mark::<R>(key)?;
        self.store.delete(&path::<R>(key))
    }
}
