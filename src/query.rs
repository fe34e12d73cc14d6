//! Look-ups that the command line and the MCP server share, with the errors that both give.

use crate::codebase::{Codebase, Example, Like};
use crate::document::Status;
use crate::error::{Error, Result};
use crate::workspace::home::Home;
use crate::workspace::version::Version;
use crate::workspace::{Project, SpecFile};

/// Every spec that can be read.
pub struct Specs {
    pub interviews: Vec<SpecFile>,
    /// Other tools' specs that have no interview, and archived ones.
    pub others: Vec<(Home, SpecFile)>,
    /// One for each spec that cannot be read, and for what is not read as a spec.
    pub warnings: Vec<String>,
    /// How many specs were left out for being archived.
    pub archived: usize,
}

impl Specs {
    pub fn into_files(self) -> Vec<SpecFile> {
        let others = self.others.into_iter().map(|(_, file)| file);
        self.interviews.into_iter().chain(others).collect()
    }
}

pub fn specs(project: &Project, with_archived: bool) -> Result<Specs> {
    let mut homes = Version::on_disk(project).homes_and_archives()?;
    let all = homes.len();
    homes.retain(|home| with_archived || !home.is_archived());
    let archived = all - homes.len();
    let specs: Vec<_> = homes.iter().map(|home| home.spec(project)).collect();
    let (mut interviews, mut others, mut warnings) = (Vec::new(), Vec::new(), project.left_out()?);
    for (home, loaded) in homes.into_iter().zip(project.load_all(&specs)) {
        let mut file = match loaded {
            Ok(file) => file,
            Err(error) => {
                warnings.push(format!("{error}; this spec is left out"));
                continue;
            }
        };
        let has_progress = project.has(&file.spec);
        let is_blank = file.progress.goal.is_none() && file.progress.stages.is_empty();
        // Closing another tool's spec gives it a progress file that holds nothing else.
        let is_only_closed = is_blank && file.progress.status != Status::Active;
        if has_progress && !is_only_closed && !home.is_archived() {
            interviews.push(file);
            continue;
        }
        if !has_progress {
            file.spec.file = home.folder.clone();
        }
        if home.is_archived() && file.progress.status == Status::Active {
            file.progress.status = Status::Done;
        }
        others.push((home, file));
    }
    // The spec in the project root leads.
    interviews.sort_by_key(|file| file.spec.file.contains('/'));
    Ok(Specs {
        interviews,
        others,
        warnings,
        archived,
    })
}

/// The spec of this name. With none, the current folder's, else the branch's, else the only one.
pub fn spec(project: &Project, name: Option<&str>) -> Result<SpecFile> {
    if let Some(name) = name {
        return project.load(&project.any_spec(name)?);
    }
    let branch = project.repo().and_then(|repo| repo.branch());
    if let Some(spec) = project.current_spec(branch.as_deref()) {
        return project.load(&spec);
    }
    let mut specs = project.specs();
    if specs.is_empty() {
        specs.extend(
            Version::on_disk(project)
                .homes()?
                .iter()
                .map(|home| home.spec(project)),
        );
    }
    match specs.as_slice() {
        [only] => project.load(only),
        [] => Err(Error::new("there are no specs here").hint("Start one with `spec interview`.")),
        _ => {
            Err(Error::new("there are several specs here")
                .hint("Give a name. `spec list` shows them."))
        }
    }
}

/// Refuses a description of a change that gives a search nothing to go by.
pub fn require_words(words: &str) -> Result<()> {
    if words.contains(char::is_alphanumeric) {
        return Ok(());
    }
    Err(Error::new("there are no words to search for")
        .hint("Describe the change, as in: spec find export orders as CSV"))
}

/// The existing field, flag, type, function or file of this name, with its places.
pub fn example(codebase: &Codebase, name: &str) -> Result<Example> {
    match codebase.like(name, None) {
        Like::Found(example) => Ok(example),
        Like::Missing { nearest } => {
            let hint = match nearest.as_slice() {
                [] => "Give a name as the code spells it, or the path of a file.".to_owned(),
                names => format!("The nearest names are `{}`.", names.join("`, `")),
            };
            Err(Error::new(format!("the code has nothing named `{name}`")).hint(hint))
        }
        Like::TooCommon { files } => Err(Error::new(format!(
            "`{name}` is in {files} files, too many to follow"
        ))
        .hint("Narrow it: give a rarer name, its type too (`Order.total`), or a path.")),
    }
}
