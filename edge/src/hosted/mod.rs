//! The pages that the edge shows to the person: plain forms, which work without scripts.

mod consent;
mod page;
mod relationships;
mod sign_in;
mod visit;

pub use consent::consent;
pub use relationships::relationships;
