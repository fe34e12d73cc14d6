//! Splices a changed [`Progress`] into the text that it was read from.
//!
//! One part changes at a time and the text is parsed again after each, so offsets are never stale.
//! The last parse must give back exactly what was asked for, or nothing is written.

use super::layout::{Layout, List, SUM, Section, WAITING};
use super::outline::body_start;
use super::read::{self, FORMAT};
use super::splice::{Bullet, Splice};
use super::{
    Approach, Comment, Decision, Entry, Origin, Progress, StageRecord, Status, digest, escape,
};
use crate::error::{Error, Result};

impl Progress {
    /// The text of a file that has no goal yet.
    pub fn blank(spec: &str) -> String {
        format!("# {}\n", escape(&format!("Progress: {spec}")))
    }

    /// `text`, changed as little as it can be so that it reads as `self`. A summary that a person
    /// wrote or edited stays, whatever `self` has in its place.
    pub fn splice_into(&self, name: &str, text: &str) -> Result<String> {
        let (progress, layout) = read::read(name, text)?;
        let mut wanted = self.clone();
        for record in &mut wanted.stages {
            let section = layout.sections.get(&record.stage);
            if let Some(words) = section.and_then(Section::written_summary) {
                record.summary = Some(words.to_owned());
            }
        }
        let last_line = layout.last_block.as_ref().map_or(1, |(line, _)| *line);
        let mut draft = Draft {
            name,
            text: text.to_owned(),
            progress,
            layout,
        };
        draft.write(&wanted)?;
        if draft.progress != wanted {
            let cause = "new lines would not read back as written, so the file was left as it is";
            return Err(Error::at(name, last_line, cause).hint(
                "Close any code fence or HTML comment left open here or above, \
                 then run the command again.",
            ));
        }
        Ok(draft.text)
    }
}

struct Draft<'a> {
    name: &'a str,
    text: String,
    progress: Progress,
    layout: Layout,
}

impl Draft<'_> {
    fn edit(&mut self, change: impl FnOnce(&mut Splice, &Layout)) -> Result<()> {
        let mut splice = Splice::new(&self.text);
        change(&mut splice, &self.layout);
        let text = splice.apply();
        if text != self.text {
            (self.progress, self.layout) = read::read(self.name, &text)?;
            self.text = text;
        }
        Ok(())
    }

    fn edit_section(
        &mut self,
        record: &StageRecord,
        change: impl FnOnce(&mut Splice, &Section),
    ) -> Result<()> {
        self.edit(|splice, layout| {
            if let Some(section) = layout.sections.get(&record.stage) {
                change(splice, section);
            }
        })
    }

    fn write(&mut self, wanted: &Progress) -> Result<()> {
        let top = self
            .layout
            .title
            .as_ref()
            .map_or(body_start(&self.text), |title| title.end);
        let end = self.text.len();
        if let (None, Some(goal)) = (&self.progress.goal, &wanted.goal) {
            self.edit(|splice, layout| match &layout.goal_heading {
                Some(heading) => splice.insert_block(heading.end, &escape(goal)),
                None => splice.insert_block(end, &format!("## Original Goal\n\n{}", escape(goal))),
            })?;
        }
        if let (None, Some(request)) = (&self.progress.request, &wanted.request) {
            let lines = request.lines().map(|line| format!("\n> {line}"));
            let quoted: String = lines.map(|line| line.trim_end().to_owned()).collect();
            let end = self.text.len();
            self.edit(|splice, _| splice.insert_block(end, &format!("## Request\n{quoted}")))?;
        }
        if self.progress.status != wanted.status {
            let comment = (wanted.status != Status::Active).then(|| versioned(wanted.status));
            self.edit(|splice, layout| {
                splice.set_comment((layout.status.clone(), &version()), top, comment);
            })?;
        }
        for record in &wanted.stages {
            if self.progress.stage(record.stage) != Some(record) {
                self.stage(record)?;
            }
        }
        Ok(())
    }

    fn stage(&mut self, record: &StageRecord) -> Result<()> {
        if !self.layout.sections.contains_key(&record.stage) {
            let end = self.text.len();
            let heading = |level: usize| {
                format!(
                    "{} {} Interview",
                    "#".repeat(level.min(5) + 1),
                    record.stage.title()
                )
            };
            self.edit(|splice, layout| match layout.responses {
                Some((level, end)) => splice.insert_block(end, &heading(level)),
                None => {
                    splice.insert_block(end, &format!("## Interview Responses\n\n{}", heading(2)))
                }
            })?;
        }
        self.edit_section(record, |splice, section| {
            if !record.foreign
                && section.marker.as_ref().is_none_or(|(_, marker, meta)| {
                    (*marker, meta) != (record.marker, &record.meta)
                })
            {
                let marker = Comment {
                    pairs: record.meta.pairs.clone(),
                    ..versioned(record.marker)
                };
                let span = section.marker.clone().map(|(span, ..)| span);
                splice.set_comment((span, &version()), section.heading.span.end, Some(marker));
            }
        })?;
        let bullet = format!("{} ", self.layout.bullet.unwrap_or('-'));
        for list in [List::Decisions].into_iter().chain(List::LABELLED) {
            self.edit_section(record, |splice, section| {
                write_list(splice, section, list, record, &bullet)
            })?;
        }
        self.edit_section(record, |splice, section| {
            if section.summary() != record.summary.as_deref() {
                let span = section.summary.as_ref().map(|block| block.span.clone());
                let summary = record.summary.as_deref().map(summary_line);
                splice.set_block(span, end_of(section, List::Guards), summary);
            }
        })?;
        self.edit_section(record, |splice, section| {
            let (span, old) = section.waiting.clone().unzip();
            if old != record.waiting {
                let waiting = record.waiting.as_ref().map(|prompt| Comment {
                    pairs: prompt.pairs.clone(),
                    ..Comment::of(&["spec", WAITING])
                });
                splice.set_comment((span, WAITING), marker_end(section), waiting);
            }
        })
    }
}

