//! The build for servers and the terminal: the rules of `/agent` and of the `vxp` command.

mod agent;
mod command;
mod doctor;
