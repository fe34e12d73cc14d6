//! UNDERSTAND: asks a topic, and records what the reply makes of it.

use super::dialogue::{Dialogue, Next, Step};
use super::note::counted;
use super::{Canvas, Choice, Need, Note, Prompt, Purpose, Reply};
use crate::catalog::{Pack, Topic};
use crate::document::{Comment, Decision, Detail, Entry, Marker, Origin};

/// In the trail, the step that ended the questions early.
pub(super) const FINISHED: &str = "@finish";

/// The comment word of an open question that `done` left behind.
pub(super) const UNREACHED: &str = "unreached";

/// The choices after a second "not sure".
const ASSUME: &str = "@assume";
const LEAVE_OPEN: &str = "@open";

impl Dialogue<'_> {
    pub(super) fn next_question(&mut self, canvas: &Canvas) -> Option<Prompt> {
        if self.memory.trail.iter().any(|step| step == FINISHED) {
            return None;
        }
        if let Some(prompt) = self.probe_written(canvas) {
            return Some(prompt);
        }
        if let Some(held) = self.defer_question(Prompt::default()) {
            return Some(held);
        }
        self.admit_guess(canvas);
        if let Some(prompt) = self.kind_question(canvas) {
            return Some(prompt);
        }
        let &(pack, topic) = canvas.plan().first()?;
        self.introduce(canvas, pack);
        Some(self.question(canvas, pack, topic))
    }

    pub(super) fn question(&self, canvas: &Canvas, pack: &Pack, topic: &Topic) -> Prompt {
        canvas.question(pack, topic, self.memory.researched.contains(&pack.id))
    }

    pub(super) fn on_topic(&mut self, prompt: Prompt, reply: Reply) -> Step {
        let picked = if let Reply::Pick(position, _) = &reply {
            prompt.choices().get(*position).cloned()
        } else {
            None
        };
        match (reply, picked) {
            (_, Some(choice)) if choice.id == LEAVE_OPEN => self.leave_open(&prompt),
            (_, Some(choice)) if choice.id == ASSUME => self.assume(&prompt),
            (Reply::Assume, _) => self.assume(&prompt),
            (Reply::Pick(_, reason), Some(choice)) => {
                self.pick(&prompt, &choice, Origin::Picked, reason)
            }
            (Reply::Text(words), _) => {
                let mut decision = Decision::new(&prompt.id, &prompt.topic, &words, Origin::Typed);
                // A letter means nothing once its prompt has gone.
                let named = prompt.keys_in(&words).into_iter();
                decision.details.extend(
                    named.map(|(key, choice)| Detail::new(&format!("Option {key}"), &choice.label)),
                );
                self.recorded(&prompt.topic, &words);
                self.settle(decision)?;
                self.examine(&prompt.id, &words)
            }
            (Reply::Research(subject), _) => self.research(prompt, subject.as_deref()),
            (Reply::Unknown, _) if prompt.round == 0 => {
                self.research(Prompt { round: 1, ..prompt }, None)
            }
            (Reply::Unknown, _)
                if prompt
                    .choices()
                    .iter()
                    .any(|choice| choice.id == LEAVE_OPEN) =>
            {
                self.leave_open(&prompt)
            }
            (Reply::Unknown, _) => Ok(still_unsure(&prompt).into()),
            (Reply::Skip, _) => self.skip(&prompt),
            (Reply::Finish, _) => self.finish_early(),
            (Reply::Decline, _) => self.decline(prompt),
            _ => self.explain(prompt),
        }
    }

    /// Drops the recommendation, and asks again.
    pub(super) fn decline(&mut self, prompt: Prompt) -> Step {
        let Some(declined) = prompt.recommended().cloned() else {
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
        let text = self.bare_question(&prompt)?;
        Ok(Prompt { text, ..prompt }.offering(choices, false).into())
    }

    /// The question without its recommendation.
    fn bare_question(&self, prompt: &Prompt) -> Result<String, Need> {
        if let Some(text) = self.asked_text(prompt) {
            return Ok(text);
        }
        Ok(
            match self
                .cx
                .catalog
                .topic(&prompt.id)
                .filter(|_| prompt.purpose == Purpose::Topic)
            {
                Some((pack, topic)) => self.canvas()?.text(pack, &topic.question),
                None => prompt
                    .text
                    .split_inclusive('?')
                    .next()
                    .unwrap_or_default()
                    .to_owned(),
            },
        )
    }

    fn assume(&mut self, prompt: &Prompt) -> Step {
        let held_back = if let [id, label] = prompt.about.as_slice() {
            Some(Choice::new(id, label))
        } else {
            None
        };
        match held_back.or_else(|| {
            prompt
                .recommended()
                .filter(|choice| choice.id != LEAVE_OPEN)
                .cloned()
        }) {
            Some(choice) => self.pick(prompt, &choice, Origin::Assumed, None),
            None => self.leave_open(prompt),
        }
    }

    fn pick(
        &mut self,
        prompt: &Prompt,
        choice: &Choice,
        origin: Origin,
        reason: Option<String>,
    ) -> Step {
        let known = self
            .cx
            .catalog
            .topic(&prompt.id)
            .and_then(|(pack, topic)| Some((pack, topic.answer(&choice.id)?)));
        let mut decision = Decision::new(&prompt.id, &prompt.topic, &choice.label, origin);
        decision
            .meta
            .pairs
            .extend(known.map(|_| ("option".to_owned(), choice.id.clone())));
        decision
            .details
            .extend(reason.iter().map(|reason| reason_detail(reason)));
        self.notes.push(Note::settled(
            if origin == Origin::Assumed {
                "Assumed"
            } else {
                "Recorded"
            },
            &decision.topic,
            &decision.answer,
        ));
        self.settle(decision)?;
        if let Some(prompt) = self.guards_implied(
            &prompt.id,
            &prompt.topic,
            reason.as_deref().unwrap_or_default(),
        )? {
            return Ok(prompt.into());
        }
        let Some((pack, ask)) = known.and_then(|(pack, answer)| Some((pack, answer.ask.as_ref()?)))
        else {
            return Ok(Next::Advance);
        };
        let question = self.canvas()?.text(pack, &ask.question);
        Ok(if origin == Origin::Assumed {
            Next::Advance
        } else {
            Prompt::new(Purpose::Detail, &prompt.id, &ask.name, question).into()
        })
    }

    pub(super) fn on_detail(&mut self, prompt: Prompt, reply: Reply) -> Step {
        match reply {
            Reply::Text(words) => {
                self.add_detail(&prompt.id, Detail::new(&prompt.topic, &words));
                self.recorded(&prompt.topic, &words);
                self.follow_up(&prompt.id, &words, &[], 0)
            }
            Reply::Clarify => self.again(
                prompt,
                "A sentence in your own words is enough, and `skip` goes on without one.",
            ),
            Reply::Research(subject) => self.research(prompt, subject.as_deref()),
            Reply::Finish => self.finish_early(),
            Reply::Unknown => {
                let from = Comment::default().with(super::infer::FROM, &prompt.id);
                self.record()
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
            _ => Ok(Next::Advance),
        }
    }

    fn skip(&mut self, prompt: &Prompt) -> Step {
        self.withdraw(&prompt.id)?;
        self.record().out_of_scope.push(Entry::new(
            &format!("{} (skipped)", prompt.topic),
            Comment::of(&[&prompt.id]),
        ));
        self.notes
            .push(Note::settled("Skipped", &prompt.topic, "Out of scope"));
        Ok(Next::Advance)
    }

    fn leave_open(&mut self, prompt: &Prompt) -> Step {
        let question = self.bare_question(prompt)?;
        self.withdraw(&prompt.id)?;
        self.record()
            .open_questions
            .push(Entry::new(&question, Comment::of(&[&prompt.id])));
        self.notes
            .push(Note::settled("Left open", &prompt.topic, "Open questions"));
        Ok(Next::Advance)
    }

    /// Ends the questions. Reopened decisions keep the answers that they had.
    pub(super) fn finish_early(&mut self) -> Step {
        self.memory.reopen.clear();
        if self.marker() != Marker::Understand {
            return Ok(Next::Advance);
        }
        let canvas = self.canvas()?;
        let left = canvas.plan();
        for (pack, topic) in &left {
            self.forget_entries(&topic.id);
            self.record().open_questions.push(Entry::new(
                &canvas.text(pack, &topic.question),
                Comment::of(&[&topic.id, UNREACHED]),
            ));
        }
        self.memory.trail.push(FINISHED.to_owned());
        if !left.is_empty() {
            self.say(format!(
                "{} not reached, now under Open questions. `back` returns to the questions.",
                counted(left.len(), "topic")
            ));
        }
        Ok(Next::Advance)
    }
}

pub(super) fn reason_detail(reason: &str) -> Detail {
    let is_proviso = reason
        .get(..4)
        .is_some_and(|start| start.eq_ignore_ascii_case("but "));
    Detail::new(if is_proviso { "Proviso" } else { "Reason" }, reason)
}

fn still_unsure(prompt: &Prompt) -> Prompt {
    let leave = Choice::new(LEAVE_OPEN, "Leave it as an open question");
    let (text, choices, about) = match prompt.recommended() {
        Some(choice) => (
            "Assume the recommendation for now, or leave it open? An assumption is marked as one, so a reviewer can challenge it.",
            vec![
                Choice::new(ASSUME, format!("Assume \"{}\"", choice.label)),
                leave,
            ],
            vec![choice.id.clone(), choice.label.clone()],
        ),
        None => (
            "Leave it open for now? Nothing here favours one option, so there is nothing to assume.",
            vec![leave],
            Vec::new(),
        ),
    };
    Prompt {
        about,
        round: prompt.round + 1,
        ..Prompt::new(Purpose::Topic, &prompt.id, &prompt.topic, text)
    }
    .offering(choices, true)
}
