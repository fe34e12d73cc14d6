//! CONFIRM: the numbered recap, and corrections to it.

use std::sync::LazyLock;

use regex::Regex;

use super::dialogue::{Dialogue, Next, Step};
use super::key::Listed;
use super::propose::{approach_id, approach_stage};
use super::record::Added;
use super::{Choice, Key, Prompt, Purpose, ReadAs, Reply};
use crate::document::{
    Approach, Decision, FactLine, Guard, Marker, Origin, StageRecord, split_label,
};
use crate::language::Words;
use crate::sources::{FROM, GOAL};

const RECAP_HELP: &str = "This is all that the spec will rely on. `yes` confirms it. \
    A number reopens that item, a wrong fact included. \"Topic: answer\" adds a decision, and \
    \"Place: path\", \"Out of scope: ...\" or \"Leave alone: path\" adds a line of that kind.";

pub(super) struct Item {
    pub key: Key,
    /// What the user may call it.
    pub name: String,
    pub line: String,
}

fn decision_item(id: String, decision: &Decision) -> Item {
    let mark = match (decision.origin, decision.meta.get(FROM)) {
        (Origin::Assumed, _) => " (assumed)",
        (Origin::Inferred, Some(GOAL)) => " (inferred from the goal)",
        (Origin::Inferred, _) => " (inferred)",
        _ => "",
    };
    let remarks = decision
        .remarks()
        .filter(|it| it.label != Approach::NOT_CHOSEN);
    // An option's requirement only says its label again, but a draft for typed words is news.
    let has_words = decision.origin == Origin::Typed || decision.remarks().next().is_some();
    let draft = decision.requirement().filter(|_| has_words);
    let below = (remarks.map(|detail| format!("\n{detail}")))
        .chain(draft.map(|text| format!("\nRequirement: {text}")))
        .chain(decision.acceptance().map(|text| format!("\nCheck: {text}")));
    Item {
        key: Key::Topic(id),
        name: decision.topic.clone(),
        line: format!("{decision}{mark}{}", below.collect::<String>()),
    }
}

/// "Leave alone billing" and "imports are out of scope" as the lines that they mean.
fn with_colon(typed: &str) -> Option<String> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        let opening = r"(leave alone|stay within|never add|out of scope) +(?:[-–] +)?(.+)";
        let closing = r"([^:]+?) +(?:is|are) +(out of scope)\.?";
        Regex::new(&format!("(?i)^(?:{opening}|{closing})$")).expect("a valid pattern")
    });
    let parts = LINE.captures(typed)?;
    let (label, words) = (parts.get(1).zip(parts.get(2))).or(parts.get(4).zip(parts.get(3)))?;
    Some(format!("{}: {}", label.as_str(), words.as_str()))
}

