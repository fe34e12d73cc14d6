//! How far a spec has come: its stages, their phases, and whether it is closed.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

#[derive(
    Clone,
    Copy,
    Debug,
    Deserialize,
    Display,
    EnumString,
    Hash,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Stage {
    Idea,
    Goal,
    Research,
    Requirements,
    Design,
    Tasks,
}

impl Stage {
    /// The stages that follow one another. `idea` stands apart.
    pub const ORDER: [Self; 5] = [
        Self::Goal,
        Self::Research,
        Self::Requirements,
        Self::Design,
        Self::Tasks,
    ];

    /// The file that the stage writes when it is confirmed.
    pub fn document(self) -> Option<&'static str> {
        match self {
            Self::Idea => Some("pitch.md"),
            Self::Goal => None,
            Self::Research => Some("research.md"),
            Self::Requirements => Some("requirements.md"),
            Self::Design => Some("design.md"),
            Self::Tasks => Some("tasks.md"),
        }
    }

    /// The stages that write a document, in order, each with the file's name.
    pub fn documented() -> impl Iterator<Item = (Self, &'static str)> {
        let stages = <Self as VariantArray>::VARIANTS.iter();
        stages.filter_map(|&stage| Some((stage, stage.document()?)))
    }

    pub fn title(self) -> String {
        let mut title = self.to_string();
        title[..1].make_ascii_uppercase();
        title
    }
}

#[derive(Clone, Copy, Debug, Display, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Phase {
    Understand,
    Propose,
    Confirm,
}

/// How far a stage has come: the phase under way, or its end.
#[derive(Clone, Copy, Debug, Display, EnumString, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Marker {
    Understand,
    Propose,
    Confirm,
    Confirmed,
}

impl Marker {
    pub fn phase(self) -> Phase {
        match self {
            Self::Understand => Phase::Understand,
            Self::Propose => Phase::Propose,
            Self::Confirm | Self::Confirmed => Phase::Confirm,
        }
    }

    /// The latest phase that has ended.
    pub fn ended(self) -> Option<Phase> {
        match self {
            Self::Understand => None,
            Self::Propose => Some(Phase::Understand),
            Self::Confirm => Some(Phase::Propose),
            Self::Confirmed => Some(Phase::Confirm),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Display, EnumString, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Status {
    #[default]
    Active,
    Done,
    Dropped,
}
