//! The question and the consequences that a decision keeps, as labelled lines below it.
//!
//! Documents are composed from these lines, so they outlive the pack, model or agent that asked.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use super::{Approach, Decision, Detail, digest};

const QUESTION: &str = "Question";
const REQUIREMENT: &str = "Requirement";
const ACCEPTANCE: &str = "Acceptance";
const TASK: &str = "Task";
const FAILURE: &str = "If it fails";
const PLACES: &str = "Places";
const LEFT_OUT: &str = "Not in";
const SERVES: &str = "Serves";
const GAIN: &str = "Gain";
const COST: &str = "Cost";

const CONSEQUENCES: [&str; 6] = [REQUIREMENT, ACCEPTANCE, TASK, FAILURE, PLACES, LEFT_OUT];

/// The key of the digest of the answer that the consequences were written for.
const FOLLOWS: &str = "follows";

/// What an answer brings with it. An empty text is absent.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Consequences {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub requirement: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub acceptance: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub task: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub failure: String,
    /// The files that the change must reach.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub places: Vec<String>,
    /// The files of the parts that it must not reach.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<String>,
}

/// Where a decision's task stands in the order of work.
#[derive(
    Clone, Copy, Debug, Default, Deserialize, Display, EnumString, PartialEq, Eq, Serialize,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Step {
    First,
    #[default]
    Build,
    Check,
    Finish,
}

/// A piece of an approach's work.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Task {
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    /// The topics of the decisions that it carries out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub topics: Vec<String>,
}

impl Detail {
    /// Whether it says how or where to build a decision, and not what was decided.
    pub fn is_about_work(&self) -> bool {
        [TASK, PLACES, LEFT_OUT, SERVES].contains(&self.label.as_str())
    }
}

fn path_line(paths: &[String]) -> String {
    let quoted: Vec<_> = paths.iter().map(|path| format!("`{path}`")).collect();
    quoted.join(", ")
}

/// The paths of a line, which a person may have written without backticks.
fn paths_in(line: &str) -> Vec<String> {
    let paths: Vec<_> = match line.contains('`') {
        true => line.split('`').skip(1).step_by(2).collect(),
        false => line.split(',').map(str::trim).collect(),
    };
    let paths = paths.into_iter().filter(|path| !path.is_empty());
    paths.map(str::to_owned).collect()
}

fn lines<'a>(parts: impl IntoIterator<Item = (&'a str, String)>) -> impl Iterator<Item = Detail> {
    let given = parts.into_iter().filter(|(_, text)| !text.is_empty());
    given.map(|(label, text)| Detail::new(label, &text))
}

impl Detail {
    /// Whether it says more about the answer, as a reason or a follow-up does.
    pub fn is_remark(&self) -> bool {
        let label = self.label.as_str();
        !CONSEQUENCES.contains(&label) && ![QUESTION, SERVES, GAIN, COST].contains(&label)
    }
}

impl Decision {
    /// The key, in its comment, of the option's number that a typed one replaced.
    pub const IN_PLACE_OF: &str = "not";

    pub fn remarks(&self) -> impl Iterator<Item = &Detail> {
        self.details.iter().filter(|detail| detail.is_remark())
    }

    /// Remarks stand above the consequences.
    pub fn add_remark(&mut self, remark: Detail) {
        let mut details = self.details.iter();
        let first = details.position(|it| CONSEQUENCES.contains(&it.label.as_str()));
        self.details
            .insert(first.unwrap_or(self.details.len()), remark);
    }

    pub fn question(&self) -> Option<&str> {
        self.detail(QUESTION)
    }

    pub fn requirement(&self) -> Option<&str> {
        self.consequence(REQUIREMENT)
    }

    pub fn acceptance(&self) -> Option<&str> {
        self.consequence(ACCEPTANCE)
    }

    pub fn task(&self) -> Option<&str> {
        self.consequence(TASK)
    }

    pub fn failure(&self) -> Option<&str> {
        self.consequence(FAILURE)
    }

    /// The files that the change must reach.
    pub fn places(&self) -> Vec<String> {
        self.consequence(PLACES).map(paths_in).unwrap_or_default()
    }

