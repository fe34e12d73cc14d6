//! The `interview` tool. Where the client has forms, each prompt goes straight to the user.
//!
//! Forms follow one another while the user takes the recommendations. After any other answer, and
//! when a phase ends, the agent gets the result, so that it can replan before the next prompt.

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ElicitRequest, ElicitRequestParams, ElicitResult,
    InputRequest, InputRequiredResult, ProtocolVersion,
};
use rmcp::service::RequestContext;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::form::{self, Dialect, Keys};
use super::{Answer, Settings, arguments, in_project, json_text};
use crate::document::{Phase, Stage};
use crate::error::{Error, Kind, Result};
use crate::interview::Via;
use crate::runner::{self, CommitReport, Request, StepReport};
use crate::sources::Draft;

/// Clients give up on a call that asks for input about ten times.
const MAX_FORMS: usize = 8;

/// The name of the one form in a request for input.
const FORM: &str = "answer";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Args {
    name: Option<String>,
    goal: Option<String>,
    stage: Option<String>,
    plan: Option<Value>,
    reply: Option<String>,
    expect: Option<String>,
    revise: Option<String>,
    record: Option<String>,
    no_commit: bool,
}

impl Args {
    fn request(self) -> Result<Request> {
        let plan = self.plan.map(|plan| Draft::parse(&json_text(plan)));
        Ok(Request {
            name: self.name,
            goal: self.goal,
            stage: self.stage.as_deref().map(stage).transpose()?,
            plan: plan.transpose()?,
            reply: self.reply,
            expect: self.expect,
            revise: self.revise,
            record: self.record,
            no_commit: self.no_commit,
            via: Some(Via::Agent),
            ..Request::default()
        })
    }
}

fn stage(name: &str) -> Result<Stage> {
    name.parse().map_err(|_| {
        Error::new(format!("there is no stage named `{name}`"))
            .hint("The stages are goal, research, requirements, design, tasks and idea.")
    })
}

/// What one call has done so far, for its result.
#[derive(Default, Deserialize, Serialize)]
struct Earlier {
    answers: Vec<Value>,
    notes: Vec<String>,
    commit: Option<CommitReport>,
    warnings: Vec<String>,
}

/// A form that is with the user. The current protocol hands this to the client and gets it back
/// unchecked, so it holds nothing that the tool's arguments could not ask for as well.
#[derive(Deserialize, Serialize)]
struct Asked {
    name: Option<String>,
    stage: Option<String>,
    phase: String,
    topic: String,
    token: String,
    keys: Keys,
    earlier: Earlier,
}

/// The token of the prompt whose form last came back with no answer. Where there are forms, the
/// agent may reply to that prompt and to no other.
#[derive(Default)]
pub struct Declined(Mutex<Option<String>>);

impl Declined {
    fn token(&self) -> MutexGuard<'_, Option<String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Holds a request to what the agent may do while the user can be asked directly.
    fn limit(&self, mut request: Request) -> Result<Request> {
        request.via = Some(Via::AgentBesideForms);
        if request.reply.is_none() {
            return Ok(request);
        }
        let is_meant = |token: &String| request.expect.as_ref().is_none_or(|it| it == token);
        let token = self.token().clone().filter(is_meant).ok_or_else(|| {
            Error::new("the user answers this prompt in a form, so `reply` was not applied")
                .of_kind(Kind::Usage)
                .hint("Nothing was changed. Call again without `reply` and `expect`.")
        })?;
        request.expect = Some(token);
        Ok(request)
    }
}

/// The call's result, or a form to show first.
type Next = ControlFlow<Answer, (ElicitRequestParams, Asked)>;

struct Call<'a> {
    settings: &'a Settings,
    declined: &'a Declined,
    name: Option<String>,
    no_commit: bool,
    dialect: Option<Dialect>,
}

pub async fn call(
    settings: &Settings,
    declined: &Declined,
    params: CallToolRequestParams,
    context: &RequestContext<RoleServer>,
) -> Result<CallToolResponse> {
    let args: Args = arguments(params.arguments.unwrap_or_default())?;
    let version = context.protocol_version().unwrap_or_default();
    let call = Call {
        settings,
        declined,
        name: args.name.clone(),
        no_commit: args.no_commit || settings.no_commit,
        dialect: dialect(context, &version).filter(|_| !settings.no_forms),
    };
    // A call that brings a form back repeats the arguments, which have been applied already.
    let mut next = match params.request_state {
        Some(state) => {
            let asked = serde_json::from_str(&state).map_err(|_| {
                Error::new("the request's state is not one that this server gave")
                    .hint("Nothing was changed. Call the tool again without it.")
            })?;
            let filled = params.input_responses.unwrap_or_default().remove(FORM);
            let filled = filled.and_then(|filled| serde_json::from_value(filled).ok());
            call.take(asked, filled).await?
        }
        None => {
            let mut earlier = Earlier::default();
            let request = match call.dialect {
                Some(_) => declined.limit(args.request()?)?,
                None => args.request()?,
            };
            let report = call.advance(request, &mut earlier).await?;
            call.ask(report, earlier)?
        }
    };
    loop {
        let (form, asked) = match next {
            Break(answer) => return Ok(answer.into()),
            Continue(pending) => pending,
        };
        if version >= ProtocolVersion::V_2026_07_28 {
            let form = InputRequest::Elicitation(ElicitRequest::new(form));
            let (forms, state) = ([(FORM.to_owned(), form)].into(), json!(asked).to_string());
            return Ok(InputRequiredResult::new(Some(forms), Some(state)).into());
        }
        // A client may have given the call up by now. An answer that comes is saved all the same.
        let filled = context.peer.create_elicitation(form).await;
        next = call.take(asked, filled.ok()).await?;
        if context.ct.is_cancelled() {
            return Err(Error::new("the call was cancelled"));
        }
    }
}

