//! The one validator: checks every claim of a draft against the repository, and makes it a plan.

use std::collections::HashSet;

use super::draft::{self, Claim, Draft, refusal};
use crate::codebase::{Reader, Refusal, redact, without_secrets};
use crate::document::{Approach, Citation, Consequences, Origin, Place, Progress, Task};
use crate::error::Result;
use crate::language::slug;
use crate::plan::{Fact, Item, Offer, Picks, Plan, Proposal, Question, Wording};
use crate::text::is_unsafe;

const MAX_OPTIONS: usize = 3;
const MAX_QUESTIONS: usize = 40;
const MAX_TOPIC_CHARS: usize = 80;

impl Draft {
    /// Fails with every fault at once. `progress` has the topics that are decided already.
    pub fn check(&self, reader: &Reader, progress: &Progress) -> Result<Plan> {
        let new = self
            .files
            .iter()
            .flatten()
            .cloned()
            .chain(progress.places());
        let asked = self.questions.iter().flatten().map(|it| slug(&it.topic));
        let mut check = Check {
            reader,
            progress,
            new: new.filter(|it| it.new).map(|it| tidy(&it.path)).collect(),
            asked: asked.collect(),
            faults: Vec::new(),
        };
        let plan = Plan {
            places: check.part("files", &self.files, Check::place),
            facts: check.part("facts", &self.facts, Check::fact),
            questions: check.part("questions", &self.questions, Check::question),
            approaches: check.part("approaches", &self.approaches, Check::approach),
            wording: check.each("wording", &self.wording, Check::wording),
            ..Plan::default()
        };
        check.together(&plan);
        match check.faults.is_empty() {
            true => Ok(plan),
            false => Err(refusal(&check.faults)),
        }
    }
}

struct Check<'a> {
    reader: &'a Reader<'a>,
    progress: &'a Progress,
    /// The paths that the change creates.
    new: HashSet<String>,
    /// The ids of the draft's questions.
    asked: Vec<String>,
    faults: Vec<String>,
}

/// One line, with nothing in it that could steer a terminal.
fn plain(text: &str) -> String {
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    words.replace(is_unsafe, "\u{FFFD}")
}

fn tidy(path: &str) -> String {
    plain(path).trim_start_matches("./").to_owned()
}

