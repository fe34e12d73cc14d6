//! Revisions, trees and blobs: from git2 where it can read them, else from the `git` program.
//!
//! git2 cannot open a reftable or SHA-256 repository, read a sparse or split index, or fetch what
//! a partial clone lacks. Rather than list such cases, any failure of git2 is put to git again.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use git2::{Delta, ErrorCode, ObjectType, Oid, Repository, Tree, TreeEntry};

use super::changes::{Change, ChangeKind};
use super::{CommitId, Repo};
use crate::error::Result;

pub(super) type Attempt<T> = std::result::Result<T, git2::Error>;

type Object = (Oid, ObjectType);

/// git2 unpacks a large tree anew for each look-up, which is quadratic in a folder of many specs.
pub(super) type LargeTrees = Mutex<HashMap<Oid, HashMap<Vec<u8>, Object>>>;
const LARGE_TREE: usize = 64;

/// Deeper trees are made only to exhaust memory.
const MAX_DEPTH: usize = 64;

impl Repo {
    /// What `read` gives, or `None` if git2 cannot do it here and the caller must ask git.
    pub(super) fn with_library<T>(
        &self,
        read: impl FnOnce(&Repository) -> Attempt<T>,
    ) -> Option<T> {
        let library = self.library.get_or_init(|| {
            // Hashing every object again would double the cost of reading it.
            git2::opts::strict_hash_verification(false);
            Repository::open(&self.top).ok().map(Mutex::new)
        });
        read(&*library.as_ref()?.lock().ok()?).ok()
    }

    pub(super) fn find_commit(&self, rev: &str) -> Result<Option<CommitId>> {
        let found = self.with_library(|git| Ok(git.revparse_single(rev)?.peel_to_commit()?.id()));
        if let Some(id) = found {
            return Ok(Some(CommitId(id.to_string())));
        }
        let id = self
            .git(["rev-parse", "--quiet", "--verify", "--end-of-options"])
            .args([format!("{rev}^{{commit}}")])
            .answer()?;
        Ok(id.filter(|id| !id.starts_with('^')).map(CommitId))
    }

    /// Whether a full reference such as `MERGE_HEAD` exists. Cheaper than a failed `resolve`.
    pub fn has_reference(&self, name: &str) -> bool {
        self.with_library(|git| Ok(present(git.find_reference(name))?.is_some()))
            .unwrap_or_else(|| matches!(self.find_commit(name), Ok(Some(_))))
    }

    /// The id of the file or folder at `path` in a commit, which changes when its content does.
    pub fn object_id(&self, id: &CommitId, path: &str) -> Option<String> {
        let name = self.name_in_git(path)?;
        self.with_library(|git| {
            Ok(self
                .entry(git, id, &name)?
                .map(|(object, _)| object.to_string()))
        })
        .unwrap_or_else(|| {
            self.git(["rev-parse", "--quiet", "--verify", &format!("{id}:{name}")])
                .line()
        })
    }

    pub(super) fn symbolic_target(&self, name: &str) -> Option<String> {
        self.with_library(|git| match present(git.find_reference(name))? {
            Some(reference) => Ok(reference.symbolic_target()?.map(str::to_owned)),
            None => Ok(None),
        })
        .unwrap_or_else(|| self.git(["symbolic-ref", "--quiet", name]).line())
    }

    pub(super) fn find_merge_base(&self, a: &CommitId, b: &CommitId) -> Result<Option<CommitId>> {
        let base = match self.with_library(|git| git.merge_base(oid(a)?, oid(b)?)) {
            Some(base) => Some(base.to_string()),
            None => self.git(["merge-base", &a.0, &b.0]).answer()?,
        };
        Ok(base.map(CommitId))
    }

    pub(super) fn committed_file(&self, id: &CommitId, name: &str) -> Result<Option<Vec<u8>>> {
        self.with_library(|git| match self.entry(git, id, name)? {
            Some((blob, ObjectType::Blob)) => Ok(Some(git.find_blob(blob)?.content().to_vec())),
            _ => Ok(None),
        })
        .map_or_else(|| self.cat_file(&format!("{id}:{name}")), Ok)
    }

    pub(super) fn staged_file(&self, name: &str) -> Result<Option<Vec<u8>>> {
        if name.is_empty() {
            return Ok(None);
        }
        self.with_library(|git| {
            let mut index = self.index(git)?;
            index.read(false)?;
            let Some(entry) = index.get_path(Path::new(name), 0) else {
                return Ok(None);
            };
            Ok(Some(git.find_blob(entry.id)?.content().to_vec()))
        })
        .map_or_else(|| self.cat_file(&format!(":0:{name}")), Ok)
    }

    pub(super) fn committed_files(&self, id: &CommitId, under: &str) -> Result<Vec<String>> {
        let listed = self.with_library(|git| {
            let mut names = Vec::new();
            let mut open =
                Vec::from_iter(self.entry(git, id, under)?.map(|at| (under.to_owned(), at)));
            while let Some((name, (object, kind))) = open.pop() {
                if kind != ObjectType::Tree {
                    names.push(name);
                    continue;
                }
                let slash = if name.is_empty() { "" } else { "/" };
                open.extend(git.find_tree(object)?.iter().map(|child| {
                    let own = String::from_utf8_lossy(child.name_bytes());
                    (format!("{name}{slash}{own}"), object_of(&child))
                }));
            }
            Ok(names)
        });
        let ask_git = || {
            self.git(["ls-tree", "-r", "-z", "--name-only", &id.0])
                .paths([under])
                .fields()
        };
        listed.map_or_else(ask_git, Ok)
    }

