//! Durable Objects. The classes differ only in what they hold: each runs the core's use cases on its
//! own records, and wakes for its own timers.

mod calls;
mod conversations;
mod host;
mod remote;
mod sql;
mod steps;
mod work;

pub use calls::Call;
pub use host::Object;
pub use remote::{BINDINGS, Remote};
pub use steps::SendRequest;
