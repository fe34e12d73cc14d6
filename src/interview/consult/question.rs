//! Holds a model's question to the rules, and puts it again when the user cannot answer.

use serde::Deserialize;
use serde_json::json;

use super::Task;
use super::log::{Asked, PROBE, PROBE_WHY};
use super::rules::Review;
use crate::catalog::{Pack, Topic, Words};
use crate::interview::dialogue::{Dialogue, Next, Step};
use crate::interview::{Canvas, Choice, Need, Prompt, Purpose, Reply};

pub(super) const MAX_SENTENCE_CHARS: usize = 400;
pub(super) const MAX_LABEL_CHARS: usize = 200;

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Kind {
    FollowUp,
    Interpretation,
    #[default]
    #[serde(other)]
    Topic,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Question {
    pub kind: Kind,
    pub topic_id: String,
    pub topic: String,
    pub text: String,
    options: Vec<Offer>,
    recommendation: String,
    why_it_matters: String,
}

#[derive(Debug, Deserialize)]
struct Offer {
    #[serde(default)]
    id: String,
    label: String,
}

#[derive(Deserialize)]
struct Reworded {
    question: Question,
}

impl Question {
    /// The question for `id`, and its choices. One that names an option of the catalog's topic gets
    /// the catalog's words, because the documents and later questions rely on what those say.
    pub fn check(
        &self,
        (id, name): (&str, &str),
        known: Option<(&Pack, &Topic)>,
        canvas: &Canvas,
        review: &mut Review,
    ) -> (Asked, Vec<Choice>) {
        let text = review.text("text", &self.text, MAX_SENTENCE_CHARS);
        if !text.contains(['?', '？']) {
            review.fault("`text` is not a question");
        }
        let catalog: Vec<_> = known
            .iter()
            .flat_map(|&(pack, topic)| {
                let options = canvas.options(pack, topic).into_iter();
                options.map(move |answer| canvas.choice(pack, answer))
            })
            .collect();
        let mut choices = Vec::new();
        for offer in &self.options {
            let label = without_mark(&offer.label);
            let is_meant = |choice: &&Choice| {
                choice.id == offer.id || choice.label.eq_ignore_ascii_case(label)
            };
            match catalog.iter().find(is_meant) {
                Some(choice) => choices.push(choice.clone()),
                None if is_other(label) => {}
                None => choices.push(Choice::new(
                    "",
                    review.text("label", label, MAX_LABEL_CHARS),
                )),
            }
        }
        if !(1..=Prompt::MAX_CHOICES).contains(&choices.len()) {
            review.fault("a question needs two or three options, not counting Other");
        }
        review.distinct("options", choices.iter().map(|it| it.label.as_str()));
        let asked = Asked {
            id: id.to_owned(),
            topic: name.to_owned(),
            text,
            why: review.text("why_it_matters", &self.why_it_matters, MAX_SENTENCE_CHARS),
            because: review.optional("recommendation", &self.recommendation, MAX_SENTENCE_CHARS),
            offers: choices.iter().map(|choice| choice.label.clone()).collect(),
        };
        (asked, choices)
    }
}

/// The mark is ours to add, and only to the first option.
fn without_mark(label: &str) -> &str {
    let marks = ["[Recommended]", "(Recommended)", "(recommended)"];
    marks.iter().fold(label.trim(), |label, mark| {
        label.trim_start_matches(mark).trim_end_matches(mark).trim()
    })
}

fn is_other(label: &str) -> bool {
    let name = label.split(['(', ':']).next().unwrap_or_default();
    Words::split(name).is(Choice::OTHER)
}

impl Dialogue<'_> {
    /// Meets a request for help with a model's question. None leaves the reply to the catalog.
    pub(in crate::interview) fn help_with(
        &mut self,
        prompt: &Prompt,
        reply: &Reply,
    ) -> Result<Option<Next>, Need> {
        if *reply == Reply::Clarify
            && let Some(why) = self.why_probed(prompt)
        {
            self.say(format!("Why it matters: {why}"));
            return Ok(Some(prompt.clone().into()));
        }
        let Some(why) = self.asked(prompt).map(|asked| asked.why.clone()) else {
            return Ok(None);
        };
        // After a second "not sure", the prompt is about assuming, and no longer the question.
        let is_question = prompt.round < 2;
        let mut held = prompt.clone();
        let wish = match reply {
            Reply::Clarify if is_question => {
                self.say(format!("Why it matters: {why}"));
                "does not understand the question".to_owned()
            }
            Reply::Unknown if prompt.round == 0 && self.counsel().is_some() => {
                held.round = 1;
                "is not sure of the answer".to_owned()
            }
            Reply::Research(subject) if is_question && self.counsel().is_some() => format!(
                "asks you to look into {}",
                subject.as_deref().unwrap_or("the options")
            ),
            _ => return Ok(None),
        };
        if self.defers(Task::Reword) {
            held.about = [Some(wish), searched(reply)]
                .into_iter()
                .flatten()
                .collect();
        }
        Ok(Some(held.into()))
    }

    fn why_probed(&mut self, prompt: &Prompt) -> Option<String> {
        let meta = &self.decision_mut(&prompt.id)?.meta;
        let (text, why) = meta.all(PROBE).zip(meta.all(PROBE_WHY)).last()?;
        (prompt.purpose == Purpose::FollowUp && prompt.text.starts_with(text))
            .then(|| why.to_owned())
    }

    /// `held` is about what the user wishes and, unless that is only an explanation, what to find.
    pub(super) fn reword(&mut self, mut held: Prompt) -> Step {
        let about = std::mem::take(&mut held.about);
        let canvas = self.canvas()?;
        let known = self.cx.catalog.topic(&held.id);
        let options = (held.choices().iter()).map(|it| json!({"id": it.id, "label": it.label}));
        let options: Vec<_> = options.collect();
        let mut briefing = self.briefing(&canvas)?;
        briefing.set(
            "question",
            json!({"topic": held.topic, "text": held.text, "options": options}),
        );
        briefing.set("the_user", about.first());
        let names = (held.id.as_str(), held.topic.as_str());
        let check = |reply: Reworded, review: &mut Review| {
            reply.question.check(names, known, &canvas, review)
        };
        let Some((asked, choices)) = self.exchange(Task::Reword, briefing, check)? else {
            return match about.get(1) {
                Some(subject) => {
                    self.research(held, Some(subject.as_str()).filter(|it| !it.is_empty()))
                }
                None => Ok(held.into()),
            };
        };
        let prompt = Prompt {
            round: held.round,
            ..asked.prompt(Purpose::Topic, choices)
        };
        self.memory.model.asked = Some(asked);
        Ok(prompt.into())
    }
}

/// What the catalog would search for after this reply. Empty for the question's own options.
fn searched(reply: &Reply) -> Option<String> {
    match reply {
        Reply::Research(subject) => Some(subject.clone().unwrap_or_default()),
        Reply::Unknown => Some(String::new()),
        _ => None,
    }
}
