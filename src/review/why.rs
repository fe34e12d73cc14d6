//! The decisions and guards that bear on a file, and who confirmed each.
//!
//! A spec bears on a file when it names the file, under any name that the file has had, when one
//! of its guards covers it, or when the file was changed for it. Closed and archived specs count:
//! they are the record of why the code is as it is.

use std::path::Path;

use serde::Serialize;

use super::built::{self, Built, Plan};
use super::check;
use super::glob::PathSet;
use super::home::{Role, below};
use super::item::{Item, Kind, Scope};
use super::provenance::{self, Provenance};
use super::read::{Block, Document, Spec};
use super::version::Version;
use super::vocabulary::Vocabulary;
use crate::codebase::without_secrets;
use crate::document::{Approach, Guard, Progress, Stage, Status};
use crate::error::{Error, Result};
use crate::workspace::{Project, parallel};

#[derive(Debug, Serialize)]
pub struct Why {
    pub path: String,
    /// Those with most to say about the file come first.
    pub specs: Vec<Bearing>,
    /// The files that could not be read, and why.
    #[serde(skip)]
    pub warnings: Vec<String>,
}

/// What one spec says.
#[derive(Debug, Serialize)]
pub struct Bearing {
    pub name: String,
    pub folder: String,
    pub goal: Option<String>,
    pub status: Status,
    /// Its decisions, chosen approaches included.
    pub decisions: Vec<Statement>,
    /// The guards that cover the file, and those that hold for any file.
    pub guards: Vec<Statement>,
    /// The facts, requirements, tasks and other lines that name the file.
    pub mentions: Vec<Statement>,
    /// The changes to the file that were made for this spec.
    pub commits: Vec<Built>,
}

#[derive(Debug, Serialize)]
pub struct Statement {
    pub kind: Kind,
    pub stage: Option<Stage>,
    pub text: String,
    pub assumed: bool,
    /// It names or covers the file itself, and does not merely stand in a spec that does.
    pub direct: bool,
    pub path: String,
    pub line: usize,
    #[serde(flatten)]
    pub provenance: Provenance,
}

pub fn why(project: &Project, given: &Path) -> Result<Why> {
    let repo = project.repo();
    let path = project_path(project, given)?;
    let mut names = vec![path.clone()];
    names.extend(repo.iter().flat_map(|repo| repo.former_names(&path)));
    let target = Target { names };
    let vocabulary = Vocabulary::load(&project.templates())?;
    let version = Version::on_disk(project);
    let homes = Vec::from_iter(version.homes_and_archives()?);
    let read = parallel::map(&homes, |home| {
        let spec = Spec::read(&version, home, &vocabulary);
        let plan = Plan {
            home: home.clone(),
            places: check::places(&spec, &vocabulary.words),
            is_finished: !spec.is_active() || spec.is_built(),
        };
        (plan, (target.bearing(&spec), Vec::from_iter(unread(&spec))))
    });
    let (plans, (mut specs, warnings)): (Vec<_>, (Vec<_>, Vec<_>)) = read.into_iter().unzip();
    let mut warnings = warnings.concat();
    match repo
        .as_ref()
        .map(|repo| built::find(&version, repo, &target.names, &plans, &vocabulary))
    {
        Some(Ok(mut found)) => {
            for (spec, home) in specs.iter_mut().zip(&homes) {
                spec.commits = found.remove(home).unwrap_or_default();
            }
        }
        Some(Err(cause)) => warnings.push(format!(
            "the commits that changed {path} were not read: {cause}"
        )),
        None => {}
    }
    specs.retain(|spec| !spec.commits.is_empty() || spec.statements().any(|it| it.direct));
    if specs.is_empty() && project.root.join(&path).symlink_metadata().is_err() {
        return Err(
            Error::new(format!("there is no file {path}, and no spec names it"))
                .hint("Check the path. `spec find WORDS` looks for files by what they do."),
        );
    }
    specs.sort_by_key(Bearing::distance);
    if let Some(repo) = &repo {
        provenance::trace(repo, specs.iter_mut().flat_map(Bearing::statements_mut))?;
    }
    Ok(Why {
        path,
        specs,
        warnings,
    })
}

