//! The prompt that waits for a reply, and its form as a comment in the file.

use strum::{Display, EnumString};

use super::consult::Notebook;
use crate::document::{Citation, Comment, digest};

/// What a reply to the prompt applies to.
#[derive(Clone, Copy, Debug, Default, Display, EnumString, PartialEq, Eq)]
#[strum(serialize_all = "kebab-case")]
pub enum Purpose {
    #[default]
    Topic,
    /// Which pack is meant.
    Kind,
    /// A line of the user's own words, added to the decision just made.
    Detail,
    FollowUp,
    Interpretation,
    Approach,
    Recap,
    /// Keeps, drops or replaces a line that no question stands behind.
    Correction,
    /// Which spec, or which folder.
    Place,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choice {
    pub id: String,
    pub label: String,
    /// An approach's gain and cost.
    pub gain: String,
    pub cost: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prompt {
    pub purpose: Purpose,
    pub id: String,
    pub topic: String,
    pub text: String,
    /// With none, the prompt takes a plain line.
    pub(super) choices: Choices,
    /// Whether the first choice is recommended. No other can be.
    pub recommends: bool,
    /// Other was picked, so the prompt now takes a plain line.
    pub typing: bool,
    /// The recap's numbered lines. They are built afresh from the file, and not stored.
    pub items: Vec<String>,
    /// What the reply will act on, in the purpose's own terms.
    pub(super) about: Vec<String>,
    /// How often this was asked already: after "not sure", or as a follow-up.
    pub(super) round: usize,
    pub(super) memory: Memory,
}

/// At most three choices, before Other. Only [`Prompt::offering`] makes any.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Choices(Vec<Choice>);

/// What the dialogue remembers until its stage is confirmed.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Memory {
    /// Counts the replies, so that a question asked again has a new token.
    pub serial: usize,
    /// What `back` undoes, the latest last.
    pub trail: Vec<String>,
    /// Topics and approaches to ask next, though they may have an answer.
    pub reopen: Vec<String>,
    /// What has been looked into: packs, whose questions are then asked in that light, and the goal
    /// and hand-written lines, which are probed only once.
    pub researched: Vec<String>,
    pub model: Notebook,
}

impl Choice {
    pub const OTHER: &str = "Other";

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
            ..Self::default()
        }
    }

    pub fn offering(mut self, choices: impl IntoIterator<Item = Choice>, recommends: bool) -> Self {
        self.choices = Choices(choices.into_iter().take(Self::MAX_CHOICES).collect());
        self.recommends = recommends && !self.choices().is_empty();
        self
    }

    /// The choices, without Other.
    pub fn choices(&self) -> &[Choice] {
        &self.choices.0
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
            .chain([Choice::new("", Choice::OTHER)]);
        if self.takes_plain_line() {
            Vec::new()
        } else {
            ('A'..).zip(all).collect()
        }
    }

    /// The choices whose letters stand in a sentence, such as "A and B" or "like b but per day".
    pub(super) fn keys_in(&self, typed: &str) -> Vec<(char, &Choice)> {
        let tokens: Vec<_> = typed
            .split_whitespace()
            .map(|token| token.trim_matches(['(', ')', ',', '.', '+', ';']))
            .collect();
        let names = |key: char, at: usize| {
            let is_joined = tokens
                .get(at + 1)
                .is_none_or(|next| ["and", "but", "with", "plus", "or", "", "&"].contains(next));
            // "a" is an article, and "C" a language, unless it stands where a word would not.
            tokens[at].eq_ignore_ascii_case(&key.to_string())
                && (is_joined || key == 'B' || (at > 0 && tokens[at] == "A"))
                && (key != 'C' || at == 0 || !["in", "use", "using"].contains(&tokens[at - 1]))
        };
        let keyed = ('A'..).zip(self.choices());
        keyed
            .filter(|(key, _)| (0..tokens.len()).any(|at| names(*key, at)))
            .collect()
    }

    /// The words that ask for the reply.
    pub fn wording(&self) -> String {
        match self.purpose {
            _ if !self.typing => self.text.clone(),
            Purpose::Approach => {
                "What would you change or combine? Or describe your own approach.".to_owned()
            }
            Purpose::Recap => "What should change? Give an item's number or topic, \
                or add a line as \"Topic: answer\"."
                .to_owned(),
            Purpose::FollowUp => "In your own words:".to_owned(),
            _ => format!("{}, in your own words:", self.topic),
        }
    }

    /// The prompt's kind, as JSON names it.
    pub fn kind(&self) -> &'static str {
        match self.purpose {
            _ if self.takes_plain_line() => "text",
            Purpose::FollowUp => "follow-up",
            Purpose::Interpretation => "interpretation",
            Purpose::Approach => "approach",
            Purpose::Recap => "recap",
            Purpose::Topic
            | Purpose::Kind
            | Purpose::Detail
            | Purpose::Correction
            | Purpose::Place => "question",
        }
    }

    /// The places that the text and the choices cite, as `path:line` in backticks.
    pub fn evidence(&self) -> Vec<Citation> {
        let texts = [&self.text]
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
        digest(&self.to_comment().to_string())
    }

    /// Whether a reply to one means the same for the other.
    pub fn asks_the_same(&self, other: &Self) -> bool {
        (
            self.purpose,
            &self.id,
            &self.choices,
            self.typing,
            &self.about,
        ) == (
            other.purpose,
            &other.id,
            &other.choices,
            other.typing,
            &other.about,
        )
    }

    pub(super) fn to_comment(&self) -> Comment {
        let mut comment = Comment::default()
            .with("for", self.purpose.to_string())
            .with("id", &self.id)
            .with("topic", &self.topic)
            .with("text", &self.text);
        for choice in self.choices() {
            comment.push("option", &choice.id);
            for (key, value) in [
                ("label", &choice.label),
                ("gain", &choice.gain),
                ("cost", &choice.cost),
            ] {
                comment
                    .pairs
                    .extend((!value.is_empty()).then(|| (key.to_owned(), value.clone())));
            }
        }
        let Memory {
            serial,
            trail,
            reopen,
            researched,
            model,
        } = &self.memory;
        model.write(&mut comment);
        for (key, number) in [
            ("recommends", usize::from(self.recommends)),
            ("typing", usize::from(self.typing)),
            ("round", self.round),
            ("n", *serial),
        ] {
            comment
                .pairs
                .extend((number > 0).then(|| (key.to_owned(), number.to_string())));
        }
        for (key, values) in [
            ("about", &self.about),
            ("trail", trail),
            ("reopen", reopen),
            ("researched", researched),
        ] {
            comment
                .pairs
                .extend(values.iter().map(|value| (key.to_owned(), value.clone())));
        }
        comment
    }

    /// Whether a waiting comment asks where the spec is to be kept.
    pub fn is_about_place(comment: &Comment) -> bool {
        Self::from_comment(comment).is_some_and(|prompt| prompt.purpose == Purpose::Place)
    }

    /// None for a comment that was damaged, whose prompt is then built afresh.
    pub(super) fn from_comment(comment: &Comment) -> Option<Self> {
        let number = |key| {
            comment
                .get(key)
                .and_then(|value| value.parse::<u32>().ok())
                .map_or(0, |number| number as usize)
        };
        let all = |key| comment.all(key).map(str::to_owned).collect();
        let mut choices: Vec<Choice> = Vec::new();
        for (key, value) in &comment.pairs {
            match (key.as_str(), choices.last_mut()) {
                ("option", _) => choices.push(Choice::new(value, "")),
                ("label", Some(choice)) => choice.label.clone_from(value),
                ("gain", Some(choice)) => choice.gain.clone_from(value),
                ("cost", Some(choice)) => choice.cost.clone_from(value),
                _ => {}
            }
        }
        let prompt = Self::new(
            comment.get("for")?.parse().ok()?,
            comment.get("id")?,
            comment.get("topic")?,
            comment.get("text")?,
        );
        Some(Self {
            typing: number("typing") > 0,
            about: all("about"),
            round: number("round"),
            memory: Memory {
                serial: number("n"),
                trail: all("trail"),
                reopen: all("reopen"),
                researched: all("researched"),
                model: Notebook::read(comment),
            },
            ..prompt.offering(choices, number("recommends") > 0)
        })
    }
}
