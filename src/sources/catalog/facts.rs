//! The facts that an interview relies on: shown as Discovered, recorded, and open to correction.

use std::collections::BTreeMap;

use super::Canvas;
use crate::catalog::{Known, Pack, Scope, Sighting};
use crate::codebase::{Evidence, topic_label};
use crate::document::{Citation, Comment, Entry, FactLine, FactValue, Guard, Progress, Stage};
use crate::language::Intent;
use crate::review::PathSet;
use crate::sources::Context;
use crate::text::{Brief, counted};

const RELATED: &str = "Related code";
const SIMILAR: &str = "Similar code exists";
const TESTS: &str = "test-framework";

/// The topics that every interview shows.
const STACK: [&str; 5] = ["language", "framework", TESTS, "database", "ci"];

/// The comment word of a fact that the user set.
pub const CORRECTED: &str = "corrected";

/// The value of a fact that the user dropped.
pub const DROPPED: &str = "none";

/// A file that scores below this share of the closest one is no longer close.
const CLOSE_ENOUGH: f64 = 0.5;
const MAX_GUESSED: usize = 10;
const MAX_VALUES: usize = 3;
const TELLING_PLACES: usize = 10;

/// What the user put in place of a fact: its values, or none.
fn correction(progress: &Progress, label: &str) -> Option<Vec<String>> {
    let lines = progress
        .stages
        .iter()
        .flat_map(|record| &record.facts)
        .filter(|entry| entry.meta.has(CORRECTED));
    let text = lines
        .rev()
        .find_map(|entry| entry.text.strip_prefix(label)?.strip_prefix(':'))?;
    let values = text
        .split(',')
        .map(|value| value.trim().trim_matches('`').to_owned());
    Some(
        values
            .filter(|value| !value.is_empty() && value != DROPPED)
            .collect(),
    )
}

fn exists_label(pack: &Pack) -> String {
    format!("{} exists", pack.title)
}

/// The spec's places, or else the closest code as the file records it,
/// so that later stages and revisions speak of the same
/// files. What a guard puts off limits is left out.
fn related(cx: Context, progress: &Progress, intent: Intent) -> Vec<Citation> {
    let recorded = || {
        let mut facts = progress
            .stages
            .iter()
            .flat_map(|record| record.fact_lines());
        let (fact, _) = facts.find(|(fact, _)| fact.label == RELATED)?;
        Some(
            fact.values
                .into_iter()
                .flat_map(|value| value.evidence)
                .collect(),
        )
    };
    let corrected = correction(progress, RELATED)
        .map(|places| places.iter().map(|place| Citation::parse(place)).collect());
    let placed = progress
        .places()
        .into_iter()
        .filter(|it| !it.guessed && !it.new);
    let placed: Vec<_> = placed.map(|it| Citation::parse(&it.path)).collect();
    let places: Vec<Citation> = (!placed.is_empty())
        .then_some(placed)
        .or(corrected)
        .or_else(recorded)
        .unwrap_or_else(|| closest(cx, intent, MAX_VALUES));
    allowed(progress, places)
}

fn allowed(progress: &Progress, mut places: Vec<Citation>) -> Vec<Citation> {
    for (guard, _) in progress
        .stages
        .iter()
        .flat_map(|record| record.guard_lines())
    {
        let (patterns, inside) = match guard {
            Guard::LeaveAlone(patterns) => (patterns, false),
            Guard::StayWithin(patterns) => (patterns, true),
            _ => continue,
        };
        if let Ok(paths) = PathSet::new(&patterns) {
            places.retain(|place| paths.contains(&place.path) == inside);
        }
    }
    places
}

fn closest(cx: Context, intent: Intent, most: usize) -> Vec<Citation> {
    // A typo is as likely to be in the docs as in the source.
    let related: Vec<_> = cx
        .knowledge
        .survey
        .related
        .iter()
        .filter(|file| file.is_source || intent == Intent::Trivial)
        .collect();
    let close = related
        .iter()
        .take(most)
        .filter(|file| file.score >= related[0].score * CLOSE_ENOUGH);
    let close = close.map(|file| (&file.path, file.line));
    // A text that is in few places says more about where to go than the goal's other words.
    let quoted = &cx.knowledge.survey.quoted;
    let quoted = quoted.iter().filter(|_| quoted.len() <= TELLING_PLACES);
    let mut places: Vec<Citation> = Vec::new();
    for (path, line) in quoted.map(|at| (&at.path, at.line)).chain(close) {
        if places.len() < most && places.iter().all(|place| place.path != *path) {
            places.push(Citation {
                path: path.clone(),
                line: Some(line),
            });
        }
    }
    places
}

