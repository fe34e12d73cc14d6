//! Reads a `.progress.md`, ours or another tool's, into values and the places where they stand.

use super::layout::{Layout, List, SUM, Section, WAITING};
use super::outline::{self, Block, Kind};
use super::record::split_label;
use super::{
    Approach, Comment, Decision, Detail, Entry, Line, Marker, Origin, Progress, Stage, StageRecord,
    digest,
};
use crate::error::{Error, Result};

/// The version of the file format that is written, and the newest that is read.
pub const FORMAT: u32 = 1;

impl Progress {
    /// Reads the file that messages call `name`. Fails on conflict markers and newer formats.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        Ok(read(name, text)?.0)
    }

    /// Also gives the file's blocks as [`outline::parse_in_full`] does, for a reader that must see
    /// what is no part of the record.
    pub fn parse_with_blocks(name: &str, text: &str) -> Result<(Self, Vec<Block>)> {
        refuse_conflicts(name, text)?;
        let [plain, full] = outline::parse_both(name, text, as_meant)?;
        Ok((read_blocks(name, text, plain)?.0, full))
    }
}

/// The lines on which a merge left a conflict open. A marker with no partner counts too, but not
/// `=======` alone, which also underlines a heading.
pub fn conflict_markers(text: &str) -> Vec<usize> {
    let is_marker = |line: &str, sign: char| {
        let rest = line.trim_start_matches(sign);
        line.len() - rest.len() >= 7 && rest.chars().next().is_none_or(char::is_whitespace)
    };
    let mut lines = Vec::new();
    let mut open = false;
    for (index, line) in text.lines().enumerate() {
        if is_marker(line, '<') {
            lines.push(index + 1);
            open = true;
        } else if is_marker(line, '>') && !std::mem::take(&mut open) {
            lines.push(index + 1);
        }
    }
    lines
}

fn refuse_conflicts(name: &str, text: &str) -> Result<()> {
    if let Some(&line) = conflict_markers(text).first() {
        return Err(Error::at(name, line, "a merge left conflict markers here")
            .hint("Keep the lines you want, delete the markers, and run the command again."));
    }
    Ok(())
}

pub(super) fn read(name: &str, text: &str) -> Result<(Progress, Layout)> {
    refuse_conflicts(name, text)?;
    read_blocks(name, text, outline::parse_mended(name, text, as_meant)?)
}

fn read_blocks(name: &str, text: &str, blocks: Vec<Block>) -> Result<(Progress, Layout)> {
    let mut reader = Reader::default();
    for block in blocks {
        check_comments(name, &block)?;
        if block.kind == Kind::List && reader.layout.bullet.is_none() {
            reader.layout.bullet = text[block.span.clone()]
                .trim_start()
                .chars()
                .next()
                .filter(|c| "-*+".contains(*c));
        }
        reader.take(block, text);
    }
    let Reader {
        mut progress,
        layout,
        ..
    } = reader;
    progress.stages = layout
        .sections
        .iter()
        .filter_map(|(&stage, section)| record(stage, section))
        .collect();
    Ok((progress, layout))
}

fn check_comments(name: &str, block: &Block) -> Result<()> {
    for comment in &block.comments {
        if let Some(newer) = version(comment).filter(|&version| version > FORMAT) {
            let fault =
                format!("written in format v{newer}, and this version reads up to v{FORMAT}");
            return Err(Error::at(name, block.line, fault).hint("Upgrade spec."));
        }
        // It has swallowed all up to the next comment's end, which would be lost with it.
        if comment.words.first().is_some_and(|word| word == "spec") && comment.has("<!--") {
            return Err(Error::at(name, block.line, "this comment is not closed")
                .hint("End it with `-->`, then run the command again."));
        }
    }
    Ok(())
}

/// Two slips that would silently hide a part of the file: a bold label with no blank line above
/// it, which joins the list item before, and one of our headings with no space after its `##`.
fn as_meant(line: &str) -> Option<String> {
    if let Some(bold) = line.strip_prefix("**") {
        let (label, rest) = bold.split_once("**")?;
        let is_label = label.trim_end().ends_with(':')
            || rest.starts_with(':')
            || List::named(label).is_some();
        return is_label.then(|| format!("\n{line}"));
    }
    let title = line.strip_prefix("##")?.trim_start_matches('#');
    let is_ours = |name: String| name.contains("interview") || name.ends_with("goal");
    (title.starts_with(char::is_alphabetic) && is_ours(heading_name(title)))
        .then(|| format!("{} {title}", &line[..line.len() - title.len()]))
}

