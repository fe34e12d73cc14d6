//! A reader's verdicts, from an agent or a model. One stands only on a quote that is really there.

use serde::Deserialize;

use super::change::{File, legible, without_comments};
use super::claims::Claim;
use super::report::{By, Evidence, Item, Kind, Status};
use super::rules::twins;
use crate::codebase::{FileRole, Reader, redact, redact_file};
use crate::error::{Error, Result, nearest};
use crate::git;

/// A shorter quote stands in any file.
const MIN_QUOTE_CHARS: usize = 4;
const MAX_WHY_CHARS: usize = 400;
const MAX_QUOTES: usize = 8;

/// What `--evidence` takes.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Verdicts {
    pub items: Vec<Verdict>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Verdict {
    pub id: String,
    /// Tells a task from a requirement with the same number.
    #[serde(default)]
    pub kind: Option<Kind>,
    pub status: Status,
    #[serde(default)]
    pub why: String,
    #[serde(default)]
    pub evidence: Vec<Quote>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Quote {
    pub path: String,
    /// Picks among equal lines. A wrong one is corrected.
    #[serde(default)]
    pub line: Option<usize>,
    pub quote: String,
}

impl Verdicts {
    pub const MAX_BYTES: usize = 1 << 20;

    pub fn parse(json: &str) -> Result<Self> {
        if json.len() > Self::MAX_BYTES {
            let limit = Self::MAX_BYTES >> 20;
            return Err(
                Error::new(format!("the evidence is over the limit of {limit} MiB"))
                    .hint("Quote a few words of each line, and not whole files."),
            );
        }
        serde_json::from_str(json.trim_start_matches('\u{feff}')).map_err(|cause| {
            Error::new(format!("the evidence cannot be read: {}", redact(&cause.to_string()))).hint(
                r#"Write {"items": [{"id", "status", "why", "evidence": [{"path", "line", "quote"}]}]}."#,
            )
        })
    }
}

pub struct Checker<'c> {
    pub claims: &'c [Claim],
    pub files: &'c [File],
    pub reader: &'c Reader<'c>,
    /// Whether a path is part of a spec, which cannot be evidence for itself.
    pub is_spec_file: &'c dyn Fn(&str) -> bool,
}

/// A verdict whose id and quotes are real.
pub struct Checked {
    index: usize,
    status: Status,
    why: String,
    evidence: Vec<Evidence>,
    /// One of its quotes is code that the change adds or removes.
    is_in_change: bool,
    /// One of them is code that it adds.
    is_added: bool,
}

