//! Keeps, drops or replaces a line that no question stands behind.

use super::dialogue::{Dialogue, Next, Step};
use super::key::Listed;
use super::record::Added;
use super::{Choice, Key, Prompt, Purpose, Reply};
use crate::document::{Comment, Decision, Entry, FactLine, Origin, split_label};
use crate::sources::{CORRECTED, DROPPED};
use crate::text::Brief;

const HELP: &str =
    "What you type replaces this line. Decisions that rested on it are then asked again.";

fn asking(key: Key, topic: &str, text: String, reason: &str) -> Prompt {
    let choices = [
        Choice::new("drop", "Drop it"),
        Choice::new("keep", "Keep it"),
    ];
    let id = key.id();
    let prompt = Prompt::new(Purpose::Correction(key), &id, topic, text);
    prompt.because(reason).offering(choices, false)
}

impl Dialogue<'_> {
    pub(super) fn correction(&self, key: &Key) -> Option<Prompt> {
        let (name, line) = match key {
            Key::Topic(id) if self.log.decision(id).is_some() => {
                let decision = self.log.decision(id)?;
                (decision.topic.clone(), decision.to_string())
            }
            _ => {
                let item = self
                    .recap_items()
                    .into_iter()
                    .find(|item| item.key == *key)?;
                (item.name, item.line)
            }
        };
        let text = format!("What should become of \"{}\"?", Brief(&line));
        Some(asking(
            key.clone(),
            &name,
            text,
            "Type what is right instead, or:",
        ))
    }

    /// Asks about a decision of the user's that a later change may have made pointless.
    pub(super) fn doubted(&mut self) -> Option<Prompt> {
        while let Some(id) = self.memory.doubted().first().cloned() {
            if let Some(decision) = self.log.decision(&id) {
                let text = format!("Does \"{}\" still hold?", Brief(&decision.to_string()));
                let reason = "After that change, its question may no longer apply.";
                let mut prompt = asking(Key::Topic(id), &decision.topic, text, reason);
                // Whoever takes the first option without reading must lose nothing.
                let choices: Vec<_> = prompt.choices().iter().rev().cloned().collect();
                prompt = prompt.offering(choices, false);
                return Some(prompt);
            }
            self.memory.leave(&id);
        }
        None
    }

    pub(super) fn on_correction(&mut self, prompt: Prompt, key: &Key, reply: Reply) -> Step {
        let drops = |at: usize| prompt.choices().get(at).is_some_and(|it| it.id == "drop");
        let words = match reply {
            Reply::Pick(at, _) if drops(at) => None,
            Reply::Text(words) => Some(words),
            Reply::Pick(..) | Reply::Skip | Reply::Finish | Reply::Assume => {
                self.memory.leave(&prompt.id);
                return Ok(Next::Advance);
            }
            Reply::Research(subject) => return self.research(prompt, subject.as_deref()),
            _ => return self.again(prompt, HELP),
        };
        let before = self.canvas()?;
        match (key, words) {
            (Key::Fact(label), words) => {
                self.correct_fact(label, &prompt.topic, words);
                let after = self.canvas()?;
                if after.closest_files() != before.closest_files() {
                    self.guess_places(&after);
                }
            }
            (Key::Line(list, text), words) => {
                if let Some(reason) = self.replace_line(*list, text, words)? {
                    return self.again(prompt, reason);
                }
            }
            (Key::Topic(id), Some(words)) => {
                let topic = Some(prompt.topic.as_str()).filter(|it| !it.is_empty());
                self.recorded(&prompt.topic, &words);
                self.settle(Decision::new(
                    id,
                    topic.unwrap_or("Note"),
                    &words,
                    Origin::Typed,
                ))?;
            }
            (Key::Topic(id), None) => {
                self.log.retract(id);
                self.log.forget_entries(id);
            }
        }
        self.memory.leave(&prompt.id);
        self.reopen_dependents(&before, &prompt.id)?;
        Ok(Next::Advance)
    }

    fn correct_fact(&mut self, label: &str, topic: &str, words: Option<String>) {
        words.iter().for_each(|words| self.recorded(topic, words));
        let facts = &mut self.log.record().facts;
        if let Some(at) = facts.iter().position(|entry| entry.text == label) {
            let line = words.map(|words| format!("{}: {words}", FactLine::FOUND));
            facts.splice(
                at..=at,
                line.map(|it| Entry::new(&it, Comment::of(&[CORRECTED]))),
            );
            return;
        }
        let line = format!("{label}: {}", words.as_deref().unwrap_or(DROPPED));
        let facts = self.log.record().facts.iter_mut();
        for entry in facts.filter(|entry| FactLine::parse(&entry.text).label == label) {
            *entry = Entry::new(&line, Comment::of(&[CORRECTED]));
        }
    }

    /// The old line goes only once the new one stands. Gives the reason if it cannot.
    fn replace_line(
        &mut self,
        list: Listed,
        old: &str,
        words: Option<String>,
    ) -> Result<Option<String>, crate::sources::Need> {
        let kept = list.of(self.log.record()).to_vec();
        self.log.remove(&[list], |entry| entry.text == old);
        let Some(words) = words else { return Ok(None) };
        // At "Leave alone: `a/**`", a bare path is that guard's new value.
        let mut added = self.add_listed(list.label(), &words)?;
        if let (Some(Added::Refused(_)), Listed::Guard) = (&added, list)
            && !words.contains(' ')
        {
            added = self.add_listed(split_label(old).0, &words)?.or(added);
        }
        let Some(Added::Refused(reason)) = added else {
            return Ok(None);
        };
        *list.of_mut(self.log.record()) = kept;
        Ok(Some(reason))
    }
}
