//! Puts the work in order: the approach's tasks, the places that they miss, then the decisions.
//!
//! Every requirement is cited by a task, and a task cites only the requirements that it serves.

use serde::Serialize;

use super::choices::{Approach, Decision, Source};
use super::places::Site;
use super::prose::{one_line, sentence};
use crate::codebase::{Codebase, Role};
use crate::document::{self, Stage, Step};

#[derive(Default, Serialize)]
pub(super) struct Task {
    pub key: String,
    step: Step,
    /// Empty for the work in a place, which the template words from `role` and `why`.
    text: String,
    role: Option<Role>,
    why: String,
    new: bool,
    files: Vec<String>,
    cited: Vec<String>,
    done_when: Vec<String>,
}

impl Task {
    fn serve(&mut self, decision: &Decision) {
        if !decision.cited.is_empty() {
            self.cited.push(decision.cited.clone());
        } else if !decision.acceptance.is_empty() {
            self.done_when.push(decision.acceptance.clone());
        }
    }

    fn reach(&mut self, paths: &[String]) {
        for path in paths {
            if !self.files.contains(path) {
                self.files.push(path.clone());
            }
        }
    }
}

fn is_topic(name: &str, decision: &Decision) -> bool {
    let name = document::Decision::new("", name, "", document::Origin::Typed).topic;
    name.to_lowercase() == decision.topic.to_lowercase()
}

/// Whether a later stage has planned the same work anew.
fn is_replanned(task: &document::Task, later: &[Approach]) -> bool {
    later.iter().any(|approach| {
        let theirs = || approach.tasks.iter();
        let has_topic = |topic| theirs().any(|other| other.topics.contains(topic));
        let has_file = |path| theirs().any(|other| other.files.contains(path));
        let can_tell =
            !task.topics.is_empty() || (approach.stage == Stage::Tasks && !task.files.is_empty());
        theirs().any(|other| other.text == task.text)
            || (can_tell && task.topics.iter().all(has_topic) && task.files.iter().all(has_file))
    })
}

pub(super) struct Work<'a> {
    pub goal: &'a str,
    pub decisions: &'a [Decision],
    pub approaches: &'a [Approach],
    pub sites: &'a [Site],
    pub codebase: &'a Codebase,
}

