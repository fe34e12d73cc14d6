//! A spec's files in the middle of a merge: their three versions, and what is on disk now.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::spec::Versions;
use super::{Left, Side};
use crate::document::{Progress, conflict_markers};
use crate::encoding::{self, Encoding};
use crate::error::{Error, Result};
use crate::git::{CommitId, Repo, Snapshot};
use crate::workspace::home::{Format, Home, below};
use crate::workspace::{Project, Spec};

/// The merge that is under way.
pub(super) struct Merge<'a> {
    project: &'a Project,
    repo: Repo,
    conflicts: BTreeMap<String, [Option<String>; 3]>,
    /// None where git kept no record of them, as after `git apply --3way`.
    commits: Option<[CommitId; 3]>,
}

pub(super) struct OnDisk {
    /// With LF line ends.
    pub text: String,
    pub is_conflicted: bool,
    /// Why it must not be written, if a person has changed it since git did.
    pub edited: Option<Left>,
    line_end: &'static str,
    encoding: Encoding,
}

fn lf(text: &str) -> String {
    text.replace("\r\n", "\n")
}

fn decode(path: &str, bytes: &[u8]) -> Result<String> {
    Ok(lf(&encoding::decode(path, bytes)?.0))
}

impl<'a> Merge<'a> {
    pub fn find(project: &'a Project) -> Result<Self> {
        let repo = project.repo_for("spec resolve")?;
        let conflicts = repo.conflicts()?;
        let commits = repo.merging().or_else(|| repo.cause_of(&conflicts));
        if conflicts.is_empty() && commits.is_none() {
            return Err(Error::new("no merge is under way, and no file is in conflict")
                .hint("Run `spec resolve` after `git merge` or `git rebase` has stopped at a conflict."));
        }
        Ok(Self {
            project,
            repo,
            conflicts,
            commits,
        })
    }

    /// The side whose new ids give way. Those on the default branch may be cited elsewhere already.
    pub fn moving(&self) -> Side {
        let default = self.repo.default_branch();
        let is_elsewhere = self.repo.branch().is_some_and(|own| Some(own) != default);
        let is_theirs = |name: String| {
            [format!("origin/{name}"), name].iter().any(|name| {
                self.repo.resolve(name).ok().as_ref() == self.commits.as_ref().map(|it| &it[2])
            })
        };
        match is_elsewhere && self.commits.is_some() && default.is_some_and(is_theirs) {
            true => Side::Ours,
            false => Side::Theirs,
        }
    }

    /// The specs that have a conflict, or that both sides changed.
    pub fn specs(&self) -> Vec<Spec> {
        let mut specs = self.project.specs();
        let homes = self
            .conflicts
            .keys()
            .filter_map(|it| Home::of(self.project, it));
        for home in homes.filter(|it| it.format == Format::Plain) {
            if specs.iter().all(|it| it.folder != home.folder) {
                specs.push(home.spec(self.project));
            }
        }
        specs.retain(|spec| {
            self.conflicts.keys().any(|path| self.is_of(spec, path))
                || self.commits.as_ref().is_some_and(|commits| {
                    let [base, ours, theirs] = commits
                        .each_ref()
                        .map(|it| self.repo.object_id(it, &spec.folder));
                    base != ours && base != theirs && ours != theirs
                })
        });
        specs
    }

    /// How many files in conflict belong to none of `specs`.
    pub fn others(&self, specs: &[Spec]) -> usize {
        let is_other = |path: &&String| !specs.iter().any(|spec| self.is_of(spec, path));
        self.conflicts.keys().filter(is_other).count()
    }

    /// A spec's Markdown files, its decisions first.
    pub fn paths(&self, spec: &Spec) -> Result<Vec<String>> {
        let listed = self.repo.files(&Snapshot::Index, &spec.folder)?;
        let mut documents: BTreeSet<_> = listed
            .into_iter()
            .filter(|it| self.is_of(spec, it))
            .collect();
        documents.remove(&spec.file);
        Ok([spec.file.clone()].into_iter().chain(documents).collect())
    }

    /// A sub-folder is a part of the spec, unless it is a spec of its own.
    fn is_of(&self, spec: &Spec, path: &str) -> bool {
        let is_part = |file: &str| {
            !file.contains('/')
                || Home::of(self.project, path).is_some_and(|it| it.folder == spec.folder)
        };
        path == spec.file
            || (path.ends_with(".md") && below(&spec.folder, path).is_some_and(is_part))
    }

    pub fn is_rebase(&self) -> bool {
        self.repo.is_rebasing()
    }

    pub fn is_conflicted(&self, path: &str) -> bool {
        self.conflicts.contains_key(path)
    }

