//! CONFIRM: the numbered recap, and corrections to it.

use super::consult::Task;
use super::dialogue::{Dialogue, Next, Step};
use super::facts::{CORRECTED, DROPPED};
use super::infer::{FROM, GOAL};
use super::note::Brief;
use super::propose::{approach_id, approach_stage};
use super::{Choice, Need, Prompt, Purpose, ReadAs, Reply};
use crate::catalog::Words;
use crate::document::{
    Comment, Decision, Entry, FactLine, Guard, Marker, Origin, StageRecord, split_label,
};

/// What a line of the recap is, as its key's prefix. A decision's or a topic's key has none.
const FACT: &str = "fact:";
const GUARD: &str = "guard:";
const EXCLUDED: &str = "out:";
const OPEN: &str = "open:";

const RECAP_HELP: &str = "This is all that the spec will rely on. `yes` confirms it. \
    A number reopens that item, a wrong fact included, and \"Topic: answer\" adds a decision.";
const CORRECTION_HELP: &str =
    "What you type replaces this line. Decisions that rested on it are then asked again.";

struct Item {
    key: String,
    /// What the user may call it.
    name: String,
    line: String,
}

fn decision_item(key: String, decision: &Decision) -> Item {
    let mark = match (decision.origin, decision.meta.get(FROM)) {
        (Origin::Assumed, _) => " (assumed)",
        (Origin::Inferred, Some(GOAL)) => " (inferred from the goal)",
        (Origin::Inferred, _) => " (inferred)",
        _ => "",
    };
    let details = decision
        .details
        .iter()
        .filter(|detail| detail.label != crate::document::Approach::NOT_CHOSEN)
        .map(|detail| format!("\n{detail}"));
    Item {
        key,
        name: decision.topic.clone(),
        line: format!("{decision}{mark}{}", details.collect::<String>()),
    }
}