impl Checker<'_> {
    /// The sound verdicts, and a line for each fault of the others.
    pub fn check(&self, verdicts: &Verdicts) -> (Vec<Checked>, Vec<String>) {
        let (mut sound, mut faults) = (Vec::new(), Vec::new());
        for (at, verdict) in verdicts.items.iter().enumerate() {
            let mut own = Vec::new();
            let index = self
                .claim(verdict)
                .map_err(|it| own.push(format!("id: {it}")));
            let needs_quote = matches!(verdict.status, Status::Shown | Status::Contradicted);
            if !needs_quote && verdict.status != Status::NoEvidence {
                own.push("status: a reader says `shown`, `contradicted` or `no-evidence`".into());
            } else if needs_quote && verdict.evidence.is_empty() {
                own.push(format!("evidence: `{}` needs a quote", verdict.status));
            }
            let mut quotes = Vec::new();
            for (number, quote) in verdict.evidence.iter().enumerate() {
                match self.locate(quote) {
                    Ok(found) => quotes.push(found),
                    Err(fault) => own.push(format!("evidence[{number}]: {fault}")),
                }
            }
            if let (Ok(index), []) = (index, &own[..]) {
                let why = Vec::from_iter(verdict.why.split_whitespace()).join(" ");
                sound.push(Checked {
                    index,
                    status: verdict.status,
                    why: redact(&why).chars().take(MAX_WHY_CHARS).collect(),
                    is_in_change: quotes.iter().any(|(_, is_in_change)| *is_in_change),
                    is_added: quotes.iter().any(|(it, is_new)| *is_new && !it.removed),
                    evidence: quotes.into_iter().map(|it| it.0).take(MAX_QUOTES).collect(),
                });
            }
            faults.extend(
                own.iter()
                    .map(|fault| format!("items[{at}].{}", redact(fault))),
            );
        }
        (sound, faults)
    }

    fn claim(&self, verdict: &Verdict) -> Result<usize, String> {
        let is_meant = |claim: &Claim| {
            verdict.kind.is_none_or(|kind| kind == claim.kind) && claim.is_called(&verdict.id)
        };
        self.claims.iter().position(is_meant).ok_or_else(|| {
            let near = nearest(&verdict.id, self.claims.iter().map(|it| it.id.as_str()));
            let near = near.map_or(String::new(), |near| format!(". Did you mean `{near}`?"));
            format!("the spec has nothing with the id `{}`{near}", verdict.id)
        })
    }

    /// Where a quote stands, and whether it is code of the change.
    fn locate(&self, quote: &Quote) -> Result<(Evidence, bool), String> {
        let written = quote.path.replace('\\', "/");
        let path = git::join("", &written).filter(|_| !written.starts_with('/'));
        let path = path.as_deref().unwrap_or(&written);
        let wanted = squeezed(&quote.quote);
        if wanted.chars().count() < MIN_QUOTE_CHARS {
            return Err("the quote is too short to show anything".to_owned());
        } else if (self.is_spec_file)(path) {
            return Err(format!(
                "`{path}` is part of a spec, and no evidence for one"
            ));
        }
        let file = self
            .files
            .iter()
            .find(|file| file.change.paths().any(|it| it == path));
        let best = |spans: Vec<Span>, changed: &dyn Fn(&Span) -> Option<usize>| {
            let lines = spans.iter().filter_map(|span| match changed(span) {
                Some(line) => Some((line, true)),
                None => Some((span.first()?.0, false)),
            });
            let distance = |line: usize| line.abs_diff(quote.line.unwrap_or(0));
            lines.min_by_key(|(line, is_changed)| (!is_changed, distance(*line)))
        };
        let in_change = |file: &File, text: &str, numbers: &[usize]| {
            let code = without_comments(file.path(), file.role, text);
            let code = Vec::from_iter(code.lines().map(legible));
            // Prose shows a decision only where the spec plans to change it.
            let counts = file.role != FileRole::Doc
                || self
                    .claims
                    .iter()
                    .any(|it| it.paths().any(|own| own == path));
            let changed = |span: &Span| changed_code(span, &code, numbers).filter(|_| counts);
            best(spans(text, &wanted), &changed)
        };
        // A line is shown as the reader gives it, which masks a key of several lines too.
        let masked = self.reader.read(path);
        let evidence = |text: &str, line: usize| {
            Evidence::new(path, line, text.lines().nth(line - 1).unwrap_or_default())
        };
        if let Some(file) = file.filter(|file| file.unread.is_none()) {
            let added = Vec::from_iter(file.added.iter().map(|line| line.number));
            if let Some((line, is_new)) = in_change(file, &file.text, &added) {
                return Ok((
                    evidence(masked.as_ref().unwrap_or(&file.text), line),
                    is_new,
                ));
            }
            if let Some((line, is_gone)) = in_change(file, &file.before, &file.removed) {
                let evidence = evidence(&redact_file(&file.before), line);
                return Ok((
                    Evidence {
                        removed: true,
                        ..evidence
                    },
                    is_gone,
                ));
            }
        } else {
            let text = masked.map_err(|refusal| format!("`{path}` {refusal}"))?;
            if let Some((line, _)) = best(spans(&text, &wanted), &|_| None) {
                return Ok((evidence(&text, line), false));
            }
        }
        Err(format!("the quote is not in `{path}`"))
    }
}

/// The lines on which a quote stands, each with its part of the quote.
type Span<'q> = Vec<(usize, &'q str)>;

