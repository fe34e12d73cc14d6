//! A model as the interviewer, played by scripted servers on loopback and by shell scripts.

mod backends;
mod command;
mod dialogue;
mod privacy;
mod real;
mod reference;
mod rules;
mod scene;
mod server;
mod skill;
