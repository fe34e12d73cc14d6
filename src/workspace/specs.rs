//! Finds specs by name or path, and names new ones.

use std::path::Path;

use super::Project;
use super::home::{Format, Home};
use super::version::Version;
use crate::error::{Error, Result, nearest};
use crate::text::{is_unsafe, shell_word};

pub const PROGRESS_FILE: &str = ".progress.md";

/// Leaves room in a file name and in a commit's subject.
const MAX_NAME_BYTES: usize = 120;

/// Where a spec is. Paths are relative to the project root.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spec {
    pub name: String,
    /// Its `.progress.md`, which a new spec does not have yet.
    pub file: String,
    /// The folder of its documents.
    pub folder: String,
}

impl Spec {
    /// The spec whose folder is `folder`.
    pub fn in_folder(folder: &str) -> Self {
        let name = folder.rsplit('/').next().unwrap_or(folder);
        Self {
            name: name.to_owned(),
            file: format!("{folder}/{PROGRESS_FILE}"),
            folder: folder.to_owned(),
        }
    }

    pub fn document(&self, file_name: &str) -> String {
        format!("{}/{file_name}", self.folder)
    }
}

impl Project {
    /// The specs that have a progress file and are not archived: the one in the project root, if
    /// any, then the others by folder.
    pub fn specs(&self) -> Vec<Spec> {
        let homes = Version::on_disk(self).homes().unwrap_or_default();
        let mut specs: Vec<_> = homes.iter().map(|home| home.spec(self)).collect();
        specs.retain(|spec| self.has(spec));
        specs.sort_by_key(|spec| spec.file != PROGRESS_FILE);
        specs
    }

    /// Where the spec in the project root is, or would be.
    pub fn root_spec(&self) -> Spec {
        let name = self
            .root
            .file_name()
            .map_or("project".into(), |name| name.to_string_lossy());
        Spec {
            file: PROGRESS_FILE.to_owned(),
            ..Spec::in_folder(&format!("{}/{name}", self.config.specs_dirs.first()))
        }
    }

    pub fn has(&self, spec: &Spec) -> bool {
        self.root.join(&spec.file).symlink_metadata().is_ok()
    }

    /// The spec that a name or a path stands for, which may be a new one.
    pub fn spec(&self, name: &str) -> Result<Spec> {
        if is_path(name) {
            return self.spec_at(name);
        }
        let folders = self.config.specs_dirs.all().iter();
        let is_plain = !name.is_empty() && !name.starts_with('.');
        let top: Vec<_> = (folders.filter(|_| is_plain))
            .map(|parent| Spec::in_folder(&format!("{parent}/{name}")))
            .collect();
        // A spec at the top comes before a nested one, which also spares most commands the search.
        let mut named = Vec::from_iter(Some(self.root_spec()).filter(|spec| spec.name == name));
        named.extend(top.iter().cloned());
        named.retain(|spec| self.has(spec));
        if named.is_empty() {
            let homes = Version::on_disk(self).homes()?;
            named = (homes.iter().filter(|home| home.name() == name))
                .map(|home| (home.format, home.spec(self)))
                // Another tool's documents may be there already, without a progress file.
                .filter(|(format, spec)| *format == Format::Plain || self.has(spec))
                .map(|(_, spec)| spec)
                .collect();
        }
        if let Some(spec) = only(name, named)? {
            return Ok(spec);
        }
        if self.cwd.join(name).join(PROGRESS_FILE).exists() {
            return self.spec_at(name);
        }
        match top
            .into_iter()
            .find(|spec| self.root.join(&spec.folder).is_dir())
        {
            Some(spec) => Ok(spec),
            None => self.new_spec(name),
        }
    }

    fn new_spec(&self, name: &str) -> Result<Spec> {
        check_name(name)?;
        let parent = self.config.specs_dirs.first();
        let beside = std::fs::read_dir(self.root.join(parent))
            .into_iter()
            .flatten()
            .flatten();
        let mut names = beside.filter_map(|entry| entry.file_name().into_string().ok());
        match names.find(|other| other != name && other.to_lowercase() == name.to_lowercase()) {
            Some(twin) => Err(Error::new(format!(
                "`{name}` cannot name a spec: on Windows and macOS it is the same as `{twin}`"
            ))
            .hint(format!(
                "Did you mean `{twin}`? If not, choose another name."
            ))),
            None => Ok(Spec::in_folder(&format!("{parent}/{name}"))),
        }
    }

    /// Like [`Self::spec`], for a spec that must have a progress file.
    pub fn existing_spec(&self, name: &str) -> Result<Spec> {
        let spec = self.any_spec(name)?;
        if self.has(&spec) {
            return Ok(spec);
        }
        let folder = spec.folder;
        Err(Error::new(format!(
            "`{name}` is another tool's spec, in {folder}/, and has no interview"
        ))
        .hint(format!(
            "Begin one with `spec interview {}`.",
            shell_word(&folder)
        )))
    }

