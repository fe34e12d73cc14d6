//! Interviews with a model, against scripted servers and programs.
