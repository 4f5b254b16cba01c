//! The browser build.

mod backend;
mod consent;
mod overview;
mod proof;
mod verify;
