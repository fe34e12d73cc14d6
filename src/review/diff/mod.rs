//! What changed in the specs between two versions, item by item.
//!
//! Only the files that git lists as changed are read, so the cost follows the change and not the
//! number of specs.

mod compare;
mod concern;
mod coverage;
mod deltas;
mod pair;
mod revised;
pub(super) mod settings;
mod sides;
mod words;

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use super::delta;
use super::home::Home;
pub use super::item::Kind;
use super::version::Version;
use super::vocabulary::Vocabulary;
use crate::config;
use crate::document::Progress;
use crate::error::Result;
use crate::git::{self, Repo};
use crate::workspace::{PROGRESS_FILE, Project};
use compare::Side;
pub use concern::Concern;
use coverage::Coverage;
pub use sides::Sides;
pub use words::{Mark, changed_words};

#[derive(Debug, Serialize)]
pub struct Diff {
    /// The two versions, as a person would name them.
    #[serde(skip)]
    pub from: String,
    #[serde(skip)]
    pub to: String,
    pub specs: Vec<SpecDiff>,
    /// The settings that make `spec check` see or say less.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub settings: Vec<Change>,
    #[serde(skip)]
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct SpecDiff {
    pub name: String,
    pub changes: Vec<Change>,
    /// What was confirmed or written between the two versions, and changed after that.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub revised: Vec<Change>,
    /// For a new spec with an interview: what its page is made from.
    #[serde(skip)]
    pub page: Option<Progress>,
    /// The documents that were written from that interview.
    #[serde(skip)]
    pub written: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Verb {
    Added,
    Removed,
    Changed,
    /// `before` and `after` are the two names.
    Renamed,
}

#[derive(Debug, Serialize)]
pub struct Change {
    pub kind: Kind,
    #[serde(rename = "change")]
    pub verb: Verb,
    pub id: String,
    pub before: Option<String>,
    pub after: Option<String>,
    /// Where in the spec it is, such as `tasks.md:12`.
    #[serde(skip)]
    pub place: String,
    #[serde(skip)]
    pub concern: Option<Concern>,
    /// It came or went with the requirement or story before it, and is shown as a part of that.
    #[serde(skip)]
    pub with_parent: bool,
    /// The new spec's page stands for it.
    #[serde(skip)]
    pub on_page: bool,
}

impl Change {
    /// An addition, a removal or an edit, as the two values say.
    fn new(
        kind: Kind,
        id: &str,
        before: Option<String>,
        after: Option<String>,
        place: &str,
    ) -> Self {
        let verb = match (&before, &after) {
            (None, _) => Verb::Added,
            (_, None) => Verb::Removed,
            _ => Verb::Changed,
        };
        Self {
            kind,
            verb,
            id: id.to_owned(),
            before,
            after,
            place: place.to_owned(),
            concern: None,
            with_parent: false,
            on_page: false,
        }
    }

    fn renamed(kind: Kind, id: &str, before: &str, after: &str, place: &str) -> Self {
        let names = Self::new(
            kind,
            id,
            Some(before.to_owned()),
            Some(after.to_owned()),
            place,
        );
        Self {
            verb: Verb::Renamed,
            ..names
        }
    }
}

pub fn diff(project: &Project, repo: &Repo, sides: Sides) -> Result<Diff> {
    let versions = [&sides.old, &sides.new].map(|at| Version::at(project, repo, at));
    let changes = repo.changes(&sides.old, &sides.new)?;
    let vocabulary = Vocabulary::load(&project.templates())?;
    let mut warnings = Vec::new();
    let settings = match changes
        .iter()
        .flat_map(git::Change::paths)
        .any(|path| path == config::FILE_NAME)
    {
        true => settings::loosened(&versions, &mut warnings),
        false => Vec::new(),
    };
    let comparer = Comparer {
        repo,
        sides: &sides,
        versions: &versions,
        vocabulary: &vocabulary,
        moves: concern::Moves::of(&changes),
    };
    let groups = group(&versions, &changes).into_iter();
    let specs = groups.map(|(homes, files)| comparer.spec(&homes, files, &mut warnings));
    let specs = specs.filter(|spec| !spec.changes.is_empty()).collect();
    Ok(Diff {
        from: sides.from,
        to: sides.to,
        specs,
        settings,
        warnings,
    })
}

struct Comparer<'a> {
    repo: &'a Repo,
    sides: &'a Sides,
    versions: &'a [Version<'a>; 2],
    vocabulary: &'a Vocabulary,
    moves: concern::Moves<'a>,
}

