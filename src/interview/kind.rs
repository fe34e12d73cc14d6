//! Which packs are meant: offers one that the goal only resembles, and drops one that is on by mistake.

use super::canvas::{CHOSEN, DISMISSED, INTENT};
use super::dialogue::{Dialogue, Next, Step};
use super::{Canvas, Choice, Need, Note, Prompt, Purpose, Reply};
use crate::catalog::{Intent, Pack, Words, in_sentence};
use crate::document::{Decision, Marker, Origin, Stage};

/// A resemblance this strong is worth a question, and one this strong is recommended.
/// `docs/figures.md` says how often each is right.
const WORTH_ASKING: f64 = 0.45;
const WORTH_RECOMMENDING: f64 = 0.65;

/// The choice of no pack.
const NONE: &str = "none";
const TOPIC: &str = "Kind of work";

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

impl Dialogue<'_> {
    /// Asked once, first, where the goal switches no pack on.
    pub(super) fn kind_question(&self, canvas: &Canvas) -> Option<Prompt> {
        let goal = &canvas.scope().goal;
        let is_start = matches!(&self.progress.stages[..], [only] if only.meta.is_empty() && only.stage != Stage::Idea);
        if !is_start
            || !self.memory.trail.is_empty()
            || !canvas.packs.is_empty()
            || goal.intent == Intent::Trivial
        {
            return None;
        }
        let mut near = self.cx.catalog.resembling(goal);
        near.retain(|one| one.score >= WORTH_ASKING);
        near.truncate(Prompt::MAX_CHOICES - 1);
        let first = near.first()?;
        let text = format!(
            "Is this work a matter of {}? The word \"{}\" suggests so, and such work has questions of its own.",
            in_sentence(&first.pack.title),
            first.word
        );
        let packs = near.iter().enumerate().map(|(at, one)| {
            let opening = if at == 0 {
                "Yes, ask about"
            } else {
                "No, ask about"
            };
            Choice::new(
                &one.pack.id,
                format!("{opening} {}", in_sentence(&one.pack.title)),
            )
        });
        let choices = packs.chain([Choice::new(NONE, "No, keep to general questions")]);
        Some(
            Prompt::new(Purpose::Kind, "kind", TOPIC, text)
                .offering(choices, first.score >= WORTH_RECOMMENDING),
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
            Reply::Text(words) => match self.cx.catalog.packs().find(|pack| is_meant(pack, &Words::split(&words))) {
                Some(pack) => (Some(pack), None),
                None => (None, Some(words)),
            },
            Reply::Finish => return self.finish_early(),
            Reply::Research(subject) => return self.research(prompt, subject.as_deref()),
            _ => return self.again(prompt, "This only chooses which questions follow. You can also name another kind of work, such as \"caching\"."),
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
            self.settle(Decision::new("kind-of-work", TOPIC, &words, Origin::Typed))?;
        }
        Ok(Next::Advance)
    }

    /// Keeps a choice in the stage's marker, where `back` can undo it.
    fn mark(&mut self, key: &str, value: &str) {
        self.memory.trail.push(format!("{key}={value}"));
        self.record().meta.push(key, value);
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
