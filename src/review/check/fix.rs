//! `--fix`: brings facts and moved paths up to date, and changes no other byte.

use std::collections::BTreeMap;
use std::ops::Range;

use super::cited::Cited;
use crate::document::{FactLine, Progress, Stage, escape};
use crate::error::Result;
use crate::review::read::{Block, Document};
use crate::workspace::{PROGRESS_FILE, Project, Spec};

#[derive(Clone, Debug)]
pub enum Repair {
    /// A cited file, and its new name.
    Path(WrittenPath, String),
    /// The fact on a line, as it should read. Without values it is deleted.
    Fact {
        file: String,
        line: usize,
        fact: FactLine,
    },
    /// The same, where a document repeats it.
    Copy(FactCopy, FactLine),
}

#[derive(Clone, Debug)]
pub struct FactCopy {
    pub file: String,
    pub line: usize,
    span: Range<usize>,
}

impl FactCopy {
    pub fn of(document: &Document, block: &Block) -> Self {
        Self {
            file: document.path.clone(),
            line: block.line,
            span: block.span.clone(),
        }
    }

    /// Its lines in `text` as they should read, with the bullet and the line end that they have.
    fn rewritten(&self, text: &str, fact: &FactLine) -> Option<String> {
        let old = text.get(self.span.clone())?;
        let bullet = &old[..old.len() - old.trim_start_matches([' ', '-', '*', '+']).len()];
        let end = &old[old.trim_end().len()..];
        Some(match fact.values.is_empty() {
            true => String::new(),
            false => format!("{bullet}{}{end}", escape(&fact.to_string())),
        })
    }
}

/// Where and how a path is written.
#[derive(Clone, Debug)]
pub struct WrittenPath {
    file: String,
    line: usize,
    span: Range<usize>,
    written: String,
    /// It is a link, which starts from its document's folder.
    is_relative: bool,
}

#[derive(Debug)]
pub struct Fixed {
    pub path: String,
    pub line: usize,
    pub what: String,
}

impl WrittenPath {
    pub fn of(cited: &Cited) -> Self {
        Self {
            file: cited.document.path.clone(),
            line: cited.block.line,
            span: cited.block.span.clone(),
            written: cited.written.to_owned(),
            is_relative: cited.written.trim_start_matches("./") != cited.path,
        }
    }

    /// Where the path stands in its block, and not as a part of another.
    fn places<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        let in_name = |c: char| c.is_alphanumeric() || "/_-".contains(c);
        let block = text.get(self.span.clone()).unwrap_or_default();
        let starts = block
            .match_indices(&self.written)
            .map(|(at, _)| self.span.start + at);
        starts
            .map(|start| start..start + self.written.len())
            .filter(move |at| {
                let (before, after) = (&text[..at.start], &text[at.end..]);
                !after
                    .strip_prefix('.')
                    .unwrap_or(after)
                    .starts_with(in_name)
                    && !before.ends_with(|c| in_name(c) || c == '.')
            })
    }

    fn respelled(&self, to: &str) -> String {
        if !self.is_relative {
            return if self.written.starts_with("./") {
                format!("./{to}")
            } else {
                to.to_owned()
            };
        }
        let (from, to): (Vec<_>, Vec<_>) =
            (self.file.split('/').collect(), to.split('/').collect());
        let folders = from.len().min(to.len()) - 1;
        let shared = from
            .iter()
            .zip(&to)
            .take(folders)
            .take_while(|(a, b)| a == b)
            .count();
        "../".repeat(from.len() - 1 - shared) + &to[shared..].join("/")
    }
}