impl Work<'_> {
    pub fn tasks(&self) -> Vec<Task> {
        let mut served = Vec::new();
        let mut tasks = self.planned(&mut served);
        let mut own: Vec<Task> = Vec::new();
        for decision in self.decisions {
            let is_served = served.contains(&&decision.key);
            let text = match decision.task.as_str() {
                // `research.md` has it.
                _ if decision.stage == Stage::Research && decision.source != Source::File => {
                    continue;
                }
                "" if is_served || !decision.numbered => continue,
                // The catalog gave such an option no task because the main work meets it.
                "" if decision.is_catalogs_option => {
                    let has_place =
                        |task: &Task| task.files.iter().any(|it| decision.places.contains(it));
                    let mut serving: Vec<_> = (0..tasks.len())
                        .filter(|&at| has_place(&tasks[at]))
                        .collect();
                    serving.extend(serving.is_empty().then_some(0));
                    serving.into_iter().for_each(|at| tasks[at].serve(decision));
                    continue;
                }
                "" => decision.work.clone(),
                text => sentence(text),
            };
            match tasks.iter_mut().chain(&mut own).find(|it| it.text == text) {
                Some(same) if same.cited.contains(&decision.cited) => same.reach(&decision.places),
                Some(same) => {
                    same.serve(decision);
                    same.reach(&decision.places);
                }
                None => {
                    let mut task = Task {
                        key: decision.key.clone(),
                        step: match decision.stage {
                            Stage::Research if !decision.task.is_empty() => Step::First,
                            _ => decision.step,
                        },
                        text,
                        files: decision.places.clone(),
                        ..Task::default()
                    };
                    task.serve(decision);
                    // The answer alone does not say when the work is over.
                    if decision.task.is_empty() && !decision.acceptance.is_empty() {
                        task.done_when = vec![decision.acceptance.clone()];
                    }
                    own.push(task);
                }
            }
        }
        let mut missed = self.missed_places(tasks.iter().chain(&own));
        // The rest rests on the definition, and cannot run without its migration.
        let definitions = missed.extract_if(.., |task| task.role == Some(Role::Definition));
        tasks.splice(..0, definitions);
        let is_definition = |path: &String| {
            let mut sites = self.sites.iter();
            sites.any(|site| site.role == Some(Role::Definition) && site.place.path == *path)
        };
        if let Some(at) = tasks
            .iter()
            .position(|task| task.files.iter().any(is_definition))
        {
            let migrations = missed.extract_if(.., |task| task.role == Some(Role::Migration));
            tasks.splice(at + 1..at + 1, migrations);
        }
        tasks.into_iter().chain(missed).chain(own).collect()
    }

    /// The approaches' tasks. Notes in `served` the key of each decision that one carries out.
    fn planned<'s>(&'s self, served: &mut Vec<&'s String>) -> Vec<Task> {
        let mut tasks = Vec::new();
        for (at, approach) in self.approaches.iter().enumerate() {
            let later = &self.approaches[at + 1..];
            let is_replaced = !approach.from_pack && later.iter().any(Approach::is_structure);
            if approach.tasks.is_empty() && approach.is_structure() && !is_replaced {
                let texts = [&approach.task, &approach.description, &approach.name];
                let text = texts.into_iter().find(|text| !text.is_empty());
                tasks.extend(text.map(|text| Task {
                    key: approach.key(),
                    text: sentence(text),
                    ..Task::default()
                }));
            }
            for given in approach.tasks.iter().filter(|it| !is_replanned(it, later)) {
                let Some(mut task) = self.placed(approach.stage, given) else {
                    continue;
                };
                for decision in self.decisions {
                    if given.topics.iter().any(|name| is_topic(name, decision)) {
                        task.serve(decision);
                        let is_planned =
                            |path: &String| approach.tasks.iter().any(|it| it.files.contains(path));
                        if !served.contains(&&decision.key)
                            && !decision.places.iter().all(is_planned)
                        {
                            task.reach(&decision.places);
                        }
                        served.push(&decision.key);
                    }
                }
                tasks.push(task);
            }
        }
        if tasks.is_empty() {
            tasks.push(Task {
                key: format!("{}.approach", Stage::Goal),
                text: sentence(self.goal),
                ..Task::default()
            });
        }
        tasks
    }

    fn step_of(&self, Site { place, role }: &Site) -> Step {
        match role {
            Some(Role::Tests) => Step::Check,
            Some(Role::Docs | Role::Translation) => Step::Finish,
            None if self.codebase.is_test(&place.path) => Step::Check,
            None if self.codebase.is_doc(&place.path) => Step::Finish,
            _ => Step::Build,
        }
    }

    /// None for a task whose files have all been left out since.
    fn placed(&self, stage: Stage, given: &document::Task) -> Option<Task> {
        let site = |path: &String| self.sites.iter().find(|site| site.place.path == *path);
        let sites: Vec<_> = given.files.iter().filter_map(site).collect();
        let all_are = |step| !sites.is_empty() && sites.iter().all(|it| self.step_of(it) == step);
        let step = match stage {
            Stage::Research => Some(Step::First),
            _ if sites.is_empty() && given.text.starts_with("Test ") => Some(Step::Check),
            _ => [Step::Check, Step::Finish]
                .into_iter()
                .find(|it| all_are(*it)),
        };
        (!sites.is_empty() || given.files.is_empty() || !given.topics.is_empty()).then(|| Task {
            key: format!("task {}", one_line(&given.text)),
            step: step.unwrap_or_default(),
            text: sentence(&given.text),
            files: sites.iter().map(|site| site.place.path.clone()).collect(),
            ..Task::default()
        })
    }

    /// A task for each part of the example that no other task reaches, and for each such file
    /// that is no part of one. A guess gets none.
    fn missed_places<'t>(&self, tasks: impl Iterator<Item = &'t Task> + Clone) -> Vec<Task> {
        let is_reached = |path: &String| {
            let named = format!("`{path}`");
            (tasks.clone()).any(|task| task.files.contains(path) || task.text.contains(&named))
        };
        let sites = self.sites.iter();
        let mut missed: Vec<_> = sites
            .filter(|site| !site.place.guessed && !is_reached(&site.place.path))
            .collect();
        missed.sort_by_key(|site| match site.role {
            Some(Role::Definition) => (0, None),
            Some(Role::Migration) => (1, None),
            role => (2, role),
        });
        let part_of = |site: &Site| site.role.filter(|role| *role > Role::Code);
        let parts = missed.chunk_by(|a, b| part_of(a).is_some() && a.role == b.role);
        parts
            .map(|part| {
                let (place, role) = (&part[0].place, part_of(part[0]));
                Task {
                    key: format!("place {}", role.map_or(&*place.path, |role| role.key())),
                    step: self.step_of(part[0]),
                    role: part[0].role,
                    why: one_line(&place.why),
                    new: place.new,
                    files: part.iter().map(|site| site.place.path.clone()).collect(),
                    ..Task::default()
                }
            })
            .collect()
    }
}
