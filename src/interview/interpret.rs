//! Where more is read into a user's words than they say, asks whether that is right first.

use super::answer::reason_detail;
use super::dialogue::{Dialogue, Next, Step};
use super::memory::Looked;
use super::prompt::Reading;
use super::{Choice, Prompt, Purpose, Reply};
use crate::catalog::{Answer, Pack, Topic};
use crate::document::{Decision, Detail, Guard, Origin, Stage};
use crate::language::{Words, list};
use crate::sources::{Canvas, FROM, GOAL, Need};
use crate::text::Brief;

const HELP: &str = "Your words are stored either way. With `yes`, later questions and the \
    documents also rely on this reading. With `no`, they do not.";

fn guard_reading(guard: &Guard) -> (Reading, String) {
    (
        Reading::Guard(guard.to_string()),
        format!("the guard \"{guard}\""),
    )
}

/// Asks whether the words mean each reading, which comes with how it is put to the user.
fn read_back(id: &str, topic: &str, typed: &str, all: Vec<(Reading, String)>) -> Option<Prompt> {
    let (readings, said): (Vec<_>, Vec<_>) = all.into_iter().unzip();
    let text = format!(
        "I read \"{}\" as {}. Is that right?",
        Brief(typed),
        list(&said)
    );
    let choices = [
        Choice::new("yes", "Yes"),
        Choice::new("words", "Keep my words, and read nothing into them"),
    ];
    let prompt = Prompt::new(Purpose::Interpretation(readings), id, topic, text);
    (!said.is_empty()).then(|| prompt.offering(choices, true))
}

impl Dialogue<'_> {
    /// What comes after the words that answered `id`: a reading to confirm, or a follow-up.
    pub(super) fn examine(&mut self, id: &str, typed: &str) -> Step {
        let canvas = self.canvas()?;
        let words = self.cx.catalog.lexicon.read(typed);
        let mut all = match self.setting.phrasebook.probes.hedges(&words) {
            true => Vec::new(),
            false => options_in(&canvas, id, &words),
        };
        all.extend(self.guards_in(typed)?.iter().map(guard_reading));
        let topic = self.log.decision(id).map_or("", |decision| &decision.topic);
        match read_back(id, topic, typed, all) {
            Some(prompt) => Ok(prompt.into()),
            None => self.follow_up(id, typed, &[], 0),
        }
    }

    /// Reads back the guards that a goal, or the reason given with a pick, implies.
    pub(super) fn guards_implied(
        &self,
        id: &str,
        topic: &str,
        reason: &str,
    ) -> Result<Option<Prompt>, Need> {
        let guards = self.guards_in(reason.trim_start_matches("but "))?;
        Ok(read_back(
            id,
            topic,
            reason,
            guards.iter().map(guard_reading).collect(),
        ))
    }

    /// Asked once, before the first question.
    pub(super) fn guards_in_goal(&mut self) -> Result<Option<Prompt>, Need> {
        let is_start = self.log.stages.len() == 1 && self.memory.is_at_start();
        if !is_start || self.cx.stage == Stage::Idea || self.memory.has_looked(&Looked::Goal) {
            return Ok(None);
        }
        let prompt =
            self.guards_implied(GOAL, "Goal", self.log.goal.as_deref().unwrap_or_default())?;
        if prompt.is_some() {
            self.memory.look(Looked::Goal);
        }
        Ok(prompt)
    }

    pub(super) fn on_interpretation(
        &mut self,
        prompt: Prompt,
        readings: &[Reading],
        reply: Reply,
    ) -> Step {
        let typed = self
            .log
            .decision_mut(&prompt.id)
            .filter(|decision| decision.origin != Origin::Picked)
            .map(|decision| decision.answer.clone())
            .unwrap_or_default();
        let meant = Prompt::new(
            Purpose::Detail,
            &prompt.id,
            "Meaning",
            "Your words are kept, and that reading is dropped. What did you mean?",
        );
        match reply {
            Reply::Pick(0, reason) => {
                self.rely_on(&prompt.id, readings)?;
                if let Some(reason) = reason {
                    self.log.add_detail(&prompt.id, reason_detail(&reason));
                }
                self.follow_up(&prompt.id, &typed, &[], 0)
            }
            Reply::Finish => self.on_interpretation(prompt, readings, Reply::Pick(0, None)),
            Reply::Pick(..) | Reply::Skip | Reply::Assume => Ok(Next::Advance),
            Reply::Decline | Reply::Other(_) => Ok(meant.into()),
            Reply::Text(_) => self.on_detail(meant, reply),
            Reply::Research(subject) => self.research(prompt, subject.as_deref()),
            _ => self.again(prompt, HELP),
        }
    }

    fn rely_on(&mut self, id: &str, readings: &[Reading]) -> Result<(), Need> {
        for reading in readings {
            match reading {
                Reading::Option { topic, option } if topic == id => self.set_option(id, option)?,
                Reading::Option { topic, option } => {
                    if let Some((pack, topic)) = self.cx.catalog.topic(topic)
                        && let Some(answer) = topic.answer(option)
                    {
                        self.add_inference(self.canvas()?.inference(pack, topic, answer, id))?;
                    }
                }
                Reading::Guard(line) => Guard::parse(line)
                    .iter()
                    .for_each(|it| self.add_guard(it, id)),
                Reading::Meaning(text) => self.log.add_detail(id, Detail::new("Meaning", text)),
            }
        }
        Ok(())
    }

    /// Takes a decision's words as one of its topic's options.
    pub(super) fn set_option(&mut self, id: &str, option: &str) -> Result<(), Need> {
        if let Some(Decision { meta, .. }) = self.log.decision_mut(id) {
            meta.take(FROM);
            meta.set("option", option);
        }
        self.refresh_consequences(id)?;
        self.add_restrictions(id)
    }
}

/// The options that the words name, of the topic `id` or of one that is still open.
fn options_in(canvas: &Canvas, id: &str, words: &Words) -> Vec<(Reading, String)> {
    let own = canvas.catalog().topic(id);
    // A word that names an option of the question asked is spoken for.
    let answers = own.iter().flat_map(|(_, topic)| &topic.answers);
    let spoken_for: Vec<_> = answers.filter_map(|it| words.find_any(&it.means)).collect();
    let elsewhere = |answer: &Answer| {
        words.find_any(&answer.means).is_some_and(|found| {
            let mut taken = spoken_for.iter();
            !taken.any(|taken| taken.start < found.end && found.start < taken.end)
        })
    };
    let reading = |(pack, topic): (&Pack, &Topic)| match canvas.named_options(pack, topic, words)[..]
    {
        [only] if topic.id == id || elsewhere(only) => {
            let said = format!("\"{}: {}\"", topic.name, canvas.text(pack, &only.label));
            let (topic, option) = (topic.id.clone(), only.id.clone());
            Some((Reading::Option { topic, option }, said))
        }
        _ => None,
    };
    let others = canvas
        .open_topics()
        .into_iter()
        .filter(|(_, it)| it.id != id);
    own.into_iter().chain(others).filter_map(reading).collect()
}
