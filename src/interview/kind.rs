//! Which packs are meant: offers one that the goal only hints at, and drops one that is on by mistake.

use super::canvas::{CHOSEN, DISMISSED, INTENT};
use super::dialogue::{Dialogue, Next, Step};
use super::{Canvas, Choice, Need, Note, Prompt, Purpose, Reply};
use crate::catalog::{Intent, Pack, Words, in_sentence};
use crate::document::{Decision, Marker, Origin, Stage};

/// The choice of no pack.
const NONE: &str = "none";
const TOPIC: &str = "Kind of work";

/// The id of the decision that holds what was typed in place of a choice, or beside one.
const OWN_WORDS: &str = "kind-of-work";

/// Whether the words are one of the pack's names.
fn is_meant(pack: &Pack, words: &Words) -> bool {
    let phrases = pack
        .triggers
        .iter()
        .chain(&pack.subjects)
        .map(String::as_str);
    let titles = [pack.title.as_str(), &pack.id]
        .into_iter()
        .chain(pack.title.split(" and "));
    titles.chain(phrases).any(|name| words.is(name))
}

impl<'a> Dialogue<'a> {
    /// Asked once, before any answer, where no pack is on.
    pub(super) fn kind_question(&self, canvas: &Canvas) -> Option<Prompt> {
        let goal = &canvas.scope().goal;
        let [record] = &self.progress.stages[..] else {
            return None;
        };
        let is_start = record.stage != Stage::Idea
            && record.meta.get(CHOSEN).is_none()
            && record
                .decisions
                .iter()
                .all(|made| made.origin == Origin::Inferred)
            && self
                .memory
                .trail
                .iter()
                .all(|step| matches!(step.split_once('='), Some((DISMISSED | INTENT, _))));
        if !is_start || !canvas.packs.is_empty() || goal.intent == Intent::Trivial {
            return None;
        }
        let dismissed: Vec<_> = record.meta.all(DISMISSED).collect();
        let mut guess = self.cx.catalog.guess(goal, &dismissed);
        guess.packs.truncate(Prompt::MAX_CHOICES - 1);
        let kind = |pack: &Pack| in_sentence(&pack.title);
        let text = match guess.packs.as_slice() {
            [] => return None,
            [(first, words), (second, others)] if !guess.is_clear => format!(
                "Should I ask the questions for {}, or those for {}? \"{words}\" in your goal \
                 could mean the first, and \"{others}\" the second.",
                kind(first),
                kind(second)
            ),
            [(first, words), ..] => format!(
                "Should I ask the questions for {}? \"{words}\" in your goal {}.",
                kind(first),
                if guess.is_clear {
                    "points that way"
                } else {
                    "could mean that"
                }
            ),
        };
        let choices = guess
            .packs
            .iter()
            .map(|(pack, _)| Choice::new(&pack.id, format!("Ask about {}", kind(pack))))
            .chain([Choice::new(NONE, "No, keep to general questions")]);
        Some(Prompt::new(Purpose::Kind, "kind", TOPIC, text).offering(choices, guess.is_clear))
    }

    /// Before a pack's first question, how to dismiss it, unless the user plainly asked for it.
    pub(super) fn introduce(&mut self, canvas: &Canvas, pack: &Pack) {
        let is_own = |id: &str| {
            self.cx
                .catalog
                .owner(id)
                .is_some_and(|owner| owner.id == pack.id)
        };
        let is_met = self.memory.trail.iter().any(|step| is_own(step))
            || pack.topics().iter().any(|topic| {
                canvas
                    .decision(topic)
                    .is_some_and(|decision| decision.origin != Origin::Inferred)
            });
        let leads = canvas.lead.is_some_and(|lead| lead.id == pack.id);
        let mut records = self.progress.stages.iter();
        let is_wanted = records.any(|record| record.meta.get(CHOSEN) == Some(&pack.id))
            || (leads && canvas.scope().goal.words.has_any(&pack.triggers));
        if pack.territory.is_none() && !is_met && !is_wanted && !self.unattended {
            let kind = in_sentence(&pack.title);
            let too = if leads { "" } else { " too" };
            self.say(format!(
                "This seems to touch {kind}{too}. If it does not, reply \"not about {kind}\"."
            ));
        }
    }

