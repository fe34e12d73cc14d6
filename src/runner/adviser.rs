//! Meets the interview's need for a model, and does without one that fails.

use super::{Busy, Session};
use crate::codebase::{Evidence, redact};
use crate::interview::{Consult, Counsel, counted};
use crate::model::{Model, Request};
use crate::workspace::Project;

/// A model is given up once this many of its replies have been overruled in a run.
const MAX_OVERRULED: usize = 3;

/// The lines that an excerpt holds above and below its place.
const ABOVE: usize = 3;
const BELOW: usize = 8;
const MAX_LINE_CHARS: usize = 160;

impl Session<'_> {
    /// Lets a model lead the interview. Nothing is sent until a step needs it.
    pub fn consult(&mut self, model: Model) {
        let settings = &self.project.config.model;
        self.background.knowledge.counsel = Some(Counsel {
            max_questions: settings.max_questions,
            max_request_bytes: settings.max_request_bytes,
            ..Counsel::default()
        });
        self.background.model = Some(model);
    }

    /// What the model has cost in this run, if it answered at all.
    pub fn spending(&self) -> Option<String> {
        let model = self.background.model.as_ref()?;
        let usage = model.usage();
        let tokens = usage
            .tokens
            .map(|tokens| format!(", {} tokens in and {} out", tokens.input, tokens.output));
        let requests = counted(usize::try_from(usage.requests).ok()?, "request");
        (usage.requests > 0).then(|| {
            format!(
                "Used {}: {requests}{}.",
                model.name(),
                tokens.unwrap_or_default()
            )
        })
    }
}

/// An error is the warning with which the model is given up.
pub(super) fn meet(
    need: Consult,
    (model, counsel): (&mut Model, &mut Counsel),
    project: &Project,
    busy: Busy,
) -> Result<(), String> {
    let met = match need {
        Consult::Ask {
            instructions,
            message,
            schema,
        } => {
            let request = Request {
                instructions: &instructions,
                message: &message,
                schema: &schema,
            };
            let mut reply = Ok(String::new());
            let label = format!("Asking {} (Ctrl-C pauses)", model.name());
            busy(&label, &mut || reply = model.ask(request));
            let kept = reply.map(|text| drop(counsel.replies.insert(message, text)));
            kept.map_err(|failure| failure.to_string())
        }
        Consult::Excerpts(places) => {
            for place in places {
                let lines = excerpt(project, &place);
                counsel.excerpts.insert(place, lines);
            }
            Ok(())
        }
        Consult::Overrule { message, fault } => {
            counsel.overruled.insert(message);
            match counsel.overruled.len() < MAX_OVERRULED {
                true => Ok(()),
                false => Err(format!("it keeps breaking the rules ({fault})")),
            }
        }
        Consult::Dismiss(cause) => Err(cause),
    };
    met.map_err(|cause| {
        let name = model.name();
        format!("{name} failed: {cause}. The interview goes on from the catalog")
    })
}

/// The numbered lines around a place. A file that is not text has a first line, and nothing to quote.
fn excerpt(project: &Project, place: &Evidence) -> Option<String> {
    let path = project.locate(&place.path).ok().filter(|it| it.exists())?;
    let read = path.is_file().then(|| project.read(&place.path).ok()?);
    let text = read.flatten().map(|(text, _)| text).unwrap_or_default();
    if !(1..=text.lines().count().max(1)).contains(&place.line) {
        return None;
    }
    // A secret of several lines is known only by its whole, which may start above the excerpt.
    let filtered = redact(&text);
    let near = (1..)
        .zip(text.lines())
        .skip(place.line.saturating_sub(ABOVE + 1));
    let lines = near
        .take_while(|(number, _)| *number <= place.line + BELOW)
        .filter(|(_, line)| !line.trim().is_empty())
        .map(|(number, line)| (number, redact(line.trim_end())))
        .filter(|(_, line)| filtered.contains(line.trim()))
        .map(|(number, line)| {
            let line: String = line.chars().take(MAX_LINE_CHARS).collect();
            format!("{number}| {line}")
        });
    Some(lines.collect::<Vec<_>>().join("\n"))
}
