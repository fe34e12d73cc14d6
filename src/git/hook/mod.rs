//! Installs and removes the pre-commit hook, beside whatever hook is there.
//!
//! A shell script gets a marked block and keeps its name. Any other hook is renamed and called
//! from ours. A hook that is not ours to change is left alone, and the user is told what to add.

mod manager;
mod script;
mod settings;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::Repo;
use crate::error::{Error, Result};
pub use manager::Advice;
pub(super) use manager::Manager;
use script::Block;

#[derive(Debug)]
pub struct HookReport {
    /// The hook's file, from the top of the work tree if it is inside.
    pub path: PathBuf,
    pub outcome: HookOutcome,
}

#[derive(Debug)]
pub enum HookOutcome {
    Installed {
        /// Whether there was a hook already, which still runs.
        beside_another: bool,
        /// For a manager that the team uses, and that is not set up in this clone.
        for_team: Option<Advice>,
    },
    AlreadyInstalled,
    Removed,
    NotInstalled,
    /// A manager owns the hook and does not run the check yet.
    Managed(Advice),
    /// A manager runs the check, so only its settings can change that.
    RunByManager(Advice),
    /// The user must add `command`, because the hook `reason`.
    LeftAlone {
        reason: &'static str,
        command: String,
    },
}

struct Hook<'r> {
    repo: &'r Repo,
    path: PathBuf,
    /// Empty if there is no hook. Not to be written back unless `is_editable`.
    script: String,
    is_editable: bool,
    block: Block<'r>,
}

impl Repo {
    /// `binary` is this program, for when it is not on the hook's PATH.
    pub fn install_hook(&self, binary: Option<&Path>) -> Result<HookReport> {
        let hook = Hook::find(self)?;
        hook.report(hook.install(binary))
    }

    pub fn uninstall_hook(&self) -> Result<HookReport> {
        let hook = Hook::find(self)?;
        hook.report(hook.uninstall())
    }
}

impl<'r> Hook<'r> {
    fn find(repo: &'r Repo) -> Result<Self> {
        let folder = repo.git_path("hooks")?;
        if folder.exists() && !folder.is_dir() {
            return Err(Error::new(format!(
                "hooks are switched off: {} is not a folder",
                folder.display()
            ))
            .hint("Switch them on with `git config --unset core.hooksPath`."));
        }
        let path = folder.join("pre-commit");
        let bytes = match fs::read(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Vec::new(),
            read => read.map_err(|cause| Error::io("read", &path, &cause))?,
        };
        let script = String::from_utf8_lossy(&bytes).into_owned();
        let is_editable = script.as_bytes() == bytes
            && script::is_shell(&script)
            && !path.is_symlink()
            && is_executable(&path);
        let folder = repo.prefix.trim_end_matches('/');
        Ok(Self {
            repo,
            path,
            script,
            is_editable,
            block: Block { folder },
        })
    }

    fn install(&self, binary: Option<&Path>) -> io::Result<HookOutcome> {
        let top = &self.repo.top;
        let command = self.block.command();
        if let Some(manager) = Manager::owning(top, self.folder(), &self.script) {
            return Ok(if manager.runs_spec(top) {
                HookOutcome::RunByManager(manager.advice(&command))
            } else {
                HookOutcome::Managed(manager.advice(&command))
            });
        }
        if let Some(reason) = self.why_not_ours() {
            return Ok(HookOutcome::LeftAlone { reason, command });
        }
        let beside_another = self.path.symlink_metadata().is_ok();
        let rest = self.block.remove_from(&self.script);
        // A hook that gets committed must not name this machine's folders.
        let binary = binary.filter(|_| !self.is_in_work_tree());
        if self.is_editable || (rest.is_some() && !self.path.is_symlink()) {
            self.write(&self.block.add_to(&self.script, binary))?;
        } else if rest.is_some() {
            // A link to a script that has the block needs nothing more.
        } else if beside_another {
            self.set_aside()?;
            self.write(&self.block.add_to(script::CHAINED, binary))?;
        } else {
            self.write(&self.block.add_to(script::FRESH, binary))?;
        }
        if rest.is_some() {
            return Ok(HookOutcome::AlreadyInstalled);
        }
        let for_team = Manager::configured(top).filter(|manager| !manager.runs_spec(top));
        Ok(HookOutcome::Installed {
            beside_another,
            for_team: for_team.map(|manager| manager.advice(&command)),
        })
    }

