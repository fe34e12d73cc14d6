//! One consultation: a request, a bounded number of searches, and at most one repair.
//!
//! The loop is replayed from its start each time that a need has been met, and so holds no state.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::brief::{self, Briefing};
use super::rules::{Review, clean};
use super::{Consult, Counsel, Task};
use crate::document::Stage;
use crate::interview::dialogue::Dialogue;
use crate::interview::note::Brief;
use crate::interview::research::describe;
use crate::interview::{Need, Note};
use crate::templates::Templates;

const RESEARCH_ROUNDS: usize = 2;
const SEARCHES_A_ROUND: usize = 4;
const MAX_SEARCH_CHARS: usize = 80;

/// How much of a rejected reply is shown to the model again.
const MAX_ECHO_CHARS: usize = 2000;

enum Fault {
    /// The reply is not the JSON that was asked for.
    Unreadable(String),
    Broken(Vec<String>),
}

impl Task {
    /// The instructions, and the schema of the reply. A repository's `.spec/` cannot replace them,
    /// since they may go to a program that acts on what it reads.
    ///
    /// A schema's `maxLength` is one above the rule's, so that a text that a server cut is rejected.
    fn prompt(self) -> Option<(String, Value)> {
        let file = |name: &str| {
            let source = Templates::default().file(&format!("prompts/{name}"));
            source.ok().map(|source| source.text)
        };
        let shape = if self == Self::Reword {
            Self::Ask
        } else {
            self
        };
        let schema: Value = serde_json::from_str(&file(&format!("{shape}.json"))?).ok()?;
        let (shared, own) = (file("interviewer.md")?, file(&format!("{self}.md"))?);
        Some((format!("{shared}\n{own}\n{schema}"), schema))
    }
}

impl Dialogue<'_> {
    /// The model's reply as `check` takes it, or None where the catalog must stand in.
    pub(super) fn exchange<R: DeserializeOwned, T>(
        &mut self,
        task: Task,
        mut briefing: Briefing,
        check: impl Fn(R, &mut Review) -> T,
    ) -> Result<Option<T>, Need> {
        let (Some(counsel), Some((instructions, schema))) = (self.counsel(), task.prompt()) else {
            return Ok(None);
        };
        let may_search = task != Task::Summarise && self.cx.stage != Stage::Idea;
        let mut rounds_left = if may_search { RESEARCH_ROUNDS } else { 0 };
        let mut repaired = false;
        loop {
            briefing.set("research_rounds_left", rounds_left);
            let message = fitted(&briefing, &instructions, counsel)?;
            let Some(text) = counsel.replies.get(&message) else {
                return Err(Need::Model(Consult::Ask {
                    instructions,
                    message,
                    schema,
                }));
            };
            let fault = match object_in(text) {
                Err(fault) => fault,
                Ok(reply) if reply["action"] == "research" => match searches(&reply, rounds_left) {
                    Err(fault) => fault,
                    Ok(searches) => {
                        rounds_left -= 1;
                        briefing.extend("findings", self.findings(&searches)?);
                        briefing.set("rejected", Value::Null);
                        continue;
                    }
                },
                Ok(reply) => match self.judge(reply, &check)? {
                    Ok(accepted) => return Ok(Some(accepted)),
                    Err(fault) => fault,
                },
            };
            let faults = match fault {
                Fault::Unreadable(cause) if repaired => {
                    return Err(Need::Model(Consult::Dismiss(format!("twice, {cause}"))));
                }
                Fault::Broken(faults) if repaired => return self.overrule(message, &faults),
                Fault::Unreadable(cause) => vec![cause],
                Fault::Broken(faults) => faults,
            };
            repaired = true;
            let echo = brief::cut(text, MAX_ECHO_CHARS);
            briefing.set("rejected", json!({"reply": echo, "faults": faults}));
        }
    }

    fn judge<R: DeserializeOwned, T>(
        &self,
        reply: Value,
        check: impl Fn(R, &mut Review) -> T,
    ) -> Result<Result<T, Fault>, Need> {
        let reply = match serde_json::from_value(reply) {
            Ok(reply) => reply,
            Err(cause) => {
                let cause = clean(&cause.to_string());
                let cause = format!("the reply did not fit the schema ({})", Brief(&cause));
                return Ok(Err(Fault::Unreadable(cause)));
            }
        };
        let mut review = Review::default();
        let accepted = check(reply, &mut review);
        let faults = self.conclude_review(review)?;
        Ok(match faults.is_empty() {
            true => Ok(accepted),
            false => Err(Fault::Broken(faults)),
        })
    }

    fn overrule<T>(&mut self, message: String, faults: &[String]) -> Result<Option<T>, Need> {
        let fault = faults.first().cloned().unwrap_or_default();
        if !(self.counsel()).is_some_and(|counsel| counsel.overruled.contains(&message)) {
            return Err(Need::Model(Consult::Overrule { message, fault }));
        }
        self.say(format!(
            "The model's reply was set aside, and the catalog stands in: {fault}."
        ));
        Ok(None)
    }

    /// Runs the model's searches. The user sees what it looked at.
    fn findings(&mut self, searches: &[Vec<String>]) -> Result<Vec<Value>, Need> {
        let usages = self.cx.knowledge.usages(searches)?;
        let (mut shown, mut findings) = (Vec::new(), Vec::new());
        for (terms, usage) in searches.iter().zip(usages) {
            let best = usage.best.first().map(|place| place.at.clone());
            shown.push((format!("Looked for {}", terms.concat()), describe(usage, 1)));
            findings.push(json!({
                "search": terms.concat(),
                "found": describe(usage, usage.best.len()),
                "code": self.code_at(best.into_iter().collect())?,
            }));
        }
        self.notes.push(Note::Findings(shown));
        Ok(findings)
    }
}

fn fitted(briefing: &Briefing, instructions: &str, counsel: &Counsel) -> Result<String, Need> {
    let limit = counsel.max_request_bytes;
    let message = briefing.within(limit.saturating_sub(instructions.len()));
    message.ok_or_else(|| {
        Need::Model(Consult::Dismiss(format!(
            "the request does not fit in {limit} bytes (the limit is `max_request_bytes` under [model])"
        )))
    })
}

/// The reply's object. A program that no schema binds tends to put a fence or a sentence around it.
fn object_in(text: &str) -> Result<Value, Fault> {
    let text = text.rsplit("</think>").next().unwrap_or(text);
    let object = text.find('{').and_then(|start| {
        let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter();
        values.next()?.ok()
    });
    let mut object = object.ok_or(Fault::Unreadable("the reply was not JSON".to_owned()))?;
    drop_nulls(&mut object);
    Ok(object)
}

/// A null stands for a field that is left empty.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, value| !value.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

fn searches(reply: &Value, rounds_left: usize) -> Result<Vec<Vec<String>>, Fault> {
    let given = reply["searches"].as_array().into_iter().flatten();
    let searches: Vec<_> = given
        .filter_map(Value::as_str)
        .map(clean)
        .filter(|term| term.contains(char::is_alphanumeric))
        .filter(|term| term.chars().count() <= MAX_SEARCH_CHARS)
        .take(SEARCHES_A_ROUND)
        .map(|term| vec![term])
        .collect();
    let fault = match (rounds_left, searches.is_empty()) {
        (0, _) => "no round of research is left",
        (_, true) => "research needs a name or a short phrase in `searches`",
        _ => return Ok(searches),
    };
    Err(Fault::Broken(vec![fault.to_owned()]))
}
