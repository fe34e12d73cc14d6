//! Turns a reply to a question into a decision that keeps the question and its consequences.

use super::dialogue::{Dialogue, Next, Step};
use super::{Choice, Note, Prompt, Purpose, Reply, recall};
use crate::document::{Consequences, Decision, Detail, Origin, Stage};
use crate::language::{Quantity, Selection, capitalised, list};
use crate::plan::{Offer, Question};
use crate::sources::{Canvas, Need};

/// The key, in a decision's comment, that says an example of it has been asked for.
const CHECK: &str = "check";

/// A longer answer is referred to by its topic.
const LONGEST_QUOTE: usize = 100;

pub(super) fn reason_detail(reason: &str) -> Detail {
    let opening = reason.get(..4);
    let is_proviso = opening.is_some_and(|start| start.eq_ignore_ascii_case("but "));
    Detail::new(if is_proviso { "Proviso" } else { "Reason" }, reason)
}

impl Dialogue<'_> {
    /// The question behind a prompt. What was shown of it counts, whatever has changed since.
    pub(super) fn question_of(&self, prompt: &Prompt) -> Result<Question, Need> {
        let known = self.planner(&self.canvas()?).question(&prompt.id);
        let mut question = known.unwrap_or_else(|| Question {
            text: prompt.text.clone(),
            ..Question::default()
        });
        (question.id, question.topic) = (prompt.id.clone(), prompt.topic.clone());
        if prompt.purpose.is_topic() {
            (question.text, question.items) = (prompt.text.clone(), prompt.items.clone());
        }
        Ok(question)
    }

    fn decision(&self, question: &Question, answer: &str, origin: Origin) -> Decision {
        let mut decision = Decision::new(&question.id, &question.topic, answer, origin);
        decision.set_question(&question.text);
        question.traits.mark(&mut decision);
        if self.cx.catalog.topic(&question.id).is_none() {
            recall::keep_question(&mut decision, question);
        }
        decision
    }

    fn conclude(&mut self, mut decision: Decision, all: &Consequences) -> Result<(), Need> {
        decision.set_consequences(all);
        let how = match decision.origin {
            Origin::Assumed => "Assumed",
            _ => "Recorded",
        };
        let answer = crate::text::Brief(&decision.answer).to_string();
        let answer = if decision.origin == Origin::Typed {
            &answer
        } else {
            &decision.answer
        };
        self.notes.push(Note::settled(how, &decision.topic, answer));
        self.settle(decision)
    }

    pub(super) fn pick(
        &mut self,
        prompt: &Prompt,
        choice: &Choice,
        origin: Origin,
        reason: Option<String>,
    ) -> Step {
        let question = self.question_of(prompt)?;
        let offer = question.option(&choice.id);
        let picked = offer.and_then(|offer| Some(offer.picks?.among(&question.items)));
        let (answer, all) = match &picked {
            Some(none) if none.is_empty() => {
                (choice.label.clone(), question.consequences_of(none, offer))
            }
            Some(some) => {
                let named = question.naming(some);
                let answer = match choice.label.to_lowercase().contains(&named.to_lowercase()) {
                    true => choice.label.clone(),
                    false => format!("{}: {named}", choice.label),
                };
                (answer, question.consequences_of(some, offer))
            }
            None => (
                choice.label.clone(),
                offer.map(|it| it.consequences.clone()).unwrap_or_default(),
            ),
        };
        let mut decision = self.decision(&question, &answer, origin);
        if offer.is_some() {
            decision
                .meta
                .pairs
                .insert(0, ("option".to_owned(), choice.id.clone()));
        }
        decision
            .details
            .extend(reason.as_deref().map(reason_detail));
        self.conclude(decision, &all)?;
        let reason = reason.unwrap_or_default();
        if let Some(prompt) = self.guards_implied(&prompt.id, &prompt.topic, &reason)? {
            return Ok(prompt.into());
        }
        let ask = offer
            .and_then(|it| it.ask.as_ref())
            .filter(|_| origin != Origin::Assumed);
        let prompt = ask.map(|it| Prompt::new(Purpose::Detail, &prompt.id, &it.name, &it.question));
        Ok(prompt.map_or(Next::Advance, Next::from))
    }

    pub(super) fn pick_items(
        &mut self,
        prompt: &Prompt,
        picked: &[usize],
        rest: Option<String>,
    ) -> Step {
        let question = self.question_of(prompt)?;
        let is_same = |choice: &&Choice| {
            let picks = question.option(&choice.id).and_then(|offer| offer.picks);
            picks.is_some_and(|picks| picks.among(&question.items) == picked)
        };
        let added = rest.as_deref().and_then(Selection::addition);
        if let (Some(choice), None) = (prompt.choices().iter().find(is_same), added) {
            return self.pick(prompt, choice, Origin::Picked, rest);
        }
        let mut answer = match picked {
            [] => "None of them".to_owned(),
            _ => capitalised(&question.naming(picked)),
        };
        answer.extend(added.map(|words| format!(", and also {words}")));
        let rest = rest.as_ref().filter(|_| added.is_none());
        let mut decision = self.decision(&question, &answer, Origin::Picked);
        let left: Vec<_> = (0..question.items.len())
            .filter(|at| !picked.contains(at))
            .collect();
        let left = (!left.is_empty()).then(|| Detail::new("Left out", &question.naming(&left)));
        decision
            .details
            .extend(left.into_iter().chain(rest.map(|it| reason_detail(it))));
        self.conclude(decision, &question.consequences_of(picked, None))?;
        Ok(Next::Advance)
    }

    pub(super) fn take_words(&mut self, prompt: &Prompt, words: &str) -> Step {
        let question = self.question_of(prompt)?;
        // A letter means nothing once its prompt has gone.
        let named = prompt.keys_in(words);
        if prompt.menu().is_joined_by(words) {
            let labels: Vec<_> = named
                .iter()
                .map(|(_, it)| format!("\"{}\"", it.label))
                .collect();
            let offers = named.iter().filter_map(|(_, it)| question.option(&it.id));
            let both = |all: Consequences, it: &Offer| all.and(&it.consequences);
            let decision = self.decision(&question, &list(&labels), Origin::Picked);
            self.conclude(decision, &offers.fold(Consequences::default(), both))?;
            return Ok(Next::Advance);
        }
        let mut decision = self.decision(&question, words, Origin::Typed);
        let named = named.into_iter();
        (decision.details)
            .extend(named.map(|(key, it)| Detail::new(&format!("Option {key}"), &it.label)));
        let (old, all) = question.varied_by(words).unzip();
        let number = |text: &str| Quantity::of(text).map(|it| it.number);
        let in_goal = number(self.log.goal.as_deref().unwrap_or_default());
        let old = old.filter(|old| in_goal == Some(*old) && number(words) != Some(*old));
        if let Some(old) = old {
            decision.meta.set(Decision::IN_PLACE_OF, old.to_string());
        }
        self.conclude(decision, &all.unwrap_or_default())?;
        if let Some(old) = old {
            self.say(format!(
                "The goal still says {old}. Edit it in the file to match."
            ));
        }
        self.examine(&prompt.id, words)
    }

    /// Words and details change what an option's consequences say, so they are written again.
    pub(super) fn refresh_consequences(&mut self, id: &str) -> Result<(), Need> {
        let canvas = self.canvas()?;
        if let Some((pack, topic)) = self
            .cx
            .catalog
            .topic(id)
            .filter(|(_, it)| it.items.is_none())
            && let Some(decision) = self.log.decision_mut(id)
            && let Some(answer) = decision.meta.get("option").and_then(|it| topic.answer(it))
        {
            decision.set_consequences(&canvas.offer(pack, answer).consequences);
        }
        Ok(())
    }

    /// Asks once for an example of a typed answer that nothing says how to check: in the stage
    /// where the user ticked its question, or else in the requirements stage. That stage also asks
    /// it of the words that were added to an option.
    pub(super) fn missing_check(&self, canvas: &Canvas) -> Option<Prompt> {
        let is_due = |decision: &&Decision| {
            let mut ticked = canvas.course.agenda.iter().flatten();
            (self.cx.stage == Stage::Requirements && !canvas.is_led())
                || ticked.any(|id| Some(id) == decision.id.as_ref())
        };
        let lacks = |it: &&Decision| {
            let is_detailed = self.cx.stage == Stage::Requirements && it.remarks().next().is_some();
            (it.origin == Origin::Typed || is_detailed)
                && it.acceptance().is_none()
                && it.meta.get(CHECK).is_none()
        };
        let mut lacking = self.log.decisions().filter(lacks).filter(is_due);
        let decision = lacking.next().filter(|_| !canvas.course.has_plan)?;
        let words = match (decision.origin, decision.remarks().next()) {
            (Origin::Typed, _) | (_, None) => &decision.answer,
            (_, Some(remark)) => &remark.text,
        };
        let text = match words.len() > LONGEST_QUOTE {
            true => format!("How would you check your answer to \"{}\"?", decision.topic),
            false => format!("How would you check \"{words}\"?"),
        };
        let prompt = Prompt::new(Purpose::Check, &decision.key(), &decision.topic, text);
        Some(prompt.because("Give one real example, with what should happen, or `skip`."))
    }

    pub(super) fn on_check(&mut self, prompt: Prompt, reply: Reply) -> Step {
        let example = match reply {
            Reply::Text(words) => Some(words),
            Reply::Research(subject) => return self.research(prompt, subject.as_deref()),
            Reply::Clarify => {
                return self.again(prompt, "It becomes the acceptance check of that decision.");
            }
            Reply::Finish => return self.finish_early(),
            _ => None,
        };
        match (self.log.decision_mut(&prompt.id), &example) {
            (Some(decision), Some(words)) => decision.set_consequences(&Consequences {
                acceptance: words.clone(),
                ..decision.consequences()
            }),
            (Some(decision), None) => decision.meta.set(CHECK, "none"),
            (None, Some(words)) => self.log.add_detail(&prompt.id, Detail::new("Check", words)),
            (None, None) => {}
        }
        example.inspect(|words| self.recorded("Acceptance", words));
        Ok(Next::Advance)
    }
}