/// The first of the `changed` lines whose code a quote holds, if it holds enough to show anything.
fn changed_code(span: &Span, code: &[&str], changed: &[usize]) -> Option<usize> {
    let (mut first, mut quoted) = (None, 0);
    for (line, part) in span
        .iter()
        .filter(|it| changed.binary_search(&it.0).is_ok())
    {
        let code = code.get(line - 1)?;
        let shared = [squeezed(code), squeezed(&redact(code))].map(|code| match part {
            part if code.contains(part) => part.chars().count(),
            part if part.contains(&code) => code.chars().count(),
            _ => 0,
        });
        if let count @ 1.. = shared[0].max(shared[1]) {
            first.get_or_insert(*line);
            quoted += count;
        }
    }
    first.filter(|_| quoted >= MIN_QUOTE_CHARS)
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

/// The lines on which `wanted` stands, whatever the spacing, and with or without secrets masked.
fn spans<'q>(text: &str, wanted: &'q str) -> Vec<Span<'q>> {
    let is_masked = wanted.contains("[redacted]");
    let (mut joined, mut ends) = (String::new(), Vec::new());
    for line in text.lines() {
        joined += &if is_masked {
            squeezed(&redact(line))
        } else {
            squeezed(line)
        };
        ends.push(joined.len());
    }
    let span = |start: usize| {
        let (mut parts, mut done) = (Vec::new(), 0);
        while done < wanted.len() {
            let index = ends.partition_point(|end| *end <= start + done);
            let end = wanted.len().min(ends[index] - start);
            parts.push((index + 1, &wanted[done..end]));
            done = end;
        }
        parts
    };
    let found = joined.match_indices(wanted);
    found.map(|(start, _)| span(start)).collect()
}

/// Enters verdicts in `items`, which are in the order of `claims`. Returns why any did not stand.
pub fn apply(
    mut verdicts: Vec<Checked>,
    by: By,
    claims: &[Claim],
    items: &mut [Item],
) -> Vec<String> {
    let mut notes = Vec::new();
    // Where two verdicts meet, the worse one is entered last.
    verdicts.sort_by_key(|verdict| std::cmp::Reverse(verdict.status));
    for verdict in &verdicts {
        let is_free = |at: &usize| verdicts.iter().all(|other| other.index != *at);
        let others = twins(claims, verdict.index).filter(is_free);
        for at in others.chain([verdict.index]) {
            let item = &mut items[at];
            match objection(verdict, item) {
                Some(why) if at == verdict.index && item.status != verdict.status => {
                    notes.push(format!(
                        "The {by} calls {} `{}`, but {why}.",
                        item.id, verdict.status
                    ));
                }
                // The rule's verdict stands, and a reader who agrees can say more of why.
                Some(_) if item.status == verdict.status && !verdict.why.is_empty() => {
                    item.why = format!("{}. The {by} agrees: {}", item.why, verdict.why);
                }
                Some(_) => {}
                None => {
                    item.status = verdict.status;
                    item.by = by;
                    item.why.clone_from(&verdict.why);
                    item.evidence.clone_from(&verdict.evidence);
                    // Removed code may be what was to go, or what was to stay.
                    item.needs_look = verdict.status != Status::Shown || !verdict.is_added;
                }
            }
        }
    }
    notes
}

/// A reader may find more wrong than the rules did, and may settle what they left open.
fn objection(verdict: &Checked, item: &Item) -> Option<String> {
    let ruled = || Some(format!("a reader cannot overrule a rule: {}", item.why));
    match (verdict.status, item.status) {
        (_, Status::Contradicted) if item.by == By::Rule => ruled(),
        (Status::Contradicted, _) => None,
        (_, Status::Contradicted) => Some(format!("the {} found it contradicted", item.by)),
        _ if item.is_firm => ruled(),
        (Status::NoEvidence, Status::Shown) if item.by == By::Rule => ruled(),
        (Status::Shown, _) if !verdict.is_in_change => {
            Some("it quotes no code that this branch adds or removes".to_owned())
        }
        _ => None,
    }
}
