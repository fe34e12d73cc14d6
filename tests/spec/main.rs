//! Drives the real `spec` binary in real git repositories.
#![allow(clippy::unwrap_used)]

mod init;
mod sandbox;
