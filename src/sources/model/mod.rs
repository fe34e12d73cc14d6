//! A model as a source: it reads the code for a few rounds, and ends in a plan.
//!
//! Each request stands alone, since a back end keeps no conversation. The model can only read, and
//! only through a [`Reader`]; its plan passes the same validator as an agent's.

mod briefing;
mod look;
mod message;
mod reply;
mod sketch;

use std::collections::HashMap;

use serde_json::{Value, json};

pub use briefing::Briefing;
use look::{Look, Reading};
use message::{Message, Weight};
use reply::{Action, Reply};
use sketch::Sketch;

use crate::codebase::Reader;
use crate::config;
use crate::document::Stage;
use crate::model::{Failure, Model, Request};
use crate::plan::Plan;
use crate::templates::Templates;

/// With the plan and one repair, that makes six requests at most.
const FIRST_ROUNDS: usize = 4;
const LATER_ROUNDS: usize = 2;
const LOOKS_A_ROUND: usize = 16;
const MAX_FINDINGS: usize = 40;

/// The sizes of a request where the user has set none: about 45,000 and 7,000 tokens.
const LARGE_REQUEST_BYTES: usize = 160_000;
const SMALL_REQUEST_BYTES: usize = 24_000;

/// Below this, the advice on method would crowd out the code.
const ROOM_FOR_METHOD: usize = 16_000;

/// Shows a label while it runs some slow work.
type Busy<'a> = &'a dyn Fn(&str, &mut dyn FnMut());

/// A model, and what it has read in this run.
pub struct Planner {
    model: Model,
    max_questions: usize,
    max_bytes: usize,
    /// The oldest first.
    readings: Vec<Reading>,
}

/// A checked plan, and the lines to show the user before it goes on.
pub struct Advice {
    pub plan: Plan,
    pub said: Vec<String>,
}

/// How far one consultation has come.
struct Consultation {
    sketch: Sketch,
    findings: Vec<String>,
    rounds_left: usize,
    /// What was wrong with the last reply.
    faults: Option<String>,
}

impl Planner {
    pub fn new(model: Model, settings: &config::Model) -> Self {
        let max_bytes = match settings.max_request_bytes {
            // Ollama sets the whole context aside in the user's own memory.
            0 if model.name().starts_with("ollama:") => SMALL_REQUEST_BYTES,
            0 => LARGE_REQUEST_BYTES,
            bytes => bytes,
        };
        Self {
            model,
            max_questions: settings.max_questions,
            max_bytes,
            readings: Vec::new(),
        }
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Reads, plans, and gets one repair. An error says why the model is of no use.
    pub fn consult(
        &mut self,
        briefing: &Briefing,
        reader: &Reader,
        busy: Busy,
    ) -> Result<Advice, String> {
        let opening = briefing.opening(reader);
        let mut state = Consultation {
            sketch: Sketch::of(briefing, self.max_questions),
            findings: briefing.unasked.findings.clone(),
            rounds_left: match briefing.stage {
                Stage::Idea => 0,
                _ if briefing.is_first => FIRST_ROUNDS,
                _ => LATER_ROUNDS,
            },
            faults: None,
        };
        let mut doing = format!("Asking {}", self.model.name());
        let (mut said, mut is_repair) = (None, false);
        loop {
            let mut text = Ok(String::new());
            busy(&format!("{doing} (Ctrl-C pauses)"), &mut || {
                text = self.ask(&opening, &state)
            });
            let mut reply = Reply::read(&text?);
            if let Ok(reply) = &mut reply {
                state.note(reply.findings());
                said = reply.sentence().or(said);
            }
            let checked = match reply {
                Ok(reply) if reply.action == Action::Read => match state.allow(&reply.read) {
                    Ok(looks) => {
                        doing = format!("{} reads {}", self.model.name(), look::summary(looks));
                        self.read(looks, reader);
                        continue;
                    }
                    Err(fault) => Err(fault),
                },
                Ok(reply) => {
                    state.sketch.amend(reply);
                    state.sketch.check(reader, briefing.progress)
                }
                Err(fault) => Err(fault),
            };
            let mut left_out = None;
            let mut plan = match checked {
                Ok(plan) => plan,
                Err(faults) if is_repair => {
                    let sound = state.sketch.salvage(reader, briefing.progress);
                    let (plan, lost) = sound.ok_or_else(|| format!("twice, {}", gist(&faults)))?;
                    left_out = Some(format!(
                        "Left out of the model's plan, for failing the checks: {lost}."
                    ));
                    plan
                }
                Err(faults) => {
                    (state.faults, is_repair) = (Some(faults), true);
                    doing = format!("{} mends its reply", self.model.name());
                    continue;
                }
            };
            plan.findings = Some(state.findings);
            plan.unreached = state.sketch.unreached();
            let unfound = reply::false_places(said.as_deref().unwrap_or_default(), reader);
            let doubt = (!unfound.is_empty()).then(|| {
                format!(
                    "Do not rely on that: the project has no {}.",
                    unfound.join(" or ")
                )
            });
            let said = said.into_iter().chain(doubt).chain(left_out).collect();
            return Ok(Advice { plan, said });
        }
    }

    fn read(&mut self, looks: &[Look], reader: &Reader) {
        self.readings.retain(|it| !looks.contains(&it.look));
        self.readings.iter_mut().for_each(|it| it.is_fresh = false);
        self.readings.extend(looks.iter().map(|it| it.take(reader)));
    }

    /// A server that turns a large request down gets small ones from then on.
    fn ask(&mut self, opening: &Message, state: &Consultation) -> Result<String, String> {
        let instructions = instructions(self.max_bytes);
        let room = self.max_bytes.saturating_sub(instructions.len());
        let message = state.message(opening, room).within(room, &self.readings);
        let message = message.ok_or_else(|| {
            let limit = self.max_bytes;
            format!("the request does not fit in {limit} bytes (the limit is `max_request_bytes` under [model])")
        })?;
        let request = Request {
            instructions: &instructions,
            message: &message,
            schema: &schema(state.rounds_left > 0),
        };
        let is_large = instructions.len() + message.len() > SMALL_REQUEST_BYTES;
        match self.model.ask(request) {
            Err(Failure::Status {
                code: 400 | 413, ..
            }) if is_large => {
                self.max_bytes = SMALL_REQUEST_BYTES;
                self.ask(opening, state)
            }
            reply => reply.map_err(|failure| failure.to_string()),
        }
    }
}

impl Consultation {
    fn note(&mut self, findings: Vec<String>) {
        self.findings.retain(|known| !findings.contains(known));
        self.findings.extend(findings);
        self.findings
            .drain(..self.findings.len().saturating_sub(MAX_FINDINGS));
    }

