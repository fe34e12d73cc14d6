//! What a change does to each file outside the specs, for the guards to look at.

use std::collections::{HashMap, HashSet};

use super::work::{Step, Work};
use super::{Context, Place, Rule};
use crate::codebase::CommentSyntax;
use crate::encoding;
use crate::error::Result;
use crate::git::{Change, ChangeKind, Snapshot};
use crate::review::home::{Home, below};
use crate::review::read::SILENCE;
use crate::review::version::Version;

pub struct Edit<'w> {
    work: &'w Work<'w>,
    pub change: &'w Change,
    /// Its names before and after, where they differ from every baseline.
    pub paths: Vec<&'w str>,
    /// Where to read it in each baseline that has it.
    earlier: Vec<(&'w Snapshot, &'w str)>,
}

impl<'w> Edit<'w> {
    /// The changes of the first baseline that every other one has too.
    pub fn all(context: &Context, work: &'w Work, baselines: &'w [Step]) -> Vec<Self> {
        let by_path = |step: &'w Step| -> HashMap<&str, &Change> {
            step.changes
                .iter()
                .flat_map(|change| change.paths().map(move |path| (path, change)))
                .collect()
        };
        let steps: Vec<_> = baselines
            .iter()
            .map(|step| (&step.from, by_path(step)))
            .collect();
        let before = Version::at(context.project, work.repo, &work.now.from);
        let mut specs = HashMap::new();
        let mut is_spec_file = |path: &str| {
            let is_note = path.ends_with(".md")
                && Home::roots(context.project).any(|(root, _)| below(root, path).is_some());
            let home =
                Home::of(context.project, path).or_else(|| Home::archived(context.project, path));
            let is_spec = |home: &Home| context.version.is_spec(home) || before.is_spec(home);
            is_note || home.is_some_and(|home| *specs.entry(home).or_insert_with_key(is_spec))
        };
        let mut edits = Vec::new();
        for change in baselines.first().map_or(&[][..], |step| &step.changes) {
            let is_ours = |path: &&str| steps.iter().all(|(_, changes)| changes.contains_key(path));
            let paths: Vec<_> = change
                .paths()
                .filter(is_ours)
                .filter(|path| !is_spec_file(path))
                .collect();
            let earlier = steps.iter().filter_map(|(from, changes)| {
                Some((*from, changes.get(change.path.as_str())?.old_path()?))
            });
            if !paths.is_empty() {
                edits.push(Self {
                    work,
                    change,
                    paths,
                    earlier: earlier.collect(),
                });
            }
        }
        edits
    }

    pub fn path(&self) -> &'w str {
        &self.change.path
    }

    pub fn verb(&self, path: &str) -> &'static str {
        match self.change.kind {
            ChangeKind::Renamed { .. } if path != self.path() => "moves",
            ChangeKind::Added | ChangeKind::Renamed { .. } => "adds",
            ChangeKind::Modified => "changes",
            ChangeKind::Deleted => "deletes",
        }
    }

    /// The file as the change leaves it. Empty if it is deleted or binary.
    pub fn text(&self) -> Result<String> {
        self.read(&self.work.to, self.path())
    }

    pub fn earlier_texts(&self) -> Result<Vec<(&'w str, String)>> {
        self.earlier
            .iter()
            .map(|(at, path)| Ok((*path, self.read(at, path)?)))
            .collect()
    }

    fn read(&self, at: &Snapshot, path: &str) -> Result<String> {
        let bytes = self.work.repo.read(at, path)?.unwrap_or_default();
        let text = encoding::decode(path, &bytes).map_or_else(
            |_| String::from_utf8_lossy(&bytes).into_owned(),
            |(text, _)| text,
        );
        Ok(if text.contains('\0') {
            String::new()
        } else {
            text
        })
    }

    /// The first line of `text` that differs from before.
    pub fn first_line(&self, text: &str) -> Result<usize> {
        let before = self
            .earlier
            .first()
            .map(|(at, path)| self.read(at, path))
            .transpose()?
            .unwrap_or_default();
        let shared = before
            .lines()
            .zip(text.lines())
            .take_while(|(old, new)| old == new)
            .count();
        let is_same = before.lines().eq(text.lines());
        Ok(if is_same {
            1
        } else {
            (shared + 1).min(text.lines().count()).max(1)
        })
    }

    /// The `wanted` lines of `text` that are new. One that only moved or was indented is not.
    pub fn added_lines(&self, text: &str, wanted: impl Fn(&str) -> bool) -> Result<Vec<usize>> {
        let mut added: Vec<_> = (1..)
            .zip(text.lines())
            .filter(|(_, line)| wanted(line))
            .collect();
        let earlier = if added.is_empty() {
            Vec::new()
        } else {
            self.earlier_texts()?
        };
        let mut known: HashMap<&str, usize> = HashMap::new();
        for (_, before) in &earlier {
            let mut counts: HashMap<&str, usize> = HashMap::new();
            for line in before.lines().filter(|line| wanted(line)) {
                let count = counts
                    .entry(line.trim())
                    .and_modify(|count| *count += 1)
                    .or_insert(1);
                let most = known.entry(line.trim()).or_default();
                *most = (*most).max(*count);
            }
        }
        added.retain(|(_, line)| {
            known
                .get_mut(line.trim())
                .filter(|count| **count > 0)
                .map(|count| *count -= 1)
                .is_none()
        });
        Ok(added.into_iter().map(|(number, _)| number).collect())
    }

    /// A line of `text`, unless a comment frees it from the guards.
    pub fn place(&self, text: &str, line: usize, focus: &str) -> Option<Place> {
        let quoted = text.lines().take(line).last().unwrap_or_default();
        (!self.freed_lines(text).contains(&line))
            .then(|| Place::new(self.path(), line, quoted, focus))
    }

    /// The lines of `text` that have the silencing comment on them, or alone on the line above.
    pub fn freed_lines(&self, text: &str) -> HashSet<usize> {
        let silence = format!("{SILENCE} {}", Rule::GuardBroken);
        let mut freed = HashSet::new();
        if !text.contains(&silence) {
            return freed;
        }
        let code = CommentSyntax::of(self.path()).code(text);
        for (number, (line, code)) in (1..).zip(text.lines().zip(code.lines())) {
            if line.matches(&silence).count() > code.matches(&silence).count() {
                freed.insert(number);
                freed.extend(code.trim().is_empty().then_some(number + 1));
            }
        }
        freed
    }
}
