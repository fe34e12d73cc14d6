//! Finds the guards that a user's words imply, with the repository's real paths.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::Note;
use super::dialogue::Dialogue;
use crate::document::{Comment, Entry, Guard};
use crate::language::Words;
use crate::language::reply::Patterns;
use crate::sources::{FROM, Need};

/// A name that fits more places than this names none of them.
const MAX_PLACES: usize = 3;

static CLAUSE_END: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[;,!\n]|\.( |$)| but ").expect("a valid pattern"));

static NAME_END: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(" (and|or|nor|&) ").expect("a valid pattern"));

/// The contents of `words/guards.toml`, which explains each list.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct GuardPhrases {
    #[serde(rename = "format")]
    _format: u32,
    leave_alone: Patterns,
    stay_within: Patterns,
    no_new_dependencies: Patterns,
    never_add: Patterns,
    tests_required: Patterns,
    not_places: Vec<String>,
}

impl Dialogue<'_> {
    pub(super) fn guards_in(&self, typed: &str) -> Result<Vec<Guard>, Need> {
        let phrases = &self.setting.phrasebook.guards;
        let mut guards = Vec::new();
        for clause in CLAUSE_END.split(typed).map(str::trim) {
            let text = clause.to_ascii_lowercase().replace(['\'', '’'], "");
            if let Some(names) = phrases.leave_alone.capture(&text) {
                guards.push(Guard::LeaveAlone(self.places(names)?));
            } else if let Some(names) = phrases.stay_within.capture(&text) {
                guards.push(Guard::StayWithin(self.places(names)?));
            } else if phrases.never_add.capture(&text).is_some() {
                guards.push(Guard::NeverAdd(
                    clause
                        .split('`')
                        .skip(1)
                        .step_by(2)
                        .filter(|code| !code.is_empty())
                        .map(str::to_owned)
                        .collect(),
                ));
            }
            guards.extend(
                phrases
                    .no_new_dependencies
                    .capture(&text)
                    .map(|_| Guard::NoNewDependencies),
            );
            guards.extend(
                phrases
                    .tests_required
                    .capture(&text)
                    .map(|_| Guard::TestsRequired),
            );
        }
        guards.retain(|guard| Guard::parse(&guard.to_string()).is_some() && !self.has_guard(guard));
        guards.dedup();
        Ok(guards)
    }

    /// The guard with each bare name of a folder as its glob. None if such a name fits nothing.
    pub(super) fn with_real_paths(&self, mut guard: Guard) -> Result<Vec<Guard>, Need> {
        if let Guard::LeaveAlone(names) | Guard::StayWithin(names) = &mut guard {
            let mut globs = Vec::new();
            for name in names.iter() {
                match self.globs_named(name)? {
                    Some(found) => globs.extend(found),
                    None => return Ok(Vec::new()),
                }
            }
            *names = globs;
        }
        Ok(vec![guard])
    }

    /// The globs for one value of a guard, such as `src/a/**` or "billing and the API". None if any
    /// part of it is neither a path nor the name of one.
    fn globs_named(&self, value: &str) -> Result<Option<Vec<String>>, Need> {
        let is_path = |text: &str| text.contains(['/', '*', '.']);
        if value.contains(' ') {
            let paths = self.cx.knowledge.paths.as_ref().ok_or(Need::Paths)?;
            let literal = value.split('*').next().unwrap_or_default();
            if literal.contains(' ') && paths.iter().any(|path| path.starts_with(literal)) {
                return Ok(Some(vec![value.to_owned()]));
            }
        }
        let mut globs = Vec::new();
        for part in NAME_END.split(value.trim_start_matches("and ")) {
            let mut words = part.trim_start_matches("the ").split_whitespace();
            let found = match (words.next(), words.any(is_path)) {
                (Some(path), false) if is_path(path) => vec![path.to_owned()],
                (Some(name), false) => self.places(&name.to_lowercase())?,
                _ => Vec::new(),
            };
            if found.is_empty() {
                return Ok(None);
            }
            globs.extend(found);
        }
        Ok(Some(globs))
    }

    /// Globs for the folders and files that the words name.
    fn places(&self, names: &str) -> Result<Vec<String>, Need> {
        let paths = self.cx.knowledge.paths.as_ref().ok_or(Need::Paths)?;
        let not_places = &self.setting.phrasebook.guards.not_places;
        let is_place = |word: &&str| {
            !self.cx.catalog.lexicon.key_words(word).is_empty()
                && !not_places.iter().any(|other| other == word)
        };
        let mut globs = Vec::new();
        for phrase in NAME_END.split(names) {
            // "The fever API" is one place, which its first word names. A path names its own.
            let mut is_named = false;
            for word in phrase.split_whitespace() {
                if is_named && !word.contains(['/', '*', '.', '`']) {
                    continue;
                }
                let name = word.trim_matches(['`', '"', '(', ')']);
                let name = Some(name.trim_start_matches("./").trim_end_matches('/'));
                let found = name.filter(is_place).map(|name| globs_for(name, paths));
                for glob in found.into_iter().flatten() {
                    globs.push(glob);
                    is_named = true;
                }
            }
        }
        Ok(globs)
    }

    fn has_guard(&self, guard: &Guard) -> bool {
        self.log
            .stages
            .iter()
            .flat_map(|record| record.guard_lines())
            .any(|(other, _)| other == *guard)
    }

    /// `from` is the id of the decision that it follows from.
    pub(super) fn add_guard(&mut self, guard: &Guard, from: &str) {
        if !self.has_guard(guard) {
            self.notes.push(Note::Say(format!("Guard: {guard}")));
            self.log.record().guards.push(Entry::new(
                &guard.to_string(),
                Comment::default().with(FROM, from),
            ));
        }
    }
}

/// The shallowest folders of that name, or else the shallowest files.
fn globs_for(name: &str, paths: &[String]) -> Vec<String> {
    if name.contains('*') {
        return vec![name.to_owned()];
    }
    let words = Words::split(name);
    let fits = |path: &str| {
        let path = path.to_lowercase();
        let last = path.rsplit('/').next().unwrap_or_default();
        path == name
            || path.ends_with(&format!("/{name}"))
            || (last.get(..1) == name.get(..1)
                && words.is(last.split('.').next().unwrap_or_default()))
    };
    let folders = paths
        .iter()
        .flat_map(|path| path.match_indices('/').map(|(end, _)| &path[..end]));
    let mut found: Vec<_> = BTreeSet::from_iter(folders)
        .into_iter()
        .filter(|folder| fits(folder))
        .map(|folder| format!("{folder}/**"))
        .collect();
    if found.is_empty() {
        found = paths.iter().filter(|path| fits(path)).cloned().collect();
    }
    let depth = |glob: &String| glob.matches('/').count();
    let shallowest = found.iter().map(depth).min();
    found.retain(|glob| Some(depth(glob)) == shallowest);
    if found.len() <= MAX_PLACES {
        return found;
    }
    let folder = found[0]
        .strip_suffix("/**")
        .and_then(|folder| folder.rsplit('/').next());
    Vec::from_iter(folder.map(|folder| format!("**/{folder}/**")))
}
