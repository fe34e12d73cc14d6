//! What changed in the specs between two versions, item by item.
//!
//! Only the files that git lists as changed are read, so the cost follows the change and not the
//! number of specs.

mod compare;
mod concern;
mod deltas;
mod pair;
mod sides;
mod words;

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use super::delta;
use super::home::Home;
pub use super::item::Kind;
use super::version::Version;
use super::vocabulary::Vocabulary;
use crate::error::Result;
use crate::git::{self, Repo};
use crate::workspace::Project;
use compare::Side;
pub use concern::Concern;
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
    #[serde(skip)]
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct SpecDiff {
    pub name: String,
    pub changes: Vec<Change>,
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
    let mut diff = Diff {
        from: sides.from,
        to: sides.to,
        specs: Vec::new(),
        warnings: Vec::new(),
    };
    let moves = concern::Moves::of(&changes);
    for (homes, files) in group(&versions, &changes) {
        let mut changes = Vec::from_iter(whole_spec(&homes, &versions));
        for paths in &files {
            let [old, new] = [0, 1].map(|at| {
                let path = paths[at]?;
                Some(Side::read(&versions[at], &homes[at], path, &vocabulary))
            });
            let base = paths[1].and_then(|path| {
                let mut versions = versions.iter();
                versions.find_map(|version| delta::base(version, &homes[1], path, &vocabulary))
            });
            changes.extend(compare::files(old, new, base.as_ref(), &mut diff.warnings));
        }
        changes.sort_by_key(|change| match change.kind {
            kind if kind.is_promise() => Kind::Story,
            kind => kind,
        });
        concern::in_context(&mut changes, &moves);
        if !changes.is_empty() {
            let shown = if homes[1].is_archived() {
                &homes[0]
            } else {
                &homes[1]
            };
            diff.specs.push(SpecDiff {
                name: shown.name().to_owned(),
                changes,
            });
        }
    }
    Ok(diff)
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
        return Some(Change::renamed(
            Kind::Spec,
            new.name(),
            &old.folder,
            &new.folder,
            &new.folder,
        ));
    }
    let [before, after] = [0, 1].map(|at| versions[at].is_spec(old).then(|| old.name().to_owned()));
    (before != after).then(|| Change::new(Kind::Spec, old.name(), before, after, &old.folder))
}
