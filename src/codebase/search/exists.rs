//! Looks for a definition of the very thing that a goal asks to add.
//!
//! A wrong "this exists already" costs the user's trust, so the whole goal must be accounted for:
//! the name is made of the goal's words, and the path supplies those that the name lacks.

use super::goal::Kind;
use super::rank::Ranked;
use super::{Lines, Place, Search, passage, reach, words};
use crate::codebase::layout::Role;
use crate::codebase::survey::Definition;
use crate::codebase::walk::{File, Tree};

const FILES_TRIED: usize = 10;

pub fn find(search: &Search, tree: &Tree, ranked: &[Ranked]) -> Option<Definition> {
    if search.goal.thing.is_empty() {
        return None;
    }
    let files = ranked.iter().map(|it| it.file);
    let sources = files.filter(|file| file.role == Role::Source && file.ecosystem.is_some());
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
    let hits = search.goal_hits(text).into_iter();
    let fitting = hits.filter_map(|hit| {
        let names_thing = search.goal.thing.contains(&hit.term) && lines.place(hit) == Place::Name;
        let misfit = names_thing.then(|| misfit(search, lines.name(), &in_path))??;
        Some((misfit, hit.start))
    });
    fitting.min()
}

/// How many words of the name are not the goal's, plus how many of the thing's it lacks.
fn misfit(search: &Search, name: &[u8], in_path: &[usize]) -> Option<usize> {
    let goal = &search.goal;
    let in_name = terms_in(search, name);
    let is_covered = |id: &usize| in_name.contains(id) || in_path.contains(id);
    let mut wanted = (0..goal.terms.len())
        .filter(|id| goal.terms[*id].kind == Kind::Word && goal.terms[*id].weight >= 1.0);
    let named = goal.thing.iter().filter(|id| in_name.contains(id)).count();
    let own_words = words::split(&String::from_utf8_lossy(name)).len();
    let strange = own_words.saturating_sub(in_name.len());
    let fits =
        wanted.all(|id| is_covered(&id)) && in_name.contains(goal.thing.first()?) && strange <= 1;
    fits.then_some(strange + goal.thing.len() - named)
}

/// The goal's words in `text`, each once.
fn terms_in(search: &Search, text: &[u8]) -> Vec<usize> {
    let mut terms: Vec<_> = search.goal_hits(text).iter().map(|it| it.term).collect();
    terms.retain(|id| search.goal.terms[*id].kind == Kind::Word);
    terms.sort_unstable();
    terms.dedup();
    terms
}
