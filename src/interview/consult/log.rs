//! Keeps a model's questions in the file, with why each was asked.
//!
//! The one that waits is in the prompt's comment. Once answered it moves to the comment of its
//! decision, from where `back` and `--revise` ask it again without a model.

use super::Task;
use crate::document::{Comment, Decision, Origin};
use crate::interview::dialogue::Dialogue;
use crate::interview::{Choice, Prompt, Purpose, Tally};

/// How the id of a topic or an approach starts when a model thought of it.
pub(super) const OWN: &str = "model.";

pub(super) const ASKED: &str = "asked";
pub(super) const WHY: &str = "why";
const OFFER: &str = "offer";
const BECAUSE: &str = "because";

/// The keys of a follow-up or an interpretation, on the decision that it was about.
pub(super) const PROBE: &str = "probe";
pub(super) const PROBE_WHY: &str = "probe-why";
pub(super) const READ: &str = "read";

/// What the dialogue remembers of a model.
#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::interview) struct Notebook {
    pub(super) task: Option<Task>,
    /// How many questions it has asked in this stage.
    pub(super) count: usize,
    pub(super) asked: Option<Asked>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Asked {
    pub id: String,
    pub topic: String,
    pub text: String,
    pub why: String,
    /// The reason for the first option. Empty where none is recommended.
    pub because: String,
    /// The options' labels, for a topic that the catalog does not hold.
    pub offers: Vec<String>,
}

pub(super) fn own_id(name: &str) -> String {
    let unnamed = Decision {
        id: None,
        ..Decision::new("", name, "", Origin::Inferred)
    };
    format!("{OWN}{}", unnamed.key())
}

impl Notebook {
    pub fn write(&self, comment: &mut Comment) {
        if let Some(task) = self.task {
            comment.push("model-task", task.to_string());
        }
        if self.count > 0 {
            comment.push("model-count", self.count.to_string());
        }
        if let Some(asked) = &self.asked {
            comment.push("model-id", &asked.id);
            comment.push("model-topic", &asked.topic);
            asked.write(comment);
        }
    }

    pub fn read(comment: &Comment) -> Self {
        let count = comment.get("model-count");
        let names = comment.get("model-id").zip(comment.get("model-topic"));
        Self {
            task: comment.get("model-task").and_then(|task| task.parse().ok()),
            count: count
                .and_then(|count| count.parse::<u16>().ok())
                .map_or(0, usize::from),
            asked: names.and_then(|(id, topic)| Asked::read(id, topic, comment)),
        }
    }
}

impl Asked {
    fn write(&self, comment: &mut Comment) {
        comment.set(ASKED, &self.text);
        comment.set(WHY, &self.why);
        if self.id.starts_with(OWN) {
            for offer in &self.offers {
                comment.push(OFFER, offer);
            }
            if !self.because.is_empty() {
                comment.push(BECAUSE, &self.because);
            }
        }
    }

    fn read(id: &str, topic: &str, comment: &Comment) -> Option<Self> {
        Some(Self {
            id: id.to_owned(),
            topic: topic.to_owned(),
            text: comment.get(ASKED)?.to_owned(),
            why: comment.get(WHY)?.to_owned(),
            because: comment.get(BECAUSE).unwrap_or_default().to_owned(),
            offers: comment.all(OFFER).map(str::to_owned).collect(),
        })
    }

    pub fn prompt(&self, purpose: Purpose, choices: impl IntoIterator<Item = Choice>) -> Prompt {
        let text = format!("{} {}", self.text, self.because);
        Prompt::new(purpose, &self.id, &self.topic, text.trim_end())
            .offering(choices, !self.because.is_empty())
    }
}