/// The survey's part of a scope, as the user corrected it.
pub(super) fn scope(cx: Context, progress: &Progress, intent: Intent) -> Scope {
    let survey = &cx.knowledge.survey;
    let mut topics: Vec<&str> = STACK
        .into_iter()
        .chain(survey.facts.iter().map(|fact| fact.topic.as_str()))
        .collect();
    topics.sort_unstable();
    topics.dedup();
    let mut facts = Vec::new();
    for topic in topics {
        let known = |value: &str, place: Option<&Evidence>| Known {
            topic: topic.to_owned(),
            value: value.to_owned(),
            place: place.map(Evidence::to_string),
        };
        match correction(progress, &topic_label(topic)) {
            Some(values) => facts.extend(values.iter().map(|value| known(value, None))),
            None => facts.extend(
                survey
                    .facts
                    .iter()
                    .filter(|fact| fact.topic == topic)
                    .map(|fact| known(&fact.value, fact.evidence.first())),
            ),
        }
    }
    let files = related(cx, progress, intent)
        .into_iter()
        .map(|place| place.path)
        .collect();
    Scope {
        facts,
        files,
        quoted: survey.quoted.len(),
        guarded: progress
            .stages
            .iter()
            .any(|record| !record.guards.is_empty()),
        approaches: progress
            .stages
            .iter()
            .filter_map(|record| {
                Some((record.stage, record.approach.as_ref()?.to_decision().key()))
            })
            .collect(),
        test_file: survey.tests.first().cloned(),
        existing: survey
            .exists
            .as_ref()
            .filter(|_| intent == Intent::Feature && correction(progress, SIMILAR).is_none())
            .map(|found| found.at.to_string()),
        commit: survey
            .commits
            .iter()
            .rev()
            .max_by_key(|commit| &commit.date)
            .map(|commit| format!("{}, \"{}\"", commit.id, Brief(&commit.subject))),
        ..Scope::default()
    }
}

pub(super) fn correct_sightings(
    progress: &Progress,
    packs: &[&Pack],
    sightings: &mut BTreeMap<String, Sighting>,
) {
    for pack in packs {
        let Some(places) = correction(progress, &exists_label(pack)) else {
            continue;
        };
        let name = format!("{}.{}", pack.id, Pack::EXISTS);
        match places
            .first()
            .map(|place| Citation::parse(place))
            .filter(|place| !place.path.contains(' '))
        {
            Some(place) => sightings.insert(
                name,
                Sighting {
                    path: place.path,
                    line: place.line.unwrap_or(1),
                    files: 1,
                },
            ),
            None => sightings.remove(&name),
        };
    }
}

fn places(label: &str, evidence: Vec<Citation>) -> FactLine {
    FactLine {
        label: label.to_owned(),
        values: vec![FactValue {
            text: String::new(),
            evidence,
        }],
    }
}

