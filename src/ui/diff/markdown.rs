//! For a pull-request comment. What does not fit is counted, and the least telling goes first.

use super::markup::Line;
use super::{ATTENTION, Entry, concerns, others, page, summary, written_note};
use crate::review::diff::{Diff, Kind, Mark};
use crate::text::counted;

/// GitHub takes 65,536 characters. The rest is for the title, the closing note and a marker that
/// a workflow may add.
const BUDGET: usize = 60_000;

/// The pages of new specs leave this much for what needs a look.
const KEPT_FROM_PAGES: usize = 15_000;

/// One run of words is cut here, so that a pasted log cannot crowd out the other changes.
const MAX_RUN_BYTES: usize = 1_200;

/// A spec with more changes than this starts folded.
const MAX_UNFOLDED: usize = 12;

/// What the tags around one section take at most, beside its title.
const SECTION_BYTES: usize = 100;

struct Section<'d> {
    title: String,
    /// A new spec's page, or nothing.
    page: String,
    entries: Vec<Entry<'d>>,
    /// The entries that fit, each with its place in `entries`.
    shown: Vec<(usize, String)>,
}

pub fn markdown(diff: &Diff) -> String {
    let section = |title, page, entries| Section {
        title: Line::default().text(title).markdown(),
        page,
        entries,
        shown: Vec::new(),
    };
    let mut sections = vec![section(ATTENTION, String::new(), concerns(diff))];
    let (mut room, mut pages_left_out) = (BUDGET, 0);
    for spec in &diff.specs {
        let mut page = page::markdown(spec).unwrap_or_default();
        if let Some(note) = written_note(spec) {
            page += &format!(
                "
{}
",
                Line::default().text(&note).markdown()
            );
        }
        let size = page.len() + spec.name.len() + SECTION_BYTES;
        match room
            .checked_sub(size)
            .filter(|rest| *rest >= KEPT_FROM_PAGES)
        {
            _ if page.is_empty() => {}
            Some(rest) => room = rest,
            None => {
                page.clear();
                pages_left_out += 1;
            }
        }
        sections.push(section(&spec.name, page, others(spec)));
    }
    let left_out = pages_left_out + fill(&mut sections, room);
    let mut out = format!(
        "## Spec changes\n\n{}\n",
        Line::default().text(&summary(diff)).markdown()
    );
    for (index, section) in sections
        .iter_mut()
        .enumerate()
        .filter(|(_, section)| !section.shown.is_empty() || !section.page.is_empty())
    {
        section.shown.sort();
        let list: String = section
            .shown
            .iter()
            .map(|(_, bullet)| bullet.as_str())
            .collect();
        out += &format!("\n### {}\n\n{}", section.title, section.page);
        if !section.page.is_empty() && !list.is_empty() {
            out += "\n#### Not on the page\n\n";
        }
        out += &if index > 0 && section.shown.len() > MAX_UNFOLDED {
            let changes = counted(section.shown.len(), "change");
            format!("<details><summary>{changes}</summary>\n\n{list}\n</details>\n")
        } else {
            list
        };
    }
    if left_out > 0 {
        let changes = counted(left_out, "more change");
        out +=
            &format!("\n{changes} did not fit in this comment. Run `spec diff` to see them all.\n");
    }
    out
}

/// Takes entries while they fit, and gives the number of the rest.
fn fill(sections: &mut [Section], mut room: usize) -> usize {
    let mut order = Vec::new();
    for (section, Section { entries, .. }) in sections.iter().enumerate() {
        for (index, Entry { change, .. }) in entries.iter().enumerate() {
            let weight = (change.concern.is_none(), change.kind.max(Kind::Scenario));
            order.push((weight, section, index));
        }
    }
    order.sort_unstable();
    for (taken, &(_, section, index)) in order.iter().enumerate() {
        let section = &mut sections[section];
        let bullet = bullet(&section.entries[index]);
        let frame = if section.shown.is_empty() {
            section.title.len() + SECTION_BYTES
        } else {
            0
        };
        let Some(rest) = room.checked_sub(frame + bullet.len()) else {
            return order.len() - taken;
        };
        room = rest;
        section.shown.push((index, bullet));
    }
    0
}

fn bullet(entry: &Entry) -> String {
    let mut line = Line::default();
    line.tag("<b>").text(&entry.label).tag("</b>");
    if !entry.name.is_empty() {
        line.text(": ").runs(&cut(&entry.name));
    }
    line.text(" ").tag("<sub>");
    match entry.change.concern {
        Some(_) => line.text(&entry.full_place()),
        None => line.text(&entry.change.place),
    };
    line.tag("</sub>");
    if !entry.value.is_empty() {
        line.tag("<br>").runs(&cut(&entry.value));
    }
    format!("- {}\n", line.markdown())
}

fn cut(runs: &[(Mark, String)]) -> Vec<(Mark, String)> {
    let mut room = 3 * MAX_RUN_BYTES;
    let mut kept = Vec::new();
    for (mark, text) in runs {
        let end = text.floor_char_boundary(room.min(MAX_RUN_BYTES));
        let more = if end < text.len() { "…" } else { "" };
        kept.push((*mark, format!("{}{more}", &text[..end])));
        room -= end;
        if room < char::MAX.len_utf8() && !more.is_empty() {
            break;
        }
    }
    kept
}
