//! Durable Objects. The classes differ only in what they hold: each runs the core's use cases on its
//! own records, and wakes for its own timers.

mod alarm;
mod calls;
mod connection;
mod conversations;
mod fetch_client;
mod host;
mod remote;
mod send;
mod sql;
mod steps;
mod waiting;
mod work;

pub use calls::{Call, Steps};
pub use fetch_client::FetchClient;
pub use host::Object;
pub use remote::{BINDINGS, Json, Pending, Remote, answer};
pub use send::SendRequest;