impl Check<'_> {
    fn fault(&mut self, at: &str, fault: impl std::fmt::Display) {
        self.faults.push(format!("{at}: {fault}"));
    }

    fn each<T, U>(&mut self, at: &str, all: &[T], one: fn(&mut Self, &str, &T) -> U) -> Vec<U> {
        let numbered = all.iter().enumerate();
        numbered
            .map(|(index, it)| one(self, &format!("{at}[{index}]"), it))
            .collect()
    }

    fn part<T, U>(
        &mut self,
        at: &str,
        all: &Option<Vec<T>>,
        one: fn(&mut Self, &str, &T) -> U,
    ) -> Option<Vec<U>> {
        Some(self.each(at, all.as_ref()?, one))
    }

    fn needed(&mut self, at: &str, key: &str, text: &str) -> String {
        if !text.contains(char::is_alphanumeric) {
            self.fault(at, format_args!("`{key}` is missing"));
        }
        plain(text)
    }

    /// A label may be all punctuation, as a separator is.
    fn label(&mut self, at: &str, label: &str) -> String {
        if label.trim().is_empty() {
            self.fault(at, "`label` is missing");
        }
        plain(label)
    }

    /// A file that exists, or that `files` says is new.
    fn path(&mut self, at: &str, path: &impl AsRef<str>) -> String {
        let path = tidy(path.as_ref());
        let found = self
            .reader
            .admits(&path)
            .and_then(|()| match self.reader.read(&path) {
                Err(Refusal::Missing) if self.reader.list(&path).is_err() => Err(Refusal::Missing),
                _ => Ok(()),
            });
        match found {
            _ if path.is_empty() || path.contains('`') => self.fault(at, "this is no path"),
            Err(Refusal::Missing) if self.new.contains(&path) => {}
            Err(Refusal::Missing) => self.fault(
                at,
                format_args!(
                    "`{path}` does not exist. If it is new, list it in `files` with \"new\": true"
                ),
            ),
            Err(refusal) => self.fault(at, format_args!("`{path}`: {refusal}")),
            Ok(()) => {}
        }
        path
    }

    fn place(&mut self, at: &str, place: &Place) -> Place {
        let path = self.path(at, &place.path);
        Place {
            new: place.new && self.reader.read(&path).is_err(),
            path,
            why: plain(&place.why),
            guessed: false,
        }
    }

    /// Where the quote stands, which is nearest the line that was given.
    fn citation(&mut self, at: &str, claim: &Claim) -> Citation {
        let path = tidy(&claim.path);
        let mut line = claim.line;
        match self.reader.read(&path) {
            _ if path.is_empty() => self.fault(at, "`path` is missing"),
            Err(refusal) => self.fault(at, format_args!("`{path}`: {refusal}")),
            Ok(text) if claim.quote.trim().is_empty() => {
                let count = text.lines().count().max(1);
                if line.is_some_and(|line| !(1..=count).contains(&line)) {
                    self.fault(at, format_args!("`{path}` has {count} lines"));
                }
            }
            Ok(text) => {
                let wanted = claim.line.unwrap_or(1);
                // The file's secrets are masked, and an agent that read it for itself quotes them.
                let masked = redact(&claim.quote);
                let lines = lines_of(&text, &claim.quote).chain(lines_of(&text, &masked));
                line = lines.min_by_key(|line| line.abs_diff(wanted));
                if line.is_none() {
                    let quote = plain(&without_secrets(&claim.quote));
                    self.fault(
                        at,
                        format_args!("`{path}` does not have the quote \"{quote}\""),
                    );
                }
            }
        }
        Citation { path, line }
    }

    fn fact(&mut self, at: &str, claim: &Claim) -> Fact {
        Fact {
            text: self.needed(at, "text", &claim.text),
            at: self.citation(at, claim),
        }
    }

    /// The id of a topic that the draft asks, or that has been decided or left open.
    fn topic(&mut self, at: &str, topic: &impl AsRef<str>) -> String {
        let id = slug(topic.as_ref());
        let mut decided = self.progress.decisions();
        let records = self.progress.stages.iter();
        let mut left = records.flat_map(|it| it.open_questions.iter().chain(&it.out_of_scope));
        match decided.find(|it| slug(&it.topic) == id) {
            Some(decision) => return decision.key(),
            None if self.asked.contains(&id) || left.any(|entry| entry.meta.has(&id)) => {}
            None => {
                let topic = plain(topic.as_ref());
                self.fault(
                    at,
                    format_args!("no question or decision has the topic \"{topic}\""),
                );
            }
        }
        id
    }

    fn question(&mut self, at: &str, draft: &draft::Question) -> Question {
        let topic = self.needed(at, "topic", &draft.topic).replace(':', "");
        if topic.chars().count() > MAX_TOPIC_CHARS || topic.eq_ignore_ascii_case(Approach::TOPIC) {
            let rule = "and not the approach's";
            self.fault(
                at,
                format_args!("a topic is a label of up to {MAX_TOPIC_CHARS} characters, {rule}"),
            );
        }
        let items = self.each(&format!("{at}.items"), &draft.items, Self::item);
        let mut options = self.each(&format!("{at}.options"), &draft.options, Self::offer);
        if options.is_empty() && !items.is_empty() {
            options = whole_answers(&items);
        }
        let labels: HashSet<_> = options.iter().map(|it| it.label.to_lowercase()).collect();
        if options.len() > MAX_OPTIONS {
            self.fault(
                at,
                format_args!("a question has at most {MAX_OPTIONS} options"),
            );
        } else if labels.len() < options.len() || labels.contains("other") {
            self.fault(
                at,
                "the options' labels must differ, and Other is added for you",
            );
        }
        for (offer, id) in options.iter_mut().zip('a'..) {
            offer.id = id.to_string();
        }
        Question {
            id: slug(&draft.topic),
            topic,
            text: self.needed(at, "text", &draft.text),
            reason: plain(&draft.reason),
            evidence: self.each(&format!("{at}.evidence"), &draft.evidence, Self::citation),
            after: self.each(&format!("{at}.after"), draft.after.topics(), Self::topic),
            options,
            items,
            ..Question::default()
        }
    }

    fn offer(&mut self, at: &str, draft: &draft::Offer) -> Offer {
        Offer {
            label: self.label(at, &draft.label),
            tradeoff: plain(&draft.tradeoff),
            consequences: Consequences {
                requirement: plain(&draft.requirement),
                acceptance: plain(&draft.acceptance),
                task: plain(&draft.task),
                places: self.each(&format!("{at}.files"), &draft.files, Self::path),
                ..Consequences::default()
            },
            picks: draft.picks,
            ..Offer::default()
        }
    }

    fn item(&mut self, at: &str, draft: &draft::Item) -> Item {
        Item {
            label: self.label(at, &draft.label),
            suggested: draft.suggested,
            evidence: self.each(&format!("{at}.evidence"), &draft.evidence, Self::citation),
            ..Item::default()
        }
    }

    fn approach(&mut self, at: &str, draft: &draft::Approach) -> Proposal {
        let clause = |text: &str| plain(text).trim_end_matches('.').to_owned();
        Proposal {
            id: slug(&draft.name),
            name: self.needed(at, "name", &draft.name).replace(" -- ", ", "),
            description: plain(&draft.description),
            gain: clause(&draft.gain),
            cost: clause(&draft.cost),
            tasks: self.each(&format!("{at}.tasks"), &draft.tasks, Self::task),
        }
    }

    /// A task's topics are not checked: they may be those of a plan that was given earlier.
    fn task(&mut self, at: &str, draft: &Task) -> Task {
        Task {
            text: self.needed(at, "text", &draft.text),
            files: self.each(&format!("{at}.files"), &draft.files, Self::path),
            topics: draft
                .topics
                .iter()
                .map(|it| plain(it).replace(':', ""))
                .collect(),
        }
    }

    fn wording(&mut self, at: &str, draft: &Wording) -> Wording {
        let mut decided = self.progress.decisions().rev();
        match decided.find(|it| slug(&it.topic) == slug(&draft.topic)) {
            None => {
                let topic = plain(&draft.topic);
                self.fault(
                    at,
                    format_args!("no decision has the topic \"{topic}\" yet"),
                );
            }
            Some(it) if it.origin == Origin::Picked && it.requirement().is_some() => {
                if it.remarks().next().is_none() {
                    self.fault(at, "that answer was picked, and has its option's wording");
                }
            }
            Some(_) => {}
        }
        Wording {
            topic: plain(&draft.topic),
            requirement: plain(&draft.requirement),
            acceptance: plain(&draft.acceptance),
        }
    }

    /// The rules that no single entry breaks.
    fn together(&mut self, plan: &Plan) {
        let questions = plan.questions.as_deref().unwrap_or_default();
        if questions.len() > MAX_QUESTIONS {
            return self.fault(
                "questions",
                format_args!("a plan has at most {MAX_QUESTIONS}"),
            );
        }
        for (index, question) in questions.iter().enumerate() {
            let (at, topic) = (format!("questions[{index}]"), &question.topic);
            if questions[..index].iter().any(|it| it.id == question.id) {
                self.fault(
                    &at,
                    format_args!("the topic \"{topic}\" is repeated, punctuation aside"),
                );
            }
            if comes_after_itself(question, questions) {
                self.fault(
                    &at,
                    format_args!("\"{topic}\" comes after itself, in a cycle of `after`"),
                );
            }
        }
        if let Some(approaches) = plan.approaches.as_ref().filter(|all| !all.is_empty()) {
            let names: HashSet<_> = approaches.iter().map(|it| &it.id).collect();
            let stages = self.progress.stages.iter();
            let mut chosen = stages.filter_map(|record| record.approach.as_ref());
            let fewest = match chosen.any(|it| names.contains(&slug(&it.name))) {
                true => 1,
                false => 2,
            };
            let count = approaches.len();
            if !(fewest..=MAX_OPTIONS).contains(&count) || names.len() < count {
                self.fault(
                    "approaches",
                    "give two or three, each with a name of its own, or only the one that was chosen",
                );
            }
        }
    }
}

