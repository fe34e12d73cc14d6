//! One step of the dialogue: applies an input to the waiting prompt, then finds the next prompt.

use super::prompt::Memory;
use super::{Brief, Canvas, Choice, Context, Need, Note, Prompt, Purpose, ReadAs, Reply, Tally};
use crate::codebase::looks_secret;
use crate::document::{Marker, Progress, StageRecord};

#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    /// Begins the stage, or shows where it stopped.
    Open,
    /// `shown` is the prompt that the user saw, where the caller knows it.
    Reply {
        typed: &'a str,
        shown: Option<&'a Prompt>,
    },
    /// Takes the recommendation, or leaves the question open.
    Assume,
    /// Reopens the decision with this key.
    Revise(&'a str),
    /// Adds a decision that no question asked for.
    Record { topic: &'a str, answer: &'a str },
}

#[derive(Debug)]
pub struct Turn {
    pub progress: Progress,
    pub notes: Vec<Note>,
    pub read_as: Option<ReadAs>,
    /// None once the stage is confirmed, or the user has stopped.
    pub prompt: Option<Prompt>,
    pub tallies: Vec<Tally>,
    /// The stage, or a revision of it, was confirmed in this step.
    pub confirmed: bool,
    /// The keys of the decisions that the user has dealt with since the stage or revision began.
    pub changed: Vec<String>,
    /// The folder of specs that this one is to move to.
    pub move_to: Option<String>,
}

/// What a reply leads to.
pub(super) enum Next {
    /// Whatever the canvas needs now.
    Advance,
    Ask(Box<Prompt>),
    Confirmed,
}

impl From<Prompt> for Next {
    fn from(prompt: Prompt) -> Self {
        Self::Ask(Box::new(prompt))
    }
}

pub(super) type Step = Result<Next, Need>;

pub(super) struct Dialogue<'a> {
    pub cx: Context<'a>,
    pub progress: Progress,
    pub memory: Memory,
    pub notes: Vec<Note>,
    /// Nobody is there to ask, so nothing is offered that a person must confirm.
    pub unattended: bool,
    pub read_as: Option<ReadAs>,
    pub move_to: Option<String>,
}

pub fn step(cx: Context, progress: &Progress, input: Input) -> Result<Turn, Need> {
    let is_new = progress.stages.is_empty();
    let mut progress = progress.clone();
    let mut waiting = progress
        .stage_mut(cx.stage)
        .waiting
        .as_ref()
        .and_then(Prompt::from_comment);
    let memory = waiting
        .as_ref()
        .map(|prompt| prompt.memory.clone())
        .unwrap_or_default();
    let mut dialogue = Dialogue {
        cx,
        progress,
        memory,
        notes: Vec::new(),
        unattended: matches!(input, Input::Assume),
        read_as: None,
        move_to: None,
    };
    if let Some(next) = dialogue.take_up(&mut waiting, input)? {
        return dialogue.finish(next);
    }
    match input {
        Input::Record { answer, .. } => {
            dialogue.warn_of_secret(answer, "edit the file to take it out")
        }
        Input::Open | Input::Assume if is_new => {
            let goal = dialogue.progress.goal.clone().unwrap_or_default();
            dialogue.warn_of_secret(&goal, "edit the goal in the file to take it out");
        }
        _ => {}
    }
    let next = match input {
        Input::Open => dialogue.resume(waiting)?,
        Input::Reply { typed, shown } => dialogue.answer(waiting, shown, typed)?,
        Input::Assume => match dialogue.resume(waiting)? {
            Next::Ask(prompt) => dialogue.apply(*prompt, Reply::Assume)?,
            other => other,
        },
        Input::Revise(key) => dialogue.revise(key)?,
        Input::Record { topic, answer } => dialogue.record_line(topic, answer, waiting)?,
    };
    dialogue.finish(next)
}

/// The token of the prompt that waits in a stage.
pub fn waiting_token(record: &StageRecord) -> Option<String> {
    Some(Prompt::from_comment(record.waiting.as_ref()?)?.token())
}

