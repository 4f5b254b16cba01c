//! What the flows need from outside. A host decides nothing.

use futures_util::future::LocalBoxFuture;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use vxp_relationship::clock::Instant;
use vxp_relationship::config::Jurisdiction;
use vxp_relationship::consent::words::Intl;
use vxp_relationship::error::Result;
use vxp_relationship::jose::{Algorithm, PrivateKey, PublicKey};
use vxp_relationship::store::Store;
use vxp_relationship::wake::agenda::Agenda;

use crate::log::Level;

/// The platform, as one request, one call to an object or one alarm sees it.
pub trait Host {
    fn hosting(&self) -> Hosting;

    /// The current time. The clock may stand still until the next I/O.
    fn now(&self) -> Instant;

    fn fill_random(&self, bytes: &mut [u8]) -> Result<()>;

    /// An ES256 signature, or `None` if the key is unusable.
    fn sign<'a>(
        &'a self,
        key: &'a PrivateKey,
        message: &'a [u8],
    ) -> LocalBoxFuture<'a, Option<Vec<u8>>>;

    fn verify<'a>(
        &'a self,
        algorithm: Algorithm,
        key: &'a PublicKey,
        message: &'a [u8],
        signature: &'a [u8],
    ) -> LocalBoxFuture<'a, bool>;

    /// Makes one HTTP request, and follows no redirect.
    fn fetch<'a>(&'a self, fetch: Fetch<'a>) -> LocalBoxFuture<'a, Result<Fetched, NoAnswer>>;

    /// Has the object run [`crate::serve_call`], and gives its answer. After an error, the call may or
    /// may not have had its effect.
    fn call_object<'a>(
        &'a self,
        object: &'a ObjectName,
        call_name: &'static str,
        message: String,
    ) -> LocalBoxFuture<'a, Result<String>>;

    /// The work goes on after the answer has been sent, unless the platform drops it.
    fn spawn(&self, work: LocalBoxFuture<'static, ()>) -> Result<()>;

    /// Formats for people. `time_zone` is an IANA name.
    fn intl(&self, time_zone: &str) -> Box<dyn Intl>;

    fn log(&self, level: Level, line: &str);
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hosting {
    Cloudflare,
    /// `vxp serve`, which binds a journal, and a network on which the backend may be private.
    OwnServer,
    /// `vxp serve`, before it opens: the journal is replayed, and nothing else happens.
    Restoring,
}

/// What a host gives one object: its records, its alarm, and memory that may vanish at any await.
pub trait ObjectHost {
    /// Runs `body` atomically: all of its writes are stored or, if it fails, none.
    fn transaction(&self, body: &mut dyn FnMut(&mut dyn Store) -> Result<()>) -> Result<()>;

    /// Like [`Self::transaction`], for the tables of an index shard.
    fn sql_transaction(&self, body: &mut dyn FnMut(&dyn Sql) -> Result<()>) -> Result<()>;

    /// Replaces the one alarm, at which the host runs [`crate::ring_alarm`]. It is stored together
    /// with the writes since the last await.
    fn set_alarm(&self, at: Instant) -> Result<()>;

    /// Gives back the storage of an object that has no records.
    fn delete_all(&self) -> LocalBoxFuture<'_, Result<()>>;

    fn with_memory(&self, body: &mut dyn FnMut(&mut Memory));

    /// The wait starts with this call. It gives the news of the next [`Self::notify`] of `topic`, or
    /// `None` after `millis`.
    fn wait_for(&self, topic: &str, millis: u64) -> LocalBoxFuture<'_, Option<String>>;

    fn count_waiting(&self, topic: &str) -> usize;

    fn notify(&self, topic: &str, news: &str);
}

/// An object's SQLite.
pub trait Sql {
    /// Runs one statement, with a text, a number or null for each `?`. A row is an object of its columns.
    fn run(&self, statement: &str, values: &[Value]) -> Result<Vec<Value>>;
}

/// What an object remembers between calls. A new object starts from the default.
#[derive(Default, Serialize, Deserialize)]
pub struct Memory {
    pub(crate) alarm: Alarm,
    pub(crate) agenda: Agenda,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Alarm {
    /// The object has just started, or its alarm has just rung.
    #[default]
    Unknown,
    /// The object has no timer.
    Off,
    At(Instant),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Consent,
    Customer,
    Guard,
    Party,
}

impl Class {
    pub const ALL: [Self; 4] = [Self::Consent, Self::Customer, Self::Guard, Self::Party];
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ObjectName {
    pub class: Class,
    pub name: String,
    /// The same name is another object in each jurisdiction.
    pub jurisdiction: Option<Jurisdiction>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Fetch<'a> {
    pub url: &'a str,
    /// The service binding to send the request through, in place of the network.
    #[serde(skip)]
    pub binding: Option<&'a str>,
    pub method: &'static str,
    pub headers: Vec<(&'static str, &'a str)>,
    pub body: Option<&'a str>,
    /// The time allowed for the response and its body together.
    pub timeout_seconds: u64,
    pub max_answer_bytes: usize,
}

pub struct Fetched {
    pub status: u16,
    pub content_type: Option<String>,
    pub retry_after: Option<String>,
    /// The body can fail by itself, in which case the status is still known.
    pub body: Result<Vec<u8>, NoAnswer>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NoAnswer {
    Timeout,
    TooLarge,
    Unreachable,
}

impl NoAnswer {
    /// The name of this failure in logs and outbox records.
    pub fn name(self) -> &'static str {
        match self {
            Self::Timeout => "timeout",
            Self::TooLarge => "too_large",
            Self::Unreachable => "unreachable",
        }
    }
}