/// The version in a comment of the form `spec v1 ...`.
fn version(comment: &Comment) -> Option<u32> {
    match comment.words.as_slice() {
        [spec, version, ..] if spec == "spec" => version.strip_prefix('v')?.parse().ok(),
        _ => None,
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Spot {
    #[default]
    Elsewhere,
    /// Below the goal's heading, which has this level.
    Goal(usize),
    Request,
    Responses,
    Stage(Stage, usize, List),
}

#[derive(Default)]
struct Reader {
    progress: Progress,
    layout: Layout,
    place: Spot,
    in_responses: bool,
}

impl Reader {
    fn take(&mut self, block: Block, text: &str) {
        self.layout.last_block = Some((block.line, block.span.clone()));
        if let Kind::Heading(level) = block.kind {
            self.heading(level, &block);
        }
        if let (true, Some((_, end))) = (self.in_responses, &mut self.layout.responses) {
            *end = block.span.end;
        }
        let state = block
            .comments
            .iter()
            .filter(|comment| version(comment).is_some())
            .find_map(|comment| comment.words.get(2));
        if let Some(status) = state.and_then(|word| word.parse().ok()) {
            self.progress.status = status;
            self.layout.status = Some(block.span);
            return;
        }
        match (self.place, block.kind) {
            (_, Kind::Heading(_)) | (Spot::Elsewhere, _) => {}
            (Spot::Goal(_), _) => self.goal(&block),
            (Spot::Request, _) => self.request(&text[block.span]),
            (Spot::Responses, _) => self
                .progress
                .unstaged
                .extend(block.items.iter().map(decision)),
            (Spot::Stage(stage, level, list), _) => {
                let list = self
                    .layout
                    .sections
                    .entry(stage)
                    .or_default()
                    .take(block, list);
                self.place = Spot::Stage(stage, level, list);
            }
        }
    }

    fn heading(&mut self, level: usize, block: &Block) {
        let name = heading_name(&block.text);
        self.in_responses &= self.layout.responses.is_some_and(|(own, _)| level > own);
        let (first, rest) = name.split_once(' ').unwrap_or((&name, ""));
        let names_stage =
            rest == "interview" || (self.in_responses && matches!(rest, "" | "phase" | "stage"));
        self.place = match (
            first.parse::<Stage>().ok().filter(|_| names_stage),
            self.place,
        ) {
            (_, Spot::Stage(stage, own, _)) if level > own => {
                let list = List::named(&name).unwrap_or_default();
                self.layout
                    .sections
                    .entry(stage)
                    .or_default()
                    .label(list, block);
                Spot::Stage(stage, own, list)
            }
            (Some(stage), _) if level > 1 => {
                self.layout
                    .sections
                    .entry(stage)
                    .or_insert_with(|| Section {
                        heading: block.clone(),
                        ..Section::default()
                    });
                Spot::Stage(stage, level, List::Decisions)
            }
            _ if name == "interview responses" => {
                self.in_responses = true;
                self.layout.responses = Some((level, block.span.end));
                Spot::Responses
            }
            _ if matches!(name.as_str(), "original goal" | "goal")
                && self.progress.goal.is_none() =>
            {
                self.layout.goal_heading = Some(block.span.clone());
                Spot::Goal(level)
            }
            _ if name == "request" => Spot::Request,
            // Where early smart-ralph kept the goal interview.
            _ if name == "goal context" => Spot::Responses,
            (_, Spot::Goal(own)) if level > own && own > 1 => {
                self.goal(block);
                Spot::Goal(own)
            }
            _ => {
                if level == 1 && self.layout.title.is_none() {
                    self.layout.title = Some(block.span.clone());
                }
                Spot::Elsewhere
            }
        };
    }

    /// A request is kept as one quotation, so that nothing in it reads as a part of the file.
    fn request(&mut self, block: &str) {
        if block.starts_with('>') && self.progress.request.is_none() {
            let lines = block.lines().map(|line| {
                let quoted = line.strip_prefix('>').unwrap_or(line);
                quoted.strip_prefix(' ').unwrap_or(quoted)
            });
            self.progress.request = Some(lines.collect::<Vec<_>>().join("\n"));
        }
    }

    fn goal(&mut self, block: &Block) {
        for text in std::iter::once(&block.text)
            .chain(block.items.iter().map(|item| &item.text))
            .filter(|text| !text.is_empty())
        {
            match &mut self.progress.goal {
                Some(goal) => goal.extend(["\n", text]),
                None => self.progress.goal = Some(text.clone()),
            }
        }
    }
}

impl Section {
    /// Takes a block that stands in `list`, and gives the list that the next one stands in.
    fn take(&mut self, block: Block, list: List) -> List {
        for comment in block.comments.iter().filter(|comment| comment.has("spec")) {
            let pairs = Comment {
                words: Vec::new(),
                pairs: comment.pairs.clone(),
            };
            if comment.has(WAITING) {
                self.waiting = Some((block.span.clone(), pairs));
            } else if let Some(marker) = version(comment)
                .and(comment.words.get(2))
                .and_then(|word| word.parse().ok())
            {
                self.marker
                    .get_or_insert((block.span.clone(), marker, pairs));
            }
        }
        match (block.kind, split_label(&block.text)) {
            (Kind::List, _) => self
                .items
                .entry(list)
                .or_default()
                .extend(block.items.into_iter().filter(|item| !item.text.is_empty())),
            (Kind::Paragraph, (label, _)) if label.eq_ignore_ascii_case("summary") => {
                self.summary = Some(block);
            }
            (Kind::Paragraph, (label, text)) => {
                let named = List::named(&heading_name(&block.text));
                if let Some(next) =
                    named.or((!label.is_empty() && text.is_empty()).then_some(List::Decisions))
                {
                    self.label(next, &block);
                    return next;
                }
            }
            _ => {}
        }
        list
    }

    fn label(&mut self, list: List, block: &Block) {
        if list != List::Decisions {
            self.labels.entry(list).or_insert(block.span.clone());
        }
    }
}

/// A heading's words in lower case, without a remark in brackets, a number or an emoji.
fn heading_name(text: &str) -> String {
    let text = text.split('(').next().unwrap_or(text).to_lowercase();
    text.split(|c: char| !c.is_alphabetic())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

/// A heading with nothing below it is a stage not yet begun.
fn record(stage: Stage, section: &Section) -> Option<StageRecord> {
    if section.marker.is_none() && section.items.is_empty() && section.summary.is_none() {
        return None;
    }
    let mut decisions: Vec<_> = section
        .items(List::Decisions)
        .iter()
        .map(decision)
        .collect();
    let approach = decisions
        .iter()
        .position(is_approach)
        .map(|at| Approach::from_decision(decisions.remove(at)));
    let entries = |list| section.items(list).iter().map(entry).collect();
    let (marker, meta) = section.marker.clone().map_or(
        (Marker::Confirmed, Comment::default()),
        |(_, marker, meta)| (marker, meta),
    );
    Some(StageRecord {
        stage,
        marker,
        foreign: section.marker.is_none(),
        meta,
        waiting: section.waiting.clone().map(|(_, comment)| comment),
        decisions,
        approach,
        places: entries(List::Places),
        facts: entries(List::Facts),
        out_of_scope: entries(List::OutOfScope),
        open_questions: entries(List::OpenQuestions),
        guards: entries(List::Guards),
        summary: section.summary().map(str::to_owned),
        line: Line(section.heading.line),
    })
}

pub(super) fn is_approach(decision: &Decision) -> bool {
    decision.topic.eq_ignore_ascii_case(Approach::TOPIC)
}

pub(super) fn entry(item: &Block) -> Entry {
    let mut meta = Comment::default();
    for comment in &item.comments {
        meta.words.extend(comment.words.iter().cloned());
        meta.pairs.extend(comment.pairs.iter().cloned());
    }
    Entry {
        text: item.text.clone(),
        meta,
        line: Line(item.line),
    }
}

pub(super) fn decision(item: &Block) -> Decision {
    let Entry { mut meta, line, .. } = entry(item);
    let (topic, answer) = split_label(&item.text);
    let (mut id, mut origin) = (None, Origin::Written);
    if let Some(stated) = meta.words.get(1).and_then(|word| word.parse().ok()) {
        id = meta.words.drain(..2).next();
        if meta.take(SUM).is_none_or(|sum| sum == digest(answer)) {
            origin = stated;
        } else {
            meta.pairs
                .retain(|(key, _)| key != "option" && key != "from");
        }
    }
    let detail = |child: &Block| {
        let (label, text) = split_label(&child.text);
        Detail {
            label: label.to_owned(),
            text: text.to_owned(),
        }
    };
    Decision {
        id,
        topic: topic.to_owned(),
        answer: answer.to_owned(),
        origin,
        meta,
        details: item.items.iter().map(detail).collect(),
        line,
    }
}