/// Takes a path as commands print it too: from the root, or with a line number.
fn project_path(project: &Project, given: &Path) -> Result<String> {
    let text = given.to_string_lossy();
    let unnumbered = text
        .rsplit_once(':')
        .filter(|(_, line)| line.parse::<usize>().is_ok());
    let unnumbered = unnumbered.map_or(given, |(path, _)| Path::new(path));
    let mut candidates = [given, unnumbered]
        .into_iter()
        .flat_map(|path| [project.cwd.join(path), project.root.join(path)]);
    let found = candidates.find(|path| path.symlink_metadata().is_ok());
    match project.relative(found.as_deref().unwrap_or(unnumbered))? {
        whole if whole.is_empty() => Err(Error::new("that is the whole project")
            .hint("Name a file or a folder in it, or run `spec list`.")),
        path => Ok(path),
    }
}

fn unread(spec: &Spec) -> impl Iterator<Item = String> {
    let conflicted = spec.documents.iter().filter_map(|document| {
        Some(format!(
            "{}:{}: has a merge conflict",
            document.path,
            document.conflicts.first()?
        ))
    });
    let failed = spec.failures.iter().map(|(_, cause)| cause.message.clone());
    conflicted
        .chain(failed)
        .map(|cause| format!("left out: {cause}"))
}

/// A file or a folder, by its present name and its former ones.
struct Target {
    names: Vec<String>,
}

impl Target {
    fn bearing(&self, spec: &Spec) -> Bearing {
        let progress = spec.progress().map(|(_, progress)| progress);
        let mut bearing = Bearing {
            name: spec.home.name().to_owned(),
            folder: spec.home.folder.clone(),
            goal: progress
                .and_then(|progress| Some(without_secrets(progress.goal.as_ref()?).into())),
            status: match progress.map_or(Status::Active, |progress| progress.status) {
                Status::Active if spec.home.is_archived() => Status::Done,
                status => status,
            },
            decisions: Vec::new(),
            guards: Vec::new(),
            mentions: Vec::new(),
            commits: Vec::new(),
        };
        for document in spec.sound() {
            self.gather(document, progress, &mut bearing);
        }
        bearing.mentions.sort_by_key(|mention| {
            (
                mention.kind >= Kind::Text,
                mention.kind == Kind::Fact,
                mention.kind,
            )
        });
        bearing
    }

    fn gather(&self, document: &Document, progress: Option<&Progress>, bearing: &mut Bearing) {
        let mut naming = vec![None; document.items.len()];
        // An approach that was not chosen may name the file too.
        let is_chosen = |block: &Block, item: &Item| {
            item.kind != Kind::Approach || !block.text.starts_with(Approach::NOT_CHOSEN)
        };
        for (block, _) in document
            .prose()
            .filter(|(block, item)| self.is_named_in(&block.text) && is_chosen(block, item))
        {
            naming[block.owner].get_or_insert(block);
        }
        for (item, naming) in document.items.iter().zip(naming) {
            let say =
                |text, line, direct| Statement::new(document, item, progress, text, line, direct);
            match (item.kind, naming) {
                (Kind::Decision | Kind::Approach, _) => {
                    let direct = naming.is_some();
                    bearing
                        .decisions
                        .push(say(labelled(item), item.line, direct));
                }
                (Kind::Guard, _) => {
                    let text = item.parts.first().cloned().unwrap_or_default();
                    let reach = self.is_guarded_by(&text);
                    bearing
                        .guards
                        .extend(reach.map(|direct| say(text, item.line, direct)));
                }
                // The rest of a progress file is another tool's log.
                (Kind::Text, _) if document.role == Role::Progress => {}
                (Kind::Text | Kind::Place | Kind::Fact, Some(block)) => {
                    bearing
                        .mentions
                        .push(say(block.text.clone(), block.line, true))
                }
                // A task's title says more than the line of it that lists the file.
                (_, Some(block)) => {
                    let title = labelled(item).lines().next().unwrap_or_default().to_owned();
                    bearing.mentions.push(say(title, block.line, true));
                }
                (_, None) => {}
            }
        }
    }