    /// Spends a round on as many of the looks as it holds.
    fn allow<'l>(&mut self, looks: &'l [Look]) -> Result<&'l [Look], String> {
        match self.rounds_left {
            0 => Err("it asked to read when no round of reading was left".to_owned()),
            _ if looks.is_empty() => {
                Err("it asked to read, and named nothing in `read`".to_owned())
            }
            _ => {
                (self.rounds_left, self.faults) = (self.rounds_left - 1, None);
                Ok(&looks[..looks.len().min(LOOKS_A_ROUND)])
            }
        }
    }

    fn message(&self, opening: &Message, room: usize) -> Message {
        let mut message = opening.clone();
        message.add("Your findings", Weight::Vital, [self.findings.join("\n")]);
        message.add("The plan so far", Weight::Useful, self.sketch.rows());
        message.add(
            "Faults in your last reply, to mend",
            Weight::Vital,
            self.faults.clone(),
        );
        let reading = match self.rounds_left {
            0 => "You can read no more: plan now.".to_owned(),
            rounds => format!(
                "Rounds of reading left: {rounds}, of up to {LOOKS_A_ROUND} looks each. \
                 A request holds about {} lines of code.",
                room / 60
            ),
        };
        let questions = self.sketch.max_questions();
        message.close(format!(
            "{reading} Questions left to ask: at most {questions}."
        ));
        message
    }
}

/// A repository's `.spec/` cannot replace a prompt, since it may go to a program that acts on it.
fn prompt(name: &str) -> String {
    let source = Templates::default().file(&format!("prompts/{name}"));
    source.map(|it| it.text.into_owned()).unwrap_or_default()
}

fn instructions(max_bytes: usize) -> String {
    match max_bytes < ROOM_FOR_METHOD {
        true => prompt("planner.md"),
        false => format!("{}\n{}", prompt("planner.md"), prompt("method.md")),
    }
}

fn subject(stage: Stage) -> Option<String> {
    let mut all: HashMap<String, toml::Value> = toml::from_str(&prompt("stages.toml")).ok()?;
    all.remove(&stage.to_string())?.try_into().ok()
}

fn schema(may_read: bool) -> Value {
    let mut schema: Value = serde_json::from_str(&prompt("reply.json")).unwrap_or_default();
    if !may_read {
        schema["properties"]["action"]["enum"] = json!(["plan", "conclude"]);
    }
    schema
}

/// The start of a list of faults, as one line for a warning.
fn gist(faults: &str) -> String {
    reply::line(&faults.lines().take(2).collect::<Vec<_>>().join(" "), 200)
}
