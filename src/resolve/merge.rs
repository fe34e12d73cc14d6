//! Merges three versions of a file node by node.

use std::collections::HashMap;

use super::align::{Versions, align};
use super::ids;
use super::tree::{self, Node, Shape, Tree};
use super::{Choice, Disagreement};
use crate::document::{Generated, Ledger, item_sum, outline};
use crate::error::Result;

/// A basis that matches no decisions, so that the next update writes the document afresh.
const OUT_OF_DATE: &str = "merged";

/// What carries over from one file of a spec to the next.
pub(super) struct Merger<'a> {
    pub ask: &'a mut dyn FnMut(&Disagreement) -> Result<Option<Choice>>,
    /// What was chosen for each decision, by its key in a ledger. Its items follow unasked.
    pub chosen: HashMap<String, Choice>,
}

pub(super) struct Merged {
    pub text: String,
    /// How many disagreements stand between conflict markers.
    pub open: usize,
}

struct File<'m, 'a> {
    merger: &'m mut Merger<'a>,
    path: &'m str,
    open: usize,
    /// Both sides' revisions changed one item, and only an update can give the right words.
    is_out_of_date: bool,
    /// The keys and texts of items that are ours although neither side has them in that form.
    combined: Vec<(String, String)>,
}

impl Merger<'_> {
    pub fn merge(&mut self, path: &str, trees: [Tree; 3]) -> Result<Merged> {
        let mut file = File {
            merger: self,
            path,
            open: 0,
            is_out_of_date: false,
            combined: Vec::new(),
        };
        let nodes = file.nodes(trees.each_ref().map(|tree| &tree.nodes[..]))?;
        let text = file.with_ledger(tree::render(&nodes), &trees)?;
        Ok(Merged {
            text: text
                .replace(OPEN, "<<<<<<< ours")
                .replace(MIDDLE, "=======")
                .replace(CLOSE, ">>>>>>> theirs"),
            open: file.open,
        })
    }
}

// These stand for the conflict markers while the text must still be readable.
const OPEN: &str = "<!-- spec conflict ours -->";
const MIDDLE: &str = "<!-- spec conflict theirs -->";
const CLOSE: &str = "<!-- spec conflict end -->";

/// The one of `ours` and `theirs` that changed, unless both did and differ.
fn changed<'n, T: PartialEq>(
    (base, ours, theirs): (Option<&'n Node>, &'n Node, &'n Node),
    part: impl Fn(&'n Node) -> T,
) -> Option<&'n Node> {
    let base = base.map(&part);
    if part(ours) == part(theirs) || base == Some(part(theirs)) {
        Some(ours)
    } else {
        (base == Some(part(ours))).then_some(theirs)
    }
}

fn children(node: Option<&Node>) -> &[Node] {
    node.map_or(&[], |node| &node.children)
}

impl File<'_, '_> {
    fn with_ledger(&self, text: String, trees: &[Tree; 3]) -> Result<String> {
        let document = Generated::read(self.path, &text)?;
        let Some(own) = document.ledger.as_ref().filter(|_| !text.is_empty()) else {
            return Ok(text);
        };
        let none = Ledger::default();
        let mut ledger = own.merged(
            trees
                .each_ref()
                .map(|it| it.ledger.as_ref().unwrap_or(&none)),
        );
        for (key, text) in &self.combined {
            if let Some(block) = outline::parse(self.path, text)?.first() {
                ledger.write(key, &item_sum(block.items.first().unwrap_or(block)));
            }
        }
        let text = document.with_ledger(&ledger);
        Ok(match self.is_out_of_date {
            true => Generated::read(self.path, &text)?.with_basis(OUT_OF_DATE),
            false => text,
        })
    }

    fn nodes(&mut self, versions: [&[Node]; 3]) -> Result<Vec<Node>> {
        let mut merged = Vec::new();
        for row in align(versions) {
            merged.extend(match row {
                [base, Some(ours), Some(theirs)] => self.in_both(base, ours, theirs)?,
                [None, Some(new), None] | [None, None, Some(new)] => vec![new.clone()],
                [Some(old), Some(kept), None] | [Some(old), None, Some(kept)] => {
                    self.deleted(old, kept, row)?
                }
                [_, None, None] => Vec::new(),
            });
        }
        Ok(merged)
    }

