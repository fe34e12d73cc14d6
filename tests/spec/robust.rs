//! Limits, and files as people save them.
