//! `placeholder`, `vague-wording` and `open-question`: what a spec has not said yet.

use std::collections::HashSet;
use std::ops::Range;

use super::{Finding, Notes, Place, Rule};
use crate::document::Comment;
use crate::review::home::Role;
use crate::review::item::{Item, Kind};
use crate::review::read::{Block, Document, SILENCE, Shape, Spec};
use crate::review::vocabulary::{Placeholder, Vague, Words, prose};

pub fn check(spec: &Spec, words: &Words, notes: &mut Notes) {
    // Once the work is done, better wording would change nothing.
    let is_built = spec.is_built();
    for document in spec.sound().filter(|document| document.role != Role::Notes) {
        if spec.home.format.is_openspec() {
            unfilled(document, notes);
        }
        for (block, item) in document.prose() {
            let text = prose(&block.text);
            // The rest of a progress file is another tool's log.
            if document.role != Role::Progress || item.kind != Kind::Text {
                placeholder(document, block, &text, &words.placeholder, notes);
            }
            let is_testable = item.kind.is_promise() && item.kind != Kind::Story;
            let is_title = matches!(block.shape, Shape::Heading(_))
                || (item.kind == Kind::Requirement && is_motive(block, item));
            if is_testable && !is_title && !is_built {
                vague(document, block, &text, &words.vague, notes);
            }
        }
    }
    questions(spec, spec.tasks().any(|task| task.done), notes);
}

/// Kiro's requirement opens with a user story, and ours ends with the decision in the user's words.
/// Neither is what a test checks.
fn is_motive(block: &Block, requirement: &Item) -> bool {
    requirement
        .id
        .as_ref()
        .is_some_and(|id| id.family.is_empty())
        || block.text.starts_with("Decision:")
}

fn placeholder(
    document: &Document,
    block: &Block,
    text: &str,
    words: &Placeholder,
    notes: &mut Notes,
) {
    let is_link = |at: &Range<usize>| text[at.end..].starts_with('(');
    let mut found = words
        .markers
        .find(text)
        .filter(|at| {
            is_marker(text, at, words) && !titles_a_list(document, block, &text[at.clone()], words)
        })
        .chain(words.phrases.find(text).filter(|at| !is_link(at)));
    if let Some(found) = found.next().map(|at| &text[at]) {
        let message = format!("`{found}` is still to be filled in");
        let hint = "Write what belongs here, or delete it.";
        notes.add(
            document,
            Finding::new(
                Rule::Placeholder,
                Place::of(document, block, found),
                message,
                hint,
            ),
        );
    }
}

/// `## TODO` above a list names what follows, and `## TBD` says that it is missing.
fn titles_a_list(document: &Document, block: &Block, marker: &str, words: &Placeholder) -> bool {
    let is_title = match block.shape {
        Shape::Heading(_) => !block.text.contains(&format!("{marker}: ")),
        shape => shape == Shape::Paragraph && block.text.trim_end_matches(':') == marker,
    };
    let next = document
        .blocks
        .partition_point(|other| other.line <= block.line);
    let has_content =
        document
            .blocks
            .get(next)
            .is_some_and(|next| match (block.shape, next.shape) {
                (Shape::Heading(own), Shape::Heading(other)) => other > own,
                (Shape::Heading(_), _) => true,
                (_, shape) => matches!(shape, Shape::Item(_)),
            });
    is_title && has_content && !words.values.iter().any(|value| value == marker)
}

/// OpenSpec's templates mark each gap with a comment, as in `### Requirement: <!-- name -->`.
fn unfilled(document: &Document, notes: &mut Notes) {
    let mut gaps = Vec::new();
    for (index, block) in document.blocks.iter().enumerate() {
        let is_prompt = |comment: &Comment| !comment.has("spec") && !comment.has(SILENCE);
        if !block.comments.iter().any(is_prompt) {
            continue;
        }
        let heading = |at: Option<usize>| match document.blocks.get(at?)?.shape {
            Shape::Heading(level) => Some(level),
            _ => None,
        };
        let is_gap = match block.checkbox().1 {
            // A comment on a line of its own is a gap if its section has nothing else.
            "" if block.shape == Shape::Other => heading(index.checked_sub(1)).is_some_and(|own| {
                index + 1 == document.blocks.len()
                    || heading(Some(index + 1)).is_some_and(|next| next <= own)
            }),
            "WHEN" | "THEN" | "Requirement:" | "Scenario:" => true,
            text => !text.contains(char::is_alphabetic),
        };
        gaps.extend(is_gap.then_some(block));
    }
    // One section with a comment alone may be saying why it is empty.
    if matches!(gaps[..], [only] if only.shape == Shape::Other) {
        return;
    }
    for block in gaps {
        let message = "the template's comment is still to be filled in";
        let hint = "Write what belongs here, or delete it.";
        notes.add(
            document,
            Finding::new(
                Rule::Placeholder,
                Place::at(document, block.line),
                message,
                hint,
            ),
        );
    }
}

