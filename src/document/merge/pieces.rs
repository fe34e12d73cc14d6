//! A document as a row of headings, paragraphs and list items, which together hold every byte.

use std::ops::{Index, Range};

use super::Ledger;
use super::notes::{self, Note};
use crate::document::outline::{self, Block, Kind};
use crate::document::{Comment, digest};
use crate::encoding::line_end;
use crate::error::Result;

#[derive(Clone, Debug)]
pub(super) struct Piece {
    /// What stands between the piece before and this one: mostly a blank line, or notes.
    lead: String,
    pub body: String,
    /// A digest of its words, whatever their styling and wrapping, and whether ticked or not.
    pub sum: String,
    block: Block,
    /// Its place among the wanted pieces.
    place: Option<usize>,
}

pub(super) struct Pieces {
    row: Vec<Piece>,
    tail: String,
    line_end: &'static str,
}

/// A digest of a block's words, as a ledger holds it.
pub fn sum(block: &Block) -> String {
    let children: Vec<_> = block.items.iter().map(sum).collect();
    digest(&format!("{} {}", block.text, children.join(" ")))
}

/// The pieces that a template gave, each with its key. An empty section is left out.
pub(super) fn wanted(name: &str, rendered: &str) -> Result<Vec<(String, Piece)>> {
    let mut wanted: Vec<(String, Piece)> = Vec::new();
    let mut section = String::new();
    for mut piece in Pieces::parse(name, rendered)?.row {
        let block = &piece.block;
        let tag = block.comments.iter().find(|tag| tag.get("key").is_some());
        let key = match (tag.and_then(|tag| tag.get("key")), block.kind) {
            (Some(key), _) => key.to_owned(),
            (None, Kind::Code) => Ledger::key(&format!("code in {section}")),
            (None, _) => Ledger::key(&block.text),
        };
        if let Some(tag) = tag {
            piece.body = piece.body.replacen(&format!(" {tag}"), "", 1);
        }
        if block.kind == Kind::Item {
            let lines = piece.body.split_inclusive('\n');
            piece.body = lines.filter(|line| !line.trim().is_empty()).collect();
        }
        if let Some(level) = piece.heading() {
            section.clone_from(&key);
            drop_headings(&mut wanted, level);
        }
        if !block.text.is_empty() && wanted.iter().all(|(other, _)| *other != key) {
            piece.body = format!("{}\n", piece.body.trim_end());
            wanted.push((key, piece));
        }
    }
    drop_headings(&mut wanted, 2);
    Ok(wanted)
}

/// Takes off the end each heading of this level or deeper.
fn drop_headings(wanted: &mut Vec<(String, Piece)>, level: usize) {
    while wanted
        .pop_if(|(_, last)| last.heading() >= Some(level))
        .is_some()
    {}
}

/// The word that opens a heading, an item or a table row.
fn id(line: &str) -> Option<&str> {
    let line = line.trim_start().strip_prefix(['#', '-', '*', '+', '|'])?;
    let line = line.trim_start();
    let line = ["[x]", "[X]"]
        .iter()
        .find_map(|tick| line.strip_prefix(tick))
        .unwrap_or(line);
    let mut words = line.split(|c: char| !c.is_alphanumeric() && c != '-' && c != '.');
    Some(words.find(|word| !word.is_empty())?.trim_end_matches('.'))
}

impl Piece {
    pub fn heading(&self) -> Option<usize> {
        match self.block.kind {
            Kind::Heading(level) => Some(level),
            _ => None,
        }
    }

    fn is_item(&self) -> bool {
        self.block.kind == Kind::Item
    }

    fn is_ticked(&self) -> bool {
        self.block.checked == Some(true)
    }
}

impl Index<usize> for Pieces {
    type Output = Piece;

    fn index(&self, at: usize) -> &Piece {
        &self.row[at]
    }
}

