//! Puts a decision on record or takes it off, with all that follows from it.

use super::dialogue::{Dialogue, Next, Step};
use super::key::Listed;
use super::propose::approach_id;
use super::{Note, Prompt, Via, recall};
use crate::document::{Approach, Comment, Decision, Entry, Guard, Marker, Origin};
use crate::language::slug;
use crate::sources::{Canvas, Need, is_named};
use crate::text::Brief;

/// What became of a line that the user gave.
pub(super) enum Added {
    /// A decision or an approach with this id.
    Decision(String),
    /// A guard, an exclusion, an open question or a place.
    Line,
    /// Nothing, for this reason.
    Refused(String),
}

impl Dialogue<'_> {
    /// The key of the decision that a new answer to `id` replaces. A line that was written by hand
    /// while the prompt waited is not replaced.
    fn replaced_key(&self, canvas: &Canvas, id: &str) -> String {
        let topic = self
            .cx
            .catalog
            .topic(id)
            .filter(|_| self.memory.is_reopened(id));
        let old = topic.and_then(|(_, topic)| canvas.decision(topic));
        old.map_or(id.to_owned(), Decision::key)
    }

    /// Records a decision, in place of the one that it replaces.
    pub(super) fn settle(&mut self, mut decision: Decision) -> Result<(), Need> {
        let before = self.canvas()?;
        let id = decision.key();
        let old_key = self.replaced_key(&before, &id);
        let mut moves_places = !decision.left_out().is_empty();
        self.setting.sign(&mut decision.meta);
        self.memory.answered(&id);
        self.log.forget_entries(&id);
        match self.log.decision_mut(&old_key) {
            Some(old) => {
                let is_same = old.answer == decision.answer;
                // A guard that the user's own words gave stays until they drop it.
                let had_words = old.origin == Origin::Typed || old.remarks().next().is_some();
                moves_places |= !old.left_out().is_empty();
                if let (None, Some(question)) = (decision.question(), old.question()) {
                    decision.set_question(question);
                }
                for remark in old.remarks().filter(|_| is_same) {
                    decision.add_remark(remark.clone());
                }
                *old = decision;
                self.log
                    .forget_lines_from(&id, &[Listed::Excluded, Listed::Open]);
                if !had_words {
                    self.log.forget_lines_from(&id, &[Listed::Guard]);
                }
                if !is_same {
                    self.log.forget_inferences(&id);
                }
            }
            None => self.log.record().decisions.push(decision),
        }
        if moves_places {
            self.place_example()?;
        }
        self.add_restrictions(&id)?;
        self.reopen_dependents(&before, &id)
    }

    /// Leaves a topic without an answer.
    pub(super) fn withdraw(&mut self, id: &str) -> Result<(), Need> {
        let before = self.canvas()?;
        self.log.retract(&self.replaced_key(&before, id));
        self.log.forget_entries(id);
        self.memory.answered(id);
        self.reopen_dependents(&before, id)
    }

    /// Adds `Topic: answer` beside what is there, if its topic names one of the stage's lists.
    pub(super) fn add_listed(&mut self, topic: &str, words: &str) -> Result<Option<Added>, Need> {
        let line = format!("{topic}: {words}");
        let list = Listed::named(topic).or(Guard::parse(&line).map(|_| Listed::Guard));
        Ok(Some(match list {
            None => return Ok(None),
            Some(Listed::Guard) => {
                let exact = Guard::parse(words).or(Guard::parse(&line));
                let guards = match exact {
                    Some(guard) => self.with_real_paths(guard)?,
                    None => self.guards_in(words)?,
                };
                guards
                    .iter()
                    .for_each(|guard| self.add_guard(guard, "recap"));
                self.drop_guarded_guesses()?;
                match guards.is_empty() {
                    true => Added::Refused(format!(
                        "\"{}\" is no guard that a diff can be checked against, or a part of it \
                         names no path. Write one as \
                         \"Leave alone: `src/billing/**`\", \"Stay within: ...\", \
                         \"Never add: ...\", \"No new dependencies\" or \"Tests required\".",
                        Brief(words)
                    )),
                    false => Added::Line,
                }
            }
            Some(Listed::Place) => self
                .add_places(words)?
                .map_or_else(Added::Refused, |()| Added::Line),
            Some(list) => {
                let (entry, entries) = (
                    Entry::new(words, Comment::default()),
                    list.of_mut(self.log.record()),
                );
                if !entries.contains(&entry) {
                    entries.push(entry);
                }
                self.recorded(list.label(), words);
                Added::Line
            }
        }))
    }

    /// Adds `Topic: answer` as what it is. With `replacing`, it is that topic's new answer.
    pub(super) fn add_line(
        &mut self,
        topic: &str,
        answer: &str,
        replacing: bool,
    ) -> Result<Added, Need> {
        if let Some(added) = self.add_listed(topic.trim(), answer.trim())? {
            return Ok(added);
        }
        if topic.trim().eq_ignore_ascii_case(Approach::TOPIC) {
            let id = approach_id(self.cx.stage);
            let mut approach = Approach::new("own", answer, Origin::Typed);
            self.setting.sign(&mut approach.meta);
            self.log.record().approach = Some(approach);
            self.recorded(Approach::TOPIC, answer);
            self.memory.answered(&id);
            return Ok(Added::Decision(id));
        }
        let canvas = self.canvas()?;
        let mut decision = Decision {
            id: None,
            ..Decision::new("", topic, answer, Origin::Typed)
        };
        let is_same =
            |other: &&Decision| replacing && other.topic.eq_ignore_ascii_case(&decision.topic);
        let same = self.log.decisions().rfind(is_same);
        let known = canvas
            .topics()
            .find(|(_, known)| replacing && is_named(known, topic));
        let taken = |id: &String| self.log.decision(id).is_some();
        let base = Some(decision.key())
            .filter(|key| !key.is_empty())
            .unwrap_or("note".to_owned());
        let numbered = (2..).map(|number| format!("{base}-{number}"));
        let id = (same.map(Decision::key))
            .or(known.map(|(_, it)| it.id.clone()).filter(|id| !taken(id)))
            .or_else(|| {
                [base.clone()]
                    .into_iter()
                    .chain(numbered)
                    .find(|id| !taken(id))
            })
            .unwrap_or_default();
        if let Some(old) = same.filter(|old| old.answer != decision.answer) {
            self.notes.push(Note::Say(format!(
                "{} was \"{}\".",
                old.topic,
                Brief(&old.answer)
            )));
        }
        if let Some(question) = self.planner(&canvas).question(&id) {
            question.traits.mark(&mut decision);
            let mut options = question.options.iter();
            let named = options.find(|it| it.label.eq_ignore_ascii_case(&decision.answer));
            let varied = || Some(question.varied_by(&decision.answer)?.1);
            let all = named.map(|it| it.consequences.clone()).or_else(varied);
            let is_planned = self.cx.catalog.topic(&id).is_none();
            // A topic of the catalog may only share its name, and was never asked.
            if is_planned || all.is_some() {
                decision.set_question(&question.text);
            }
            if is_planned {
                recall::keep_question(&mut decision, &question);
            }
            decision.set_consequences(&all.unwrap_or_default());
        }
        decision.id = Some(id.clone());
        self.notes
            .push(Note::settled("Recorded", &decision.topic, &decision.answer));
        self.settle(decision)?;
        Ok(Added::Decision(id))
    }

    /// Whether a topic has an answer, or a prompt that is yet to come.
    fn is_asked(&self, topic: &str) -> Result<bool, Need> {
        let coming = self.planner(&self.canvas()?).coming().into_iter();
        let decided = self.log.decisions().map(|it| it.topic.clone());
        let names = coming.flat_map(<[String; 2]>::from).chain(decided);
        let mut names = names.chain([Approach::TOPIC.to_owned()]);
        Ok(names.any(|name| slug(&name) == slug(topic)))
    }

    /// `--record`: in a confirmed stage this is a whole revision, and otherwise the prompt waits on.
    pub(super) fn record_line(
        &mut self,
        topic: &str,
        answer: &str,
        waiting: Option<Prompt>,
    ) -> Step {
        let is_same = |old: &Decision| {
            old.topic.eq_ignore_ascii_case(topic.trim())
                && old.answer == answer.trim()
                && old.origin != Origin::Assumed
        };
        let is_over = self.log.marker() == Marker::Confirmed && waiting.is_none();
        let before = Clone::clone(&*self.log);
        if self.log.decisions().any(is_same) {
            self.say("That is recorded already.");
        } else if self.setting.via == Some(Via::AgentBesideForms) && self.is_asked(topic)? {
            self.refusal = Some(format!(
                "\"{}\" is for the user to answer in a form. Call again without `record`, \
                 and with `revise` if it has an answer.",
                Brief(topic.trim())
            ));
        } else if let Added::Refused(reason) = self.add_line(topic, answer, true)? {
            self.refusal = Some(reason);
        }
        let is_settled = self.memory.reopened().is_empty() && self.memory.doubted().is_empty();
        match is_over && is_settled {
            true if *self.log == before => Ok(Next::Confirmed),
            true => self.confirm(),
            false => self.resume(waiting),
        }
    }
}