    /// None for a file that has no part in the merge.
    pub fn read(
        &self,
        spec: &Spec,
        path: &str,
    ) -> std::result::Result<Option<(Versions, OnDisk)>, Left> {
        let mut texts = <[String; 3]>::default();
        match (self.conflicts.get(path), &self.commits) {
            (Some([Some(_), None, None]), _) => return Err(Left::Moved),
            (Some([Some(_), None, _]), _) => return Err(Left::Deleted(Side::Ours)),
            (Some([Some(_), _, None]), _) => return Err(Left::Deleted(Side::Theirs)),
            (Some([None, None, _] | [None, _, None]), _) => return Err(Left::Moved),
            (Some(objects), _) => {
                for (text, object) in texts.iter_mut().zip(objects) {
                    if let Some(object) = object {
                        *text = decode(path, &self.repo.blob(object)?)?;
                    }
                }
            }
            (None, Some(commits)) => {
                for (text, commit) in texts.iter_mut().zip(commits) {
                    let bytes = self.repo.read(&Snapshot::Commit(commit.clone()), path)?;
                    *text = decode(path, &bytes.unwrap_or_default())?;
                }
            }
            (None, None) => return Ok(None),
        }
        let is_conflicted = self.is_conflicted(path);
        let found = self.project.read(path)?;
        let is_missing = found.is_none();
        if is_missing && !is_conflicted {
            return Ok(None);
        }
        let (text, encoding) = found.unwrap_or_default();
        let versions = Versions {
            path: path.to_owned(),
            texts,
            by_hand: None,
        };
        versions.trees()?;
        for text in versions.texts.iter().filter(|_| path == spec.file) {
            Progress::parse(path, text)?;
        }
        let (line_end, text) = (encoding::line_end(&text), lf(&text));
        let edited = if is_missing {
            Some(Left::Missing)
        } else if is_conflicted {
            // Git takes UTF-16 for binary, and leaves our version with no markers.
            let is_binary = encoding::is_utf16(&encoding.encode(&text));
            hand_edit(&text, &versions.texts).filter(|_| !is_binary || text != versions.texts[1])
        } else {
            let staged = self.repo.read(&Snapshot::Index, path)?.unwrap_or_default();
            (decode(path, &staged)? != text || !has_only_lines_of(&text, &versions.texts))
                .then_some(Left::ByHand)
        };
        Ok(Some((
            versions,
            OnDisk {
                text,
                is_conflicted,
                edited,
                line_end,
                encoding,
            },
        )))
    }

    pub fn write(&self, path: &str, old: &OnDisk, text: &str) -> Result<()> {
        let now = self.project.read(path)?.map(|(text, _)| lf(&text));
        if now.as_ref() != Some(&old.text) {
            return Err(
                Error::new(format!("{path} changed while a question was waiting"))
                    .hint("Run `spec resolve` again."),
            );
        }
        self.project
            .write_text(path, &text.replace('\n', old.line_end), old.encoding)
    }
}

/// The sign that a line repeats, if it is a conflict marker.
fn marker(line: &str) -> Option<char> {
    let sign = line.chars().next().filter(|sign| "<|=>".contains(*sign))?;
    let rest = line.trim_start_matches(sign);
    let is_marker = line.len() - rest.len() >= 7 && (rest.is_empty() || rest.starts_with(' '));
    is_marker.then_some(sign)
}

fn lines(text: &str) -> HashSet<&str> {
    text.lines()
        .filter(|line| !line.trim().is_empty())
        .collect()
}

/// Whether `text` has no line of its own, and lacks none that a merge of `versions` must keep.
fn has_only_lines_of(text: &str, versions: &[String; 3]) -> bool {
    let (own, [base, ours, theirs]) = (lines(text), versions.each_ref().map(|it| lines(it)));
    let is_known = |line| [&base, &ours, &theirs].iter().any(|it| it.contains(line));
    let must_stay = |line| !base.contains(line) || (ours.contains(line) && theirs.contains(line));
    own.iter()
        .all(|line| is_known(line) || marker(line).is_some())
        && ours
            .union(&theirs)
            .all(|line| own.contains(line) || !must_stay(line))
}

/// How a file in conflict differs from what git leaves, in any of its conflict styles.
fn hand_edit(text: &str, versions: &[String; 3]) -> Option<Left> {
    let Some(&first) = conflict_markers(text).first() else {
        return Some(Left::ByHand);
    };
    let mut open: Option<(usize, char)> = None;
    for (number, line) in (1..).zip(text.lines()) {
        open = match (open, marker(line)) {
            (None, Some('<')) => Some((number, '<')),
            (Some((start, '<')), Some(sign @ ('|' | '=')))
            | (Some((start, '|')), Some(sign @ '=')) => Some((start, sign)),
            (Some((_, '=')), Some('>')) => None,
            (open, None | Some('=')) => open,
            (open, Some(_)) => {
                return Some(Left::HalfEdited(open.map_or(number, |(start, _)| start)));
            }
        };
    }
    match open {
        Some((start, _)) => Some(Left::HalfEdited(start)),
        None => (!has_only_lines_of(text, versions)).then_some(Left::Edited(first)),
    }
}