    fn in_both(&mut self, base: Option<&Node>, ours: &Node, theirs: &Node) -> Result<Vec<Node>> {
        let all = (base, ours, theirs);
        let row = [base, Some(ours), Some(theirs)];
        // Where both say the same, the one whose comment or styling changed is kept.
        let same_words = || (ours.words == theirs.words).then(|| most_certain(ours, theirs));
        let head = changed(all, |it| it.head.as_str())
            .or_else(same_words)
            .or_else(|| changed(all, |it| it.words.as_str()));
        let mut node = match head.cloned().or_else(|| citations(base, ours, theirs)) {
            Some(node) => node,
            None if ours.shape == Shape::Section => {
                let heads = row.map(|it| {
                    it.map(|it| Node {
                        children: Vec::new(),
                        ..it.clone()
                    })
                });
                let kept = self.disagree(heads.each_ref().map(Option::as_ref))?;
                kept.into_iter().next().unwrap_or_else(|| ours.clone())
            }
            None => return self.disagree(row),
        };
        let is_generated = ours.generated.is_some() && ours.generated == theirs.generated;
        let are_revised =
            is_generated && ours.shape != Shape::Section && changed(all, Node::text).is_none();
        node.children = match are_revised {
            true => match self.without_asking(row.map(children))? {
                Some(children) => children,
                None => return self.disagree(row),
            },
            false => self.nodes(row.map(children))?,
        };
        let is_ticked = changed(all, |it| it.is_ticked).is_none_or(|it| it.is_ticked);
        set_tick(&mut node, is_ticked);
        if let Some(key) = ours
            .generated
            .clone()
            .filter(|key| are_revised && !key.is_empty())
        {
            self.combined.push((key, node.text()));
        }
        Ok(vec![node])
    }

    /// The merged nodes, if they have no disagreement.
    fn without_asking(&self, versions: [&[Node]; 3]) -> Result<Option<Vec<Node>>> {
        let mut file = File {
            merger: &mut Merger {
                ask: &mut |_| Ok(None),
                chosen: HashMap::new(),
            },
            combined: Vec::new(),
            open: 0,
            path: self.path,
            is_out_of_date: false,
        };
        let nodes = file.nodes(versions)?;
        Ok((file.open == 0).then_some(nodes))
    }

    /// One side deleted `old`, and the other has it as `kept`.
    fn deleted(&mut self, old: &Node, kept: &Node, row: Versions) -> Result<Vec<Node>> {
        if kept.shape == Shape::Section {
            let children = self.nodes(row.map(children))?;
            let has_content = children.iter().any(|it| it.shape != Shape::Note);
            return Ok(match has_content || kept.words != old.words {
                true => vec![Node {
                    children,
                    ..kept.clone()
                }],
                false => children,
            });
        }
        let ticks = |node: &Node| node.all().iter().filter(|it| it.is_ticked).count();
        if ticks(kept) > ticks(old) {
            // Work that was done stays. What we made it cite may be gone.
            let mut done = kept.clone();
            let is_our_citation = |line: &Node| {
                old.generated.is_some()
                    && ids::cited(line).is_some()
                    && old.children.iter().any(|it| it.says_the_same(line))
            };
            done.children
                .retain(|it| kept.generated.is_none() && !is_our_citation(it));
            return Ok(vec![done]);
        }
        match kept.says_the_same(old) {
            true => Ok(Vec::new()),
            false => self.disagree(row),
        }
    }

