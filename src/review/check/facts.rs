//! Probes again for the facts that specs have recorded.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::fix::{FactCopy, Repair};
use super::{Context, Finding, Place, Rule};
use crate::codebase::{Evidence, Query, Survey, topic_label};
use crate::document::{Citation, FactLine, FactValue};
use crate::error::Result;
use crate::git::Snapshot;
use crate::review::read::{Shape, Spec};

pub struct RecordedFact {
    fact: FactLine,
    /// The search that found it, for a fact that no probe gave.
    terms: Option<Vec<String>>,
    /// The user vouches for it, or a comment silences it.
    trusted: bool,
    pub place: Place,
    /// Where the documents that we wrote repeat it.
    pub copies: Vec<FactCopy>,
}

impl RecordedFact {
    pub fn all(spec: &Spec) -> Vec<Self> {
        let Some((document, progress)) = spec.progress() else {
            return Vec::new();
        };
        let facts = progress
            .stages
            .iter()
            .flat_map(|record| record.fact_lines());
        let mut items: HashMap<&str, Vec<FactCopy>> = HashMap::new();
        for ours in spec.sound().filter(|it| it.basis().is_some()) {
            for block in ours
                .blocks
                .iter()
                .filter(|it| it.shape == Shape::Item(None) && it.text.contains('`'))
            {
                items
                    .entry(&block.text)
                    .or_default()
                    .push(FactCopy::of(ours, block));
            }
        }
        let recorded = facts.map(|(fact, entry)| Self {
            copies: items.remove(fact.to_string().as_str()).unwrap_or_default(),
            fact,
            terms: entry.meta.get("terms").map(|terms| {
                terms
                    .split(',')
                    .map(|term| term.trim().to_owned())
                    .collect()
            }),
            trusted: entry.meta.has("corrected")
                || document.silences.covers(Rule::StaleFact, entry.line.0),
            place: Place::at(document, entry.line.0),
        });
        recorded.collect()
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.fact
            .values
            .iter()
            .flat_map(|value| &value.evidence)
            .map(|citation| citation.path.as_str())
    }
}

/// What the repository says today.
#[derive(Default)]
pub struct Probe {
    /// Each topic's label with each value that a probe could find, in lower case.
    findable: HashSet<(String, String)>,
    survey: Survey,
    searches: Vec<Vec<String>>,
}

#[derive(Default)]
pub struct Verdict {
    pub finding: Option<Finding>,
    /// The evidence of the values that are stale.
    pub stale_paths: Vec<String>,
    pub repairs: Vec<Repair>,
}

/// What probing again says of one value.
enum Outcome {
    /// No probe could have found it: a person wrote it, or it says that nothing was found.
    Unknown,
    Found(Vec<Citation>),
    Stale,
}

