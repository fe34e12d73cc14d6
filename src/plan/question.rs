//! A question, its options, and what each option brings.

use serde::{Deserialize, Serialize};

use super::is_default;
use crate::document::{Citation, Consequences, Decision, Step};
use crate::language::{Quantity, in_sentence, list};

/// In the consequences of a list's option, this stands for the items that were picked.
const ITEMS: &str = "{items}";

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Question {
    pub id: String,
    pub topic: String,
    pub text: String,
    /// Why the first option is recommended. With none, nothing is.
    #[serde(skip_serializing_if = "is_default")]
    pub reason: String,
    #[serde(skip_serializing_if = "is_default")]
    pub evidence: Vec<Citation>,
    /// At most three. With none, the question takes a plain line.
    pub options: Vec<Offer>,
    #[serde(skip_serializing_if = "is_default")]
    pub items: Vec<Item>,
    /// The ids of the questions that come first.
    #[serde(skip_serializing_if = "is_default")]
    pub after: Vec<String>,
    /// The same in plainer words.
    #[serde(skip_serializing_if = "is_default")]
    pub plain: String,
    #[serde(skip_serializing_if = "is_default")]
    pub why: String,
    #[serde(skip_serializing_if = "is_default")]
    pub traits: Traits,
}

/// What the documents need to know of a question, whatever its answer.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Traits {
    /// Its requirement is a non-functional one.
    pub quality: bool,
    pub step: Step,
    pub concern: Option<String>,
}

/// One of a question's options.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Offer {
    pub id: String,
    pub label: String,
    #[serde(skip_serializing_if = "is_default")]
    pub tradeoff: String,
    #[serde(flatten)]
    pub consequences: Consequences,
    /// A line for Out of scope.
    #[serde(skip_serializing_if = "is_default")]
    pub excludes: String,
    #[serde(skip_serializing_if = "is_default")]
    pub guards: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub ask: Option<Ask>,
    #[serde(skip_serializing_if = "is_default")]
    pub picks: Option<Picks>,
}

/// A request for a line of the user's own words.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Ask {
    pub name: String,
    pub question: String,
}

/// The items that an option of a list stands for.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Picks {
    All,
    Suggested,
    None,
}

/// A numbered line of a list.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Item {
    /// What a list that steers the interview knows it by.
    #[serde(skip_serializing_if = "is_default")]
    pub id: String,
    pub label: String,
    #[serde(skip_serializing_if = "is_default")]
    pub suggested: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub evidence: Vec<Citation>,
    /// Picking it means that the files of its evidence change, and leaving it that they do not.
    #[serde(skip_serializing_if = "is_default")]
    pub is_place: bool,
}

impl Picks {
    pub fn among(self, items: &[Item]) -> Vec<usize> {
        let is_picked = |&at: &usize| match self {
            Self::All => true,
            Self::Suggested => items[at].suggested,
            Self::None => false,
        };
        (0..items.len()).filter(is_picked).collect()
    }
}

impl Traits {
    pub fn of(decision: &Decision) -> Self {
        let step = decision.meta.get("step");
        Self {
            quality: decision.meta.get("quality").is_some(),
            step: step.and_then(|step| step.parse().ok()).unwrap_or_default(),
            concern: decision.meta.get("concern").map(str::to_owned),
        }
    }

    pub fn mark(&self, decision: &mut Decision) {
        let pairs = [
            ("quality", self.quality.then(|| "1".to_owned())),
            (
                "step",
                (self.step != Step::Build).then(|| self.step.to_string()),
            ),
            ("concern", self.concern.clone()),
        ];
        for (key, value) in pairs {
            decision.meta.take(key);
            decision.meta.pairs.extend(value.map(|it| (key.into(), it)));
        }
    }
}

impl Question {
    pub fn option(&self, id: &str) -> Option<&Offer> {
        self.options.iter().find(|offer| offer.id == id)
    }

    /// The labels of these items, as one phrase.
    pub fn naming(&self, picked: &[usize]) -> String {
        let items = picked.iter().filter_map(|&at| self.items.get(at));
        // A plan's label may be a name, such as "German" or "Order".
        let fitted = |item: &Item| match item.is_place || item.label.starts_with("The ") {
            true => in_sentence(&item.label),
            false => item.label.clone(),
        };
        let labels: Vec<_> = items.map(fitted).collect();
        list(&labels)
    }

    /// What follows from picking these items, by the option that was picked or else by the one
    /// that speaks of whichever items are.
    pub fn consequences_of(&self, picked: &[usize], offer: Option<&Offer>) -> Consequences {
        let fits = |offer: &&Offer| match offer.picks {
            Some(picks) if picks.among(&self.items) == picked => true,
            _ => !picked.is_empty() && offer.consequences.requirement.contains(ITEMS),
        };
        let offer = offer.or_else(|| self.options.iter().find(fits));
        let base = offer.map(|it| it.consequences.clone()).unwrap_or_default();
        let mut all = base.reworded(|text| text.replace(ITEMS, &self.naming(picked)));
        for (at, item) in self.items.iter().enumerate().filter(|(_, it)| it.is_place) {
            let paths = match picked.contains(&at) {
                true => &mut all.places,
                false => &mut all.left_out,
            };
            paths.extend(item.evidence.iter().map(|spot| spot.path.clone()));
        }
        all.left_out.retain(|path| !all.places.contains(path));
        all
    }

    /// For typed words that only change an option's number: that number, and the option's
    /// consequences with the new one in its place.
    pub fn varied_by(&self, typed: &str) -> Option<(u64, Consequences)> {
        let new = Quantity::of(typed)?;
        let opens_with_it = typed.starts_with(|c: char| c.is_ascii_digit());
        self.options.iter().find_map(|offer| {
            let old = Quantity::of(&offer.label).filter(|old| new.varies(old))?;
            let is_the_label = new
                .replacing(&old, &offer.label)
                .is_some_and(|label| label.eq_ignore_ascii_case(typed));
            let varied = offer
                .consequences
                .reworded(|text| new.replacing(&old, text).unwrap_or_default());
            (opens_with_it || is_the_label).then_some((old.number, varied))
        })
    }
}

impl Consequences {
    fn reworded(&self, reword: impl Fn(&str) -> String) -> Self {
        Self {
            requirement: reword(&self.requirement),
            acceptance: reword(&self.acceptance),
            task: reword(&self.task),
            failure: reword(&self.failure),
            ..self.clone()
        }
    }

    /// What two options bring when both are chosen.
    pub fn and(self, other: &Self) -> Self {
        let both = |one: String, other: &str| format!("{one} {other}").trim().to_owned();
        Self {
            requirement: both(self.requirement, &other.requirement),
            acceptance: both(self.acceptance, &other.acceptance),
            task: both(self.task, &other.task),
            failure: both(self.failure, &other.failure),
            places: [self.places, other.places.clone()].concat(),
            left_out: Vec::new(),
        }
    }
}
