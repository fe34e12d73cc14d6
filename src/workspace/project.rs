//! Finds the project root, and keeps every write inside it.

use std::path::{Component, Path, PathBuf};

use crate::codebase::Codebase;
use crate::config::{self, Config};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::templates::Templates;

/// More links than this in one path are taken for a loop, as Linux does.
const MAX_LINKS: usize = 40;

#[derive(Debug)]
pub struct Project {
    /// The nearest folder upward with `.specrc.toml`, else the git root, else `cwd`.
    pub root: PathBuf,
    /// The folder in which the command was started.
    pub cwd: PathBuf,
    /// The top of the git work tree, at or above `root`.
    pub git_root: Option<PathBuf>,
    pub config: Config,
    hook_index: Option<PathBuf>,
}

/// What the process's environment says. The default says nothing.
#[derive(Debug, Default)]
pub struct Environment {
    pub user_settings: Option<PathBuf>,
    /// The index of the commit being made, which git names to its hooks.
    pub hook_index: Option<PathBuf>,
}

impl Project {
    /// The project around `directory`, and warnings about its settings and its state.
    pub fn open(directory: &Path, environment: Environment) -> Result<(Self, Vec<String>)> {
        let cwd = dunce::canonicalize(directory.join("."))
            .map_err(|cause| Error::io("enter", directory, &cause))?;
        let git_root = cwd.ancestors().find(|folder| folder.join(".git").exists());
        let root = cwd
            .ancestors()
            .find(|folder| folder.join(config::FILE_NAME).exists() || Some(*folder) == git_root)
            .unwrap_or(&cwd)
            .to_owned();
        let git_root = git_root.map(Path::to_owned);
        let (config, mut warnings) = Config::load(environment.user_settings.as_deref(), &root)?;
        let project = Self {
            root,
            cwd,
            git_root,
            config,
            hook_index: environment.hook_index,
        };
        warnings.extend(project.repo().and_then(|repo| repo.stranded_work()));
        Ok((project, warnings))
    }

    /// The repository around the project, if there is one.
    pub fn repo(&self) -> Option<Repo> {
        Some(Repo::open(&self.root)?.with_hook_index(self.hook_index.as_deref()))
    }

    /// The repository, for a command or a flag that cannot work without one.
    pub fn repo_for(&self, what: &str) -> Result<Repo> {
        self.repo().ok_or_else(|| {
            Error::new(format!(
                "{what} needs a git repository, and there is none here"
            ))
            .hint("Run `git init`, or name a repository with `-C DIR`.")
        })
    }

    pub fn templates(&self) -> Templates {
        Templates::of_project(&self.root)
    }

    pub fn codebase(&self) -> Result<Codebase> {
        let git_root = self.git_root.as_deref();
        Codebase::new(&self.root, git_root, &self.config, &self.templates())
    }

    /// A path that the user gave, as relative to the root and written with `/`.
    pub fn relative(&self, path: &Path) -> Result<String> {
        let real = resolve(&self.cwd.join(path))?;
        let inside = real
            .strip_prefix(&self.root)
            .map_err(|_| self.outside(&path.display().to_string()))?;
        Ok(inside
            .iter()
            .map(|part| part.to_string_lossy())
            .collect::<Vec<_>>()
            .join("/"))
    }

    /// Where a path relative to the root really is, unless a link leads it out of the project.
    pub fn locate(&self, path: &str) -> Result<PathBuf> {
        let real = resolve(&self.root.join(path))?;
        match real.strip_prefix(&self.root) {
            Ok(inside) if !inside.iter().any(|part| part.eq_ignore_ascii_case(".git")) => Ok(real),
            _ => Err(self.outside(path)),
        }
    }

    fn outside(&self, path: &str) -> Error {
        Error::new(format!("{path} leads outside the project")).hint(format!(
            "Use a path inside {}, and no link that leaves it.",
            self.root.display()
        ))
    }
}

/// `path` with its links followed, dangling ones too. What does not exist is only made plain.
fn resolve(path: &Path) -> Result<PathBuf> {
    let mut real = PathBuf::new();
    follow(&mut real, path, &mut { MAX_LINKS }).ok_or_else(|| {
        Error::new(format!("the links in {} form a loop", path.display()))
            .hint("Mend or remove the link, then run the command again.")
    })?;
    Ok(real)
}

fn follow(real: &mut PathBuf, path: &Path, links_left: &mut usize) -> Option<()> {
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(real.pop()),
            other => {
                real.push(other);
                if let Ok(target) = real.read_link() {
                    *links_left = links_left.checked_sub(1)?;
                    real.pop();
                    follow(real, dunce::simplified(&target), links_left)?;
                }
            }
        }
    }
    Some(())
}