    pub(super) fn on_kind(&mut self, prompt: Prompt, reply: Reply) -> Step {
        let offered = |at: usize| {
            prompt
                .choices()
                .get(at)
                .and_then(|choice| self.cx.catalog.owner(&choice.id))
        };
        let (pack, words) = match reply {
            Reply::Pick(at, reason) => (offered(at), reason),
            Reply::Assume | Reply::Unknown => (offered(0).filter(|_| prompt.recommends), None),
            Reply::Skip | Reply::Decline => (None, None),
            Reply::Text(words) => match self.pack_named(&words) {
                Some(pack) => (Some(pack), None),
                None => (None, Some(words)),
            },
            Reply::Finish => return self.finish_early(),
            Reply::Research(subject) => return self.research(prompt, subject.as_deref()),
            _ => {
                let all: Vec<_> = self
                    .cx
                    .catalog
                    .packs()
                    .map(|pack| in_sentence(&pack.title))
                    .collect();
                let why = "This only chooses which questions follow. You can name any of these";
                return self.again(prompt, format!("{why}: {}.", all.join(", ")));
            }
        };
        self.mark(CHOSEN, pack.map_or(NONE, |pack| &pack.id));
        let how = if self.unattended {
            "Assumed"
        } else {
            "Recorded"
        };
        self.notes
            .extend(pack.map(|pack| Note::settled(how, TOPIC, &pack.title)));
        if let Some(words) = words {
            self.recorded(TOPIC, &words);
            self.settle(Decision::new(OWN_WORDS, TOPIC, &words, Origin::Typed))?;
            // One reply is one step back.
            self.memory.trail.retain(|step| step != OWN_WORDS);
        }
        Ok(Next::Advance)
    }

    fn pack_named(&self, typed: &str) -> Option<&'a Pack> {
        let words = Words::split(typed);
        self.cx.catalog.packs().find(|pack| is_meant(pack, &words))
    }

    /// Keeps a choice in the stage's marker, where `back` can undo it.
    fn mark(&mut self, key: &str, value: &str) {
        self.memory.trail.push(format!("{key}={value}"));
        self.record().meta.push(key, value);
    }

    pub(super) fn unmark(&mut self, key: &str, value: &str) {
        let pairs = &mut self.record().meta.pairs;
        if let Some(last) = pairs
            .iter()
            .rposition(|pair| pair.0 == key && pair.1 == value)
        {
            pairs.remove(last);
        }
        if key == CHOSEN {
            self.retract(OWN_WORDS);
        }
    }

    /// Acts on "not about caching", and tells whether the reply was that.
    pub(super) fn dismiss(&mut self, prompt: &Prompt, typed: &str) -> Result<bool, Need> {
        let asking = self.marker() == Marker::Understand
            && prompt.purpose == Purpose::Topic
            && !prompt.takes_plain_line();
        let Some(subject) = self
            .cx
            .phrasebook
            .replies
            .dismissed(typed)
            .filter(|_| asking)
        else {
            return Ok(false);
        };
        let before = self.canvas()?;
        let words = Words::split(&subject);
        let is_named = |pack: &&Pack| match subject.as_str() {
            "" => pack.topics().iter().any(|topic| topic.id == prompt.id),
            _ => is_meant(pack, &words),
        };
        let Some(pack) = before.packs.iter().copied().find(is_named) else {
            return Ok(false);
        };
        self.say(format!(
            "No more questions about {}. `back` undoes that.",
            in_sentence(&pack.title)
        ));
        self.record().decisions.retain(|decision| {
            decision.origin != Origin::Inferred
                || !pack
                    .topics()
                    .iter()
                    .any(|topic| decision.id.as_ref() == Some(&topic.id))
        });
        self.change_course(&before, DISMISSED, &pack.id)?;
        Ok(true)
    }

    /// Marks a choice that changes which topics apply, and drops the facts that only the old ones needed.
    pub(super) fn change_course(
        &mut self,
        before: &Canvas,
        key: &str,
        value: &str,
    ) -> Result<(), Need> {
        self.memory.reopen.clear();
        self.mark(key, value);
        let after = self.canvas()?;
        self.forget_facts(before, &after);
        Ok(())
    }
}