    pub(super) fn committed_changes(&self, from: &CommitId, to: &CommitId) -> Result<Vec<Change>> {
        self.with_library(|git| {
            let (old, new) = (tree(git, from)?, tree(git, to)?);
            let mut options = git2::DiffOptions::new();
            options.include_typechange(true);
            let mut diff = git.diff_tree_to_tree(Some(&old), Some(&new), Some(&mut options))?;
            // git2 takes a blob that it lacks for one unlike any other, and would miss the rename.
            for delta in diff
                .deltas()
                .filter(|delta| delta.status() == Delta::Deleted)
            {
                git.odb()?.read_header(delta.old_file().id())?;
            }
            diff.find_similar(Some(git2::DiffFindOptions::new().renames(true)))?;
            Ok(diff.deltas().map(|delta| change(&delta)).collect())
        })
        .map_or_else(|| self.diff(&[&from.0, &to.0]), Ok)
    }

    /// The object at `name`. A name that is absent is `None`; a tree never fetched, an error.
    fn entry(&self, git: &Repository, id: &CommitId, name: &str) -> Attempt<Option<Object>> {
        let mut large = self
            .large_trees
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let mut at = (git.find_commit(oid(id)?)?.tree_id(), ObjectType::Tree);
        for part in name.split_terminator('/') {
            let child = match large.get(&at.0) {
                _ if at.1 != ObjectType::Tree => None,
                Some(children) => children.get(part.as_bytes()).copied(),
                None => {
                    let tree = git.find_tree(at.0)?;
                    if tree.len() > LARGE_TREE {
                        let children = tree
                            .iter()
                            .map(|child| (child.name_bytes().to_vec(), object_of(&child)));
                        large.insert(at.0, children.collect());
                    }
                    tree.get_name(part).map(|child| object_of(&child))
                }
            };
            let Some(child) = child else { return Ok(None) };
            at = child;
        }
        Ok(Some(at))
    }

    /// The index that git is using, which under `commit -a` or `commit PATH` is not the usual one.
    fn index(&self, git: &Repository) -> Attempt<git2::Index> {
        let Some(path) = &self.hook_index else {
            return git.index();
        };
        if git.index()?.path() != Some(path) {
            git.set_index(&mut git2::Index::open(path)?)?;
        }
        git.index()
    }

    fn cat_file(&self, object: &str) -> Result<Option<Vec<u8>>> {
        if object.contains('\n') {
            return Ok(self.git(["cat-file", "blob", object]).bytes().ok());
        }
        let reply = self
            .git(["cat-file", "--batch=%(objecttype)"])
            .input(format!("{object}\n"))
            .bytes()?;
        let content = reply.strip_prefix(b"blob\n");
        Ok(content.and_then(|content| Some(content.strip_suffix(b"\n")?.to_vec())))
    }
}

/// Visits each file that the tree `new` adds to `old` or changes. git2's own comparison opens
/// every folder of both trees, and this only those that differ.
pub(super) fn each_written(
    git: &Repository,
    old: Oid,
    new: Oid,
    mut visit: impl FnMut(String) -> ControlFlow<()>,
) -> Attempt<ControlFlow<()>> {
    let is_tree = |entry: &TreeEntry| entry.kind() == Some(ObjectType::Tree);
    let state = |entry: &TreeEntry| (entry.id(), entry.filemode());
    let mut open = vec![(String::new(), Some(old), new)];
    while let Some((folder, old, new)) = open.pop() {
        let old = old.map(|id| git.find_tree(id)).transpose()?;
        for (index, entry) in git.find_tree(new)?.iter().enumerate() {
            let before = old.as_ref().and_then(|old| {
                let beside = old.get(index);
                let same = beside.filter(|it| it.name_bytes() == entry.name_bytes());
                same.or_else(|| old.get_name_bytes(entry.name_bytes()))
            });
            if before.as_ref().map(state) == Some(state(&entry)) {
                continue;
            }
            let path = format!("{folder}{}", String::from_utf8_lossy(entry.name_bytes()));
            if !is_tree(&entry) {
                if visit(path).is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            } else if path.matches('/').count() < MAX_DEPTH {
                let before = before.filter(is_tree).map(|it| it.id());
                open.push((path + "/", before, entry.id()));
            }
        }
    }
    Ok(ControlFlow::Continue(()))
}

fn oid(id: &CommitId) -> Attempt<Oid> {
    Oid::from_str(&id.0)
}

pub(super) fn tree<'r>(git: &'r Repository, id: &CommitId) -> Attempt<Tree<'r>> {
    git.find_commit(oid(id)?)?.tree()
}

fn object_of(entry: &TreeEntry) -> Object {
    (entry.id(), entry.kind().unwrap_or(ObjectType::Any))
}

fn present<T>(attempt: Attempt<T>) -> Attempt<Option<T>> {
    match attempt {
        Err(error) if error.code() == ErrorCode::NotFound => Ok(None),
        other => other.map(Some),
    }
}

fn change(delta: &git2::DiffDelta) -> Change {
    let name = |file: git2::DiffFile| {
        String::from_utf8_lossy(file.path_bytes().unwrap_or_default()).into_owned()
    };
    let kind = match delta.status() {
        Delta::Added => ChangeKind::Added,
        Delta::Deleted => ChangeKind::Deleted,
        Delta::Renamed => ChangeKind::Renamed {
            from: name(delta.old_file()),
        },
        _ => ChangeKind::Modified,
    };
    Change {
        path: name(delta.new_file()),
        kind,
    }
}
