//! The prompt that waits for a reply, and what the reply will apply to.

use serde::{Deserialize, Serialize};

use super::Key;
use crate::document::{Citation, digest};
use crate::language::reply::{Expects, Menu};
use crate::plan::{Item, Question, is_default};
use crate::sources::Sought;

/// What a reply to the prompt applies to.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, strum::EnumIs)]
#[serde(rename_all = "kebab-case")]
pub enum Purpose {
    /// A question. Once the user has said "not sure", it is asked in the light of research.
    Topic {
        researched: bool,
    },
    /// After a second "not sure". `held` is the recommendation that can be assumed.
    Unsure {
        held: Option<Choice>,
    },
    /// Which sentences of a pasted request are decisions.
    Request,
    Shape,
    /// With what each choice stands for.
    Example(Vec<Sought>),
    Agenda,
    /// A line of the user's own words, added to the decision just made.
    Detail,
    /// An example by which a typed answer can be checked.
    Check,
    FollowUp {
        /// The topics of the follow-ups that were answered already.
        asked: Vec<String>,
        round: usize,
        /// The earlier decision that the second choice asks again.
        reopens: Option<String>,
    },
    /// With the readings that a yes relies on.
    Interpretation(Vec<Reading>),
    /// Whether these words answer that prompt, or are meant for the tool.
    Doubt {
        words: String,
        at: Box<Prompt>,
    },
    Approach,
    /// With the key of each numbered line.
    Recap(Vec<Key>),
    Correction(Key),
    /// Which spec, or which folder.
    Place,
    /// Nobody sees this one: it holds the place of a planner's next question. `remark` is the
    /// reply that the planner has yet to see.
    Planner {
        remark: Option<String>,
    },
}

