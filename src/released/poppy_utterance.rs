//! What version 0.1 published in `poppy::utterance`, and is now elsewhere.

pub use crate::outbox::payload::Payload;