impl Probe {
    pub fn run<'f>(
        context: &Context,
        facts: impl Iterator<Item = &'f RecordedFact>,
    ) -> Result<Self> {
        let facts: Vec<_> = facts
            .filter(|fact| !fact.trusted && context.wants(Rule::StaleFact))
            .collect();
        if facts.is_empty() {
            return Ok(Self::default());
        }
        let codebase = context.codebase()?;
        let findable = codebase.known_values().into_iter();
        let searches: BTreeSet<_> = facts.iter().filter_map(|fact| fact.terms.clone()).collect();
        let mut probe = Self {
            findable: findable
                .map(|(topic, value)| (topic_label(&topic).to_lowercase(), value.to_lowercase()))
                .collect(),
            searches: searches.into_iter().collect(),
            survey: Survey::default(),
        };
        let query = Query {
            facts: facts.iter().any(|it| {
                it.fact
                    .values
                    .iter()
                    .any(|value| probe.can_find(&it.fact.label, value))
            }),
            searches: probe.searches.clone(),
            instead: unstaged(context)?,
            ..Query::default()
        };
        if query.facts || !query.searches.is_empty() {
            probe.survey = codebase.survey(&query)?;
        }
        Ok(probe)
    }

    fn can_find(&self, label: &str, value: &FactValue) -> bool {
        let is_open_ended = !self.findable.is_empty()
            && !value.evidence.is_empty()
            && crate::codebase::takes_any_value(label);
        is_open_ended
            || self
                .findable
                .contains(&(label.to_lowercase(), bare(&value.text).to_lowercase()))
    }

    /// Today's values under a label.
    fn values<'p>(&'p self, label: &'p str) -> impl Iterator<Item = FactValue> + 'p {
        let facts = self
            .survey
            .facts
            .iter()
            .filter(|fact| topic_label(&fact.topic).eq_ignore_ascii_case(label));
        facts.map(|fact| FactValue {
            text: fact.value.clone(),
            evidence: citations(fact.evidence.first()),
        })
    }

    fn outcome(&self, recorded: &RecordedFact, value: &FactValue) -> Outcome {
        let search = recorded
            .terms
            .as_ref()
            .and_then(|terms| self.searches.binary_search(terms).ok());
        let found = match search.and_then(|search| self.survey.usages.get(search)) {
            _ if recorded.trusted => return Outcome::Unknown,
            Some(_) if value.evidence.is_empty() => return Outcome::Unknown,
            Some(usage) => {
                (usage.files > 0).then(|| citations(usage.best.first().map(|best| &best.at)))
            }
            None if self.can_find(&recorded.fact.label, value) => {
                let mut today = self.values(&recorded.fact.label);
                today
                    .find(|today| today.text.eq_ignore_ascii_case(bare(&value.text)))
                    .map(|today| today.evidence)
            }
            None => return Outcome::Unknown,
        };
        found.map_or(Outcome::Stale, Outcome::Found)
    }

    /// `gone` has the fact's files that no longer exist, each with its new name if it has one.
    pub fn judge(&self, recorded: &RecordedFact, gone: &HashMap<&str, Option<&String>>) -> Verdict {
        let RecordedFact { fact, place, .. } = recorded;
        let (mut verdict, mut stale, mut values) = (Verdict::default(), Vec::new(), Vec::new());
        for value in &fact.values {
            let followed = value.evidence.iter().filter_map(|citation| {
                match gone.get(citation.path.as_str()) {
                    Some(to) => Some(Citation {
                        path: (*to)?.clone(),
                        line: citation.line,
                    }),
                    None => Some(citation.clone()),
                }
            });
            let evidence = match (self.outcome(recorded, value), followed.collect::<Vec<_>>()) {
                (Outcome::Stale, _) => {
                    stale.push(bare(&value.text));
                    verdict
                        .stale_paths
                        .extend(value.evidence.iter().map(|citation| citation.path.clone()));
                    continue;
                }
                (Outcome::Found(today), left) if left.is_empty() && !value.evidence.is_empty() => {
                    today
                }
                (_, left) => left,
            };
            if !value.text.is_empty() || !evidence.is_empty() {
                values.push(FactValue {
                    text: value.text.clone(),
                    evidence,
                });
            }
        }
        if !stale.is_empty() {
            let today: Vec<_> = self
                .values(&fact.label)
                .filter(|_| values.is_empty())
                .collect();
            verdict.finding = Some(stale_finding(recorded, &stale, &today));
            values.extend(today);
            if values.is_empty() && recorded.terms.is_none() {
                values.push(FactValue {
                    text: FactLine::NONE_FOUND.to_owned(),
                    evidence: Vec::new(),
                });
            }
        }
        if values != fact.values {
            let fact = FactLine {
                label: fact.label.clone(),
                values,
            };
            let copies = recorded.copies.iter().cloned();
            verdict
                .repairs
                .extend(copies.map(|copy| Repair::Copy(copy, fact.clone())));
            verdict.repairs.push(Repair::Fact {
                file: place.path.clone(),
                line: place.line,
                fact,
            });
        }
        verdict
    }
}

fn stale_finding(recorded: &RecordedFact, stale: &[&str], today: &[FactValue]) -> Finding {
    let label = &recorded.fact.label;
    let mut message = match &recorded.terms {
        Some(terms) => format!(
            "\"{label}\" no longer holds: no code uses {}",
            terms.join(" or ")
        ),
        None => format!("{label}: {} is no longer found", stale.join(" and ")),
    };
    if !today.is_empty() {
        let names: Vec<_> = today.iter().map(|value| value.text.as_str()).collect();
        message += &format!(", but {} is", names.join(" and "));
    }
    let hint =
        "Check the decisions that rest on it, then run `spec check --fix` to update the fact.";
    Finding::new(Rule::StaleFact, recorded.place.clone(), message, hint)
}

/// Probes walk the disk. For `--staged` they are given the index's side of each file that differs.
fn unstaged(context: &Context) -> Result<HashMap<String, Option<Vec<u8>>>> {
    let Some(work) = context.work.filter(|_| !context.version.is_on_disk()) else {
        return Ok(HashMap::new());
    };
    let changes = work.repo.changes(&Snapshot::Index, &Snapshot::WorkTree)?;
    let paths = changes.iter().flat_map(|change| change.paths());
    paths
        .map(|path| Ok((path.to_owned(), work.repo.read(&Snapshot::Index, path)?)))
        .collect()
}

fn citations(evidence: Option<&Evidence>) -> Vec<Citation> {
    Vec::from_iter(evidence.map(|at| Citation {
        path: at.path.clone(),
        line: Some(at.line),
    }))
}

/// A command stands in backticks.
fn bare(value: &str) -> &str {
    value.trim_matches('`')
}
