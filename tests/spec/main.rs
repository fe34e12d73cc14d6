//! Drives the real `spec` binary in real git repositories.
#![allow(clippy::unwrap_used)]

mod architecture;
mod catalog;
mod check;
mod commits;
#[cfg(unix)]
mod crashes;
mod diff;
mod documents;
mod drift;
mod facts;
mod find;
mod findings;
mod formats;
mod guards;
mod hook;
mod hostile_specs;
mod init;
mod interview;
mod manual;
mod mcp;
mod merging;
mod model;
mod packaging;
mod paths;
mod pull_request;
mod reading;
mod readme;
mod robust;
mod sandbox;
mod setups;
mod verify;
mod why;
