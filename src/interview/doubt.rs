//! Where words may be meant for the tool and not as an answer, asks which before it stores them.

use serde::Deserialize;

use super::dialogue::{Dialogue, Step};
use super::{Choice, Prompt, Purpose, Reply};
use crate::language::reply::{Patterns, clauses, is_quoted};
use crate::text::Brief;

/// The contents of `words/remarks.toml`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Remarks {
    #[serde(rename = "format")]
    _format: u32,
    remarks: Patterns,
    questions: Patterns,
    lookups: Patterns,
}

impl Dialogue<'_> {
    /// The request to look something up that the words open with.
    fn lookup_in(&self, words: &str) -> Option<Reply> {
        let first = clauses(words).next()?;
        let reply = self.setting.phrasebook.replies.instruction(&first);
        let is_lookup = || self.setting.phrasebook.remarks.lookups.matches(&first);
        (reply.filter(|reply| matches!(reply, Reply::Research(Some(_)))))
            .or_else(|| is_lookup().then(|| Reply::Research(Some(words.to_owned()))))
    }

    /// The prompt that asks what was meant, if `reply` would store words that may be no answer.
    pub(super) fn doubt(&self, prompt: &Prompt, reply: &Reply, typed: &str) -> Option<Prompt> {
        let (Reply::Text(words) | Reply::Other(Some(words))) = reply else {
            return None;
        };
        let Remarks {
            remarks, questions, ..
        } = &self.setting.phrasebook.remarks;
        let is_asking = words.ends_with(['?', '？', '؟'])
            || words.starts_with('¿')
            || clauses(words)
                .next()
                .is_some_and(|it| questions.matches(&it));
        let is_remark = || clauses(words).any(|clause| remarks.matches(&clause));
        let is_doubtful = match prompt.purpose {
            _ if is_quoted(typed) => false,
            Purpose::Place | Purpose::Doubt { .. } => false,
            // The user's own lines are questions.
            Purpose::Agenda => is_remark() || self.lookup_in(words).is_some(),
            _ => is_asking || is_remark() || self.lookup_in(words).is_some(),
        };
        let purpose = Purpose::Doubt {
            words: words.clone(),
            at: Box::new(prompt.clone()),
        };
        let text = format!(
            "Is \"{}\" your answer, or is it meant for me?",
            Brief(words)
        );
        let choices = [
            Choice::new("tool", "It is meant for you: do not record it"),
            Choice::new("answer", "It is my answer: record it"),
        ];
        is_doubtful
            .then(|| Prompt::new(purpose, &prompt.id, &prompt.topic, text).offering(choices, false))
    }

    pub(super) fn on_doubt(&mut self, at: Prompt, words: String, reply: Reply) -> Step {
        let meant = match reply {
            Reply::Pick(1, _) => Reply::Text(words.clone()),
            Reply::Pick(..) | Reply::Clarify => self.lookup_in(&words).unwrap_or(Reply::Clarify),
            Reply::Text(_) | Reply::Research(_) | Reply::Assume => reply,
            _ => return Ok(at.into()),
        };
        self.flag_for_planner(&at, &meant, &words);
        self.apply(at, meant)
    }
}
