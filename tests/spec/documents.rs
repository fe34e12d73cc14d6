//! The documents that confirmed stages write, and their revision.
