//! Remembers answers for as long as the project does not change.
//!
//! A script or an agent starts `spec` once for each reply, and each run asks the same of the code.
//! Listing the files with their sizes and times, as git does, is far cheaper than reading them. A
//! question is only noted when it is first seen, so a run that is never repeated pays nothing.

use std::fs::Metadata;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::walk::{File, Tree};
use crate::git::Repo;

const CACHE: &str = "answers-v1";
const MAX_ENTRIES: usize = 16;

/// A file this new could change again without its time showing it.
const SETTLING: Duration = Duration::from_secs(2);

#[derive(Debug)]
pub struct Memo {
    /// A hash of the word lists and probes that answers depend on.
    lists: u64,
    /// Taken once, before anything is read. `None` if it cannot be trusted.
    state: OnceLock<Option<u64>>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    /// A hash, since a goal may hold a secret.
    question: u64,
    /// The state of the project, and the answer as JSON.
    answer: Option<(u64, String)>,
}

impl Memo {
    pub fn new(lists: impl Hash) -> Self {
        Self {
            lists: hash(lists),
            state: OnceLock::new(),
        }
    }

    /// What `work` gives, now or from an earlier run. An error is not remembered.
    pub fn answer<T: Serialize + DeserializeOwned, E>(
        &self,
        tree: &Tree,
        question: impl Hash,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let Some(repo) = Repo::open(&tree.root) else {
            return work();
        };
        let question = hash((question, &tree.root));
        let mut entries: Vec<Entry> = serde_json::from_str(&repo.recall(CACHE)).unwrap_or_default();
        let known = entries.iter().position(|it| it.question == question);
        let known = known.map(|at| entries.remove(at));
        let state = match &known {
            Some(_) => *self.state.get_or_init(|| self.state(tree, &repo)),
            None => self.state.get().copied().flatten(),
        };
        let stored = known
            .and_then(|it| it.answer)
            .filter(|it| Some(it.0) == state);
        if let Some(answer) = stored.and_then(|it| serde_json::from_str(&it.1).ok()) {
            return Ok(answer);
        }
        let fresh = work()?;
        let answer = state.zip(serde_json::to_string(&fresh).ok());
        entries.insert(0, Entry { question, answer });
        entries.truncate(MAX_ENTRIES);
        repo.remember(CACHE, &serde_json::to_string(&entries).unwrap_or_default());
        Ok(fresh)
    }

    fn state(&self, tree: &Tree, repo: &Repo) -> Option<u64> {
        let settled = SystemTime::now().checked_sub(SETTLING)?;
        let stamped = |file: File| {
            let metadata = tree.root.join(&file.path).symlink_metadata().ok()?;
            (metadata.modified().ok()? < settled).then(|| hash((file.path, stamp(&metadata))))
        };
        let inner = tree.walk(&Default::default(), |file, _| stamped(file));
        let all = inner
            .into_iter()
            .chain(tree.outer_files(|file, _| stamped(file)));
        let mut files: Vec<_> = all.collect::<Option<_>>()?;
        files.sort_unstable();
        let program = stamp(&std::env::current_exe().ok()?.metadata().ok()?);
        let head = repo.head().map(|it| it.short().to_owned());
        // Fetching more of a shallow clone's history leaves HEAD as it is.
        let depth = repo.git_dir().join("shallow").metadata().ok();
        Some(hash((
            files,
            program,
            head,
            depth.as_ref().map(stamp),
            self.lists,
        )))
    }
}

fn stamp(metadata: &Metadata) -> u64 {
    // No program can set this time back.
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        (metadata.ctime(), metadata.ctime_nsec())
    };
    #[cfg(not(unix))]
    let changed = metadata.created().ok();
    hash((metadata.len(), metadata.modified().ok(), changed))
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
