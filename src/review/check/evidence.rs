//! Which specs rest on the files that a change touches.
//!
//! Reading every spec to find out would cost the hook many times what git itself takes. So the
//! specs' text is only scanned for what may be a path, with no parsing, and the result for HEAD is
//! kept in the git directory. It names too many specs rather than too few: [`rests_on`] has the last
//! word. The files can be deleted at any time.

use std::collections::{BTreeSet, HashSet};

use super::Context;
use super::cited::{self, Claim};
use super::work::Work;
use crate::document::digest;
use crate::error::Result;
use crate::git::{self, CommitId, Repo, Snapshot};
use crate::review::read::Spec;
use crate::review::vocabulary::Words;
use crate::workspace::home::{Home, below};
use crate::workspace::version::Version;
use crate::workspace::{PROGRESS_FILE, parallel};

/// An index has a line for each file that it scanned: the file's path, then a tab before each key.
#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Index {
    /// The paths in the code spans of progress files. A fact may go stale with any edit of its file.
    Facts,
    /// The file names in any document. Other mentions matter only once the file is gone, so most
    /// commits never need this one.
    Mentions,
}

/// The specs that may rest on the change.
pub fn touched(context: &Context, work: &Work) -> Result<BTreeSet<Home>> {
    let changes = &work.now.changes;
    let edited: HashSet<_> = changes.iter().filter_map(|it| it.old_path()).collect();
    let gone: HashSet<_> = (changes.iter().filter_map(|it| it.vacated_path()))
        .filter_map(|path| file_names(path).last())
        .collect();
    let mut homes = BTreeSet::new();
    for (index, wanted) in [(Index::Facts, edited), (Index::Mentions, gone)] {
        if wanted.is_empty() {
            continue;
        }
        for line in index.load(context, work)?.lines() {
            let (file, keys) = line.split_once('\t').unwrap_or_default();
            if keys.split('\t').any(|key| wanted.contains(key)) {
                homes.extend(Home::of(context.project, file));
            }
        }
    }
    Ok(homes)
}

/// Whether the change edits the evidence of one of the spec's facts, or takes away a file it cites.
pub fn rests_on(spec: &Spec, work: &Work, words: &Words) -> bool {
    let touched = cited::paths(spec, words);
    let mut touched = touched.iter().filter(|one| work.paths.contains(&one.path));
    spec.is_active()
        && touched.any(|one| {
            work.now.changes.iter().any(|change| match one.claim {
                Claim::Fact => change.old_path() == Some(&one.path),
                _ => change.vacated_path() == Some(&one.path),
            })
        })
}

/// The progress files of the specs that stand in sub-folders, which a name alone does not lead to.
pub fn nested(context: &Context, work: &Work) -> Result<Vec<String>> {
    let index = Index::Facts.load(context, work)?;
    let is_nested = |file: &&str| {
        let mut inside = Home::roots(context.project).filter_map(|(root, _)| below(root, file));
        inside.any(|rest| rest.matches('/').count() > 1)
    };
    let files = index.lines().filter_map(|line| line.split('\t').next());
    Ok(files.filter(is_nested).map(str::to_owned).collect())
}

impl Index {
    fn load(self, context: &Context, work: &Work) -> Result<String> {
        match (&work.to, &work.now.from) {
            // A spec that the change leaves alone is the same in the index as where the change starts.
            (Snapshot::Index, Snapshot::Commit(from)) => self.cached(context, work.repo, from),
            _ => Ok(self.scan(&context.version, context.version.spec_files()?)),
        }
    }

    /// A file that cannot be read has no keys. It is reported when its spec is checked.
    fn scan(self, version: &Version, mut files: Vec<String>) -> String {
        files.retain(|file| match self {
            _ if file.contains(['\t', '\n']) => false,
            Self::Facts => file.rsplit('/').next() == Some(PROGRESS_FILE),
            Self::Mentions => file.to_lowercase().ends_with(".md"),
        });
        let line = |file: &String| {
            let text = version.text(file).ok().flatten().unwrap_or_default();
            let keys: BTreeSet<String> = match self {
                Self::Facts => text.lines().flat_map(spanned_paths).collect(),
                Self::Mentions => file_names(&text.replace('\\', ""))
                    .map(str::to_owned)
                    .collect(),
            };
            keys.iter()
                .fold(file.clone(), |line, key| line + "\t" + key)
                + "\n"
        };
        parallel::map(&files, line).concat()
    }

    /// The index of a commit's specs. Its file opens with what it was read with, the state of the
    /// specs, and the commit.
    fn cached(self, context: &Context, repo: &Repo, commit: &CommitId) -> Result<String> {
        let project = context.project;
        let roots: Vec<_> = Home::roots(project)
            .map(|(root, _)| root)
            .chain([PROGRESS_FILE])
            .collect();
        let reader = format!("{} {roots:?}", env!("CARGO_PKG_VERSION"));
        let state: Vec<_> = roots
            .iter()
            .map(|root| repo.object_id(commit, root).unwrap_or_default())
            .collect();
        let state = state.join(" ");
        let name = format!(
            "evidence-{self}-{}",
            digest(&project.root.to_string_lossy())
        );
        let stored = repo.recall(&name);
        let now = Snapshot::Commit(commit.clone());
        let version = Version::at(project, repo, &now);
        let is_in_root = |path: &&str| {
            *path == PROGRESS_FILE || roots.iter().any(|root| below(root, path).is_some())
        };
        let update = |index: &str, from: &str| -> Result<String> {
            let changes = repo.changes(&Snapshot::Commit(repo.resolve(from)?), &now)?;
            let changed: HashSet<_> = changes.iter().flat_map(|it| it.paths()).collect();
            let is_kept = |line: &&str| {
                !changed.contains(line.split(['\t', '\n']).next().unwrap_or_default())
            };
            let written = changes
                .iter()
                .filter_map(|it| it.new_path())
                .filter(is_in_root);
            let kept: String = index.split_inclusive('\n').filter(is_kept).collect();
            Ok(kept + &self.scan(&version, written.map(str::to_owned).collect()))
        };
        let updated = match stored.splitn(4, '\n').collect::<Vec<_>>()[..] {
            [by, of, _, index] if by == reader && of == state => return Ok(index.to_owned()),
            [by, _, at, index] if by == reader => update(index, at).ok(),
            _ => None,
        };
        let index = match updated {
            Some(index) => index,
            None => {
                let listed = roots.iter().map(|root| repo.files(&now, root));
                self.scan(&version, listed.collect::<Result<Vec<_>>>()?.concat())
            }
        };
        repo.remember(
            &name,
            &[&reader, &state, commit.as_str(), &index].join("\n"),
        );
        Ok(index)
    }
}

/// The paths that a line's code spans may hold. Where the backticks do not pair up, as in a span
/// that is wrapped, any piece may be one.
fn spanned_paths(line: &str) -> impl Iterator<Item = String> {
    let is_paired = line.matches('`').count().is_multiple_of(2) && !line.contains("``");
    let pieces = line.split('`').enumerate();
    let spans = pieces.filter(move |(index, _)| !is_paired || index % 2 == 1);
    spans.filter_map(|(_, span)| {
        let path = git::join("", cited::without_line(span.trim()).0)?;
        (!path.is_empty() && !path.contains('\t')).then_some(path)
    })
}

/// The words of `text` that have an extension. The last one of a path stands for that path.
fn file_names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '.' | '-'))
        .map(|word| word.trim_end_matches('.'))
        .filter(|word| {
            word.rsplit_once('.').is_some_and(|(_, extension)| {
                extension.starts_with(|c: char| c.is_ascii_alphabetic())
            })
        })
}
