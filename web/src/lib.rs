//! The browser build.

mod consent;
mod overview;
mod proof;
mod verify;