    fn uninstall(&self) -> io::Result<HookOutcome> {
        let top = &self.repo.top;
        let Some(rest) = self.block.remove_from(&self.script) else {
            return self.uninstall_from_manager(top);
        };
        if rest == script::CHAINED && self.kept().symlink_metadata().is_ok() {
            fs::rename(self.kept(), &self.path)?;
        } else if rest == script::CHAINED || rest == script::FRESH {
            fs::remove_file(&self.path)?;
        } else {
            self.write(&rest)?;
        }
        Ok(HookOutcome::Removed)
    }

    fn uninstall_from_manager(&self, top: &Path) -> io::Result<HookOutcome> {
        let Some(manager) = Manager::owning(top, self.folder(), &self.script) else {
            return Ok(HookOutcome::NotInstalled);
        };
        // pre-commit and prek move a hook that they find to this name, and go on running it.
        let legacy = self.path.with_extension("legacy");
        let moved = fs::read_to_string(&legacy).unwrap_or_default();
        match self.block.remove_from(&moved) {
            Some(rest) if rest == script::FRESH => fs::remove_file(legacy)?,
            Some(rest) => fs::write(legacy, rest)?,
            None if manager.runs_spec(top) => {
                return Ok(HookOutcome::RunByManager(
                    manager.advice(&self.block.command()),
                ));
            }
            None => return Ok(HookOutcome::NotInstalled),
        }
        Ok(HookOutcome::Removed)
    }

    /// Completes "the hook ...".
    fn why_not_ours(&self) -> Option<&'static str> {
        let scope = (self
            .repo
            .git(["config", "--show-scope", "--get", "core.hooksPath"]))
        .line();
        let is_everyones =
            scope.is_some_and(|line| line.starts_with("global") || line.starts_with("system"));
        let real = dunce::canonicalize(self.folder());
        if is_everyones && !self.path.starts_with(&self.repo.top) {
            Some("is shared by all your repositories")
        } else if self.is_in_work_tree() && real.is_ok_and(|real| !real.starts_with(&self.repo.top))
        {
            Some("is behind a link that leaves the repository")
        } else if !self.is_editable
            && is_executable(&self.path)
            && script::reads_its_own_name(&self.script)
        {
            Some("depends on its own name, so it cannot be moved aside")
        } else {
            None
        }
    }

    fn set_aside(&self) -> io::Result<()> {
        if self.kept().symlink_metadata().is_ok() {
            return Err(io::Error::other(format!(
                "{} is in the way",
                script::KEPT_NAME
            )));
        }
        fs::rename(&self.path, self.kept())
    }

    /// Replaces the hook in one step, since a shell may be reading the old one.
    fn write(&self, script: &str) -> io::Result<()> {
        fs::create_dir_all(self.folder())?;
        let target = dunce::canonicalize(&self.path).unwrap_or(self.path.clone());
        let mut draft = tempfile::NamedTempFile::new_in(self.folder())?;
        draft.write_all(script.as_bytes())?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            let old = fs::metadata(&target)
                .ok()
                .filter(|_| is_executable(&target));
            let mode = old.map_or(PermissionsExt::from_mode(0o755), |old| old.permissions());
            draft.as_file().set_permissions(mode)?;
        }
        draft
            .persist(target)
            .map(drop)
            .map_err(|failure| failure.error)
    }

    fn report(&self, outcome: io::Result<HookOutcome>) -> Result<HookReport> {
        let path = self.path.strip_prefix(&self.repo.top).unwrap_or(&self.path);
        Ok(HookReport {
            outcome: outcome.map_err(|cause| Error::io("change", path, &cause))?,
            path: path.to_owned(),
        })
    }

    fn is_in_work_tree(&self) -> bool {
        self.path.starts_with(&self.repo.top) && !self.path.starts_with(self.repo.top.join(".git"))
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    fn kept(&self) -> PathBuf {
        self.path.with_file_name(script::KEPT_NAME)
    }
}

#[cfg(unix)]
fn is_executable(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    fs::metadata(path).is_ok_and(|file| file.permissions().mode() & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_executable(path: &Path) -> bool {
    path.is_file()
}
