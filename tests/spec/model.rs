//! A model as the interviewer, played by scripted servers on loopback and by shell scripts.

mod backends;
mod command;
mod dialogue;
#[cfg(unix)]
mod offer;
mod privacy;
mod reading;
mod real;
mod reference;
mod scene;
mod server;
mod skill;