/// Whether a word such as TODO marks a gap, and is not the subject of the sentence.
fn is_marker(text: &str, at: &Range<usize>, words: &Placeholder) -> bool {
    let before = text[..at.start]
        .trim_end()
        .rsplit(' ')
        .next()
        .unwrap_or_default();
    let after = text[at.end..]
        .trim_start_matches([',', ' '])
        .split(' ')
        .next()
        .unwrap_or_default();
    let is_among =
        |word: &str, list: &[String]| list.iter().any(|other| other.eq_ignore_ascii_case(word));
    let is_capitals =
        |word: &str| word.len() > 2 && word.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    // In Spanish, TODO is a word.
    let in_a_sentence = before.ends_with(char::is_alphabetic)
        && after.starts_with(char::is_lowercase)
        && !is_among(&text[at.clone()], &words.values);
    let after = after.trim_end_matches([',', '.', ')']);
    // `TODO, DOING, DONE` are names of states.
    let in_a_list = (text[at.end..].starts_with(',') && is_capitals(after))
        || before.strip_suffix(',').is_some_and(is_capitals);
    let in_a_name = text[at.end..]
        .strip_prefix('.')
        .is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
    !(text[at.clone()].contains(char::is_lowercase)
        || in_a_list
        || in_a_name
        || in_a_sentence
        || is_among(before, &words.after)
        || is_among(after, &words.before))
}

fn vague(document: &Document, block: &Block, text: &str, words: &Vague, notes: &mut Notes) {
    let terms: HashSet<usize> = words.terms.find(text).flatten().collect();
    let unmeasured = words
        .unmeasured
        .find(text)
        .filter(|at| !terms.contains(&at.start))
        .take(1);
    let unmeasured = unmeasured.filter(|_| !has_measure(document, block));
    let measure = "Give a number: how long, how many or how often.";
    let observe = "Say what a user or a test would observe instead.";
    let mut found = unmeasured
        .map(|at| (at, measure))
        .chain(words.untestable.find(text).map(|at| (at, observe)));
    if let Some((found, hint)) = found.next().map(|(at, hint)| (&text[at], hint)) {
        let message = format!("\"{found}\" cannot be tested");
        notes.add(
            document,
            Finding::new(
                Rule::VagueWording,
                Place::of(document, block, found),
                message,
                hint,
            ),
        );
    }
}

/// Whether the block or one of its children has a number that is not part of an id.
fn has_measure(document: &Document, block: &Block) -> bool {
    let from = document
        .blocks
        .partition_point(|other| other.line < block.line);
    let blocks = document.blocks[from..]
        .iter()
        .take_while(|other| other.span.start < block.span.end);
    let mut words = blocks.flat_map(|block| {
        block.text.split(' ').skip(usize::from(
            block.text.starts_with(|c: char| c.is_ascii_digit()),
        ))
    });
    words.any(|word| {
        word.trim_start_matches(|c: char| !c.is_alphanumeric())
            .starts_with(|c: char| c.is_ascii_digit())
    })
}

/// A document's list of questions counts until the next document or the work itself has begun,
/// since that is where they get their answers.
fn questions(spec: &Spec, is_begun: bool, notes: &mut Notes) {
    let rank = |role| {
        [Role::Notes, Role::Requirements, Role::Design]
            .iter()
            .position(|other| *other == role)
    };
    let latest = spec
        .documents
        .iter()
        .filter_map(|document| rank(document.role))
        .max();
    let mut seen = HashSet::new();
    for document in spec.sound() {
        let is_current = !is_begun && rank(document.role).is_none_or(|rank| Some(rank) == latest);
        for question in document
            .questions
            .iter()
            .filter(|question| is_current || !question.listed)
        {
            if !seen.insert(&question.text) {
                continue;
            }
            let block = &document.blocks[question.block];
            let hint = match document.items[block.owner].kind {
                Kind::OpenQuestion => {
                    "Write the answer as a decision and delete this line, or move it to Out of scope."
                }
                _ => "Write the answer in its place.",
            };
            let place = Place::of(
                document,
                block,
                question.text.split(' ').next().unwrap_or_default(),
            );
            let asked = Place::new("", 0, &question.text, "").excerpt;
            notes.add(
                document,
                Finding::new(
                    Rule::OpenQuestion,
                    place,
                    format!("still open: {asked}"),
                    hint,
                ),
            );
        }
    }
}
