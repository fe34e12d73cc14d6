//! Has a model judge the decisions. It sees the diff, and may ask for more of the code.

use std::fmt::Write;

use serde::Deserialize;

use super::change::File;
use super::claims::Claim;
use super::reader::{Checked, Checker, Verdict, Verdicts};
use super::report::{Item, Kind};
use crate::codebase::{FileRole, Reader, redact, redact_file};
use crate::error::{Error, Result};
use crate::model::{Model, Request};
use crate::templates::Templates;

const MAX_ROUNDS: usize = 3;
const DIFF_BYTES: usize = 80_000;
const MAX_LOOKUPS: usize = 6;
const LOOKUP_LINES: usize = 120;
const SEARCH_HITS: usize = 20;
const CONTEXT_LINES: usize = 4;
const MAX_LINE_CHARS: usize = 400;

#[derive(Deserialize)]
struct Reply {
    #[serde(default)]
    read: Vec<Range>,
    #[serde(default)]
    search: Vec<String>,
    items: Vec<Verdict>,
}

#[derive(Deserialize)]
struct Range {
    path: String,
    #[serde(default)]
    line: usize,
}

/// The verdicts that stand, and notes on what the model did not see or got wrong.
pub fn consult(
    model: &mut Model,
    templates: &Templates,
    checker: &Checker,
    (goal, items): (&str, &[Item]),
) -> Result<(Vec<Checked>, Vec<String>)> {
    let instructions = templates.file("prompts/verify.md")?;
    let schema = templates.file("prompts/verify.json")?;
    let schema = serde_json::from_str(&schema.text).map_err(|cause| schema.error(0, cause))?;
    let (diff, mut notes) = diff(checker);
    let mut message = format!(
        "# Goal\n\n{}\n\n# Items\n\n{}\n# Change\n{diff}",
        redact(goal),
        redact(&asked(checker.claims, items))
    );
    let name = model.name().to_owned();
    let failed = |cause: &dyn std::fmt::Display| {
        Error::new(format!("{name} gave no verdicts: {cause}"))
            .hint("Try again, or leave out --model to verify by the rules alone.")
    };
    let mut last = None;
    for round in 1..=MAX_ROUNDS {
        if round == MAX_ROUNDS {
            message += "\n# Last reply\n\nNothing more can be looked up. Judge every item now.\n";
        }
        let request = Request {
            instructions: &instructions.text,
            message: &message,
            schema: &schema,
        };
        let text = model.ask(request).map_err(|cause| failed(&cause))?;
        let Some(reply) = parse(&text) else {
            message += "\n# Fault\n\nYour reply was not one JSON object of the schema.\n";
            continue;
        };
        let found = look_up(&reply, checker.reader);
        let (sound, faults) = checker.check(&Verdicts { items: reply.items });
        let is_done = found.is_empty() && faults.is_empty();
        message += &found;
        if !faults.is_empty() {
            let reply = redact(&text);
            let _ = write!(
                message,
                "\n# Your reply\n\n{reply}\n\n# Its faults\n\n{}\n",
                faults.join("\n")
            );
        }
        if !sound.is_empty() || !faults.is_empty() {
            last = Some((sound, faults));
        }
        if is_done {
            break;
        }
    }
    let (sound, faults) = last.ok_or_else(|| failed(&"no reply held any in the form asked for"))?;
    notes.extend(
        faults
            .iter()
            .map(|it| format!("A verdict of the model was dropped: {it}.")),
    );
    Ok((sound, notes))
}

/// The object in a reply, which a model may have put in a fence or after a sentence.
fn parse(text: &str) -> Option<Reply> {
    serde_json::from_str(text.get(text.find('{')?..=text.rfind('}')?)?).ok()
}

/// A requirement that was written from a decision shares its verdict, and is not asked again.
pub fn is_asked(claim: &Claim) -> bool {
    matches!(claim.kind, Kind::Decision | Kind::Requirement) && claim.decision.is_none()
}