    /// Whether the guard is about this file in particular, or `None` if it is about others.
    fn is_guarded_by(&self, guard: &str) -> Option<bool> {
        let Some(Guard::LeaveAlone(patterns) | Guard::StayWithin(patterns)) = Guard::parse(guard)
        else {
            return Some(false);
        };
        let covered = PathSet::new(&patterns)
            .is_ok_and(|set| self.names.iter().any(|name| set.contains(name)));
        let within = patterns
            .iter()
            .any(|pattern| below(&self.names[0], pattern).is_some());
        (covered || within).then_some(true)
    }

    fn is_named_in(&self, text: &str) -> bool {
        self.names.iter().any(|name| names(text, name))
    }
}

/// Whether `text` holds `path`, or a path below it, and not as a part of another path.
fn names(text: &str, path: &str) -> bool {
    let continues = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    text.match_indices(path).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + path.len()..]);
        let before = before.trim_end_matches("../").trim_end_matches("./");
        let is_whole = !before.ends_with(|c| continues(c) || "./".contains(c))
            && !after
                .strip_prefix('.')
                .unwrap_or(after)
                .starts_with(continues);
        // `docs` and `Makefile` may be mere words.
        let is_path = path.contains(['/', '.']) || before.ends_with('`') || after.starts_with('/');
        is_whole && is_path
    })
}

fn labelled(item: &Item) -> String {
    match item.name.as_str() {
        name if item.kind == Kind::Task => {
            let text = item.text();
            let title = text
                .get("[ ]".len()..)
                .unwrap_or_default()
                .trim_start_matches(['*', ' ']);
            format!("{name} {title}").trim_start().to_owned()
        }
        "" => item.text(),
        name => format!("{name}: {}", item.text()),
    }
}

impl Bearing {
    pub fn statements(&self) -> impl Iterator<Item = &Statement> {
        self.guards
            .iter()
            .chain(&self.decisions)
            .chain(&self.mentions)
    }

    fn statements_mut(&mut self) -> impl Iterator<Item = &mut Statement> {
        self.guards
            .iter_mut()
            .chain(&mut self.decisions)
            .chain(&mut self.mentions)
    }

    /// A decision about the file, or a change to it, says more than a plan that names it, and that more than a fact.
    fn distance(&self) -> impl Ord + use<> {
        let direct = self.statements().filter(|statement| statement.direct);
        let nearest = direct.map(|statement| match statement.kind {
            Kind::Guard | Kind::Decision | Kind::Approach => 0,
            Kind::Fact => 2,
            _ => 1,
        });
        (
            self.status == Status::Dropped,
            nearest.chain(self.commits.first().map(|_| 0)).min(),
            std::cmp::Reverse(self.mentions.len()),
        )
    }
}

impl Statement {
    fn new(
        document: &Document,
        item: &Item,
        progress: Option<&Progress>,
        text: String,
        line: usize,
        direct: bool,
    ) -> Self {
        let stage = match &item.scope {
            Scope::Part(stage) if document.role == Role::Progress => stage.parse().ok(),
            _ => None,
        };
        let record = stage.and_then(|stage| progress?.stage(stage));
        Self {
            kind: item.kind,
            stage,
            text: without_secrets(&text).into(),
            assumed: item.assumed,
            direct,
            path: document.path.clone(),
            line,
            provenance: Provenance::untraced(record.is_none_or(|record| record.is_confirmed())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::names;

    #[test]
    fn a_path_is_named_only_as_a_whole() {
        for (text, path, expected) in [
            ("see `src/a.ts:12`", "src/a.ts", true),
            ("Edit ./src/a.ts.", "src/a.ts", true),
            ("[a](../../src/a.ts#L3)", "src/a.ts", true),
            ("src/a.tsを直す", "src/a.ts", true),
            ("`src/a.ts`", "src", true),
            ("`Makefile`", "Makefile", true),
            ("src/a.tsx src/a.ts.map web/src/a.ts", "src/a.ts", false),
            ("update the docs", "docs", false),
        ] {
            assert_eq!(names(text, path), expected, "{text}");
        }
    }
}