impl Dialogue<'_> {
    fn items(&self) -> Vec<Item> {
        let mut items = Vec::new();
        for record in &self.progress.stages {
            // A revision may reach into other stages, and what it changed there is confirmed here.
            let shown =
                |key: &String| record.stage == self.cx.stage || self.memory.trail.contains(key);
            let decisions = record
                .decisions
                .iter()
                .map(|decision| decision_item(decision.key(), decision));
            let approach = record.approach.iter().map(|approach| Item {
                name: "Approach".to_owned(),
                ..decision_item(approach_id(record.stage), &approach.to_decision())
            });
            items.extend(decisions.chain(approach).filter(|item| shown(&item.key)));
        }
        let Some(record) = self.progress.stage(self.cx.stage) else {
            return items;
        };
        for (prefix, label, entries) in [
            (GUARD, "Guard: ", &record.guards),
            (EXCLUDED, "Out of scope: ", &record.out_of_scope),
            (OPEN, "Open: ", &record.open_questions),
            (FACT, "", &record.facts),
        ] {
            items.extend(entries.iter().map(|it| self.entry_item(prefix, label, it)));
        }
        items
    }

    fn entry_item(&self, prefix: &str, label: &str, entry: &Entry) -> Item {
        let name = match split_label(&entry.text) {
            ("", _) => entry.text.as_str(),
            (name, _) => name,
        };
        let id = entry.meta.words.first();
        let (key, name) = match id.and_then(|id| self.cx.catalog.topic(id)) {
            Some((_, topic)) => (topic.id.clone(), topic.name.as_str()),
            None if prefix == FACT => (format!("{prefix}{name}"), name),
            None => (format!("{prefix}{}", entry.text), name),
        };
        Item {
            key,
            name: name.to_owned(),
            line: format!("{label}{}", entry.text),
        }
    }

    pub(super) fn recap(&self) -> Prompt {
        let (about, items) = self
            .items()
            .into_iter()
            .map(|item| (item.key, item.line))
            .unzip();
        let text = "Is this right? Give a number or a topic to change that item.";
        Prompt {
            about,
            items,
            ..Prompt::new(Purpose::Recap, "recap", "Recap", text)
        }
        .offering([Choice::new("yes", "Yes, confirm")], true)
    }

    /// At the recap a lone number is no stray: it names an item.
    pub(super) fn recap_number(&mut self, typed: &str) -> Reply {
        let number = super::reply::plain(typed)
            .rsplit(' ')
            .next()
            .and_then(|word| word.parse::<usize>().ok());
        self.read_as = number.map(|_| ReadAs::Option).or(self.read_as);
        number.map_or(Reply::NotOnOffer, |number| Reply::Text(number.to_string()))
    }

    pub(super) fn on_recap(&mut self, prompt: Prompt, reply: Reply) -> Step {
        match reply {
            // "Yes, but ..." is not yet a yes.
            Reply::Pick(_, Some(words)) => {
                let change = ["but ", "and ", "except "]
                    .iter()
                    .find_map(|opener| words.strip_prefix(opener));
                self.amend(prompt, change.unwrap_or(&words))
            }
            Reply::Pick(..) | Reply::Finish | Reply::Assume => self.confirm(),
            Reply::Text(words) => self.amend(prompt, &words),
            Reply::Decline => Ok(Prompt {
                typing: true,
                ..prompt
            }
            .into()),
            Reply::Research(subject) => self.research(prompt, subject.as_deref()),
            _ => self.again(prompt, RECAP_HELP),
        }
    }

    /// Reopens the item that the words name, or else keeps them as a decision of their own.
    fn amend(&mut self, prompt: Prompt, typed: &str) -> Step {
        let (naming, rest) = self.cx.phrasebook.replies.amendment(typed);
        let named = self.cx.phrasebook.replies.item_named(naming);
        let key = match named.parse::<usize>() {
            Ok(number) if (1..=prompt.about.len()).contains(&number) => {
                Some(prompt.about[number - 1].clone())
            }
            Ok(_) => {
                let text = format!("The items run from 1 to {}.", prompt.about.len());
                return self.again(prompt, text);
            }
            Err(_) => self.key_named(naming, &named, rest.is_empty()),
        };
        let Some(key) = key else {
            return self.add_to_recap(typed);
        };
        match self.reopen(&key)? {
            Next::Ask(prompt) if !rest.trim().is_empty() => {
                let reply = match self.cx.phrasebook.replies.read(rest, &prompt) {
                    Reply::NotOnOffer => Reply::Text(rest.trim().to_owned()),
                    reply => reply,
                };
                self.apply(*prompt, reply)
            }
            next => Ok(next),
        }
    }

    /// The item whose key is `typed`, or whose name is `name`. With `in_part`, a part of just one
    /// item's name will do.
    fn key_named(&self, typed: &str, name: &str, in_part: bool) -> Option<String> {
        let (items, words) = (self.items(), Words::split(name));
        let is_whole =
            |item: &&Item| item.key == typed || (words.count() > 0 && words.is(&item.name));
        let has_part = |item: &&Item| in_part && Words::split(&item.name).find(name).is_some();
        let mut partly = items.iter().filter(has_part);
        let only = partly.next().filter(|_| partly.next().is_none());
        Some(items.iter().find(is_whole).or(only)?.key.clone())
    }

    /// Keeps words that name no item: as a guard, a decision or a note.
    fn add_to_recap(&mut self, typed: &str) -> Step {
        if let Some(guard) = Guard::parse(typed) {
            self.add_guard(&guard, "recap");
            return Ok(Next::Advance);
        }
        let id = match split_label(typed) {
            ("", _) | (_, "") => self.add_line("Note", typed, false)?,
            (topic, answer) => self.add_line(topic, answer, true)?,
        };
        match approach_stage(&id) {
            Some(_) => Ok(Next::Advance),
            None => self.examine(&id, typed),
        }
    }

    /// The prompt for a line that no question stands behind.
    pub(super) fn correction(&self, key: &str) -> Option<Prompt> {
        let in_recap = self.items().into_iter().find(|item| item.key == key);
        let item = in_recap.or_else(|| {
            self.progress
                .decisions()
                .find(|decision| decision.key() == key)
                .map(|decision| decision_item(key.to_owned(), decision))
        })?;
        let text = format!(
            "What should become of \"{}\"? Type what is right instead, or:",
            Brief(&item.line)
        );
        Some(
            Prompt::new(Purpose::Correction, key, &item.name, text).offering(
                [
                    Choice::new("drop", "Drop it"),
                    Choice::new("keep", "Keep it"),
                ],
                false,
            ),
        )
    }

    pub(super) fn on_correction(&mut self, prompt: Prompt, reply: Reply) -> Step {
        let words = match reply {
            Reply::Pick(0, _) => None,
            Reply::Text(words) => {
                self.recorded(&prompt.topic, &words);
                Some(words)
            }
            Reply::Pick(..) | Reply::Skip | Reply::Finish | Reply::Assume => {
                return Ok(Next::Advance);
            }
            Reply::Research(subject) => return self.research(prompt, subject.as_deref()),
            _ => return self.again(prompt, CORRECTION_HELP),
        };
        let before = self.canvas()?;
        let record = self.record();
        if let Some(label) = prompt.id.strip_prefix(FACT) {
            let corrected = Entry::new(
                &format!("{label}: {}", words.as_deref().unwrap_or(DROPPED)),
                Comment::of(&[CORRECTED]),
            );
            record
                .facts
                .iter_mut()
                .filter(|entry| FactLine::parse(&entry.text).label == label)
                .for_each(|entry| *entry = corrected.clone());
        } else if let Some((entries, text)) = entries_of(record, &prompt.id) {
            entries.retain(|entry| entry.text != text);
            let replaced = self.replacement(&prompt.id, words)?;
            if let Some((entries, _)) = entries_of(self.record(), &prompt.id) {
                entries.extend(replaced);
            }
        } else if let Some(words) = words {
            self.settle(Decision::new(
                &prompt.id,
                Some(prompt.topic.as_str())
                    .filter(|topic| !topic.is_empty())
                    .unwrap_or("Note"),
                &words,
                Origin::Typed,
            ))?;
        } else {
            self.retract(&prompt.id);
        }
        self.reopen_dependents(&before, &prompt.id)?;
        Ok(Next::Advance)
    }

    /// The lines that stand for what the user typed in place of an entry.
    fn replacement(&self, key: &str, words: Option<String>) -> Result<Vec<Entry>, Need> {
        let Some(words) = words else {
            return Ok(Vec::new());
        };
        let guards = if key.starts_with(GUARD) && Guard::parse(&words).is_none() {
            self.guards_in(&words)?
        } else {
            Vec::new()
        };
        let texts = if guards.is_empty() {
            vec![words]
        } else {
            guards.iter().map(Guard::to_string).collect()
        };
        Ok(texts
            .iter()
            .map(|text| Entry::new(text, Comment::default()))
            .collect())
    }

    pub(super) fn confirm(&mut self) -> Step {
        if self.defers(Task::Summarise) {
            return Ok(self.recap().into());
        }
        let revising = self.marker() == Marker::Confirmed;
        let touched = |record: &StageRecord| {
            record
                .decisions
                .iter()
                .map(Decision::key)
                .chain([approach_id(record.stage)])
                .any(|key| self.memory.trail.contains(&key))
        };
        let stages: Vec<_> = self
            .progress
            .stages
            .iter()
            .filter(|record| {
                record.stage == self.cx.stage || (record.summary.is_some() && touched(record))
            })
            .map(|record| record.stage)
            .collect();
        for stage in stages {
            let summary = self
                .progress
                .stage(stage)
                .filter(|record| !revising || record.summary.is_some())
                .map(|record| self.summary(record));
            self.progress.stage_mut(stage).summary = summary;
        }
        let record = self.record();
        if revising {
            record.count_revision();
        }
        record.marker = Marker::Confirmed;
        Ok(Next::Confirmed)
    }
}

/// The list that a key points into, and the text of its entry there.
fn entries_of<'r, 'k>(
    record: &'r mut StageRecord,
    key: &'k str,
) -> Option<(&'r mut Vec<Entry>, &'k str)> {
    let lists = [
        (GUARD, &mut record.guards),
        (EXCLUDED, &mut record.out_of_scope),
        (OPEN, &mut record.open_questions),
    ];
    lists
        .into_iter()
        .find_map(|(prefix, entries)| Some((entries, key.strip_prefix(prefix)?)))
}
