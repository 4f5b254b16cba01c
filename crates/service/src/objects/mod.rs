//! Durable Objects. The classes differ only in what they hold: each runs the core's use cases on its
//! own records, and wakes for its own timers.

mod alarm;
mod batch;
mod calls;
mod connection;
mod conversations;
mod feed;
mod fetch_client;
mod json;
mod message;
mod object;
mod remote;
mod send;
mod steps;
mod work;

pub use alarm::ring_alarm;
pub use calls::{ServedBy, Steps, class};
pub use feed::FlushIndex;
pub use fetch_client::FetchClient;
pub use json::Json;
pub use message::serve_call;
pub use object::Object;
pub use remote::{Pending, Remote};
pub use send::SendRequest;
pub use steps::StartBatch;
