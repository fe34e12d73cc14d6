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
    /// Asked once, first, where the goal switches no pack on.
    pub(super) fn kind_question(&self, canvas: &Canvas) -> Option<Prompt> {
        let goal = &canvas.scope().goal;
        let is_start = match &self.progress.stages[..] {
            [only] => only.meta.is_empty() && only.stage != Stage::Idea,
            _ => false,
        };
        if !is_start
            || !self.memory.trail.is_empty()
            || !canvas.packs.is_empty()
            || goal.intent == Intent::Trivial
        {
            return None;
        }
        let mut guess = self.cx.catalog.guess(goal);
        guess.packs.truncate(Prompt::MAX_CHOICES - 1);
        let titles: Vec<_> = guess
            .packs
            .iter()
            .map(|pack| in_sentence(&pack.title))
            .collect();
        let text = match (&guess.evidence, titles.as_slice()) {
            (_, []) => return None,
            (Some(words), [first, ..]) => format!(
                "Should I ask the questions for {first}? \"{words}\" in your goal points that way."
            ),
            (None, titles) => format!(
                "Should I ask the questions for {}? Your goal does not say what kind of work it is.",
                titles.join(", or those for ")
            ),
        };
        let packs = guess.packs.iter().zip(&titles);
        let choices = packs
            .map(|(pack, title)| Choice::new(&pack.id, format!("Ask about {title}")))
            .chain([Choice::new(NONE, "No, keep to general questions")]);
        Some(
            Prompt::new(Purpose::Kind, "kind", TOPIC, text)
                .offering(choices, guess.evidence.is_some()),
        )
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
                return self.again(prompt, &format!("{why}: {}.", all.join(", ")));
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
        pairs.retain(|pair| (pair.0.as_str(), pair.1.as_str()) != (key, value));
        if key == CHOSEN {
            self.retract(OWN_WORDS);
        }
    }

    /// Acts on "not about caching" or "not a bug", and tells whether the reply was that.
    pub(super) fn dismiss(&mut self, prompt: &Prompt, typed: &str) -> Result<bool, Need> {
        let asking = self.marker() == Marker::Understand && prompt.purpose == Purpose::Topic;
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
        let intent = before.scope().goal.intent;
        let (key, value) = if let Some(pack) = before.packs.iter().copied().find(is_named) {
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
            (DISMISSED, pack.id.clone())
        } else if intent != Intent::Feature && words.is(&intent.to_string()) {
            self.say("Taking it as a feature. `back` undoes that.");
            (INTENT, Intent::Feature.to_string())
        } else {
            return Ok(false);
        };
        self.memory.reopen.clear();
        self.mark(key, &value);
        let after = self.canvas()?;
        self.forget_facts(&before, &after);
        Ok(true)
    }
}