    /// The spec that a name or a path stands for, whichever tool wrote it, archived or not.
    pub fn any_spec(&self, name: &str) -> Result<Spec> {
        let spec = self.spec(name);
        if let Some(spec) = spec.as_ref().ok().filter(|spec| self.has(spec)) {
            return Ok(spec.clone());
        }
        let version = Version::on_disk(self);
        let mut homes = version.homes_and_archives()?;
        // A path may lead outside the usual folders.
        let at_path = spec.as_ref().ok().filter(|_| is_path(name));
        let at_path = at_path.and_then(|spec| version.home_of(&spec.file));
        homes.extend(at_path.filter(|home| version.is_spec(home)));
        let folder = spec.as_ref().ok().map(|spec| spec.folder.as_str());
        let is_meant = |home: &&Home| {
            home.name() == name || home.folder == name || Some(home.folder.as_str()) == folder
        };
        for archived in [false, true] {
            let meant =
                (homes.iter().filter(is_meant)).filter(|home| home.is_archived() == archived);
            if let Some(spec) = only(name, meant.map(|home| home.spec(self)).collect())? {
                return Ok(spec);
            }
        }
        self.require_checked_out(&spec?)?;
        let hint = match nearest(name, homes.iter().map(Home::name)) {
            Some(near) => format!("Did you mean `{near}`?"),
            None => "`spec list` shows the specs, and `spec interview` starts one.".to_owned(),
        };
        Err(Error::new(format!("no spec named `{name}`")).hint(hint))
    }

    /// The spec that is meant when none is named: the current folder's, else the branch's.
    pub fn current_spec(&self, branch: Option<&str>) -> Option<Spec> {
        let here = self.spec_at(".").ok().filter(|spec| self.has(spec));
        let by_branch = || {
            self.specs()
                .into_iter()
                .filter(|spec| branch.is_some_and(|branch| is_named_after(branch, &spec.name)))
                .max_by_key(|spec| spec.name.len())
        };
        here.or_else(by_branch)
    }

    fn spec_at(&self, path: &str) -> Result<Spec> {
        let given = Path::new(path);
        let folder = if given.ends_with(PROGRESS_FILE) {
            given.parent().unwrap_or(given)
        } else {
            given
        };
        let mut folder_path = self.relative(folder)?;
        // Commands print paths from the root, so those work from any folder.
        if !self.cwd.join(folder).exists() && self.root.join(folder).join(PROGRESS_FILE).exists() {
            folder_path = self.relative(&self.root.join(folder))?;
        }
        let spec = if folder_path.is_empty() {
            self.root_spec()
        } else {
            Spec::in_folder(&folder_path)
        };
        if self.root.join(&folder_path).is_file() {
            return Err(Error::new(format!("{path} is not a spec")).hint(format!(
                "Give a spec's name, its folder or its {PROGRESS_FILE}."
            )));
        }
        if !self.root.join(&folder_path).exists() {
            check_name(&spec.name)?;
        }
        self.locate(&spec.file)?;
        let is_new = |home: Home| !Version::on_disk(self).is_spec(&home);
        if Home::archived(self, &spec.file).is_some_and(is_new) {
            return Err(Error::new(format!(
                "there is no spec at {path}, and a new one there would count as archived"
            ))
            .hint("Nothing checks a spec below a folder such as `archive` or `done`. Choose another folder."));
        }
        Ok(spec)
    }
}

/// The one spec that has `name`, if any has.
fn only(name: &str, mut named: Vec<Spec>) -> Result<Option<Spec>> {
    let [one, other, ..] = named.as_slice() else {
        return Ok(named.pop());
    };
    let path = |spec: &Spec| match spec.file.as_str() {
        PROGRESS_FILE => spec.file.clone(),
        _ => spec.folder.clone(),
    };
    Err(
        Error::new(format!("two specs are named `{name}`")).hint(format!(
            "Give a path: ./{} or ./{}",
            path(one),
            path(other)
        )),
    )
}

pub fn is_path(name: &str) -> bool {
    name.contains(std::path::is_separator) || matches!(name, "." | ".." | PROGRESS_FILE)
}

/// `login`, `feature/login` and `feat/123-login` are all named after the spec `login`.
pub fn is_named_after(branch: &str, spec: &str) -> bool {
    let last = branch.rsplit('/').next().unwrap_or(branch);
    let is_ticket = |prefix: &str| {
        prefix.ends_with(['-', '_'])
            && prefix
                .trim_end_matches(['-', '_'])
                .ends_with(|c: char| c.is_ascii_digit())
    };
    last.strip_suffix(spec)
        .is_some_and(|prefix| prefix.is_empty() || is_ticket(prefix))
}

/// A name must work as a folder on every system that a teammate may clone to.
fn check_name(name: &str) -> Result<()> {
    let fault = if name.is_empty() {
        "it is empty"
    } else if name.contains(char::is_whitespace) {
        return Err(
            Error::new(format!("`{name}` cannot name a spec: it has spaces")).hint(format!(
                "If that is the goal, run: spec interview --goal {}",
                shell_word(name)
            )),
        );
    } else if name.len() > MAX_NAME_BYTES {
        "it is too long"
    } else if name.starts_with(['.', '-']) || name.ends_with('.') {
        "it starts with a dot or a dash, or ends with a dot"
    } else if name.contains(|c: char| is_unsafe(c) || r#"<>:"\|?*"#.contains(c)) {
        "it has a character that not every system allows in a folder's name"
    } else if is_device(name) {
        "Windows keeps that name for a device"
    } else {
        return Ok(());
    };
    Err(Error::new(format!("`{name}` cannot name a spec: {fault}"))
        .hint("Use letters, digits and dashes, such as login-rate-limit."))
}

fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).to_ascii_lowercase();
    match stem.strip_suffix(|c: char| c.is_ascii_digit()) {
        Some(port) => matches!(port, "com" | "lpt"),
        None => matches!(&*stem, "aux" | "con" | "nul" | "prn"),
    }
}
