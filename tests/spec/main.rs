//! Drives the real `spec` binary in real git repositories.
#![allow(clippy::unwrap_used)]

mod hook;
mod init;
mod manual;
mod sandbox;