/// One thing that is read into the user's words.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reading {
    /// They choose this option, of their own topic or of another.
    Option { topic: String, option: String },
    /// A guard, as its line.
    Guard(String),
    /// What a model of version 0.1 took them to mean.
    Meaning(String),
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Choice {
    pub id: String,
    pub label: String,
    /// A planned option's trade-off.
    #[serde(skip_serializing_if = "is_default")]
    pub tradeoff: String,
    /// An approach's gain and cost.
    #[serde(skip_serializing_if = "is_default")]
    pub gain: String,
    #[serde(skip_serializing_if = "is_default")]
    pub cost: String,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Prompt {
    #[serde(rename = "for")]
    pub purpose: Purpose,
    pub id: String,
    pub topic: String,
    pub text: String,
    /// Why the first choice is recommended, or how to reply.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reason: String,
    /// At most three, before Other. With none, the prompt takes a plain line.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) choices: Vec<Choice>,
    /// Whether the first choice is recommended. No other can be.
    #[serde(default, skip_serializing_if = "is_default")]
    pub recommends: bool,
    /// Other was picked, so the prompt now takes a plain line.
    #[serde(default, skip_serializing_if = "is_default")]
    pub typing: bool,
    /// The things that numbers pick.
    #[serde(default, skip_serializing_if = "is_default")]
    pub items: Vec<Item>,
    /// The recap's numbered lines. They are built afresh from the file, and not stored.
    #[serde(skip)]
    pub lines: Vec<String>,
    /// How many replies came before it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) serial: usize,
}

impl Choice {
    pub fn new(id: &str, label: impl Into<String>) -> Self {
        Self {
            id: id.to_owned(),
            label: label.into(),
            ..Self::default()
        }
    }

    /// The label without an approach's description, and that description.
    pub fn parts(&self) -> (&str, &str) {
        self.label.split_once(" -- ").unwrap_or((&self.label, ""))
    }
}

impl Prompt {
    pub const MAX_CHOICES: usize = 3;

    pub fn new(purpose: Purpose, id: &str, topic: &str, text: impl Into<String>) -> Self {
        Self {
            purpose,
            id: id.to_owned(),
            topic: topic.to_owned(),
            text: text.into(),
            reason: String::new(),
            choices: Vec::new(),
            recommends: false,
            typing: false,
            items: Vec::new(),
            lines: Vec::new(),
            serial: 0,
        }
    }

    /// `in_full` shows each option's trade-off at once, and not only on request.
    pub(super) fn asking(question: &Question, in_full: bool) -> Self {
        let choices = question.options.iter().map(|offer| Choice {
            tradeoff: if in_full {
                offer.tradeoff.clone()
            } else {
                String::new()
            },
            ..Choice::new(&offer.id, &offer.label)
        });
        let cited: Vec<_> = question
            .evidence
            .iter()
            .map(|at| format!("`{at}`"))
            .collect();
        let cited = (!cited.is_empty()).then(|| format!(" See {}.", cited.join(", ")));
        let reason = format!("{}{}", question.reason, cited.unwrap_or_default());
        let purpose = Purpose::Topic { researched: false };
        Self {
            items: question.items.clone(),
            ..Self::new(purpose, &question.id, &question.topic, &question.text)
        }
        .because(reason.trim_start())
        .offering(choices, !question.reason.is_empty())
    }

    pub fn because(mut self, reason: impl Into<String>) -> Self {
        self.reason = reason.into();
        self
    }

    pub fn offering(mut self, choices: impl IntoIterator<Item = Choice>, recommends: bool) -> Self {
        self.choices = choices.into_iter().take(Self::MAX_CHOICES).collect();
        self.recommends = recommends && !self.choices().is_empty();
        self
    }

    /// The choices, without Other.
    pub fn choices(&self) -> &[Choice] {
        self.choices
            .get(..Self::MAX_CHOICES)
            .unwrap_or(&self.choices)
    }

    pub fn recommended(&self) -> Option<&Choice> {
        self.choices().first().filter(|_| self.recommends)
    }

    pub fn takes_plain_line(&self) -> bool {
        self.typing || self.choices().is_empty()
    }

    /// The options as shown, each with its letter, Other last.
    pub fn options(&self) -> Vec<(char, Choice)> {
        let all = self
            .choices()
            .iter()
            .cloned()
            .chain([Choice::new("", Menu::OTHER)]);
        if self.takes_plain_line() {
            Vec::new()
        } else {
            ('A'..).zip(all).collect()
        }
    }

    /// What a reply to it is read against.
    pub fn menu(&self) -> Menu {
        let names = self.choices().iter().filter(|_| !self.typing);
        Menu {
            labels: names.map(|choice| choice.parts().0.to_owned()).collect(),
            recommends: self.recommends,
            items: self.items.len(),
            expects: match self.purpose {
                Purpose::Detail | Purpose::Check => Expects::Aside,
                Purpose::Place => Expects::Goal,
                Purpose::Recap(_) => Expects::Amendment,
                _ if self.typing => Expects::Words,
                Purpose::Approach if self.choices.is_empty() => Expects::Aside,
                Purpose::Topic { .. } | Purpose::Approach => Expects::Answer,
                Purpose::FollowUp { .. } if self.choices.is_empty() => Expects::Words,
                _ => Expects::Choice,
            },
        }
    }

    /// The choices whose letters stand in a sentence, such as "A and B" or "like b but per day".
    pub(super) fn keys_in(&self, typed: &str) -> Vec<(char, &Choice)> {
        let shown = Self {
            typing: false,
            ..self.clone()
        };
        let named = shown.menu().keys_in(typed);
        let keyed = ('A'..).zip(self.choices()).enumerate();
        keyed
            .filter(|(at, _)| named.contains(at))
            .map(|(_, it)| it)
            .collect()
    }

    /// The words that ask for the reply.
    pub fn wording(&self) -> String {
        match self.purpose {
            _ if !self.typing => format!("{} {}", self.text, self.reason)
                .trim_end()
                .to_owned(),
            Purpose::Example(_) => "Its name or path, or \"none\":".to_owned(),
            Purpose::Agenda => "What else needs deciding? Put ; between several.".to_owned(),
            Purpose::Approach => {
                "What would you change or combine? Or describe your own approach.".to_owned()
            }
            Purpose::Recap(_) => "What should change? Give an item's number or topic, \
                or add a line as \"Topic: answer\"."
                .to_owned(),
            Purpose::FollowUp { .. } => "In your own words:".to_owned(),
            _ => format!("{}, in your own words:", self.topic),
        }
    }

    /// The prompt's kind, as JSON names it.
    pub fn kind(&self) -> &'static str {
        match self.purpose {
            _ if self.takes_plain_line() => "text",
            Purpose::FollowUp { .. } => "follow-up",
            Purpose::Interpretation(_) | Purpose::Doubt { .. } => "interpretation",
            Purpose::Approach => "approach",
            Purpose::Recap(_) => "recap",
            _ => "question",
        }
    }

    /// The places that the text and the choices cite, as `path:line` in backticks.
    pub fn evidence(&self) -> Vec<Citation> {
        let texts = [&self.text, &self.reason]
            .into_iter()
            .chain(self.choices().iter().map(|choice| &choice.label));
        let mut places = Vec::new();
        for place in texts
            .flat_map(|text| text.split('`').skip(1).step_by(2))
            .map(Citation::parse)
        {
            if place.line.is_some() && !places.contains(&place) {
                places.push(place);
            }
        }
        places
    }

    /// Differs between any two prompts of a stage.
    pub fn token(&self) -> String {
        digest(&serde_json::json!(self).to_string())
    }

    /// Whether a reply to one means the same for the other.
    pub fn asks_the_same(&self, other: &Self) -> bool {
        (
            &self.purpose,
            &self.id,
            &self.choices,
            &self.items,
            self.typing,
        ) == (
            &other.purpose,
            &other.id,
            &other.choices,
            &other.items,
            other.typing,
        )
    }
}

#[cfg(test)]
mod tests;
