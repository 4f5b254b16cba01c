//! The browser build.

mod backend;
mod consent;
mod overview;
mod proof;
mod verify;

/// The standard allocator would add 2 KB to the download.
#[global_allocator]
static ALLOCATOR: rlsf::GlobalTlsf = rlsf::GlobalTlsf::new();