fn asked(claims: &[Claim], items: &[Item]) -> String {
    let mut out = String::new();
    for (claim, item) in claims
        .iter()
        .zip(items)
        .filter(|(claim, _)| is_asked(claim))
    {
        let _ = writeln!(out, "- id `{}`: {}", claim.id, claim.text);
        for line in claim.detail.lines().filter(|line| !line.is_empty()) {
            let _ = writeln!(out, "  {line}");
        }
        for (label, paths) in [
            ("Must reach", &claim.places),
            ("Must not reach", &claim.left_out),
        ] {
            if !paths.is_empty() {
                let _ = writeln!(out, "  {label}: {}", paths.join(", "));
            }
        }
        if item.needs_look {
            let _ = writeln!(out, "  Noticed by a text search: {}", item.why);
        }
    }
    out
}

/// The change, with the spec's places first, as far as it fits.
fn diff(checker: &Checker) -> (String, Vec<String>) {
    let is_place = |file: &File| {
        checker
            .claims
            .iter()
            .any(|it| it.paths().any(|it| it == file.path()))
    };
    let mut files = Vec::from_iter(checker.files);
    files.sort_by_cached_key(|file| (!is_place(file), file.role));
    let (mut out, mut left_out) = (String::new(), Vec::new());
    for file in files {
        let is_open = file.unread.is_none()
            && file.role < FileRole::Generated
            && checker.reader.admits(file.path()).is_ok();
        let lines = if is_open {
            hunks(file)
        } else {
            "(not shown)\n".to_owned()
        };
        if out.len() + lines.len() <= DIFF_BYTES {
            let _ = write!(out, "\n## {}\n\n{lines}", file.path());
        } else {
            left_out.push(file.path());
        }
    }
    if left_out.is_empty() {
        return (out, Vec::new());
    }
    let named = left_out[..left_out.len().min(100)].join("\n");
    let _ = write!(out, "\n## Also changed, and too long to show\n\n{named}\n");
    let count = left_out.len();
    (
        out,
        vec![format!(
            "The diff was too long, so the model was not sent {count} of its files."
        )],
    )
}

fn hunks(file: &File) -> String {
    let (before, after) = (redact_file(&file.before), redact_file(&file.text));
    let (old, new) = (
        Vec::from_iter(before.lines()),
        Vec::from_iter(after.lines()),
    );
    let mut out = String::new();
    for group in similar::group_diff_ops(super::change::steps(&old, &new), CONTEXT_LINES) {
        for change in group.iter().flat_map(|step| step.iter_changes(&old, &new)) {
            let number = change
                .new_index()
                .map_or(String::new(), |at| (at + 1).to_string());
            let _ = writeln!(
                out,
                "{number:>4} {} {}",
                change.tag(),
                clipped(change.value())
            );
        }
        out += "...\n";
    }
    out
}

fn clipped(line: &str) -> &str {
    &line[..line.floor_char_boundary(MAX_LINE_CHARS)]
}

fn look_up(reply: &Reply, reader: &Reader) -> String {
    let mut out = String::new();
    for Range { path, line } in reply.read.iter().take(MAX_LOOKUPS) {
        let _ = writeln!(out, "\n# Read: {path}\n");
        match reader.read(path) {
            Ok(text) => {
                let lines = (1..).zip(text.lines()).skip(line.saturating_sub(1));
                for (number, line) in lines.take(LOOKUP_LINES) {
                    let _ = writeln!(out, "{number:>4}   {}", clipped(line));
                }
            }
            Err(refusal) => out += &format!("It {refusal}.\n"),
        }
    }
    for text in reply.search.iter().take(MAX_LOOKUPS) {
        let _ = writeln!(out, "\n# Search: {text}\n");
        for hit in reader
            .search(text, false, None, SEARCH_HITS)
            .unwrap_or_default()
        {
            let _ = writeln!(out, "{}:{}: {}", hit.path, hit.line, hit.text);
        }
    }
    out
}
