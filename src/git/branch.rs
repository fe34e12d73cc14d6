//! What a branch's own commits say and hold.

use git2::{Oid, Sort};

use super::{CommitId, Repo};
use crate::error::Result;

#[derive(Clone, Debug)]
pub struct BranchCommit {
    pub id: CommitId,
    message: String,
}

impl BranchCommit {
    /// The value of each line `key: value` below the subject. A squash leaves trailers in the
    /// middle of a message, where git would no longer count them.
    pub fn trailers<'m>(&'m self, key: &'m str) -> impl Iterator<Item = &'m str> {
        self.message.lines().skip(1).filter_map(move |line| {
            let (name, value) = line.trim().split_once(':')?;
            name.eq_ignore_ascii_case(key).then_some(value.trim())
        })
    }
}

impl Repo {
    /// The commits that HEAD has and `start` lacks, each before its parents.
    pub fn commits_since(&self, start: &CommitId) -> Result<Vec<BranchCommit>> {
        let walked = self.with_library(|git| {
            let mut walk = git.revwalk()?;
            walk.set_sorting(Sort::TOPOLOGICAL)?;
            walk.push_head()?;
            walk.hide(Oid::from_str(start.as_str())?)?;
            walk.map(|id| {
                let commit = git.find_commit(id?)?;
                Ok(BranchCommit {
                    id: CommitId(commit.id().to_string()),
                    message: String::from_utf8_lossy(commit.message_bytes()).into_owned(),
                })
            })
            .collect()
        });
        if let Some(commits) = walked {
            return Ok(commits);
        }
        let fields = self
            .git(["log", "-z", "--topo-order", "--no-show-signature"])
            .args(["--format=%H%x00%B", &format!("{start}..HEAD"), "--"])
            .fields()?;
        let commit = |[id, message]: [String; 2]| BranchCommit {
            id: CommitId(id),
            message,
        };
        Ok(fields.as_chunks().0.iter().cloned().map(commit).collect())
    }

    /// In a treeless clone, fetches the trees of the commits since `start` at once. git would fetch
    /// each when it is first read, and still does if this fails.
    pub fn fetch_trees_since(&self, start: &CommitId) {
        let missing = self.with_library(|git| {
            let (mut walk, objects, mut ids) = (git.revwalk()?, git.odb()?, String::new());
            walk.push_range(&format!("{start}..HEAD"))?;
            for id in walk {
                let tree = git.find_commit(id?)?.tree_id();
                ids.extend((!objects.exists(tree)).then(|| format!("{tree}\n")));
            }
            Ok(ids)
        });
        if let Some(ids) = missing.filter(|ids| !ids.is_empty())
            && let Some(remote) = self.treeless_remote()
        {
            // As git's own fetch of a missing object, which changes no reference.
            let _ = self
                .git(["-c", "fetch.negotiationAlgorithm=noop", "fetch", "--stdin"])
                .args(["--no-tags", "--no-write-fetch-head", "--no-auto-gc"])
                .args([
                    "--recurse-submodules=no",
                    "--filter=blob:none",
                    "--",
                    remote,
                ])
                .input(ids)
                .output();
        }
    }

    /// Whether `commit` is `tip` or one of its ancestors.
    pub fn is_within(&self, commit: &CommitId, tip: &CommitId) -> bool {
        commit == tip || self.merge_base(commit, tip).is_ok_and(|it| it == *commit)
    }

    /// The project's tracked text files that hold one of `texts` on disk.
    pub fn files_holding(&self, texts: &[&str]) -> Result<Vec<String>> {
        let found = self
            .git(["grep", "-l", "-z", "-I", "-F", "--no-color", "--full-name"])
            .args(texts.iter().flat_map(|text| ["-e", text]))
            .paths([&self.prefix])
            .answer()?;
        let names = found.iter().flat_map(|names| names.split_terminator('\0'));
        Ok(names.filter_map(|it| self.path_in_project(it)).collect())
    }
}
