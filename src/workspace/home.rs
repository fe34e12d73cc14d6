//! Where specs are: which folder is a spec, which spec a file belongs to, and what it is for.
//!
//! Every command finds specs through this module, so that they all see the same ones. A spec's
//! folder stands below one of the [`Home::roots`], at any depth.

use std::fs;

use super::{PROGRESS_FILE, Project, Spec};

const KIRO: &str = ".kiro/specs";
const SPECIFY: &str = ".specify/specs";
const CAPABILITIES: &str = "openspec/specs";
const CHANGES: &str = "openspec/changes";

/// Where other tools keep their specs, whatever our settings say.
pub(super) const TOOL_ROOTS: [(&str, Format); 4] = [
    (KIRO, Format::Kiro),
    (SPECIFY, Format::Plain),
    (CAPABILITIES, Format::OpenSpecCapability),
    (CHANGES, Format::OpenSpecChange),
];

/// The folder in which an OpenSpec change keeps its deltas.
const DELTAS: &str = "specs";

/// Folders for specs that are put away, perhaps after a `_` or a `.`.
const ARCHIVES: [&str; 5] = ["archive", "archives", "archived", "completed", "done"];

/// Spec Kit's folders within a spec. `checklists/requirements.md` holds no requirements.
const ATTACHMENTS: [&str; 2] = ["checklists", "contracts"];

/// Folders in which a spec may keep its own documents.
const DOCUMENT_FOLDERS: [&str; 5] = ["doc", "docs", "planning", "spec", "specification"];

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
const DOCUMENTS: [(&str, Role); 12] = [
    (PROGRESS_FILE, Role::Progress),
    ("requirements.md", Role::Requirements),
    ("spec.md", Role::Requirements),
    ("bugfix.md", Role::Requirements),
    ("proposal.md", Role::Design),
    ("design.md", Role::Design),
    ("plan.md", Role::Design),
    ("tasks.md", Role::Tasks),
    ("task.md", Role::Tasks),
    ("research.md", Role::Notes),
    ("pitch.md", Role::Notes),
    ("epic.md", Role::Notes),
];

/// Folders that hold one document in several files, as in `requirements/login.md`.
const SPLIT_DOCUMENTS: [(&str, Role); 3] = [
    ("requirements", Role::Requirements),
    ("design", Role::Design),
    ("tasks", Role::Tasks),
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

/// Where a spec stands below its root.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Position {
    Top,
    Nested,
    Archived,
}

/// The folder of one spec.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Home {
    pub folder: String,
    pub format: Format,
    position: Position,
}

impl Home {
    /// The folders that specs stand in.
    pub fn roots(project: &Project) -> impl Iterator<Item = (&str, Format)> {
        let ours = project.config.specs_dirs.all().iter();
        TOOL_ROOTS
            .into_iter()
            .chain(ours.map(|folder| (folder.as_str(), Format::Plain)))
    }

    /// The spec on disk that `path` would be part of, if that folder has one of the documents.
    /// Archived specs are left out.
    pub fn of(project: &Project, path: &str) -> Option<Self> {
        Self::containing(project, path, |folder| names_on_disk(project, folder))
            .filter(|home| !home.is_archived())
    }

    /// Like [`Self::of`] for any version of the project, archives included. `names_in` lists a
    /// folder's files, and is only asked about paths in sub-folders.
    pub(super) fn containing(
        project: &Project,
        path: &str,
        names_in: impl Fn(&str) -> Vec<String>,
    ) -> Option<Self> {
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
        let folders: Vec<_> = rest.rsplit_once('/')?.0.split('/').collect();
        let visible = folders.iter().take_while(|name| !is_hidden(name)).count();
        let path_at = |depth: usize| format!("{root}/{}", folders[..depth].join("/"));
        let depth = match format {
            _ if visible == 0 => return None,
            // Each capability has a folder of its own, which may stand in another's.
            Format::OpenSpecCapability => visible,
            _ => spec_depth(format, &folders[..visible], file, |depth| {
                let mut names = names_in(&path_at(depth));
                // The file itself may have been deleted.
                names.extend((depth == folders.len()).then(|| file.to_owned()));
                names
            }),
        };
        let is_archived = format != Format::OpenSpecCapability
            && folders[..depth - 1].iter().any(|name| is_archive(name));
        Some(Self {
            folder: path_at(depth),
            format,
            position: match depth {
                1 => Position::Top,
                _ if is_archived => Position::Archived,
                _ => Position::Nested,
            },
        })
    }

    /// The spec whose `.progress.md` stands in the project root.
    pub fn of_root(project: &Project) -> Self {
        Self {
            folder: project.root_spec().folder,
            format: Format::Plain,
            position: Position::Top,
        }
    }

    /// The archived spec on disk that `path` is part of.
    pub fn archived(project: &Project, path: &str) -> Option<Self> {
        Self::containing(project, path, |folder| names_on_disk(project, folder))
            .filter(Self::is_archived)
    }

    /// An archived spec is history: it is not checked, and it binds nothing.
    pub fn is_archived(&self) -> bool {
        self.position == Position::Archived
    }

    pub fn loose(folder: &str) -> Self {
        Self {
            folder: folder.to_owned(),
            format: Format::Loose,
            position: Position::Nested,
        }
    }