impl Dialogue<'_> {
    /// The model's question that stands behind a prompt.
    pub(super) fn asked(&self, prompt: &Prompt) -> Option<&Asked> {
        let asked = self.memory.model.asked.as_ref()?;
        (prompt.purpose == Purpose::Topic && prompt.id == asked.id).then_some(asked)
    }

    /// A model's question without its recommendation.
    pub(in crate::interview) fn asked_text(&self, prompt: &Prompt) -> Option<String> {
        Some(self.asked(prompt)?.text.clone())
    }

    /// Moves the model's question to the line that has just answered it.
    fn file_answered(&mut self) {
        let memory = &mut self.memory;
        let is_answered = |asked: &mut Asked| {
            memory.trail.last() == Some(&asked.id) && !memory.reopen.contains(&asked.id)
        };
        let Some(asked) = memory.model.asked.take_if(is_answered) else {
            return;
        };
        if let Some(decision) = self.decision_mut(&asked.id) {
            return asked.write(&mut decision.meta);
        }
        let record = self.record();
        let mut entries = (record.out_of_scope.iter_mut()).chain(&mut record.open_questions);
        if let Some(entry) = entries.find(|entry| entry.meta.has(&asked.id)) {
            asked.write(&mut entry.meta);
        }
    }

    /// Ends a step, whose next prompt is `next`.
    pub(in crate::interview) fn keep_log(&mut self, next: Option<&Prompt>) {
        self.file_answered();
        if next.is_none_or(|prompt| self.asked(prompt).is_none()) {
            self.memory.model.asked = None;
        }
        if next.is_none() {
            // The reasons were true of the canvas as it then stood.
            for decision in &mut self.record().decisions {
                decision.meta.take(BECAUSE);
            }
        }
    }

    /// A model's own question as it was asked, which then waits again.
    pub(in crate::interview) fn recall(&mut self, id: &str) -> Option<Prompt> {
        self.file_answered();
        let decided = self
            .progress
            .decisions()
            .filter(|decision| decision.id.as_deref() == Some(id))
            .map(|decision| (decision.topic.as_str(), &decision.meta));
        let name = id.strip_prefix(OWN)?.replace('-', " ");
        let passed = (self.progress.stages.iter())
            .flat_map(|record| record.out_of_scope.iter().chain(&record.open_questions))
            .filter(|entry| entry.meta.has(id))
            .map(|entry| {
                let topic = entry.text.strip_suffix(" (skipped)");
                (topic.unwrap_or(&name), &entry.meta)
            });
        let kept = self.memory.model.asked.clone();
        let asked = kept.filter(|asked| asked.id == id).or_else(|| {
            decided
                .chain(passed)
                .find_map(|(topic, meta)| Asked::read(id, &capitalised(topic), meta))
        })?;
        let choices = asked.offers.iter().map(|label| Choice::new("", label));
        let prompt = asked.prompt(Purpose::Topic, choices);
        self.memory.model.asked = Some(asked);
        Some(prompt)
    }

    /// Whether a line written meanwhile answers a question of the model's own.
    pub(in crate::interview) fn is_answered_by_hand(&self, prompt: &Prompt) -> bool {
        let mut decisions = self.progress.decisions();
        prompt.id.starts_with(OWN) && decisions.any(|other| own_id(&other.topic) == prompt.id)
    }

    /// Progress on the model's own topics, which no category of the catalog counts.
    pub(in crate::interview) fn own_tally(&self) -> Option<Tally> {
        let record = self.progress.stage(self.cx.stage)?;
        let decided = record.decisions.iter().map(Decision::key);
        let entries = record.out_of_scope.iter().chain(&record.open_questions);
        let closed: Vec<_> = decided
            .chain(entries.filter_map(|entry| entry.meta.words.first().cloned()))
            .filter(|id| id.starts_with(OWN))
            .collect();
        let waits = (self.memory.model.asked.iter())
            .any(|asked| asked.id.starts_with(OWN) && !closed.contains(&asked.id));
        let total = closed.len() + usize::from(waits);
        (total > 0).then(|| Tally {
            category: "Further topics".to_owned(),
            answered: closed.len(),
            total,
        })
    }
}

pub(super) fn capitalised(name: &str) -> String {
    let mut letters = name.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}
