//! A file that the change is expected to touch, and its line under Places.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Comment, Entry, Progress};

const NEW: &str = "(new)";
const GUESSED: &str = "(guessed)";

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Eq, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Place {
    pub path: String,
    #[serde(default)]
    pub why: String,
    /// The change creates it.
    #[serde(default)]
    pub new: bool,
    /// A search suggested it, and nobody has confirmed it.
    #[serde(skip)]
    pub guessed: bool,
}

impl Place {
    /// Reads `` `path` (new): why ``, of which only the path is needed.
    pub fn parse(line: &str) -> Option<Self> {
        let line = line.trim();
        let (path, rest) = match line.strip_prefix('`') {
            Some(quoted) => quoted.split_once('`')?,
            None => line.split_at(line.find([' ', ':']).unwrap_or(line.len())),
        };
        let rest = rest.trim_start();
        let why = rest.trim_start_matches(NEW).trim_start_matches(GUESSED);
        (!path.is_empty()).then(|| Self {
            path: path.to_owned(),
            why: why.trim_start_matches([':', '-', ' ']).to_owned(),
            new: rest.starts_with(NEW),
            guessed: rest.starts_with(GUESSED),
        })
    }

    pub fn to_entry(&self, meta: Comment) -> Entry {
        Entry::new(&self.to_string(), meta)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.path)?;
        match self {
            Self { new: true, .. } => write!(f, " {NEW}")?,
            Self { guessed: true, .. } => write!(f, " {GUESSED}")?,
            _ => {}
        }
        match self.why.as_str() {
            "" => Ok(()),
            why => write!(f, ": {why}"),
        }
    }
}

impl Progress {
    /// The places of every stage, each once. A later stage's line for a file wins.
    pub fn places(&self) -> Vec<Place> {
        let mut places: Vec<Place> = Vec::new();
        let lines = self.stages.iter().flat_map(|record| &record.places);
        for place in lines.filter_map(|entry| Place::parse(&entry.text)) {
            match places.iter_mut().find(|known| known.path == place.path) {
                Some(known) => *known = place,
                None => places.push(place),
            }
        }
        places
    }
}
