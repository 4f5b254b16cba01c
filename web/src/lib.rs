//! The browser build.

mod consent;
mod verify;
