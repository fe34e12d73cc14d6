//! Looks for a definition of the very thing that a goal asks to add.
//!
//! A wrong "this exists already" costs the user's trust, so the whole goal must be accounted for:
//! the name is made of the goal's words, has the last word of the thing ("OPML *export*"), and the
//! path supplies those that the name lacks.

use super::goal::Kind;
use super::rank::Ranked;
use super::{Lines, Search, passage, reach, words};
use crate::codebase::layout::Role;
use crate::codebase::survey::Definition;
use crate::codebase::walk::{File, Tree};

const FILES_TRIED: usize = 10;

pub fn find(search: &Search, tree: &Tree, ranked: &[Ranked]) -> Option<Definition> {
    if search.goal.thing.is_empty() {
        return None;
    }
    let files = ranked.iter().map(|it| it.file);
    let sources =
        files.filter(|file| file.role == Role::Source && file.is_program && !file.is_numbered());
    let found = sources.take(FILES_TRIED).filter_map(|file| {
        let (misfit, offset) = best_definition(search, tree, file)?;
        Some((misfit, file, offset))
    });
    let (_, file, offset) = found.min_by_key(|(misfit, ..)| *misfit)?;
    Some(passage::quote(tree, file, offset))
}

fn best_definition(search: &Search, tree: &Tree, file: &File) -> Option<(usize, usize)> {
    let mut content = tree.content(file);
    let text = content.first(reach(file));
    let mut lines = Lines::new(text, search.syntax, file);
    let in_path = terms_in(search, file.path.as_bytes());
    let head = search.goal.thing.last()?;
    let hits = search.goal_hits(text).into_iter();
    let fitting = hits.filter_map(|hit| {
        let names_thing = hit.term == *head && lines.defines(hit);
        let misfit = names_thing.then(|| misfit(search, &lines, &in_path))??;
        Some((misfit, hit.start))
    });
    fitting.min()
}

/// How many words of the name are not the goal's, plus how many of the thing's it lacks.
fn misfit(search: &Search, lines: &Lines, in_path: &[usize]) -> Option<usize> {
    let (goal, name) = (&search.goal, lines.name());
    let in_name = terms_in(search, name);
    let is_wanted =
        |id: &usize| goal.terms[*id].kind == Kind::Word && goal.terms[*id].weight >= 1.0;
    let wanted: Vec<_> = (0..goal.terms.len()).filter(is_wanted).collect();
    let is_covered = match wanted.as_slice() {
        // One word means too many things to trust a name alone: `log` may be a page.
        [only] => in_path.contains(only) && lines.is_at_margin(),
        all => all
            .iter()
            .all(|it| in_name.contains(it) || in_path.contains(it)),
    };
    let lacking = goal.thing.iter().filter(|it| !in_name.contains(it)).count();
    let own_words = words::split(&String::from_utf8_lossy(name)).len();
    let strange = own_words.saturating_sub(in_name.len());
    // Beside a single word of the thing, any other word makes a different thing: `blockedTags`.
    let allowed = usize::from(goal.thing.len() > 1);
    (is_covered && strange <= allowed).then_some(strange + lacking)
}

/// The goal's words in `text`, each once.
fn terms_in(search: &Search, text: &[u8]) -> Vec<usize> {
    let mut terms: Vec<_> = search.goal_hits(text).iter().map(|it| it.term).collect();
    terms.retain(|id| search.goal.terms[*id].kind == Kind::Word);
    terms.sort_unstable();
    terms.dedup();
    terms
}
