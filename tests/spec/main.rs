//! Drives the real `spec` binary in real git repositories.
#![allow(clippy::unwrap_used)]

mod check;
mod diff;
mod drift;
mod findings;
mod formats;
mod guards;
mod hook;
mod hostile_specs;
mod init;
mod manual;
mod sandbox;
