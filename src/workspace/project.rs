//! Finds the project root, and keeps every write inside it.

use std::fs;
use std::io::Write;
use std::path::{Component, Path, PathBuf};

use crate::config::{self, Config};
use crate::error::{Error, Result};
use crate::templates::Templates;

#[derive(Debug)]
pub struct Project {
    /// The nearest folder upward with `.specrc.toml`, else the git root, else `cwd`.
    pub root: PathBuf,
    /// The folder in which the command was started.
    pub cwd: PathBuf,
    /// The top of the git work tree, at or above `root`.
    pub git_root: Option<PathBuf>,
    pub config: Config,
}

impl Project {
    /// The project around `directory`, and warnings about its settings.
    pub fn open(directory: &Path, user_settings: Option<&Path>) -> Result<(Self, Vec<String>)> {
        let cwd = directory
            .join(".")
            .canonicalize()
            .map_err(|cause| Error::io("enter", directory, &cause))?;
        let git_root = cwd.ancestors().find(|folder| folder.join(".git").exists());
        let root = cwd
            .ancestors()
            .find(|folder| folder.join(config::FILE_NAME).exists() || Some(*folder) == git_root)
            .unwrap_or(&cwd)
            .to_owned();
        let git_root = git_root.map(Path::to_owned);
        let (config, warnings) = Config::load(user_settings, &root)?;
        Ok((
            Self {
                root,
                cwd,
                git_root,
                config,
            },
            warnings,
        ))
    }

    pub fn templates(&self) -> Templates {
        Templates::of_project(&self.root)
    }

    /// A path that the user gave, as relative to the root and written with `/`.
    pub fn relative(&self, path: &Path) -> Result<String> {
        let real = resolve(&self.cwd.join(path));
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
        let real = resolve(&self.root.join(path));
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

    /// Replaces a file in one step, keeping its mode, so that a crash leaves the old or the new.
    pub fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        let target = self.locate(path)?;
        let folder = target.parent().unwrap_or(&self.root);
        let replace = || {
            fs::create_dir_all(folder)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            if let Ok(old) = fs::metadata(&target) {
                file.as_file().set_permissions(old.permissions())?;
            }
            file.write_all(bytes)?;
            file.as_file().sync_all()?;
            file.persist(&target)
                .map(drop)
                .map_err(|failure| failure.error)
        };
        replace().map_err(|cause| Error::io("write", Path::new(path), &cause))
    }
}

/// `path` with links followed as far as it exists, and the rest made plain.
fn resolve(path: &Path) -> PathBuf {
    let mut real = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(real.pop()),
            other => {
                real.push(other);
                if real.is_symlink() {
                    real = real.canonicalize().unwrap_or(real);
                }
            }
        }
    }
    real
}