    /// For a delta of an OpenSpec change: the capability that it changes, and that one's file.
    pub fn changed_by(&self, delta: &str) -> Option<(Self, String)> {
        let name = below(DELTAS, self.file(delta))?.strip_suffix("/spec.md")?;
        let capability = Self {
            folder: format!("{CAPABILITIES}/{name}"),
            format: Format::OpenSpecCapability,
            position: Position::Top,
        };
        let file = format!("{}/spec.md", capability.folder);
        (self.format == Format::OpenSpecChange).then_some((capability, file))
    }

    pub fn name(&self) -> &str {
        let own = self.folder.rsplit('/').next().unwrap_or_default();
        below(CAPABILITIES, &self.folder).unwrap_or(own)
    }

    /// Where its progress file is, or would be.
    pub fn spec(&self, project: &Project) -> Spec {
        let own = Spec {
            name: self.name().to_owned(),
            ..Spec::in_folder(&self.folder)
        };
        let root = project.root_spec();
        if root.folder == own.folder && project.has(&root) && !project.has(&own) {
            root
        } else {
            own
        }
    }

    /// What to give a command that takes a spec.
    pub fn argument(&self) -> String {
        let argument = match (self.format, self.position) {
            (Format::Plain, Position::Top) => self.name(),
            _ => &self.folder,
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
        file.strip_suffix(".md")?;
        let role = match file.rsplit_once('/') {
            None => role_of(&DOCUMENTS, &file),
            Some((_, "spec.md")) if self.format == Format::OpenSpecChange => {
                Some(Role::Requirements)
            }
            Some((folders, _)) if folders.split('/').any(holds_notes) => None,
            Some((_, PROGRESS_FILE)) => None,
            Some((folders, name)) => {
                role_of(&DOCUMENTS, name).or_else(|| split_role(folders.rsplit('/').next()?, name))
            }
        };
        role.or(Some(Role::Notes))
    }

    /// Whether this file is enough to make the folder a spec.
    pub fn is_main(&self, path: &str) -> bool {
        is_document(self.file(path)) || self.role(path).is_some_and(|role| role != Role::Notes)
    }
}

/// How many of `folders`, which lead from a root to `file`, name the file's spec.
///
/// A folder with a progress file or requirements is a spec wherever it stands. One with only other
/// documents, such as `phase-2/tasks.md`, is a part of the spec around it, if there is one.
fn spec_depth(
    format: Format,
    folders: &[&str],
    file: &str,
    names_at: impl Fn(usize) -> Vec<String>,
) -> usize {
    let deltas = folders.iter().skip(1).position(|name| *name == DELTAS);
    if let Some(at) = deltas.filter(|_| format == Format::OpenSpecChange) {
        return at + 1;
    }
    let (mut outermost, mut has_split_document) = (None, false);
    for depth in (1..=folders.len()).rev() {
        if depth == 1 && outermost.is_none() {
            break;
        }
        let (name, names) = (folders[depth - 1], names_at(depth));
        let is_part = folders[1..depth].iter().any(|name| holds_notes(name))
            || DOCUMENT_FOLDERS.contains(&name)
            || role_of(&SPLIT_DOCUMENTS, name).is_some();
        let stands_alone = |file: &String| match role_of(&DOCUMENTS, file) {
            Some(Role::Progress) => true,
            Some(Role::Requirements) => !is_part,
            _ => file == "proposal.md" && !is_part,
        };
        if names.iter().any(stands_alone) {
            return depth;
        }
        if has_split_document || names.iter().any(|name| is_document(name)) {
            outermost = Some(depth);
        }
        has_split_document =
            depth == folders.len() && !is_document(file) && split_role(name, file).is_some();
        if has_split_document {
            outermost = Some(depth - 1).filter(|depth| *depth > 0);
        }
    }
    outermost.unwrap_or(1)
}

pub(super) fn names_on_disk(project: &Project, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(project.root.join(folder))
        .into_iter()
        .flatten();
    (entries.flatten())
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect()
}

fn role_of(table: &[(&str, Role)], name: &str) -> Option<Role> {
    let mut rows = table.iter();
    rows.find_map(|(known, role)| known.eq_ignore_ascii_case(name).then_some(*role))
}

fn split_role(folder: &str, file: &str) -> Option<Role> {
    let file = file.to_lowercase();
    let is_part = file.ends_with(".md") && !matches!(file.as_str(), "readme.md" | "index.md");
    role_of(&SPLIT_DOCUMENTS, folder).filter(|_| is_part)
}

/// Whether the documents in a folder of this name, within a spec, are only its notes.
fn holds_notes(folder: &str) -> bool {
    ATTACHMENTS.contains(&folder) || is_archive(folder) || is_hidden(folder)
}

pub(super) fn is_archive(folder: &str) -> bool {
    let name = folder.trim_matches(['_', '.']);
    ARCHIVES.iter().any(|it| it.eq_ignore_ascii_case(name))
}

pub(super) fn is_hidden(folder: &str) -> bool {
    folder == "node_modules" || (folder.starts_with('.') && !is_archive(folder))
}

/// Whether a file of this name makes its folder a spec.
pub fn is_document(file: &str) -> bool {
    role_of(&DOCUMENTS, file).is_some()
}

/// The rest of `path`, if it is inside `folder`.
pub fn below<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    path.strip_prefix(folder)?.strip_prefix('/')
}