impl Pieces {
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let blocks = outline::parse(name, text)?.into_iter();
        let blocks = blocks.flat_map(|block| match block.kind {
            Kind::List => block.items,
            _ => vec![block],
        });
        let (mut row, mut done) = (Vec::new(), 0);
        for block in blocks.filter(|block| Note::parse(&text[block.span.clone()]).is_none()) {
            let start = block.span.start.max(done);
            let end = block.span.end.max(start);
            row.push(Piece {
                lead: text[done..start].to_owned(),
                body: text[start..end].to_owned(),
                sum: sum(&block),
                block,
                place: None,
            });
            done = end;
        }
        Ok(Self {
            row,
            tail: text[done..].to_owned(),
            line_end: line_end(text),
        })
    }

    pub fn join(self) -> String {
        let mut text = String::new();
        for piece in &self.row {
            if !text.is_empty() && !text.ends_with('\n') {
                text.push_str(self.line_end);
            }
            text.extend([piece.lead.as_str(), &piece.body]);
        }
        text + &self.tail
    }

    pub fn ids(&self) -> Vec<String> {
        let prose = self
            .row
            .iter()
            .filter(|piece| piece.block.kind != Kind::Code);
        let lines = prose.flat_map(|piece| piece.body.lines());
        lines.filter_map(id).map(str::to_owned).collect()
    }

    pub fn sums(&self) -> Vec<String> {
        self.row.iter().map(|piece| piece.sum.clone()).collect()
    }

    pub fn ticked(&self) -> Vec<String> {
        let ticked = self.row.iter().filter(|piece| piece.is_ticked());
        ticked.map(|piece| piece.block.text.clone()).collect()
    }

    /// The first piece with these words that no wanted one has claimed.
    pub fn find(&self, sum: &str) -> Option<usize> {
        self.unclaimed(|piece| piece.sum == sum)
    }

    pub fn with_id(&self, wanted: &str) -> Option<usize> {
        self.unclaimed(|piece| id(&piece.body).is_some_and(|own| crate::id::are_same(own, wanted)))
    }

    /// The piece with these words, or else with this id.
    pub fn locate(&self, sum: Option<&str>, wanted: Option<&str>) -> Option<usize> {
        let position = |fits: &dyn Fn(&Piece) -> bool| self.row.iter().position(fits);
        position(&|piece| Some(piece.sum.as_str()) == sum)
            .or_else(|| position(&|piece| wanted.is_some() && id(&piece.body) == wanted))
    }

    /// Where the wanted piece at `place` would stand.
    pub fn gap_for(&self, place: usize) -> Option<usize> {
        self.placed(0..place).max().map(|(_, at)| at + 1)
    }

    pub fn notes(&self) -> impl Iterator<Item = Note> {
        let leads = self.row.iter().map(|piece| &piece.lead);
        leads.chain([&self.tail]).flat_map(|lead| notes::of(lead))
    }

    /// Makes `note` the only one for `key`: above the piece at `at`, else where the old one was.
    pub fn set_note(&mut self, key: &str, note: Option<Note>, at: Option<usize>) {
        let old: Vec<_> = self.notes().filter(|old| old.key == key).collect();
        match (&old[..], &note) {
            ([], None) => return,
            ([old], Some(new)) if old.value == new.value && old.is_decided >= new.is_decided => {
                return;
            }
            _ => {}
        }
        let mut was = None;
        for place in 0..=self.row.len() {
            let is_item = |at: usize| self.row.get(at).is_some_and(Piece::is_item);
            let is_tight = place == 0 || (is_item(place - 1) && is_item(place));
            let gap = if is_tight { "" } else { self.line_end };
            if notes::remove(self.lead(place), key, gap) {
                was = Some(place);
            }
        }
        if let Some(mut note) = note {
            note.is_decided |= note.is_written() && old.iter().any(|old| old.is_decided);
            let last = self.comment_at(Ledger::is_ledger);
            let at = at.or(was).or(last).unwrap_or(self.row.len());
            let line = format!("{note}{}", self.line_end);
            self.lead(at).push_str(&line);
        }
    }

    fn lead(&mut self, at: usize) -> &mut String {
        let piece = self.row.get_mut(at);
        piece.map_or(&mut self.tail, |piece| &mut piece.lead)
    }

    fn unclaimed(&self, fits: impl Fn(&Piece) -> bool) -> Option<usize> {
        let mut row = self.row.iter();
        row.position(|piece| piece.place.is_none() && fits(piece))
    }

    pub fn claim(&mut self, at: usize, place: usize) {
        self.row[at].place = Some(place);
    }

    fn comment_at(&self, is: fn(&Comment) -> bool) -> Option<usize> {
        self.row.iter().position(|Piece { block, .. }| {
            block.kind == Kind::Html
                && block.text.is_empty()
                && matches!(&block.comments[..], [only] if is(only))
        })
    }

    /// A comment on a line of its own.
    pub fn comment(&self, is: fn(&Comment) -> bool) -> Option<&Comment> {
        self.row[self.comment_at(is)?].block.comments.first()
    }

    /// Rewrites such a comment, or else adds it at `at`.
    pub fn set_comment(&mut self, is: fn(&Comment) -> bool, comment: Comment, at: usize) {
        let piece = Piece {
            lead: String::new(),
            body: format!("{comment}\n"),
            sum: String::new(),
            block: Block {
                kind: Kind::Html,
                comments: vec![comment],
                ..Block::default()
            },
            place: None,
        };
        match self.comment_at(is) {
            Some(at) if self.row[at].block.comments == piece.block.comments => {}
            Some(at) => self.replace(at, &piece),
            None => self.insert(at.min(self.row.len()), &piece),
        }
    }

    /// A piece's lines, with this document's bullets and line ends.
    fn styled(&self, piece: &Piece) -> String {
        let first = self.row.iter().find(|piece| piece.is_item());
        let bullet = first
            .and_then(|item| item.body.trim_start().chars().next())
            .filter(|bullet| piece.is_item() && "*+".contains(*bullet));
        let line = |line: &str| match bullet.filter(|_| line.trim_start().starts_with("- ")) {
            Some(bullet) => line.replacen('-', &bullet.to_string(), 1) + self.line_end,
            None => line.to_owned() + self.line_end,
        };
        piece.body.lines().map(line).collect()
    }

    pub fn replace(&mut self, at: usize, piece: &Piece) {
        let mut body = self.styled(piece);
        let old = &mut self.row[at];
        if old.is_ticked() {
            body = body.replacen("[ ]", "[x]", 1);
        }
        *old = Piece {
            lead: std::mem::take(&mut old.lead),
            body,
            ..piece.clone()
        };
    }

    /// Removes a piece. A ticked task is a record of work done, and loses only its references.
    pub fn withdraw(&mut self, at: usize) {
        let piece = &mut self.row[at];
        if piece.is_ticked() {
            if let Some(child) = piece.block.items.first() {
                let own = child.span.start.saturating_sub(piece.block.span.start);
                piece.body.truncate(piece.body.floor_char_boundary(own));
            }
            return;
        }
        let lead = self.row.remove(at).lead;
        let next = self.row.get_mut(at).map(|next| &mut next.lead);
        let next = next.unwrap_or(&mut self.tail);
        if next.is_empty() || !lead.trim().is_empty() {
            next.insert_str(0, &lead);
        }
    }

    /// Replaces the heading with these words, if what stands below it now belongs under a new one.
    pub fn rename(&mut self, sum: &str, wanted: &[Piece], new: &mut Vec<usize>) {
        let Some(at) = self.find(sum) else { return };
        let below = &self.row[at..self.section_end(at, self.row[at].heading())];
        let first = below.iter().find_map(|piece| piece.place);
        let heading = first.and_then(|first| {
            wanted[..first]
                .iter()
                .rposition(|piece| piece.heading().is_some())
        });
        if let Some(heading) = heading.filter(|heading| new.contains(heading)) {
            self.replace(at, &wanted[heading]);
            self.claim(at, heading);
            new.retain(|place| *place != heading);
        }
    }

    /// Removes the heading with these words, unless something stands below it.
    pub fn drop_if_empty(&mut self, sum: &str) {
        if let Some(at) = self.find(sum)
            && self.section_end(at, self.row[at].heading()) == at + 1
        {
            self.withdraw(at);
        }
    }

    /// The first heading after `at` of this level or above, or else the ledger or the end.
    fn section_end(&self, at: usize, level: Option<usize>) -> usize {
        let ends = |piece: &Piece| piece.heading().is_some_and(|own| Some(own) <= level);
        let next = (at + 1..self.row.len()).find(|&next| ends(&self.row[next]));
        let ledger = self.comment_at(Ledger::is_ledger).filter(|&last| last > at);
        next.into_iter()
            .chain(ledger)
            .min()
            .unwrap_or(self.row.len())
    }

    /// The pieces that stand for wanted ones within `places`: each one's place, and where it is.
    fn placed(&self, places: Range<usize>) -> impl Iterator<Item = (usize, usize)> {
        let row = self.row.iter().enumerate();
        row.filter_map(move |(at, piece)| {
            Some((piece.place.filter(|place| places.contains(place))?, at))
        })
    }

    /// Adds `wanted[place]` beside its nearest neighbour in its own section.
    pub fn add(&mut self, wanted: &[Piece], place: usize) {
        let first = |places| self.placed(places).min().map(|(_, at)| at);
        let last = |places| self.placed(places).max().map(|(_, at)| at);
        let is_heading = |place: &usize| wanted[*place].heading().is_some();
        let heading = (0..place).rfind(is_heading);
        let position = if is_heading(&place) {
            last(0..place).map_or(0, |before| {
                self.section_end(before, wanted[place].heading())
            })
        } else {
            let start = heading.map_or(0, |heading| heading + 1);
            let end = || (place..wanted.len()).find(is_heading);
            let below =
                |at: usize| at + 1 + usize::from(self.comment_at(super::is_header) == Some(at + 1));
            let position = last(start..place)
                .map(|before| self.past_done_work(before + 1))
                .or_else(|| first(place + 1..end().unwrap_or(wanted.len())))
                .or_else(|| first(heading?..start).map(below));
            match (position, heading) {
                (Some(position), _) => position,
                (None, Some(heading)) => {
                    self.add(wanted, heading);
                    return self.add(wanted, place);
                }
                (None, None) => 0,
            }
        };
        self.insert(position, &wanted[place]);
        self.claim(position, place);
    }

    /// New work follows the ticked tasks that it takes the place of.
    fn past_done_work(&self, at: usize) -> usize {
        let rest = self.row[at..].iter();
        at + rest
            .take_while(|piece| piece.is_ticked() && piece.place.is_none())
            .count()
    }

    fn insert(&mut self, at: usize, piece: &Piece) {
        let blank = self.line_end;
        let gap = |other: &Piece| {
            if piece.is_item() && other.is_item() {
                ""
            } else {
                blank
            }
        };
        let body = self.styled(piece);
        let lead = match (self.row[..at].last().map(gap), self.row.get_mut(at)) {
            (Some(gap), _) => gap.to_owned(),
            // Front matter stays in front.
            (None, next) => next
                .map(|next| std::mem::take(&mut next.lead))
                .unwrap_or_default(),
        };
        if let Some(next) = self.row.get_mut(at) {
            next.lead = gap(next).to_owned() + next.lead.trim_start();
        }
        self.row.insert(
            at,
            Piece {
                lead,
                body,
                ..piece.clone()
            },
        );
    }
}