/// The caller holds the project's lock, and has held it since the files were read.
pub fn apply(project: &Project, repairs: &[Repair]) -> Result<Vec<Fixed>> {
    let mut files: BTreeMap<(bool, &str), Vec<&Repair>> = BTreeMap::new();
    for repair in repairs {
        let (Repair::Path(WrittenPath { file, .. }, _)
        | Repair::Copy(FactCopy { file, .. }, _)
        | Repair::Fact { file, .. }) = repair;
        // Progress files go last, since they also rewrite their documents' digests.
        files
            .entry((file.ends_with(PROGRESS_FILE), file))
            .or_default()
            .push(repair);
    }
    let mut fixed = Vec::new();
    for ((is_progress, path), repairs) in files {
        let Some((old, encoding)) = project.read(path)? else {
            continue;
        };
        let mut new = edit_text(&old, &repairs, &mut fixed);
        let mut versions = None;
        if is_progress {
            let (before, mut after) = (Progress::parse(path, &old)?, Progress::parse(path, &new)?);
            keep_origins(&before, &mut after);
            update_facts(&mut after, &repairs, &mut fixed);
            new = after.splice_into(path, &new)?;
            versions = Some((before, after));
        } else {
            new = crate::document::adopt(&old, new);
        }
        if new != old {
            project.write_text(path, &new, encoding)?;
        }
        if let Some((before, after)) = versions {
            keep_documents_current(project, path, &before, &after)?;
        }
    }
    Ok(fixed)
}

/// Moves paths, and rewrites the copies of facts.
fn edit_text(text: &str, repairs: &[&Repair], fixed: &mut Vec<Fixed>) -> String {
    let mut edits = BTreeMap::new();
    for repair in repairs {
        let known = edits.len();
        let (file, line, what) = match repair {
            Repair::Path(citation, to) => {
                let new = citation.respelled(to);
                edits.extend(
                    citation
                        .places(text)
                        .map(|at| (at.start, (at.end, new.clone()))),
                );
                (
                    &citation.file,
                    citation.line,
                    format!("`{}` is now `{new}`", citation.written),
                )
            }
            Repair::Copy(copy, fact) => {
                let new = copy.rewritten(text, fact);
                edits.extend(new.map(|new| (copy.span.start, (copy.span.end, new))));
                (&copy.file, copy.line, described(fact))
            }
            Repair::Fact { .. } => continue,
        };
        if edits.len() > known {
            fixed.push(Fixed {
                path: file.clone(),
                line,
                what,
            });
        }
    }
    let (mut out, mut done) = (String::new(), 0);
    for (start, (end, new)) in edits {
        if let Some(between) = text.get(done..start) {
            out.extend([between, &new]);
            done = end;
        }
    }
    out + &text[done..]
}

/// An answer with a new path in it would otherwise read as edited by hand, and an assumed one as
/// decided.
fn keep_origins(before: &Progress, after: &mut Progress) {
    for (old, new) in before.stages.iter().zip(&mut after.stages) {
        for (old, new) in old.decisions.iter().zip(&mut new.decisions) {
            (new.origin, new.meta) = (old.origin, old.meta.clone());
        }
        if let (Some(old), Some(new)) = (&old.approach, &mut new.approach) {
            (new.origin, new.meta) = (old.origin, old.meta.clone());
        }
    }
}

fn update_facts(progress: &mut Progress, repairs: &[&Repair], fixed: &mut Vec<Fixed>) {
    let mut by_line = BTreeMap::new();
    for repair in repairs {
        if let Repair::Fact { file, line, fact } = repair {
            by_line.insert(*line, fact);
            let what = described(fact);
            fixed.push(Fixed {
                path: file.clone(),
                line: *line,
                what,
            });
        }
    }
    for record in &mut progress.stages {
        record.facts.retain_mut(|entry| {
            let Some(fact) = by_line.get(&entry.line.0) else {
                return true;
            };
            entry.text = fact.to_string();
            !fact.values.is_empty()
        });
    }
}

fn described(fact: &FactLine) -> String {
    match fact.values.is_empty() {
        true => format!("deleted \"{}\"", fact.label),
        false => fact.to_string(),
    }
}

/// The documents got the same new paths, so one that was up to date still is.
fn keep_documents_current(
    project: &Project,
    file: &str,
    before: &Progress,
    after: &Progress,
) -> Result<()> {
    let spec = file.rsplit_once('/').map_or_else(
        || project.root_spec(),
        |(folder, _)| Spec::in_folder(folder),
    );
    for (stage, name) in Stage::documented() {
        let path = spec.document(name);
        if let Ok(Some((text, encoding))) = project.read(&path)
            && let Ok(ours) = crate::document::Generated::read(name, &text)
            && !ours.is_stale(before, stage)
            && ours.is_stale(after, stage)
        {
            project.write_text(&path, &ours.with_basis(&after.basis(stage)), encoding)?;
        }
    }
    Ok(())
}
