//! The pages that the edge shows to the person: plain forms, which work without scripts.

mod approval;
mod connect;
mod consent;
mod page;
mod relationships;
mod request;
mod sign_in;
mod unavailable;
mod visit;

pub use approval::approval;
pub use connect::connect;
pub use consent::consent;
pub use relationships::relationships;
pub use unavailable::unavailable;
