//! Which spec a file belongs to, told from its path alone.

use crate::workspace::{PROGRESS_FILE, Project};

const KIRO: &str = ".kiro/specs";
const CAPABILITIES: &str = "openspec/specs";
const CHANGES: &str = "openspec/changes";
const ARCHIVE: &str = "openspec/changes/archive";

/// What a document is for, which decides what is read from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Progress,
    Requirements,
    Design,
    Tasks,
    /// Research, proposals, checklists and whatever else a team keeps with a spec.
    Notes,
}

/// The files of which one makes a folder a spec. Many projects keep their tests in `specs/`.
const DOCUMENTS: [(&str, Role); 10] = [
    (PROGRESS_FILE, Role::Progress),
    ("requirements.md", Role::Requirements),
    ("spec.md", Role::Requirements),
    ("bugfix.md", Role::Requirements),
    ("design.md", Role::Design),
    ("plan.md", Role::Design),
    ("proposal.md", Role::Design),
    ("tasks.md", Role::Tasks),
    ("research.md", Role::Notes),
    ("pitch.md", Role::Notes),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Format {
    /// Ours, smart-ralph's or Spec Kit's, which share their folders and may be mixed in one.
    Plain,
    Kiro,
    OpenSpecCapability,
    OpenSpecChange,
    /// A folder that holds other things too, so that only the known documents are the spec's.
    Loose,
}

impl Format {
    pub fn is_openspec(self) -> bool {
        matches!(self, Self::OpenSpecCapability | Self::OpenSpecChange)
    }
}

/// The folder of one spec.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Home {
    pub folder: String,
    pub format: Format,
}

impl Home {
    /// The folders that specs stand in.
    pub fn roots(project: &Project) -> impl Iterator<Item = (&str, Format)> {
        let ours = project.config.specs_dirs.all().iter();
        let others = [
            (KIRO, Format::Kiro),
            (CAPABILITIES, Format::OpenSpecCapability),
            (CHANGES, Format::OpenSpecChange),
        ];
        others
            .into_iter()
            .chain(ours.map(|folder| (folder.as_str(), Format::Plain)))
    }

    /// The spec that `path` would be part of, if that folder has one of the documents.
    pub fn of(project: &Project, path: &str) -> Option<Self> {
        if path == PROGRESS_FILE {
            return Some(Self::of_root(project));
        }
        let (folder, file) = path.rsplit_once('/')?;
        let roots = Self::roots(project)
            .filter_map(|(root, format)| Some((root, format, below(root, path)?)));
        let Some((root, format, rest)) = roots.min_by_key(|(_, _, rest)| rest.len()) else {
            let has_progress = || project.root.join(folder).join(PROGRESS_FILE).exists();
            return (file == PROGRESS_FILE || (is_document(file) && has_progress()))
                .then(|| Self::loose(folder));
        };
        let (name, _) = rest.split_once('/')?;
        if name.starts_with('.') || below(ARCHIVE, path).is_some() {
            return None;
        }
        // Capabilities may be nested, each in a folder of its own.
        let nested = format == Format::OpenSpecCapability;
        let folder = if nested {
            folder.to_owned()
        } else {
            format!("{root}/{name}")
        };
        Some(Self { folder, format })
    }

    /// The spec whose `.progress.md` stands in the project root.
    pub fn of_root(project: &Project) -> Self {
        Self {
            folder: project.root_spec().folder,
            format: Format::Plain,
        }
    }

    /// The OpenSpec change that `path` was put away with. It is history, and no longer checked.
    pub fn archived(path: &str) -> Option<Self> {
        let (name, _) = below(ARCHIVE, path)?.split_once('/')?;
        Some(Self {
            folder: format!("{ARCHIVE}/{name}"),
            format: Format::OpenSpecChange,
        })
    }

    pub fn is_archived(&self) -> bool {
        below(ARCHIVE, &self.folder).is_some()
    }

    pub fn loose(folder: &str) -> Self {
        Self {
            folder: folder.to_owned(),
            format: Format::Loose,
        }
    }

    pub fn name(&self) -> &str {
        let own = self.folder.rsplit('/').next().unwrap_or_default();
        below(CAPABILITIES, &self.folder).unwrap_or(own)
    }

    /// What to give a command that takes a spec.
    pub fn argument(&self) -> String {
        let argument = if self.format == Format::Plain {
            self.name()
        } else {
            &self.folder
        };
        shlex::try_quote(argument).map_or_else(|_| argument.to_owned(), Into::into)
    }

    /// A file's path within the spec.
    pub fn file<'p>(&self, path: &'p str) -> &'p str {
        below(&self.folder, path).unwrap_or(path)
    }

    /// `None` for a file that is not Markdown.
    pub fn role(&self, path: &str) -> Option<Role> {
        let file = self.file(path).to_lowercase();
        let is_delta = self.format == Format::OpenSpecChange && file.ends_with("/spec.md");
        let known = DOCUMENTS
            .iter()
            .find(|(name, _)| *name == file)
            .map(|(_, role)| *role);
        known
            .or(is_delta.then_some(Role::Requirements))
            .or(file.ends_with(".md").then_some(Role::Notes))
    }
}

/// Whether a file of this name makes its folder a spec.
pub fn is_document(file: &str) -> bool {
    DOCUMENTS
        .iter()
        .any(|(name, _)| name.eq_ignore_ascii_case(file))
}

/// The rest of `path`, if it is inside `folder`.
pub fn below<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    path.strip_prefix(folder)?.strip_prefix('/')
}