    /// The files of the parts that the change must not reach.
    pub fn left_out(&self) -> Vec<String> {
        self.consequence(LEFT_OUT).map(paths_in).unwrap_or_default()
    }

    pub fn consequences(&self) -> Consequences {
        let text = |text: Option<&str>| text.unwrap_or_default().to_owned();
        Consequences {
            requirement: text(self.requirement()),
            acceptance: text(self.acceptance()),
            task: text(self.task()),
            failure: text(self.failure()),
            places: self.places(),
            left_out: self.left_out(),
        }
    }

    /// A line counts unless someone has edited the answer and left the line as we wrote it.
    fn consequence(&self, label: &str) -> Option<&str> {
        let text = self.detail(label)?;
        let mut written_for = self.meta.get(FOLLOWS).unwrap_or_default().split('.');
        let is_outdated = written_for.next() != Some(&digest(&self.answer))
            && written_for.any(|line| digest(text).starts_with(line));
        (!is_outdated).then_some(text)
    }

    pub fn set_question(&mut self, question: &str) {
        self.details.retain(|detail| detail.label != QUESTION);
        self.details
            .splice(..0, lines([(QUESTION, question.to_owned())]));
    }

    pub fn set_consequences(&mut self, new: &Consequences) {
        self.details
            .retain(|detail| !CONSEQUENCES.contains(&detail.label.as_str()));
        let added: Vec<_> = lines([
            (REQUIREMENT, new.requirement.clone()),
            (ACCEPTANCE, new.acceptance.clone()),
            (TASK, new.task.clone()),
            (FAILURE, new.failure.clone()),
            (PLACES, path_line(&new.places)),
            (LEFT_OUT, path_line(&new.left_out)),
        ])
        .collect();
        self.meta.take(FOLLOWS);
        if !added.is_empty() {
            let sums = added.iter().map(|line| digest(&line.text)[..3].to_owned());
            let sums: Vec<_> = [digest(&self.answer)].into_iter().chain(sums).collect();
            self.meta.push(FOLLOWS, sums.join("."));
        }
        self.details.extend(added);
    }
}

impl Approach {
    fn part(&self, label: &str) -> Option<&str> {
        let found = self.details.iter().find(|detail| detail.label == label);
        found.map(|detail| detail.text.as_str())
    }

    pub fn gain(&self) -> Option<&str> {
        self.part(GAIN)
    }

    pub fn cost(&self) -> Option<&str> {
        self.part(COST)
    }

    /// Each `Task` line, with the `Places` and `Serves` lines that follow it.
    pub fn tasks(&self) -> Vec<Task> {
        let mut tasks: Vec<Task> = Vec::new();
        for detail in &self.details {
            match (detail.label.as_str(), tasks.last_mut()) {
                (TASK, _) => tasks.push(Task {
                    text: detail.text.clone(),
                    ..Task::default()
                }),
                (PLACES, Some(task)) => task.files = paths_in(&detail.text),
                (SERVES, Some(task)) => {
                    task.topics = detail.text.split("; ").map(str::to_owned).collect();
                }
                _ => {}
            }
        }
        tasks
    }

    pub fn set_work(&mut self, (gain, cost): (&str, &str), tasks: &[Task]) {
        self.details.retain(Detail::is_remark);
        let terms = [(GAIN, gain.to_owned()), (COST, cost.to_owned())];
        let work = tasks.iter().flat_map(|task| {
            [
                (TASK, task.text.clone()),
                (PLACES, path_line(&task.files)),
                (SERVES, task.topics.join("; ")),
            ]
        });
        self.details.extend(lines(terms.into_iter().chain(work)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::Origin;

    #[test]
    fn an_edited_answer_outdates_our_lines_and_not_a_persons() {
        let mut decision = Decision::new("grace", "Grace", "30 days", Origin::Picked);
        decision.set_consequences(&Consequences {
            requirement: "Accounts go after 30 days.".into(),
            acceptance: "One is there on day 29.".into(),
            ..Consequences::default()
        });
        assert_eq!(decision.requirement(), Some("Accounts go after 30 days."));
        decision.answer = "14 days".into();
        decision.details[1].text = "One is there on day 13.".into();
        assert_eq!(decision.requirement(), None);
        assert_eq!(decision.acceptance(), Some("One is there on day 13."));
    }
}