    /// Both sides changed a node, in different ways.
    fn disagree(&mut self, row: Versions) -> Result<Vec<Node>> {
        let [base, ours, theirs] = row;
        let Some(node) = ours.or(theirs) else {
            return Ok(Vec::new());
        };
        if let Some(kept) = bookkeeping(row) {
            return Ok(kept);
        }
        let mut present = [ours, theirs].into_iter().flatten();
        let choice = if present.all(|it| it.generated.is_some()) {
            self.is_out_of_date = true;
            let chosen = node
                .generated
                .as_ref()
                .and_then(|key| self.merger.chosen.get(key));
            let by_default = if ours.is_some() {
                Choice::Ours
            } else {
                Choice::Theirs
            };
            Some(chosen.copied().unwrap_or(by_default))
        } else {
            (self.merger.ask)(&Disagreement {
                path: self.path.to_owned(),
                base: base.map(Node::shown),
                ours: ours.map(Node::shown),
                theirs: theirs.map(Node::shown),
                both_fit: ours.and(theirs).is_some()
                    && node.shape != Shape::Section
                    && row.iter().flatten().all(|it| it.name.is_none()),
            })?
        };
        if let (Some(choice), Some(decision)) = (choice, node.comment.words.first()) {
            self.merger.chosen.insert(Ledger::key(decision), choice);
        }
        let kept = match choice {
            Some(Choice::Ours) => [ours, None],
            Some(Choice::Theirs) => [None, theirs],
            Some(Choice::Both) => [ours, theirs],
            None => return Ok(vec![self.leave_open(node, ours, theirs)]),
        };
        Ok(kept.into_iter().flatten().cloned().collect())
    }

    fn leave_open(&mut self, node: &Node, ours: Option<&Node>, theirs: Option<&Node>) -> Node {
        self.open += 1;
        let [ours, theirs] = [ours, theirs].map(|it| it.map(Node::text).unwrap_or_default());
        Node {
            head: format!("{OPEN}\n{ours}{MIDDLE}\n{theirs}{CLOSE}\n"),
            children: Vec::new(),
            is_ticked: false,
            ..node.clone()
        }
    }
}

/// An answer that someone gave counts for more than the same one assumed.
fn most_certain<'n>(ours: &'n Node, theirs: &'n Node) -> &'n Node {
    match ours.comment.has("assumed") {
        true => theirs,
        false => ours,
    }
}

fn set_tick(node: &mut Node, is_ticked: bool) {
    if node.is_ticked != is_ticked
        && let Some(at) = node.head.find('[')
        && let Some("[ ]" | "[x]" | "[X]") = node.head.get(at..at + 3)
    {
        let tick = if is_ticked { "[x]" } else { "[ ]" };
        node.head.replace_range(at..at + 3, tick);
        node.is_ticked = is_ticked;
    }
}

/// What stays of a comment of ours or a summary that both sides changed. Nobody is asked.
fn bookkeeping([base, ours, theirs]: Versions) -> Option<Vec<Node>> {
    let (first, second) = (ours.or(theirs)?, theirs.or(ours)?);
    let is_comment = matches!(first.shape, Shape::Comment | Shape::Note);
    let kept = match first.name.as_deref()? {
        "waiting" if is_comment => return Some(Vec::new()),
        "status" if is_comment => return None,
        "marker" if is_comment => {
            let (ahead, behind) = match second.marker() > first.marker() {
                true => (second, first),
                false => (first, second),
            };
            let mut comment = ahead.comment.clone();
            let is_new = |pair: &&(String, String)| {
                pair.0 != "revision"
                    && !ahead.comment.pairs.contains(pair)
                    && base.is_none_or(|base| !base.comment.pairs.contains(pair))
            };
            comment
                .pairs
                .extend(behind.comment.pairs.iter().filter(is_new).cloned());
            return Some(vec![Node {
                head: format!("{comment}\n"),
                ..ahead.clone()
            }]);
        }
        _ if is_comment => first,
        "summary" if second.generated.is_some() => first,
        "summary" if first.generated.is_some() => second,
        _ => return None,
    };
    Some(vec![kept.clone()])
}

/// A line such as `_Requirements: FR-1, FR-2_` with the ids that each side added, and without those
/// that either removed.
fn citations(base: Option<&Node>, ours: &Node, theirs: &Node) -> Option<Node> {
    let old = base.map_or(Some(Vec::new()), |base| Some(ids::cited(base)?.1))?;
    let ((line, own), (_, other)) = (ids::cited(ours)?, ids::cited(theirs)?);
    let kept = own
        .iter()
        .filter(|id| other.contains(id) || !old.contains(id));
    let added = other
        .iter()
        .filter(|id| !own.contains(id) && !old.contains(id));
    let cited: Vec<_> = kept.chain(added).copied().collect();
    (ours.label == theirs.label && !cited.is_empty()).then(|| Node {
        head: ours.head.replacen(line, &cited.join(", "), 1),
        ..ours.clone()
    })
}