impl Comparer<'_> {
    fn spec(
        &self,
        homes: &[Home; 2],
        mut files: Vec<[Option<&str>; 2]>,
        warnings: &mut Vec<String>,
    ) -> SpecDiff {
        let shown = &homes[usize::from(!homes[1].is_archived())];
        let mut spec = SpecDiff {
            name: shown.name().to_owned(),
            changes: Vec::from_iter(whole_spec(homes, self.versions)),
            revised: Vec::new(),
            page: None,
            written: Vec::new(),
        };
        let is_new = spec
            .changes
            .first()
            .is_some_and(|it| it.verb == Verb::Added);
        // Whether there is a page decides how the documents are shown.
        files.sort_by_key(|[_, new]| !new.is_some_and(|path| path.ends_with(PROGRESS_FILE)));
        for paths in files {
            let [old, new] = [0, 1].map(|at| {
                Some(Side::read(
                    &self.versions[at],
                    &homes[at],
                    paths[at]?,
                    self.vocabulary,
                ))
            });
            let [was, is] = [&old, &new].map(|side| side.as_ref().and_then(Side::document));
            if let Some((document, progress)) = is.and_then(|it| Some((it, it.progress.as_ref()?)))
            {
                let was = was.and_then(|it| it.progress.as_ref());
                let branch = revised::Branch {
                    project: self.versions[1].project,
                    repo: self.repo,
                    sides: self.sides,
                    moves: &self.moves,
                };
                spec.revised = branch.revised(&document.path, was, progress);
                spec.page = (is_new && progress.goal.is_some() && !progress.stages.is_empty())
                    .then(|| progress.clone());
            }
            let coverage = is.filter(|_| spec.page.is_some()).and_then(Coverage::of);
            if let (Some(Coverage::Written), Some(path)) = (coverage, paths[1]) {
                spec.written.push(homes[1].file(path).to_owned());
            }
            if let (Some(document), Some(page)) = (is, &spec.page) {
                let place = homes[1].file(&document.path);
                spec.revised
                    .extend(coverage::deleted(document, page, place));
            }
            let base = paths[1].and_then(|path| {
                let mut versions = self.versions.iter();
                versions.find_map(|version| delta::base(version, &homes[1], path, self.vocabulary))
            });
            let mut changes = compare::files(old, new, base.as_ref(), warnings);
            for change in &mut changes {
                change.on_page = coverage.is_some_and(|it| it.covers(change));
            }
            spec.changes.append(&mut changes);
        }
        spec.changes.sort_by_key(|change| match change.kind {
            kind if kind.is_promise() => Kind::Story,
            kind => kind,
        });
        concern::in_context(&mut spec.changes, &self.moves);
        if let Some(added) = spec.changes.first_mut().filter(|_| spec.page.is_some()) {
            added.on_page = true;
        }
        spec
    }
}

/// The changed files of each spec. Of each pair, the old comes first.
type Groups<'c> = BTreeMap<[Home; 2], Vec<[Option<&'c str>; 2]>>;

fn group<'c>(versions: &[Version; 2], changes: &'c [git::Change]) -> Groups<'c> {
    let is_spec = |at: usize, home: &Home| versions[at].is_spec(home);
    // A spec has moved if a document of its went to a folder that was no spec, and it is gone.
    let mut moves: HashMap<String, [Home; 2]> = HashMap::new();
    for change in changes {
        let from = change.old_path().filter(|from| *from != change.path);
        let old = from.and_then(|from| versions[0].home_of(from).filter(|home| home.is_main(from)));
        let new = from.and_then(|_| versions[1].home_of(&change.path));
        if let (Some(old), Some(new)) = (old, new)
            && !(moves.contains_key(&old.folder) || moves.contains_key(&new.folder))
            && !(is_spec(1, &old) || is_spec(0, &new))
        {
            for home in [&old, &new] {
                moves.insert(home.folder.clone(), [old.clone(), new.clone()]);
            }
        }
    }
    // Within a spec, files are paired by their names, whatever git made of their likeness.
    let mut files: BTreeMap<[Home; 2], BTreeMap<&str, [Option<&str>; 2]>> = BTreeMap::new();
    for change in changes {
        let paths = [change.old_path(), change.new_path()];
        let homes = [0, 1].map(|at| {
            let home = versions[at].home_of(paths[at]?)?;
            (!home.is_archived() || moves.contains_key(&home.folder)).then_some(home)
        });
        let same_spec = homes[0] == homes[1];
        for (at, (home, path)) in homes.into_iter().zip(paths).enumerate() {
            let (Some(home), Some(path)) = (home, path) else {
                continue;
            };
            let name = home.file(if same_spec { &change.path } else { path });
            let homes = moves
                .get(&home.folder)
                .cloned()
                .unwrap_or_else(|| [home.clone(), home]);
            files.entry(homes).or_default().entry(name).or_default()[at] = Some(path);
        }
    }
    (files.into_iter())
        .filter(|([old, new], _)| is_spec(0, old) || is_spec(1, new))
        .map(|(homes, files)| (homes, files.into_values().collect()))
        .collect()
}

/// The spec itself as added, removed or renamed.
fn whole_spec([old, new]: &[Home; 2], versions: &[Version; 2]) -> Option<Change> {
    if old != new {
        let concern = if new.is_archived() && !old.is_archived() {
            Concern::SpecArchived
        } else {
            Concern::SpecRenamed
        };
        return Some(Change {
            concern: Some(concern),
            ..Change::renamed(
                Kind::Spec,
                new.name(),
                &old.folder,
                &new.folder,
                &new.folder,
            )
        });
    }
    let [before, after] = [0, 1].map(|at| versions[at].is_spec(old).then(|| old.name().to_owned()));
    (before != after).then(|| Change::new(Kind::Spec, old.name(), before, after, &old.folder))
}
