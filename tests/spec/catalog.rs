//! The catalog, and a team's own additions to it.