fn dialect(context: &RequestContext<RoleServer>, version: &ProtocolVersion) -> Option<Dialect> {
    let modes = context.client_capabilities()?.elicitation?;
    // A client that names no mode has forms.
    let has_forms = modes.form.is_some() || modes.url.is_none();
    has_forms.then_some(match *version >= ProtocolVersion::V_2025_11_25 {
        true => Dialect::Titled,
        false => Dialect::Plain,
    })
}

impl Call<'_> {
    async fn advance(&self, mut request: Request, earlier: &mut Earlier) -> Result<StepReport> {
        request.no_commit = self.no_commit;
        let (report, warnings) = in_project(self.settings, move |project| {
            runner::advance(project, request, None, &|_, work| work())
        })
        .await?;
        earlier.warnings = warnings;
        Ok(report)
    }

    /// Puts the waiting prompt in a form, if there is one and the client can show it.
    fn ask(&self, report: StepReport, mut earlier: Earlier) -> Result<Next> {
        let (Some(dialect), Some(prompt)) = (self.dialect, &report.prompt) else {
            return self.finish(report, earlier, None);
        };
        if report.is_commit_refused() {
            return self.finish(report, earlier, None);
        }
        let form = form::build(prompt, &report.notes, dialect)?;
        *self.declined.token() = None;
        earlier.notes.extend(report.notes);
        earlier.commit = report.commit.or(earlier.commit);
        let asked = Asked {
            stage: report.spec.is_some().then(|| report.stage.to_string()),
            name: self.name.clone().or(report.spec),
            phase: report.phase.to_string(),
            topic: prompt.topic.clone(),
            token: prompt.token.clone(),
            keys: Keys::of(prompt),
            earlier,
        };
        Ok(Continue((form, asked)))
    }

    /// Applies a form that came back. None is one that the client failed to show.
    async fn take(&self, asked: Asked, result: Option<ElicitResult>) -> Result<Next> {
        let mut earlier = asked.earlier;
        let mut request = Request {
            name: asked.name,
            stage: asked.stage.as_deref().map(stage).transpose()?,
            ..Request::default()
        };
        let result = result.ok_or_else(|| "The form could not be shown".to_owned());
        let filled = match result.and_then(|result| asked.keys.read(result)) {
            Ok(filled) => filled,
            Err(why) => {
                let mut report = self.advance(request, &mut earlier).await?;
                report.notes.retain(|note| !earlier.notes.contains(note));
                *self.declined.token() = report.prompt.as_ref().map(|it| it.token.clone());
                return self.finish(report, earlier, Some(&why));
            }
        };
        request.reply = Some(filled.reply.clone());
        request.expect = Some(asked.token);
        request.via = Some(Via::Form);
        let report = self.advance(request, &mut earlier).await;
        let unsaved = format!("The user's answer in the form was: {}", filled.reply);
        let report = report.map_err(|error| error.with_note(&unsaved))?;
        let answer = json!({"topic": asked.topic, "reply": filled.reply});
        earlier.answers.push(answer);

        // The agent has nothing to add between the approach and the recap.
        let goes_on = report.phase.to_string() == asked.phase || report.phase == Phase::Confirm;
        if filled.is_expected && goes_on && earlier.answers.len() < MAX_FORMS {
            return self.ask(report, earlier);
        }
        self.finish(report, earlier, None)
    }

    /// `unanswered` says why the last form was no answer.
    fn finish(
        &self,
        mut report: StepReport,
        earlier: Earlier,
        unanswered: Option<&str>,
    ) -> Result<Next> {
        report.notes.splice(..0, earlier.notes);
        report.commit = report.commit.or(earlier.commit);
        let mut answer = Answer::new(&report)?.warn(earlier.warnings);
        if self.dialect.is_some() {
            let next = match (unanswered, &report.prompt) {
                (Some(why), _) => format!(
                    "{why}, so nothing was saved for this prompt. Show it to the user yourself, \
                     and send what they say as `reply`."
                ),
                (None, Some(_)) => "Do not ask this prompt yourself. Call again with `name`, and \
                    the user gets it in a form. Add a `plan` if their answers or the \
                    `suggestions` change the picture. If they asked something, answer that first."
                    .to_owned(),
                (None, None) => "Give the user the `notes` and the `file`.".to_owned(),
            };
            answer.body["form"] = json!({"answers": earlier.answers, "next": next});
        }
        Ok(Break(answer))
    }
}
