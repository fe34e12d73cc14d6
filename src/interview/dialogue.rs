//! One step of the dialogue: applies an input to the waiting prompt, then finds the next prompt.

use super::log::Log;
use super::memory::Memory;
use super::planner::Planner;
use super::waiting::Waiting;
use super::{Key, Note, Prompt, Purpose, ReadAs, Reply, Setting, Tally};
use crate::codebase::looks_secret;
use crate::document::{Marker, Progress};
use crate::plan::Plan;
use crate::sources::{Canvas, Context, Line, Need};
use crate::text::Brief;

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
    /// Reopens the line with this key.
    Revise(&'a Key),
    Plan(&'a Plan),
    /// Adds a decision that no question asked for.
    Record {
        topic: &'a str,
        answer: &'a str,
    },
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
    /// The catalog's agenda, as advice to whoever plans the stage.
    pub suggestions: Vec<Line>,
    /// Why a line given by `--record` was not taken.
    pub refusal: Option<String>,
    /// What went wrong with the catalog's conditions.
    pub faults: Vec<String>,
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
    pub setting: Setting<'a>,
    pub log: Log,
    pub memory: Memory,
    pub notes: Vec<Note>,
    /// Nobody is there to ask, so nothing is offered that a person must confirm.
    pub unattended: bool,
    pub read_as: Option<ReadAs>,
    pub move_to: Option<String>,
    pub refusal: Option<String>,
}

pub fn step(setting: Setting, progress: &Progress, input: Input) -> Result<Turn, Need> {
    let (cx, is_new) = (setting.cx, progress.stages.is_empty());
    let waiting = progress.stage(cx.stage).and_then(Waiting::of);
    let (waiting, memory) = waiting.map(|it| (it.prompt, it.memory)).unzip();
    let mut dialogue = Dialogue {
        cx,
        setting,
        log: Log::new(progress.clone(), cx.stage),
        memory: memory.unwrap_or_default(),
        notes: Vec::new(),
        unattended: matches!(input, Input::Assume),
        read_as: None,
        move_to: None,
        refusal: None,
    };
    match input {
        Input::Record { answer, .. } => {
            dialogue.warn_of_secret(answer, "edit the file to take it out")
        }
        Input::Open | Input::Assume | Input::Plan(_) if is_new => {
            let goal = [&progress.goal, &progress.request]
                .map(|it| it.as_deref().unwrap_or_default())
                .join("\n");
            dialogue.warn_of_secret(&goal, "edit the goal in the file to take it out");
        }
        _ => {}
    }
    let next = match input {
        Input::Open => dialogue.resume(waiting)?,
        Input::Reply { typed, shown } => dialogue.answer(waiting, shown, typed)?,
        Input::Assume => match dialogue.resume(waiting)? {
            Next::Ask(prompt) if !prompt.purpose.is_planner() => {
                dialogue.apply(*prompt, Reply::Assume)?
            }
            other => other,
        },
        Input::Plan(plan) => dialogue.take_plan(plan, waiting)?,
        Input::Revise(key) => dialogue.revise(key)?,
        Input::Record { topic, answer } => dialogue.record_line(topic, answer, waiting)?,
    };
    dialogue.finish(next)
}

impl<'a> Dialogue<'a> {
    pub fn canvas(&self) -> Result<Canvas<'a>, Need> {
        Canvas::new(self.cx, &self.log)
    }

    pub fn planner<'p, 'c>(&'p self, canvas: &'p Canvas<'c>) -> Planner<'p, 'c> {
        let memory = &self.memory;
        Planner { canvas, memory }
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
            Purpose::Planner { .. } => true,
            _ if self.memory.is_reopened(&prompt.id) => false,
            Purpose::Topic { .. } | Purpose::Unsure { .. } => {
                self.planner(&canvas).is_closed(&prompt.id)
            }
            // A planner who has joined since takes over from here.
            Purpose::Shape | Purpose::Example(_) | Purpose::Agenda => self.setting.has_planner,
            Purpose::Approach => canvas
                .progress
                .stage(self.cx.stage)
                .is_some_and(|record| record.approach.is_some()),
            Purpose::Recap(_) => !prompt.typing,
            _ => false,
        };
        Ok(match waiting.filter(|prompt| !answered(prompt)) {
            Some(prompt) => prompt.into(),
            None => self.advance()?.into(),
        })
    }

    /// Whether a reply to a prompt that no longer waits can still be used.
    fn is_still_open(&self, shown: &Prompt) -> Result<bool, Need> {
        Ok(shown.purpose.is_topic() && !self.planner(&self.canvas()?).is_closed(&shown.id))
    }

    fn answer(&mut self, waiting: Option<Prompt>, shown: Option<&Prompt>, typed: &str) -> Step {
        // A reply applies only to a prompt that was shown.
        if waiting.as_ref().is_some_and(|it| it.purpose.is_planner()) {
            self.notes
                .push(Note::not_applied("no prompt was waiting yet", typed));
            return Ok(Next::Advance);
        }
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
        if prompt.purpose.is_planner() {
            self.notes
                .push(Note::not_applied("no prompt was waiting yet", typed));
            return Ok(prompt.into());
        }
        let reply = self.setting.phrasebook.replies.read(typed, &prompt.menu());
        self.read_as = Some(reply.read_as());
        if matches!(
            reply,
            Reply::Text(_) | Reply::Other(Some(_)) | Reply::Pick(_, Some(_))
        ) {
            self.warn_of_secret(typed, "`back` takes it out");
        }
        if matches!(reply, Reply::Text(_) | Reply::Skip) && self.redirect(&prompt, typed)? {
            self.memory.count_reply();
            self.read_as = Some(ReadAs::Skip);
            return Ok(Next::Advance);
        }
        if let Some(doubt) = self.doubt(&prompt, &reply, typed) {
            self.memory.count_reply();
            self.read_as = Some(ReadAs::Clarify);
            return Ok(doubt.into());
        }
        self.flag_for_planner(&prompt, &reply, typed);
        if reply == Reply::NotOnOffer
            && !prompt.recommends
            && !prompt.takes_plain_line()
            && typed.trim().chars().all(char::is_alphabetic)
            && typed.trim().len() > 1
        {
            self.memory.count_reply();
            return self.again(
                prompt,
                "Nothing is recommended here, so pick a letter or answer in your own words.",
            );
        }
        let reply = if prompt.purpose.is_recap() && reply == Reply::NotOnOffer {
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
        self.memory.count_reply();
        let was_typing = std::mem::take(&mut prompt.typing);
        let reply = match reply {
            Reply::Back if was_typing => return Ok(prompt.into()),
            Reply::Back if !prompt.purpose.is_doubt() => return self.back(prompt),
            Reply::Clarify if was_typing && !prompt.purpose.is_recap() => {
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
            Reply::Other(None) if !prompt.purpose.is_interpretation() => {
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
                let numbers = match prompt.items.len() {
                    0 => String::new(),
                    count => format!("with numbers from 1 to {count}, or "),
                };
                let text = format!(
                    "That is not on offer. Reply {numbers}{}, or in words. \
                     Put it in double quotes to have it taken as it stands.",
                    keys.join(", ")
                );
                return self.again(prompt, text);
            }
            other => other,
        };
        match prompt.purpose.clone() {
            Purpose::Topic { researched } => self.on_topic(prompt, researched, reply),
            Purpose::Unsure { held } => self.on_unsure(prompt, held, reply),
            Purpose::Request => self.on_request(prompt, reply),
            Purpose::Shape => self.on_shape(prompt, reply),
            Purpose::Example(offered) => self.on_example(prompt, &offered, reply),
            Purpose::Agenda => self.on_agenda(prompt, reply),
            Purpose::Detail => self.on_detail(prompt, reply),
            Purpose::Check => self.on_check(prompt, reply),
            Purpose::FollowUp {
                asked,
                round,
                reopens,
            } => self.on_follow_up(prompt, (asked, round), reopens, reply),
            Purpose::Interpretation(readings) => self.on_interpretation(prompt, &readings, reply),
            Purpose::Doubt { words, at } => self.on_doubt(*at, words, reply),
            Purpose::Approach => self.on_approach(prompt, reply),
            Purpose::Recap(keys) => self.on_recap(prompt, &keys, reply),
            Purpose::Correction(key) => self.on_correction(prompt, &key, reply),
            Purpose::Place => self.on_folder(prompt, reply),
            Purpose::Planner { .. } => Ok(Next::Advance),
        }
    }

    fn finish(mut self, next: Next) -> Result<Turn, Need> {
        let is_planned =
            |it: &Prompt| !it.typing && (it.purpose.is_topic() || it.purpose.is_approach());
        let mut prompt = match next {
            Next::Advance => Some(self.advance()?),
            Next::Ask(it) if it.purpose.is_recap() && !it.typing => Some(self.recap()),
            Next::Ask(it) if is_planned(&it) && self.memory.unreviewed.is_some() => {
                Some(self.hold_for_planner().unwrap_or(*it))
            }
            Next::Ask(prompt) => Some(*prompt),
            Next::Confirmed => None,
        };
        if let Some(prompt) = &mut prompt {
            prompt.serial = self.memory.replies();
        }
        let memory = self.memory.clone();
        self.log.record().waiting = prompt
            .clone()
            .map(|prompt| Waiting { prompt, memory }.to_comment());
        let canvas = self.canvas()?;
        let tallies = self.planner(&canvas).tallies();
        // Working these out tries every condition, and so finds those that fail.
        let mut suggestions = canvas.suggestions();
        suggestions.retain(|_| self.log.marker() == Marker::Understand);
        Ok(Turn {
            changed: self.memory.dealt_with().cloned().collect(),
            confirmed: prompt.is_none(),
            suggestions,
            prompt: prompt.filter(|_| self.read_as != Some(ReadAs::Abort)),
            progress: self.log.into_progress(),
            notes: self.notes,
            read_as: self.read_as,
            tallies,
            move_to: self.move_to,
            refusal: self.refusal,
            faults: canvas.wording.faults(),
        })
    }
}
