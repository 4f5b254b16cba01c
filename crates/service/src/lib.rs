//! The edge's flows: routes, hosted pages, and what an object does between its transactions.
//!
//! A rule about one object's records is the core's. A rule that spans objects is here. All I/O goes
//! through a [`host::Host`], so the same flows run on workerd and in the simulation. A host has three
//! ways in: [`serve_request`], [`serve_call`] and [`ring_alarm`].

mod backend;
mod clients;
mod consents;
mod controls;
mod deployment;
mod erasure;
pub mod host;
mod hosted;
pub mod http;
mod identity;
mod index;
mod journal;
pub mod log;
mod objects;
mod outbound;
mod overview;
mod routes;

pub use deployment::{Deployment, Isolate};
pub use objects::{ring_alarm, serve_call};
#[cfg(feature = "schema")]
pub use routes::company::description;
pub use routes::serve_request;