/// The options of a list that was given none.
fn whole_answers(items: &[Item]) -> Vec<Offer> {
    let marked = Picks::Suggested.among(items).len();
    let some = (1..items.len()).contains(&marked);
    let marked = some.then_some(("The marked ones", Picks::Suggested));
    let others = [("All of them", Picks::All), ("None of them", Picks::None)];
    let offer = |(label, picks): (&str, Picks)| Offer {
        label: label.to_owned(),
        picks: Some(picks),
        ..Offer::default()
    };
    marked.into_iter().chain(others).map(offer).collect()
}

/// The lines on which a quote starts, however either is spaced or wrapped.
fn lines_of(text: &str, quote: &str) -> impl Iterator<Item = usize> {
    let (mut squeezed, mut starts) = (String::new(), Vec::new());
    for line in text.lines() {
        starts.push(squeezed.len());
        squeezed.extend(line.split_whitespace());
    }
    let quote: String = quote.split_whitespace().collect();
    let found: Vec<_> = squeezed.match_indices(&quote).map(|(at, _)| at).collect();
    let found = found.into_iter();
    found.map(move |at| starts.partition_point(|&start| start <= at))
}

fn comes_after_itself(question: &Question, all: &[Question]) -> bool {
    let (mut pending, mut seen): (Vec<_>, _) = (question.after.iter().collect(), HashSet::new());
    while let Some(id) = pending.pop() {
        if seen.insert(id) {
            pending.extend(
                all.iter()
                    .filter(|it| it.id == *id)
                    .flat_map(|it| &it.after),
            );
        }
    }
    seen.contains(&question.id)
}
