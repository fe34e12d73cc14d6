//! Where more is read into a user's words than they say, asks whether that is right first.

use super::dialogue::{Dialogue, Next, Step};
use super::infer::{FROM, GOAL};
use super::note::Brief;
use super::{Canvas, Choice, Need, Prompt, Purpose, Reply};
use crate::catalog::{Answer, Pack, Topic, Words, list};
use crate::document::{Decision, Guard, Origin, Stage};

/// Among what has been looked into, the goal's own guards.
const READ_GOAL: &str = "@goal";

const HELP: &str = "Your words are stored either way. With `yes`, later questions and the \
    documents also rely on this reading. With `no`, they do not.";

/// One thing read into the words.
enum Reading<'a> {
    /// They choose this option, of their own topic or of another.
    Option(&'a Pack, &'a Topic, &'a Answer),
    Guard(Guard),
}

fn read_back(typed: &str, readings: &[String]) -> String {
    format!(
        "I read \"{}\" as {}. Is that right?",
        Brief(typed),
        list(readings)
    )
}

impl Prompt {
    /// `about` holds the readings that a yes relies on.
    pub(super) fn interpretation(id: &str, topic: &str, text: String, about: Vec<String>) -> Self {
        let choices = [
            Choice::new("yes", "Yes"),
            Choice::new("words", "Keep my words, and read nothing into them"),
        ];
        Self {
            about,
            ..Self::new(Purpose::Interpretation, id, topic, text)
        }
        .offering(choices, true)
    }
}

impl<'a> Dialogue<'a> {
    /// What comes after the words that answered `id`: a reading to confirm, or a follow-up.
    pub(super) fn examine(&mut self, id: &str, typed: &str) -> Step {
        let canvas = self.canvas()?;
        let words = self.cx.catalog.lexicon.read(typed);
        let mut readings = if self.cx.phrasebook.probes.hedges(&words) {
            Vec::new()
        } else {
            canvas.readings(id, &words)
        };
        readings.extend(self.guards_in(typed)?.into_iter().map(Reading::Guard));
        if readings.is_empty() {
            return self.follow_up(id, typed, &[], 0);
        }
        let (about, said): (Vec<_>, Vec<_>) = readings
            .iter()
            .map(|reading| match reading {
                Reading::Option(pack, topic, answer) => (
                    topic.search_name(answer),
                    format!("\"{}: {}\"", topic.name, canvas.text(pack, &answer.label)),
                ),
                Reading::Guard(guard) => (guard.to_string(), format!("the guard \"{guard}\"")),
            })
            .unzip();
        let topic = self
            .decision_mut(id)
            .map(|decision| decision.topic.clone())
            .unwrap_or_default();
        let text = read_back(typed, &said);
        Ok(Prompt::interpretation(id, &topic, text, about).into())
    }

    /// Reads back the guards that a goal, or the reason given with a pick, implies.
    pub(super) fn guards_implied(
        &self,
        id: &str,
        topic: &str,
        reason: &str,
    ) -> Result<Option<Prompt>, Need> {
        let guards: Vec<_> = self
            .guards_in(reason.trim_start_matches("but "))?
            .iter()
            .map(Guard::to_string)
            .collect();
        let said: Vec<_> = guards
            .iter()
            .map(|guard| format!("the guard \"{guard}\""))
            .collect();
        let prompt = || Prompt::interpretation(id, topic, read_back(reason, &said), guards);
        Ok((!said.is_empty()).then(prompt))
    }

    /// Asked once, before the first question.
    pub(super) fn guards_in_goal(&mut self) -> Result<Option<Prompt>, Need> {
        let is_start = self.progress.stages.len() == 1 && self.memory.trail.is_empty();
        if !is_start
            || self.cx.stage == Stage::Idea
            || self.memory.researched.iter().any(|done| done == READ_GOAL)
        {
            return Ok(None);
        }
        let prompt = self.guards_implied(
            GOAL,
            "Goal",
            self.progress.goal.as_deref().unwrap_or_default(),
        )?;
        self.memory
            .researched
            .extend(prompt.is_some().then(|| READ_GOAL.to_owned()));
        Ok(prompt)
    }

    pub(super) fn on_interpretation(&mut self, prompt: Prompt, reply: Reply) -> Step {
        let typed = self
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
                self.rely_on(&prompt)?;
                if let Some(reason) = reason {
                    self.add_detail(&prompt.id, super::understand::reason_detail(&reason));
                }
                self.follow_up(&prompt.id, &typed, &[], 0)
            }
            Reply::Finish => self.on_interpretation(prompt, Reply::Pick(0, None)),
            Reply::Pick(..) | Reply::Skip | Reply::Assume => Ok(Next::Advance),
            Reply::Decline | Reply::Other(_) => Ok(meant.into()),
            Reply::Text(_) => self.on_detail(meant, reply),
            Reply::Research(subject) => self.research(prompt, subject.as_deref()),
            _ => self.again(prompt, HELP),
        }
    }

    fn rely_on(&mut self, prompt: &Prompt) -> Result<(), Need> {
        for reading in &prompt.about {
            let option = reading.rsplit_once('.').and_then(|(id, option)| {
                let (pack, topic) = self.cx.catalog.topic(id)?;
                Some((pack, topic, topic.answer(option)?))
            });
            match (option, Guard::parse(reading)) {
                (Some((_, topic, answer)), _) if topic.id == prompt.id => {
                    self.set_option(&prompt.id, &answer.id)?
                }
                (Some((pack, topic, answer)), _) => {
                    self.add_inference(self.canvas()?.inference(pack, topic, answer, &prompt.id))?
                }
                (None, Some(guard)) => self.add_guard(&guard, &prompt.id),
                (None, None) => self.keep_reading(&prompt.id, reading),
            }
        }
        Ok(())
    }

    /// Takes a decision's words as one of its topic's options.
    pub(super) fn set_option(&mut self, id: &str, option: &str) -> Result<(), Need> {
        if let Some(Decision { meta, .. }) = self.decision_mut(id) {
            meta.take(FROM);
            meta.set("option", option);
        }
        self.add_consequences(id)
    }
}

impl<'a> Canvas<'a> {
    fn readings(&self, id: &str, words: &Words) -> Vec<Reading<'a>> {
        let own = self.cx.catalog.topic(id);
        // A word that names an option of the question asked is spoken for.
        let spoken_for: Vec<_> = own
            .iter()
            .flat_map(|(_, topic)| &topic.answers)
            .filter_map(|answer| words.find_any(&answer.means))
            .collect();
        let elsewhere = |answer: &Answer| {
            words.find_any(&answer.means).is_some_and(|found| {
                !spoken_for
                    .iter()
                    .any(|taken| taken.start < found.end && found.start < taken.end)
            })
        };
        let others = self
            .open_topics()
            .into_iter()
            .filter(|(_, topic)| topic.id != id);
        let reading = |(pack, topic): (&'a Pack, &'a Topic)| match self
            .named_options(pack, topic, words)[..]
        {
            [only] if topic.id == id || elsewhere(only) => Some(Reading::Option(pack, topic, only)),
            _ => None,
        };
        own.into_iter().chain(others).filter_map(reading).collect()
    }
}
