//! The files that a spec cites, and how firmly it says that they exist.

use std::collections::HashSet;

use super::finding::MAX_PER_BLOCK;
use crate::document::FactLine;
use crate::review::home::{Role, is_document};
use crate::review::item::{Item, Kind};
use crate::review::read::{Block, Document, Shape, Spec};
use crate::review::vocabulary::{Words, prose};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    /// The evidence of a fact.
    Fact,
    /// Cited with a line, or listed as a file to change.
    Exists,
    /// It may be an example, or a file of a user's machine. It is missing only if git once had it.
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

/// In the order of the spec, without the files that it plans to create or to remove.
pub fn paths<'s>(spec: &'s Spec, words: &Words) -> Vec<Cited<'s>> {
    let is_built = spec.is_built();
    let (mut cited, mut excused) = (Vec::new(), HashSet::new());
    for document in spec.sound().filter(|document| {
        document.role != Role::Notes || is_document(spec.home.file(&document.path))
    }) {
        let is_ours = document.basis().is_some();
        for (block, item) in document.prose() {
            if item.kind == Kind::Fact {
                cited.extend(of_fact(document, block));
                continue;
            }
            // A guard names patterns, and the rest of a progress file is another tool's log.
            let is_log = document.role == Role::Progress && item.kind == Kind::Text;
            let found = if is_log || item.kind == Kind::Guard {
                Vec::new()
            } else {
                in_text(document, block, item, is_ours)
            };
            if found.is_empty() {
                continue;
            }
            let said = [prose(&block.text), heading_of(document, block, item)].join(" ");
            let plans = words.paths.planned.is_in(&said);
            let is_excused =
                words.paths.unwanted.is_in(&said) || (plans && !is_built && !item.done);
            for mut one in found {
                // Our own documents mark each planned file.
                let is_new = block.text.contains("(new)");
                if (is_ours && is_new && !is_built) || (!is_ours && is_excused) {
                    excused.insert(one.path.clone());
                }
                if is_new || (plans && !is_ours) {
                    one.claim = Claim::Mention;
                }
                cited.push(one);
            }
        }
    }
    cited.retain(|one| one.claim == Claim::Fact || !excused.contains(&one.path));
    cited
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
    let evidence = FactLine::parse(&block.text)
        .values
        .into_iter()
        .flat_map(|value| value.evidence);
    let paths: HashSet<_> = evidence.map(|citation| citation.path).collect();
    let spans = block
        .text
        .split('`')
        .skip(1)
        .step_by(2)
        .map(|span| without_line(span).0);
    let cite = |written: &'s str| {
        // A fact that was written by hand may cite its file in any way.
        let path = if paths.contains(written) && !written.contains(char::is_control) {
            written.to_owned()
        } else {
            from_root("", written).filter(|_| is_file_name(written))?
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
    let is_listed = is_ours
        && document.role == Role::Design
        && matches!(block.shape, Shape::Item(_) | Shape::Row);
    let mut cited = Vec::new();
    let mut cite = |text: &'s str, base: &str, is_firm: bool| {
        let (written, has_line) = without_line(text);
        let is_firm = is_firm || (has_line && is_ours);
        if let Some(path) = from_root(base, written)
            .filter(|_| is_file_name(written) && (is_firm || written.contains('/')))
        {
            let claim = if is_firm {
                Claim::Exists
            } else {
                Claim::Mention
            };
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
fn without_line(text: &str) -> (&str, bool) {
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

/// `path` as seen from the project root, if it stays inside that.
fn from_root(folder: &str, path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}
