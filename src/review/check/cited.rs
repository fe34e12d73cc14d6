//! The files that a spec cites, and how firmly it says that they exist.

use std::collections::HashSet;

use super::finding::MAX_PER_BLOCK;
use crate::document::FactLine;
use crate::git;
use crate::review::home::{Format, Role};
use crate::review::item::{Item, Kind};
use crate::review::read::{Block, Document, Shape, Spec};
use crate::review::vocabulary::{Words, prose};

const LEAD_WORDS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    /// The evidence of a fact.
    Fact,
    /// One of our documents cites it with a line, or lists it as a file to change.
    Exists,
    /// Another tool's document does. The path may start from some other folder than the root.
    Likely,
    /// It may be an example, or a file on a user's machine. It is missing only if git saw it go.
    Mention,
}

pub struct Cited<'s> {
    /// From the project root.
    pub path: String,
    /// As it stands in the text.
    pub written: &'s str,
    pub claim: Claim,
    pub document: &'s Document,
    pub block: &'s Block,
}

/// In the order of the spec, without the files that it means to be gone.
pub fn paths<'s>(spec: &'s Spec, words: &Words) -> Vec<Cited<'s>> {
    let words = &words.paths;
    let (mut cited, mut planned, mut unwanted) = (Vec::new(), HashSet::new(), HashSet::new());
    for document in spec.sound().filter(|it| spec.home.is_main(&it.path)) {
        let is_ours = document.basis().is_some();
        for (block, item) in document.prose() {
            let found = match item.kind {
                // A cited path has a slash, or stands in backticks.
                _ if memchr::memchr2(b'/', b'`', block.text.as_bytes()).is_none() => continue,
                Kind::Fact => of_fact(document, block),
                // A guard names patterns.
                Kind::Guard => continue,
                // But for our summaries, the rest of a progress file is another tool's log.
                Kind::Text
                    if document.role == Role::Progress && !block.text.starts_with("Summary:") =>
                {
                    continue;
                }
                _ => in_text(document, block, item, is_ours),
            };
            if found.is_empty() {
                continue;
            }
            let said = [prose(&block.text), heading_of(document, block, item)].join(" ");
            // Our own lists mark each planned file, so their other words need no guessing at.
            let is_new = block.text.contains("(new)");
            let (plans, removes, changes) = (
                words.planned.is_in(&said),
                words.unwanted.is_in(&said),
                words.changed.is_in(&said),
            );
            for mut one in found {
                let is_firm = one.claim <= Claim::Exists;
                planned
                    .extend((is_new || (plans && !is_firm && !is_ours)).then(|| one.path.clone()));
                let removes = match is_ours || document.role == Role::Progress {
                    true => removes && words.unwanted.is_in(lead(&block.text, one.written)),
                    false => removes,
                };
                unwanted.extend((removes && !is_firm).then(|| one.path.clone()));
                let is_code = !words
                    .data
                    .iter()
                    .any(|extension| one.path.ends_with(extension.as_str()));
                let is_listed = changes && block.text.starts_with(&format!("`{}`", one.written));
                // A ticked task and an OpenSpec capability speak of the code as it is.
                let is_present = item.done || spec.home.format == Format::OpenSpecCapability;
                if one.claim == Claim::Mention && is_code && (is_listed || is_present) {
                    one.claim = Claim::Likely;
                }
                cited.push(one);
            }
        }
    }
    for one in cited
        .iter_mut()
        .filter(|one| one.claim != Claim::Fact && planned.contains(&one.path))
    {
        one.claim = Claim::Mention;
    }
    let is_transient = |path: &str| {
        words
            .transient
            .iter()
            .any(|folder| path.contains(folder.as_str()))
    };
    cited.retain(|one| {
        one.claim == Claim::Fact || !(unwanted.contains(&one.path) || is_transient(&one.path))
    });
    cited
}

/// The files that the spec means to change or make: those that it cites other than as evidence.
pub fn places(spec: &Spec, words: &Words) -> HashSet<String> {
    let is_planned = |one: &Cited| one.claim != Claim::Fact && one.document.role != Role::Notes;
    paths(spec, words)
        .into_iter()
        .filter(is_planned)
        .map(|one| one.path)
        .collect()
}

/// The few words before a path. Our own sentences are long, and "note what must move" at the end of
/// one says nothing of the files in it.
fn lead<'t>(text: &'t str, path: &str) -> &'t str {
    let before = text.split(path).next().unwrap_or_default();
    let start = before.rmatch_indices(' ').nth(LEAD_WORDS);
    &before[start.map_or(0, |(at, _)| at)..]
}

