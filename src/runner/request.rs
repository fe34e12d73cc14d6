//! What a driver asks of the interview, and which stage and first step that comes to.

use super::MAX_REPLY_BYTES;
use crate::document::{Marker, Stage, Status, split_label};
use crate::error::{Error, Kind, Result, nearest};
use crate::interview::{Input, Key, Via};
use crate::sources::Draft;
use crate::text::shell_word;
use crate::workspace::SpecFile;

/// The fields are the flags of `spec interview`.
#[derive(Default)]
pub struct Request {
    pub name: Option<String>,
    pub goal: Option<String>,
    pub stage: Option<Stage>,
    pub plan: Option<Draft>,
    pub revise: Option<String>,
    pub record: Option<String>,
    pub reply: Option<String>,
    pub expect: Option<String>,
    pub via: Option<Via>,
    /// Takes every recommendation.
    pub assume: bool,
    pub dry_run: bool,
    pub no_commit: bool,
}

/// Where a request starts.
pub(super) struct Start {
    pub stage: Stage,
    revised: Option<Key>,
    /// The stage is confirmed, and nothing in it waits.
    pub is_over: bool,
}

/// Refuses a text that is too long, and takes out the one character that Markdown cannot hold.
pub fn storable(what: &str, text: &str) -> Result<String> {
    if text.len() > MAX_REPLY_BYTES {
        return Err(Error::new(format!(
            "the {what} is longer than the limit of {} KiB, and was not stored",
            MAX_REPLY_BYTES >> 10
        ))
        .hint(
            "Shorten it, for example by leaving out logs, or by naming a file that holds them.",
        ));
    }
    Ok(text.replace('\0', "\u{FFFD}"))
}

impl Request {
    /// Refuses fields that do not go together, and texts that cannot be stored.
    pub(super) fn checked(mut self) -> Result<Self> {
        let (records, revises) = (self.record.is_some(), self.revise.is_some());
        let (replies, plans) = (self.reply.is_some(), self.plan.is_some());
        let rules = [
            (records && (revises || replies), "`record` goes alone"),
            (
                plans && (records || revises),
                "`plan` cannot go with `record` or `revise`",
            ),
            (
                self.expect.is_some() && !replies,
                "`expect` needs a `reply`",
            ),
        ];
        if let Some((_, rule)) = rules.iter().find(|(is_broken, _)| *is_broken) {
            let error = Error::new(*rule).of_kind(Kind::Usage);
            return Err(error.hint("Nothing was changed. Take one step at a time."));
        }
        self.reply = self.reply.map(|it| storable("reply", &it)).transpose()?;
        self.record = self.record.map(|it| storable("line", &it)).transpose()?;
        Ok(self)
    }

    /// `has_reply` says that the reply has not gone to the choice of the spec.
    pub(super) fn start(&self, file: &SpecFile, has_reply: bool) -> Result<Start> {
        require_active(file)?;
        let stages = &file.progress.stages;
        let (stage, revised) = match (&self.revise, &self.record) {
            (Some(name), _) => {
                let (stage, key) = decision_named(file, self.stage, name)?;
                (stage, Some(key))
            }
            (None, Some(_)) => {
                let latest = stages.last().map(|record| record.stage);
                let stage = self.stage.or(file.stage_under_way()).or(latest);
                (stage.unwrap_or(Stage::Goal), None)
            }
            (None, None) => (
                self.stage.or(file.next_stage()).unwrap_or(Stage::Tasks),
                None,
            ),
        };
        let record = file.progress.stage(stage);
        let is_over = file.marker(stage) == Some(Marker::Confirmed)
            && record.is_none_or(|record| record.waiting.is_none());
        let is_between_stages =
            file.stage_under_way().is_none() && self.stage.is_none() && !stages.is_empty();
        if has_reply && revised.is_none() && (is_over || is_between_stages) {
            let error = Error::new("no prompt is waiting, so the reply was not applied");
            return Err(error.of_kind(Kind::NothingWaits).hint(format!(
                "The last stage is confirmed. `spec interview {} --json` starts the next.",
                shell_word(&file.spec.name)
            )));
        }
        Ok(Start {
            stage,
            revised,
            is_over,
        })
    }

    /// The first step, where no plan is given.
    pub(super) fn first<'a>(&'a self, start: &'a Start) -> Result<Input<'a>> {
        match (&start.revised, &self.record) {
            (Some(key), _) => Ok(Input::Revise(key)),
            (None, Some(line)) => recorded(line),
            (None, None) => Ok(Input::Open),
        }
    }
}

fn require_active(file: &SpecFile) -> Result<()> {
    match file.progress.status {
        Status::Active => Ok(()),
        status => Err(
            Error::new(format!("`{}` is closed as {status}", file.spec.name))
                .of_kind(Kind::ClosedSpec)
                .hint(format!(
                    "Reopen it with: spec close {} --undo",
                    shell_word(&file.spec.name)
                )),
        ),
    }
}

fn decision_named(file: &SpecFile, stage: Option<Stage>, name: &str) -> Result<(Stage, Key)> {
    let mut progress = file.progress.clone();
    progress
        .stages
        .retain(|record| stage.is_none_or(|stage| record.stage == stage));
    Key::find(&progress, name).ok_or_else(|| {
        let topics = progress
            .stages
            .iter()
            .flat_map(|record| &record.decisions)
            .map(|decision| decision.topic.as_str());
        let near = nearest(name, topics)
            .map(|near| format!("Did you mean \"{near}\"? "))
            .unwrap_or_default();
        Error::new(format!(
            "`{}` has no decision named \"{name}\"",
            file.spec.name
        ))
        .hint(format!(
            "{near}`spec show {}` lists them.",
            shell_word(&file.spec.name)
        ))
    })
}

fn recorded(line: &str) -> Result<Input<'_>> {
    let line = line.trim();
    let (topic, answer) = match split_label(line) {
        ("", _) => line
            .split_once(':')
            .filter(|(_, rest)| !rest.starts_with("//"))
            .unwrap_or_default(),
        parts => parts,
    };
    if topic.trim_matches([':', '：', ' ']).is_empty() || answer.trim().is_empty() {
        return Err(Error::new("--record needs a topic and an answer")
            .hint("Write it as --record \"Retention: 90 days\"."));
    }
    Ok(Input::Record { topic, answer })
}