impl Canvas<'_> {
    /// The stack, and what the packs that are on care about. A trivial change relies on none.
    fn stack(&self) -> Vec<FactLine> {
        let scope = self.scope();
        let mut topics = STACK.to_vec();
        for topic in self.packs.iter().flat_map(|pack| &pack.facts) {
            topics.extend((!topics.contains(&topic.as_str())).then_some(topic.as_str()));
        }
        let line = |topic: &str| {
            let value = |fact: &Known| FactValue {
                text: fact.value.clone(),
                evidence: fact
                    .place
                    .iter()
                    .map(|place| Citation::parse(place))
                    .collect(),
            };
            let mut values: Vec<_> = scope
                .facts
                .iter()
                .filter(|fact| fact.topic == topic)
                .take(MAX_VALUES)
                .map(value)
                .collect();
            if values.is_empty() && topic == TESTS && scope.fact(STACK[0]).is_some() {
                values.push(FactValue {
                    text: FactLine::NONE_FOUND.to_owned(),
                    evidence: Vec::new(),
                });
            }
            (!values.is_empty()).then(|| FactLine {
                label: topic_label(topic),
                values,
            })
        };
        topics.into_iter().filter_map(line).collect()
    }

    /// The files that the goal's words point to, as the user corrected that.
    pub fn closest_files(&self) -> Vec<String> {
        let places = match correction(&self.progress, RELATED) {
            Some(given) => given.iter().map(|it| Citation::parse(it)).collect(),
            None => closest(self.cx, self.scope().goal.intent, MAX_GUESSED),
        };
        let places = allowed(&self.progress, places);
        places.into_iter().map(|place| place.path).collect()
    }

    pub fn is_off_limits(&self, path: &str) -> bool {
        allowed(&self.progress, vec![Citation::parse(path)]).is_empty()
    }

    /// The packs whose subject is in the code already.
    fn existing(&self) -> impl Iterator<Item = (&Pack, &Sighting)> {
        self.packs.iter().filter_map(|&pack| {
            Some((
                pack,
                self.scope()
                    .sightings
                    .get(&format!("{}.{}", pack.id, Pack::EXISTS))?,
            ))
        })
    }

    /// The lines for Codebase facts.
    pub fn fact_entries(&self) -> Vec<Entry> {
        let entry = |line: FactLine, meta| Entry::new(&line.to_string(), meta);
        let stack = if self.scope().goal.intent == Intent::Trivial {
            Vec::new()
        } else {
            self.stack()
        };
        let mut entries: Vec<_> = stack
            .into_iter()
            .map(|line| entry(line, Comment::default()))
            .collect();
        if self.course.follows_plan {
            return entries;
        }
        let related = closest(self.cx, self.scope().goal.intent, MAX_VALUES);
        entries.extend(
            (!related.is_empty()).then(|| entry(places(RELATED, related), Comment::default())),
        );
        for (pack, seen) in self.existing() {
            let terms = pack
                .exists_terms()
                .map(|terms| terms.join(","))
                .unwrap_or_default();
            let place = Citation {
                path: seen.path.clone(),
                line: Some(seen.line),
            };
            entries.push(entry(
                places(&exists_label(pack), vec![place]),
                Comment::of(&["fact"]).with("terms", terms),
            ));
        }
        entries.extend(self.scope().existing.iter().map(|place| {
            entry(
                places(SIMILAR, vec![Citation::parse(place)]),
                Comment::default(),
            )
        }));
        entries
    }

    /// For a bug, the latest commits on the closest code.
    pub fn recent_commits(&self) -> Vec<String> {
        let mut commits: Vec<_> = self.cx.knowledge.survey.commits.iter().collect();
        commits.sort_by_key(|commit| std::cmp::Reverse(&commit.date));
        commits
            .into_iter()
            .filter(|_| self.scope().goal.intent == Intent::Bug)
            .map(|commit| format!("{} {} {}", commit.id, commit.date, Brief(&commit.subject)))
            .collect()
    }

    /// The lines to show below "Discovered".
    pub fn discovered(&self) -> Vec<String> {
        let (scope, survey) = (self.scope(), &self.cx.knowledge.survey);
        let named = |line: &FactLine| {
            let values: Vec<_> = line
                .values
                .iter()
                .map(|value| value.text.as_str())
                .collect();
            if values == [FactLine::NONE_FOUND] {
                format!("no {} found", line.label.to_lowercase())
            } else {
                values.join(", ")
            }
        };
        let mut stack: Vec<_> = self.stack().iter().map(named).collect();
        stack.dedup();
        let mut lines = vec![stack.join(", ")];
        let related: Vec<_> = related(self.cx, &self.progress, scope.goal.intent)
            .iter()
            .take(MAX_VALUES)
            .map(|place| format!("`{place}`"))
            .collect();
        lines
            .extend((!related.is_empty()).then(|| format!("Closest code: {}", related.join(", "))));
        if let Some(text) = scope.goal.quoted() {
            let places = survey
                .quoted
                .iter()
                .take(MAX_VALUES)
                .map(|at| format!("`{at}`"));
            lines.push(match survey.quoted.len() {
                0 => format!("\"{text}\" is not in the code as written"),
                count => format!(
                    "\"{text}\" is on {}: {}",
                    counted(count, "line"),
                    places.collect::<Vec<_>>().join(", ")
                ),
            });
        }
        for (pack, seen) in self.existing() {
            lines.push(format!(
                "{} already: `{}:{}`, in {}",
                exists_label(pack),
                seen.path,
                seen.line,
                counted(seen.files, "file")
            ));
        }
        if let Some(found) = survey
            .exists
            .as_ref()
            .filter(|_| scope.existing.is_some() && !self.course.follows_plan)
        {
            lines.push(format!(
                "This may exist already: `{}`  {}",
                found.at,
                Brief(&found.snippet)
            ));
        }
        let commits = if self.cx.stage == Stage::Goal {
            self.recent_commits()
        } else {
            Vec::new()
        };
        lines.extend((!commits.is_empty()).then(|| "Recent commits on that code:".to_owned()));
        lines.extend(commits.iter().map(|commit| format!("  {commit}")));
        lines.retain(|line| !line.is_empty() && self.cx.stage != Stage::Idea);
        lines
    }
}