impl<'a> Dialogue<'a> {
    pub fn canvas(&self) -> Result<Canvas<'a>, Need> {
        Canvas::new(self.cx, &self.progress)
    }

    pub fn record(&mut self) -> &mut StageRecord {
        self.progress.stage_mut(self.cx.stage)
    }

    pub fn marker(&self) -> Marker {
        self.progress
            .stage(self.cx.stage)
            .map_or(Marker::Understand, |record| record.marker)
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.notes.push(Note::Say(text.into()));
    }

    /// Shows that typed words were taken as an answer, so that a misreading is seen at once.
    pub fn recorded(&mut self, topic: &str, words: &str) {
        self.notes
            .push(Note::settled("Recorded", topic, &Brief(words).to_string()));
    }

    pub fn warn_of_secret(&mut self, typed: &str, remedy: &str) {
        if looks_secret(typed) {
            let text = format!(
                "that looks like a secret. It is stored as typed, and will be committed: {remedy}"
            );
            self.notes.push(Note::Warning(text));
        }
    }

    /// Says something, and asks the same again.
    pub fn again(&mut self, prompt: Prompt, text: impl Into<String>) -> Step {
        self.say(text);
        Ok(prompt.into())
    }

    /// The prompt that waits, unless a hand edit has answered it meanwhile.
    pub fn resume(&mut self, waiting: Option<Prompt>) -> Step {
        let canvas = self.canvas()?;
        let answered = |prompt: &Prompt| match prompt.purpose {
            _ if self.memory.reopen.contains(&prompt.id) => false,
            Purpose::Topic if self.is_answered_by_hand(prompt) => true,
            Purpose::Topic => self
                .cx
                .catalog
                .topic(&prompt.id)
                .is_some_and(|(_, topic)| canvas.is_closed(topic)),
            Purpose::Approach => canvas
                .progress
                .stage(self.cx.stage)
                .is_some_and(|record| record.approach.is_some()),
            Purpose::Recap => !prompt.typing,
            _ => false,
        };
        Ok(match waiting.filter(|prompt| !answered(prompt)) {
            Some(prompt) => prompt.into(),
            None => self.advance()?.into(),
        })
    }

    /// Whether a reply to a prompt that no longer waits can still be used.
    fn is_still_open(&self, shown: &Prompt) -> Result<bool, Need> {
        Ok(match (shown.purpose, self.cx.catalog.topic(&shown.id)) {
            (Purpose::Topic, Some((_, topic))) => !self.canvas()?.is_closed(topic),
            _ => false,
        })
    }

    fn answer(&mut self, waiting: Option<Prompt>, shown: Option<&Prompt>, typed: &str) -> Step {
        let prompt = match waiting {
            Some(prompt) if shown.is_none_or(|shown| shown.asks_the_same(&prompt)) => prompt,
            // An editor may have saved an older copy of the file over ours.
            stale => match (self.resume(stale)?, shown) {
                (Next::Ask(now), Some(shown)) if !shown.asks_the_same(&now) => {
                    if !self.is_still_open(shown)? {
                        let cause = "the spec changed while this prompt waited";
                        self.notes.push(Note::not_applied(cause, typed));
                        return Ok(Next::Ask(now));
                    }
                    shown.clone()
                }
                (Next::Ask(now), _) => *now,
                (other, _) => return Ok(other),
            },
        };
        if self.refuses_early(typed) {
            return Ok(prompt.into());
        }
        let reply = self.cx.phrasebook.replies.read(typed, &prompt);
        self.read_as = Some(reply.read_as());
        if matches!(
            reply,
            Reply::Text(_) | Reply::Other(Some(_)) | Reply::Pick(_, Some(_))
        ) {
            self.warn_of_secret(typed, "`back` takes it out");
        }
        if matches!(reply, Reply::Text(_) | Reply::Skip)
            && (self.correct_intent(&prompt, typed)? || self.dismiss(&prompt, typed)?)
        {
            self.memory.serial += 1;
            self.read_as = Some(ReadAs::Skip);
            return Ok(Next::Advance);
        }
        if reply == Reply::NotOnOffer
            && !prompt.recommends
            && !prompt.takes_plain_line()
            && typed.trim().chars().all(char::is_alphabetic)
            && typed.trim().len() > 1
        {
            self.memory.serial += 1;
            return self.again(
                prompt,
                "Nothing is recommended here, so pick a letter or answer in your own words.",
            );
        }
        let reply = if prompt.purpose == Purpose::Recap && reply == Reply::NotOnOffer {
            self.recap_number(typed)
        } else {
            reply
        };
        self.apply(prompt, reply)
    }

    /// Handles what is the same at every prompt, and hands on the rest.
    pub fn apply(&mut self, mut prompt: Prompt, reply: Reply) -> Step {
        if reply == Reply::Abort {
            return Ok(prompt.into());
        }
        self.memory.serial += 1;
        let was_typing = std::mem::take(&mut prompt.typing);
        let reply = match reply {
            Reply::Back if was_typing => return Ok(prompt.into()),
            Reply::Back => return self.back(prompt),
            Reply::Clarify if was_typing && prompt.purpose != Purpose::Recap => {
                let text = format!(
                    "{} Whatever you type is the answer, and `back` returns to the options.",
                    prompt.text
                );
                return self.again(
                    Prompt {
                        typing: true,
                        ..prompt
                    },
                    text,
                );
            }
            Reply::Other(None) if prompt.purpose != Purpose::Interpretation => {
                return Ok(Prompt {
                    typing: true,
                    ..prompt
                }
                .into());
            }
            Reply::Other(Some(words)) => Reply::Text(words),
            Reply::NotOnOffer => {
                let options = prompt.options().into_iter();
                let keys: Vec<_> = options.map(|(key, _)| key.to_string()).collect();
                let text = format!(
                    "That is not on offer. Reply {}, or in words. \
                     Put it in double quotes to have it taken as it stands.",
                    keys.join(", ")
                );
                return self.again(prompt, text);
            }
            other => other,
        };
        if let Some(next) = self.help_with(&prompt, &reply)? {
            return Ok(next);
        }
        match prompt.purpose {
            Purpose::Topic => self.on_topic(prompt, reply),
            Purpose::Kind => self.on_kind(prompt, reply),
            Purpose::Detail => self.on_detail(prompt, reply),
            Purpose::FollowUp => self.on_follow_up(prompt, reply),
            Purpose::Interpretation => self.on_interpretation(prompt, reply),
            Purpose::Approach => self.on_approach(prompt, reply),
            Purpose::Recap => self.on_recap(prompt, reply),
            Purpose::Correction => self.on_correction(prompt, reply),
            Purpose::Place => self.on_place(prompt, reply),
        }
    }

    /// The next prompt, moving the marker on where a phase has nothing left.
    pub(super) fn advance(&mut self) -> Result<Prompt, Need> {
        if let Some(prompt) = self.place() {
            return Ok(prompt);
        }
        let canvas = self.infer()?;
        if let Some(prompt) = self.reopened(&canvas) {
            return Ok(prompt);
        }
        if self.marker() == Marker::Understand {
            self.record_facts(&canvas);
            if let Some(prompt) = self.guards_in_goal()? {
                return Ok(prompt);
            }
            if let Some(prompt) = self.next_question(&canvas) {
                return Ok(prompt);
            }
        }
        if self.marker() != Marker::Confirmed {
            let proposal = self
                .record()
                .approach
                .is_none()
                .then(|| self.proposal(&canvas, self.cx.stage))
                .flatten();
            self.record().marker = if proposal.is_some() {
                Marker::Propose
            } else {
                Marker::Confirm
            };
            if let Some(prompt) = proposal {
                return Ok(prompt);
            }
        }
        Ok(self.recap())
    }

    fn finish(mut self, next: Next) -> Result<Turn, Need> {
        let mut prompt = match next {
            Next::Advance => Some(self.advance()?),
            Next::Ask(prompt) if prompt.purpose == Purpose::Recap && !prompt.typing => {
                Some(self.recap())
            }
            Next::Ask(prompt) => Some(*prompt),
            Next::Confirmed => None,
        };
        self.keep_log(prompt.as_ref());
        if let Some(prompt) = &mut prompt {
            prompt.memory = self.memory.clone();
        }
        self.record().waiting = prompt.as_ref().map(Prompt::to_comment);
        let mut tallies = self.canvas()?.tallies(self.marker() == Marker::Understand);
        tallies.extend(self.own_tally());
        let Self {
            progress,
            notes,
            read_as,
            move_to,
            memory,
            ..
        } = self;
        Ok(Turn {
            changed: memory.trail,
            confirmed: prompt.is_none(),
            prompt: prompt.filter(|_| read_as != Some(ReadAs::Abort)),
            progress,
            notes,
            read_as,
            tallies,
            move_to,
        })
    }

    /// Asks where a new spec goes, before anything of it is committed.
    fn place(&self) -> Option<Prompt> {
        let [first, _, ..] = self.cx.folders else {
            return None;
        };
        let text =
            format!("Where should this spec be kept? `{first}` comes first in the settings.");
        let choices = self
            .cx
            .folders
            .iter()
            .map(|folder| Choice::new(folder, folder));
        (self.memory.serial == 0).then(|| {
            Prompt::new(Purpose::Place, "location", "Folder", text).offering(choices, true)
        })
    }

    fn on_place(&mut self, prompt: Prompt, reply: Reply) -> Step {
        self.move_to = match reply {
            Reply::Pick(position, _) => prompt
                .choices()
                .get(position)
                .map(|choice| choice.id.clone()),
            Reply::Assume | Reply::Skip | Reply::Finish => None,
            Reply::Text(folder)
                if self
                    .cx
                    .folders
                    .iter()
                    .any(|other| other == folder.trim_matches('/')) =>
            {
                Some(folder.trim_matches('/').to_owned())
            }
            _ => {
                return self.again(
                    prompt,
                    format!(
                        "The folders are those of `specs_dirs` in the settings: {}.",
                        self.cx.folders.join(", ")
                    ),
                );
            }
        };
        Ok(Next::Advance)
    }
}