impl Dialogue<'_> {
    pub(super) fn recap_items(&self) -> Vec<Item> {
        let mut items = Vec::new();
        for record in &self.log.stages {
            // A revision may reach into other stages, and what it changed there is confirmed here.
            let shown = |item: &Item| {
                record.stage == self.cx.stage || self.memory.has_dealt_with(&item.key.id())
            };
            let decisions = record
                .decisions
                .iter()
                .map(|it| decision_item(it.key(), it));
            let approach = record.approach.iter().map(|approach| Item {
                name: "Approach".to_owned(),
                ..decision_item(approach_id(record.stage), &approach.to_decision())
            });
            items.extend(decisions.chain(approach).filter(shown));
        }
        let Some(record) = self.log.stage(self.cx.stage) else {
            return items;
        };
        let listed = |list: Listed| {
            list.of(record).iter().map(move |entry| {
                let (key, name) = list.key(entry);
                let line = format!("{}: {}", list.label(), entry.text);
                Item { key, name, line }
            })
        };
        items.extend(
            [Listed::Guard, Listed::Excluded, Listed::Open]
                .into_iter()
                .flat_map(listed),
        );
        items.extend(record.fact_lines().map(|(fact, entry)| Item {
            key: Key::Fact(match fact.label == FactLine::FOUND {
                true => entry.text.clone(),
                false => fact.label.clone(),
            }),
            name: fact.label,
            line: entry.text.clone(),
        }));
        items.extend(listed(Listed::Place));
        items
    }

    pub(super) fn recap(&self) -> Prompt {
        let items = self.recap_items().into_iter();
        let (keys, lines): (_, Vec<_>) = items.map(|item| (item.key, item.line)).unzip();
        let (text, reason) = match (lines.is_empty(), self.cx.stage.document()) {
            (true, Some(document)) => (
                format!("Write {document} from what is decided so far?"),
                "Or add a line as \"Topic: answer\".",
            ),
            _ => (
                "Is this right?".to_owned(),
                "Give a number or a topic to change that item.",
            ),
        };
        let mut prompt = Prompt::new(Purpose::Recap(keys), "recap", "Recap", text)
            .because(reason)
            .offering([Choice::new("yes", "Yes, confirm")], true);
        prompt.lines = lines;
        prompt
    }

    /// At the recap a lone number is no stray: it names an item.
    pub(super) fn recap_number(&mut self, typed: &str) -> Reply {
        let number = crate::language::reply::plain(typed)
            .rsplit(' ')
            .next()
            .and_then(|word| word.parse::<usize>().ok());
        self.read_as = number.map(|_| ReadAs::Option).or(self.read_as);
        number.map_or(Reply::NotOnOffer, |number| Reply::Text(number.to_string()))
    }

    pub(super) fn on_recap(&mut self, prompt: Prompt, keys: &[Key], reply: Reply) -> Step {
        match reply {
            // "Yes, but ..." is not yet a yes.
            Reply::Pick(_, Some(words)) => {
                let change = ["but ", "and ", "except "]
                    .iter()
                    .find_map(|opener| words.strip_prefix(opener));
                self.amend(prompt, keys, change.unwrap_or(&words))
            }
            Reply::Pick(..) | Reply::Finish | Reply::Assume => self.confirm(),
            Reply::Text(words) => self.amend(prompt, keys, &words),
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
    fn amend(&mut self, prompt: Prompt, keys: &[Key], typed: &str) -> Step {
        // A second guard or place stands beside the first, and is no correction of it.
        let labelled = with_colon(typed);
        let typed = labelled.as_deref().unwrap_or(typed);
        let (label, words) = split_label(typed);
        let (label, words) = match Guard::parse(typed) {
            Some(_) => (Listed::Guard.label(), typed),
            None => (label, words),
        };
        let added = match words {
            "" => None,
            words => self.add_listed(label, words)?,
        };
        match added {
            Some(Added::Refused(reason)) => return self.again(prompt, reason),
            Some(_) => return Ok(Next::Advance),
            None => {}
        }
        let (naming, rest) = self.setting.phrasebook.replies.amendment(typed);
        let named = self.setting.phrasebook.replies.item_named(naming);
        let key = match named.parse::<usize>() {
            Ok(number) if (1..=keys.len()).contains(&number) => Some(keys[number - 1].clone()),
            Ok(_) => {
                let text = format!("The items run from 1 to {}.", keys.len());
                return self.again(prompt, text);
            }
            Err(_) => self.key_named(naming, &named, rest.is_empty()),
        };
        let Some(key) = key else {
            return self.add_to_recap(typed);
        };
        match self.reopen(&key)? {
            Next::Ask(prompt) if !rest.trim().is_empty() => {
                let reply = match self.setting.phrasebook.replies.read(rest, &prompt.menu()) {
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
    fn key_named(&self, typed: &str, name: &str, in_part: bool) -> Option<Key> {
        let (items, words) = (self.recap_items(), Words::split(name));
        let is_whole =
            |item: &&Item| item.key.id() == typed || (words.count() > 0 && words.is(&item.name));
        let has_part = |item: &&Item| in_part && Words::split(&item.name).find(name).is_some();
        let mut partly = items.iter().filter(has_part);
        let only = partly.next().filter(|_| partly.next().is_none());
        Some(items.iter().find(is_whole).or(only)?.key.clone())
    }

    /// Keeps words that name no item, as a decision or a note.
    fn add_to_recap(&mut self, typed: &str) -> Step {
        let added = match split_label(typed) {
            ("", _) | (_, "") => self.add_line("Note", typed, false)?,
            (topic, answer) => self.add_line(topic, answer, true)?,
        };
        match added {
            Added::Decision(id) if approach_stage(&id).is_none() => self.examine(&id, typed),
            _ => Ok(Next::Advance),
        }
    }

    pub(super) fn confirm(&mut self) -> Step {
        let revising = self.log.marker() == Marker::Confirmed;
        let touched = |record: &StageRecord| {
            record
                .decisions
                .iter()
                .map(Decision::key)
                .chain([approach_id(record.stage)])
                .any(|key| self.memory.has_dealt_with(&key))
        };
        let stages: Vec<_> = self
            .log
            .stages
            .iter()
            .filter(|record| {
                record.stage == self.cx.stage || (record.summary.is_some() && touched(record))
            })
            .map(|record| record.stage)
            .collect();
        for stage in stages {
            let summary = self
                .log
                .stage(stage)
                .filter(|record| !revising || record.summary.is_some())
                .map(|record| self.summary(record));
            self.log.stage_mut(stage).summary = summary;
        }
        let record = self.log.record();
        if revising {
            record.count_revision();
        }
        record.marker = Marker::Confirmed;
        self.setting.sign(&mut record.meta);
        Ok(Next::Confirmed)
    }
}
