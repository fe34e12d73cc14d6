//! The one walk that notes which files have a name, and how.

use std::collections::HashMap;

use super::Context;
use crate::codebase::content::{Content, MAX_BYTES};
use crate::codebase::layout::Role;
use crate::codebase::search::lexicon::{Hit, Lexicon};
use crate::codebase::search::lines::{Lines, Place};
use crate::codebase::search::words;
use crate::codebase::syntax::line_number;
use crate::codebase::walk::File;

/// The lexicon's terms: the name itself, and a word or another name that stands for it.
pub const NAME: usize = 0;
pub const OWN_WORD: usize = 1;

/// A file that has the name.
pub struct Holder {
    pub file: File,
    /// The line that shows it best.
    pub line: u32,
    pub place: Place,
    /// There it is a whole identifier, and not part of a longer one.
    pub is_whole: bool,
    /// It has only what stands for the name.
    pub is_indirect: bool,
    /// The lines where the name stands in code.
    pub uses: Vec<u32>,
}

/// The files with a hit, the strongest first, and all the others by path. `near` counts as a hit.
pub fn find(context: Context, lexicon: &Lexicon, near: Option<&str>) -> (Vec<Holder>, Vec<File>) {
    let found = context.tree.walk(&HashMap::new(), |file, content| {
        let is_near = near == Some(&file.path);
        (holder(context, lexicon, &file, content, is_near), file)
    });
    let (mut holders, mut others) = (Vec::new(), Vec::new());
    for (holder, file) in found {
        match holder {
            Some(holder) => holders.push(holder),
            None => others.push(file),
        }
    }
    holders.sort_by(|a, b| {
        let by_strength = b.strength().total_cmp(&a.strength());
        by_strength.then_with(|| a.file.path.cmp(&b.file.path))
    });
    others.sort_by(|a, b| a.path.cmp(&b.path));
    (holders, others)
}

fn holder(
    context: Context,
    lexicon: &Lexicon,
    file: &File,
    content: &mut Content,
    is_near: bool,
) -> Option<Holder> {
    let reach = match file.role {
        _ if is_near => MAX_BYTES,
        Role::Source | Role::Tooling | Role::Doc => MAX_BYTES,
        Role::Config | Role::Test => MAX_BYTES / 8,
        // One language shows where the messages are.
        Role::Data if words::split(&file.path).iter().any(|it| it == "en") => MAX_BYTES / 8,
        _ => return None,
    };
    let text = content.first(reach);
    let mut lines = Lines::new(text, context.syntax, file);
    let mut best = None;
    let mut uses = Vec::new();
    let (mut counted, mut line) = (0, 1);
    lexicon.scan(text, |hit| {
        if text[hit.start..hit.end].contains(&b'(') {
            return;
        }
        if hit.start < counted {
            (counted, line) = (0, 1);
        }
        line += line_number(&text[counted..], hit.start - counted) as u32 - 1;
        counted = hit.start;
        let (place, is_whole) = (lines.place(hit), is_whole(text, hit));
        if place == Place::Code && is_whole && hit.term == NAME {
            uses.push(line);
        }
        let merit = (place > Place::Prose, hit.term == NAME, is_whole, place);
        if place > Place::Bulk && best.is_none_or(|(top, _)| merit > top) {
            best = Some((merit, line));
        }
    });
    if best.is_none() && !text.is_empty() {
        let mut is_named = is_near;
        lexicon.scan(file.name().as_bytes(), |hit| is_named |= hit.term == NAME);
        best = is_named.then_some(((true, true, false, Place::Literal), 1));
    }
    let ((_, is_direct, is_whole, place), line) = best?;
    let mut file = file.clone();
    if file.is_own_code() && !is_near {
        context.tree.layout.refine(&mut file, content.head());
    }
    (is_near || file.role < Role::Generated).then_some(Holder {
        file,
        line,
        place,
        is_whole,
        is_indirect: !is_direct && !is_near,
        uses,
    })
}

fn is_whole(text: &[u8], hit: Hit) -> bool {
    let is_name =
        |byte: Option<&u8>| byte.is_some_and(|it| it.is_ascii_alphanumeric() || *it == b'_');
    !is_name(text[..hit.start].last()) && !is_name(text.get(hit.end))
}

impl Holder {
    fn strength(&self) -> f64 {
        let place = match self.place {
            Place::Bulk | Place::Prose => 0.0,
            Place::Import | Place::Literal => 2.0,
            Place::Code => 2.5,
            Place::Name => 3.5,
        };
        let is_source = self.file.role == Role::Source && !self.file.is_style();
        let naming = 2.0 * f64::from(self.is_whole) - 2.0 * f64::from(self.is_indirect);
        place + naming + 3.0 * f64::from(is_source) + 0.5 * (self.uses.len() as f64).ln_1p()
    }
}