/// A comment that opens `spec v1`.
fn versioned(word: impl ToString) -> Comment {
    Comment::of(&["spec", &version(), &word.to_string()])
}

fn version() -> String {
    format!("v{FORMAT}")
}

/// No space comes before the comment: a formatter that wrapped there would make it a block apart.
fn summary_line(words: &str) -> String {
    let sum = Comment::default().with(SUM, digest(words));
    format!("**Summary:** {}{sum}", escape(words))
}

fn marker_end(section: &Section) -> usize {
    section
        .marker
        .as_ref()
        .map_or(section.heading.span.end, |(span, ..)| span.end)
}

/// Where the section's lists up to and including `last` end.
fn end_of(section: &Section, last: List) -> usize {
    let items = section
        .items
        .range(..=last)
        .filter_map(|(_, items)| items.last())
        .map(|item| item.span.end);
    let labels = section.labels.range(..=last).map(|(_, label)| label.end);
    let waiting = section.waiting.iter().map(|(span, _)| span.end);
    items
        .chain(labels)
        .chain(waiting)
        .fold(marker_end(section), usize::max)
}

fn write_list(
    splice: &mut Splice,
    section: &Section,
    list: List,
    record: &StageRecord,
    bullet: &str,
) {
    let items = section.items(list);
    let (old, new): (Vec<_>, Vec<_>) = if list == List::Decisions {
        let old: Vec<_> = items.iter().map(read::decision).collect();
        (
            old.iter().map(decision_bullet).collect(),
            with_approach(record, &old)
                .iter()
                .map(decision_bullet)
                .collect(),
        )
    } else {
        (
            items
                .iter()
                .map(|item| entry_bullet(&read::entry(item)))
                .collect(),
            list.entries(record).iter().map(entry_bullet).collect(),
        )
    };
    if old == new {
        return;
    }
    let label = section.labels.get(&list);
    match (items, label) {
        ([], Some(label)) => splice.insert_block(label.end, &Bullet::render(&new, bullet)),
        ([], None) if list == List::Decisions => {
            splice.insert_block(end_of(section, list), &Bullet::render(&new, bullet))
        }
        ([], None) => splice.insert_block(
            end_of(section, list),
            &format!("**{}:**\n\n{}", list.label(), Bullet::render(&new, bullet)),
        ),
        ([first, ..], _) if new.is_empty() => {
            // Items that follow one another go as one block, with the blank line above them.
            let mut run = first.span.clone();
            for item in &items[1..] {
                if item.span.start == run.end {
                    run.end = item.span.end;
                } else {
                    splice.remove_block(std::mem::replace(&mut run, item.span.clone()));
                }
            }
            splice.remove_block(run);
            if let Some(label) = label {
                splice.remove_block(label.clone());
            }
        }
        _ => splice.reconcile(items, &old, &new),
    }
}

/// The decisions, and the approach: last, unless it stood above some of them already.
fn with_approach(record: &StageRecord, old: &[Decision]) -> Vec<Decision> {
    let mut decisions = record.decisions.clone();
    if let Some(approach) = &record.approach {
        let (above, below) =
            old.split_at(old.iter().position(read::is_approach).unwrap_or(old.len()));
        // Each decision above it accounts for one of that name, whether or not it has changed.
        let mut above: Vec<_> = above.iter().map(Decision::key).collect();
        let stood_below = |decision: &Decision| {
            let key = decision.key();
            let twin = above.iter().position(|other| *other == key);
            twin.map(|at| above.swap_remove(at)).is_none()
                && below.iter().any(|other| other.key() == key)
        };
        let at = decisions
            .iter()
            .position(stood_below)
            .unwrap_or(decisions.len());
        decisions.insert(at, approach.to_decision());
    }
    decisions
}

fn decision_bullet(decision: &Decision) -> Bullet {
    let mut comment = decision.meta.clone();
    if let Some(id) = &decision.id {
        comment
            .words
            .splice(..0, [id.clone(), decision.origin.to_string()]);
        if decision.origin != Origin::Written {
            comment.push(SUM, digest(&decision.answer));
        }
    }
    let topic = if read::is_approach(decision) {
        Approach::TOPIC
    } else {
        &decision.topic
    };
    let text = Decision {
        topic: topic.to_owned(),
        ..decision.clone()
    }
    .to_string();
    let details = decision
        .details
        .iter()
        .map(|detail| Bullet::new(&detail.to_string(), &Comment::default(), Vec::new()));
    Bullet::new(&text, &comment, details.collect())
}

fn entry_bullet(entry: &Entry) -> Bullet {
    Bullet::new(&entry.text, &entry.meta, Vec::new())
}

#[cfg(test)]
mod tests;
