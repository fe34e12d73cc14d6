//! The choices that steer the catalog, which are kept as pairs in a stage's marker.

use serde::{Deserialize, Serialize};

use crate::document::{Progress, Stage};
use crate::language::Intent;
use crate::sources::Sought;

/// One choice. Its pair stays in the marker until `back` takes it out.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Steer {
    /// The ids of the shapes, of which there may be none.
    Shapes(Vec<String>),
    Example(Option<Sought>),
    /// The ids of the topics that were ticked.
    Agenda(Vec<String>),
    /// An agenda line of the user's own.
    Ask(String),
    /// A pack that the user chose.
    Lead(String),
    Dismiss(String),
    Intent(Intent),
    /// The decisions of a pasted request have been offered.
    Request,
    /// The stage has been given a plan.
    Plan,
}

/// The value of a choice of nothing.
const NONE: &str = "none";

impl Steer {
    pub fn pair(&self) -> (String, String) {
        let list = |ids: &[String]| match ids {
            [] => NONE.to_owned(),
            ids => ids.join(","),
        };
        let (key, value) = match self {
            Self::Shapes(ids) => ("shape", list(ids)),
            Self::Example(None) => ("example", NONE.to_owned()),
            Self::Example(Some(it)) => ("example", serde_json::json!(it).to_string()),
            Self::Agenda(ids) => ("agenda", list(ids)),
            Self::Ask(line) => ("ask", line.clone()),
            Self::Lead(pack) => ("on", pack.clone()),
            Self::Dismiss(pack) => ("off", pack.clone()),
            Self::Intent(intent) => ("intent", intent.to_string()),
            Self::Request => ("request", "read".to_owned()),
            Self::Plan => ("source", "plan".to_owned()),
        };
        (key.to_owned(), value)
    }

    pub fn read(key: &str, value: &str) -> Option<Self> {
        let list = || value.split(',').filter(|id| *id != NONE).map(str::to_owned);
        Some(match key {
            "shape" => Self::Shapes(list().collect()),
            "example" => Self::Example(serde_json::from_str(value).ok()),
            "agenda" => Self::Agenda(list().collect()),
            "ask" => Self::Ask(value.to_owned()),
            "on" => Self::Lead(value.to_owned()),
            "off" => Self::Dismiss(value.to_owned()),
            "intent" => Self::Intent(value.parse().ok()?),
            "request" => Self::Request,
            "source" => Self::Plan,
            _ => return None,
        })
    }
}

/// All the choices that bear on a stage. What is `None` has not been asked yet.
#[derive(Clone, Debug, Default)]
pub struct Course {
    pub shapes: Option<Vec<String>>,
    pub example: Option<Option<Sought>>,
    /// This stage's.
    pub agenda: Option<Vec<String>>,
    pub own_lines: Vec<String>,
    pub chosen: Vec<String>,
    pub dismissed: Vec<String>,
    pub intent: Option<Intent>,
    pub request_read: bool,
    /// This stage has a plan, so the catalog asks nothing.
    pub has_plan: bool,
    /// This stage or an earlier one has, so the catalog assumes nothing.
    pub follows_plan: bool,
}

impl Course {
    pub fn of(progress: &Progress, stage: Stage) -> Self {
        let mut course = Self::default();
        for record in &progress.stages {
            let is_here = record.stage == stage;
            let pairs = record.meta.pairs.iter();
            for steer in pairs.filter_map(|(key, value)| Steer::read(key, value)) {
                match steer {
                    Steer::Shapes(ids) => course.shapes = Some(ids),
                    Steer::Example(sought) => course.example = Some(sought),
                    Steer::Agenda(ids) if is_here => course.agenda = Some(ids),
                    Steer::Ask(line) if is_here => course.own_lines.push(line),
                    Steer::Agenda(_) | Steer::Ask(_) => {}
                    Steer::Lead(pack) => course.chosen.push(pack),
                    Steer::Dismiss(pack) => course.dismissed.push(pack),
                    Steer::Intent(intent) => course.intent = Some(intent),
                    Steer::Request => course.request_read = true,
                    Steer::Plan => {
                        course.has_plan |= is_here;
                        course.follows_plan |=
                            is_here || (record.stage != Stage::Idea && record.stage < stage);
                    }
                }
            }
        }
        course
    }
}
