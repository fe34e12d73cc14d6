//! UNDERSTAND: what each kind of reply makes of a question.

use super::dialogue::{Dialogue, Next, Step};
use super::memory::Move;
use super::{Choice, Note, Prompt, Purpose, Reply};
use crate::document::{Comment, Detail, Entry, Marker, Origin};
use crate::plan::Question;
use crate::sources::{FROM, UNREACHED};
use crate::text::counted;

impl Dialogue<'_> {
    /// `researched` says that the user was not sure once already.
    pub(super) fn on_topic(&mut self, mut prompt: Prompt, researched: bool, reply: Reply) -> Step {
        let is_knock_on = self.memory.is_knock_on(&prompt.id) && self.has_users_answer(&prompt.id);
        match reply {
            Reply::Assume | Reply::Skip if is_knock_on => self.keep(&prompt),
            Reply::Assume => self.assume(&prompt, prompt.recommended()),
            Reply::Pick(at, reason) => match prompt.choices().get(at) {
                Some(choice) => self.pick(&prompt, choice, Origin::Picked, reason),
                None => self.explain(prompt),
            },
            Reply::Items(picked, rest) => self.pick_items(&prompt, &picked, rest),
            Reply::Text(words) => self.take_words(&prompt, &words),
            Reply::Research(subject) => self.research(prompt, subject.as_deref()),
            Reply::Unknown if researched => Ok(still_unsure(&prompt).into()),
            Reply::Unknown => {
                prompt.purpose = Purpose::Topic { researched: true };
                self.research(prompt, None)
            }
            Reply::Skip => self.skip(&prompt),
            Reply::Finish => self.finish_early(),
            Reply::Decline => self.decline(prompt),
            _ => self.explain(prompt),
        }
    }

    /// `held` is the recommendation, which the first choice offers to assume.
    pub(super) fn on_unsure(&mut self, prompt: Prompt, held: Option<Choice>, reply: Reply) -> Step {
        match reply {
            Reply::Pick(0, _) | Reply::Assume => self.assume(&prompt, held.as_ref()),
            Reply::Pick(..) | Reply::Unknown => self.leave_open(&prompt),
            other => self.on_topic(prompt, true, other),
        }
    }

    /// Drops the recommendation, and asks again.
    pub(super) fn decline(&mut self, prompt: Prompt) -> Step {
        let Some(declined) = prompt.recommended() else {
            return self.again(
                prompt,
                "Pick one of these, or say what you want in your own words.",
            );
        };
        self.say(format!(
            "Not \"{}\", then. Pick another, or say what you want in your own words.",
            declined.parts().0
        ));
        let choices = prompt.choices().to_vec();
        Ok(prompt.because("").offering(choices, false).into())
    }

    fn assume(&mut self, prompt: &Prompt, recommended: Option<&Choice>) -> Step {
        if self.unattended && self.has_users_answer(&prompt.id) {
            self.memory.leave(&prompt.id);
            return Ok(Next::Advance);
        }
        match recommended {
            Some(choice) => self.pick(prompt, choice, Origin::Assumed, None),
            None if self.has_users_answer(&prompt.id) => self.keep(prompt),
            None => self.leave_open(prompt),
        }
    }

    /// Leaves a reopened decision as it is.
    fn keep(&mut self, prompt: &Prompt) -> Step {
        self.memory.leave(&prompt.id);
        if let Some(old) = self.log.decision(&prompt.id) {
            self.notes
                .push(Note::settled("Kept", &old.topic, &old.answer));
        }
        Ok(Next::Advance)
    }

    pub(super) fn on_detail(&mut self, prompt: Prompt, reply: Reply) -> Step {
        match reply {
            Reply::Text(words) => {
                self.log
                    .add_detail(&prompt.id, Detail::new(&prompt.topic, &words));
                self.refresh_consequences(&prompt.id)?;
                self.recorded(&prompt.topic, &words);
                Ok(Next::Advance)
            }
            Reply::Clarify => self.again(
                prompt,
                "A sentence in your own words is enough, and `skip` goes on without one.",
            ),
            Reply::Research(subject) => self.research(prompt, subject.as_deref()),
            Reply::Finish => self.finish_early(),
            Reply::Unknown => {
                let from = Comment::default().with(FROM, &prompt.id);
                self.log
                    .record()
                    .open_questions
                    .push(Entry::new(&prompt.text, from));
                self.notes
                    .push(Note::settled("Left open", &prompt.topic, "Open questions"));
                Ok(Next::Advance)
            }
            Reply::NotOnOffer | Reply::Pick(..) | Reply::Decline => self.again(
                prompt,
                "This one has no options. Answer in a sentence, or `skip` it.",
            ),
            _ => {
                self.say("Nothing was added to that answer.");
                Ok(Next::Advance)
            }
        }
    }

    fn skip(&mut self, prompt: &Prompt) -> Step {
        self.withdraw(&prompt.id)?;
        let line = format!("{} (skipped)", prompt.topic);
        let mut meta = Comment::of(&[&prompt.id]);
        self.setting.sign(&mut meta);
        self.log.record().out_of_scope.push(Entry::new(&line, meta));
        self.notes
            .push(Note::settled("Skipped", &prompt.topic, "Out of scope"));
        Ok(Next::Advance)
    }

    /// `marks` are further words for its comment.
    pub(super) fn add_open(&mut self, question: &Question, marks: &[&str]) {
        let mut meta = Comment::of(&[&[question.id.as_str()], marks].concat());
        self.setting.sign(&mut meta);
        let entry = Entry::new(&question.text, meta.with("topic", &question.topic));
        self.log.record().open_questions.push(entry);
    }

    fn leave_open(&mut self, prompt: &Prompt) -> Step {
        let question = self.question_of(prompt)?;
        self.withdraw(&prompt.id)?;
        self.add_open(&question, &[]);
        self.notes
            .push(Note::settled("Left open", &prompt.topic, "Open questions"));
        Ok(Next::Advance)
    }

    /// Ends the questions. Reopened decisions keep the answers that they had.
    pub(super) fn finish_early(&mut self) -> Step {
        self.memory.leave_all();
        let canvas = self.canvas()?;
        let planner = self.planner(&canvas);
        let left = planner.coming().into_iter();
        let left: Vec<_> = left.filter_map(|(id, _)| planner.question(&id)).collect();
        for question in &left {
            self.log.forget_entries(&question.id);
            self.add_open(question, &[UNREACHED]);
        }
        if self.log.marker() == Marker::Understand {
            self.memory.push(Move::Finished);
        }
        if !left.is_empty() {
            self.say(format!(
                "{} not reached, now under Open questions. `back` returns to the questions.",
                counted(left.len(), "topic")
            ));
        }
        Ok(Next::Advance)
    }
}

fn still_unsure(prompt: &Prompt) -> Prompt {
    let held = prompt.recommended().cloned();
    let assume = held
        .iter()
        .map(|it| Choice::new("assume", format!("Assume \"{}\"", it.label)));
    let choices: Vec<_> = assume
        .chain([Choice::new("open", "Leave it as an open question")])
        .collect();
    let (text, reason) = match held {
        Some(_) => (
            "Assume the recommendation for now, or leave it open?",
            "An assumption is marked as one, so a reviewer can challenge it.",
        ),
        None => (
            "Leave it open for now?",
            "Nothing here favours one option, so there is nothing to assume.",
        ),
    };
    Prompt::new(Purpose::Unsure { held }, &prompt.id, &prompt.topic, text)
        .because(reason)
        .offering(choices, true)
}
