//! The browser build.

mod consent;
mod proof;
mod verify;