/// What introduces a block: `Files to delete` above a list, or the title of a task.
fn heading_of(document: &Document, block: &Block, item: &Item) -> String {
    match (item.kind, block.parent) {
        (Kind::Text, None) => item.name.clone(),
        (_, Some(parent)) => {
            let text = &document.blocks[parent].text;
            prose(&text[..text.floor_char_boundary(200)])
        }
        _ => String::new(),
    }
}

fn of_fact<'s>(document: &'s Document, block: &'s Block) -> Vec<Cited<'s>> {
    let FactLine { label, values } = FactLine::parse(&block.text);
    let evidence = values.into_iter().flat_map(|value| value.evidence);
    let paths: HashSet<_> = evidence.map(|citation| citation.path).collect();
    // A finding's sentence names things in the code, and `pytest.warns` is no file.
    let cited = match label == FactLine::FOUND {
        true => block.text.rsplit_once(" (").map(|(_, evidence)| evidence),
        false => None,
    };
    let spans = cited.unwrap_or(&block.text).split('`').skip(1).step_by(2);
    let spans = spans.map(|span| without_line(span).0);
    let cite = |written: &'s str| {
        // A fact that was written by hand may cite its file in any way.
        let path = if paths.contains(written) && !written.contains(char::is_control) {
            written.to_owned()
        } else {
            git::join("", written).filter(|_| is_file_name(written))?
        };
        Some(Cited {
            path,
            written,
            claim: Claim::Fact,
            document,
            block,
        })
    };
    spans.filter_map(cite).take(MAX_PER_BLOCK).collect()
}

fn in_text<'s>(
    document: &'s Document,
    block: &'s Block,
    item: &Item,
    is_ours: bool,
) -> Vec<Cited<'s>> {
    let folder = document
        .path
        .rsplit_once('/')
        .map_or("", |(folder, _)| folder);
    let is_place = item.kind == Kind::Place;
    let is_ours = is_ours || is_place;
    let is_listed = is_ours
        && (document.role == Role::Design || is_place)
        && matches!(block.shape, Shape::Item(_) | Shape::Row);
    let mut cited = Vec::new();
    let mut cite = |text: &'s str, base: &str, is_listed: bool| {
        let (written, has_line) = without_line(text);
        let claim = match (is_listed || has_line, is_ours) {
            (true, true) => Claim::Exists,
            (true, false) => Claim::Likely,
            (false, _) => Claim::Mention,
        };
        if let Some(path) = git::join(base, written)
            .filter(|_| is_file_name(written) && (claim == Claim::Exists || written.contains('/')))
        {
            cited.push(Cited {
                path,
                written,
                claim,
                document,
                block,
            });
        }
    };
    for (index, piece) in block.text.split('`').enumerate() {
        if index % 2 == 1 {
            cite(
                piece,
                "",
                is_listed && index == 1 && block.text.starts_with('`'),
            );
            continue;
        }
        for link in piece.split("](").skip(1) {
            cite(
                link.split([')', '#']).next().unwrap_or_default(),
                folder,
                false,
            );
        }
        // Spec Kit's tasks name their files without backticks.
        let bare = piece
            .split(' ')
            .filter(|word| item.kind == Kind::Task && word.contains('/') && !word.contains("]("));
        for word in bare {
            cite(
                word.trim_start_matches('(')
                    .trim_end_matches([')', ',', '.', ':', ';']),
                "",
                false,
            );
        }
    }
    cited.truncate(MAX_PER_BLOCK);
    cited
}

/// Takes `:12`, `:12-20` or `#L12` off a path, and tells whether there was any.
pub fn without_line(text: &str) -> (&str, bool) {
    let split = text.split_once("#L").or_else(|| text.split_once(':'));
    match split.filter(|(_, line)| line.starts_with(|c: char| c.is_ascii_digit())) {
        Some((path, _)) => (path, true),
        None => (text, false),
    }
}

/// Not a pattern, a template, an address or a command.
fn is_file_name(text: &str) -> bool {
    let extension = text
        .rsplit('/')
        .next()
        .and_then(|name| name.rsplit_once('.'))
        .map_or("", |(_, extension)| extension);
    let is_plain = |c: char| c.is_alphanumeric() || "/._-+@[]()".contains(c);
    (1..=10).contains(&extension.len())
        && extension.chars().all(|c| c.is_ascii_alphanumeric())
        && extension.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.len() < 400
        && text.chars().all(is_plain)
        && !text.starts_with('/')
        && !text.contains("...")
}
