//! The ways in: a request goes in, and where it left the interview comes out.

use super::conversation::{Audience, Conversation};
use super::opening::Opening;
use super::request::Start;
use super::{Books, Busy, Outcome, Request, Session, Settings, StepReport};
use crate::config::CommitPolicy;
use crate::document::{Phase, Stage};
use crate::error::{Error, Kind, Result};
use crate::git::Repo;
use crate::interview::{Input, Note};
use crate::model::Model;
use crate::sources::Line;
use crate::workspace::{Project, Spec, SpecFile, is_path};

/// Where a run stopped.
pub struct Ending {
    /// None while the spec is still being chosen.
    pub spec: Option<Spec>,
    /// None until the spec has a goal.
    pub file: Option<SpecFile>,
    pub stage: Stage,
    pub phase: Phase,
    /// Every step in one: all the notes, and the latest of the rest.
    pub total: Outcome,
    /// What a model has cost.
    pub spent: Option<String>,
    /// What to do next.
    pub advice: Option<String>,
    /// The command that goes on with this spec.
    pub command: String,
    /// The paths and texts that a dry run would have written.
    pub unwritten: Vec<(String, String)>,
}

/// Does all that the request asks for, and stops at the next prompt.
pub fn advance(
    project: &Project,
    request: Request,
    model: Option<Model>,
    busy: Busy,
) -> Result<StepReport> {
    Ok(StepReport::of(&run(project, request, model, None, busy)?))
}

/// The same, but shows each step to `audience`, and goes on for as long as it replies.
pub fn converse(
    project: &Project,
    request: Request,
    model: Option<Model>,
    audience: &mut dyn Audience,
    busy: Busy,
) -> Result<Ending> {
    run(project, request, model, Some(audience), busy)
}

/// Why each topic is or is not on the agenda. Changes nothing.
pub fn explain(project: &Project, mut request: Request, busy: Busy) -> Result<Vec<Line>> {
    request.dry_run = true;
    let (repo, books) = (project.repo(), Books::load(project)?);
    let mut conversation = Conversation::new(&request, None);
    match open(project, repo.as_ref(), &books, &mut conversation, busy)? {
        Some((mut session, _)) => session.look(|canvas| canvas.explanation()),
        None => Err(Error::new("there is no goal to explain the agenda of")
            .hint("Give a spec's name, or --goal \"what you want to change\".")),
    }
}

fn run(
    project: &Project,
    request: Request,
    model: Option<Model>,
    audience: Option<&mut dyn Audience>,
    busy: Busy,
) -> Result<Ending> {
    let request = request.checked()?;
    let (repo, books) = (project.repo(), Books::load(project)?);
    let audience = audience.map(|audience| audience as &mut dyn Audience);
    let mut conversation = Conversation::new(&request, audience);
    let opened = open(project, repo.as_ref(), &books, &mut conversation, busy)?;
    let Some((mut session, start)) = opened else {
        let unused = "The plan was not used, for want of a goal. Give it again with one.";
        let unused = request.plan.as_ref().map(|_| Note::Say(unused.to_owned()));
        conversation.total.notes.extend(unused);
        return Ok(conversation.end_unopened());
    };
    let draft = request.plan.as_ref();
    let plan = draft.map(|draft| conversation.check(&mut session, draft));
    let plan = plan.transpose()?;
    // Whoever gives a plan leads the stage.
    if let Some(model) = model.filter(|_| plan.is_none()) {
        session.consult(model);
    }
    let first = plan.as_ref().map_or(request.first(&start)?, Input::Plan);
    match conversation.run(&mut session, first, start.is_over) {
        // With nobody reading, the interview cannot go on, but it has not failed.
        Err(error) if error.kind != Kind::ClosedPipe => Err(error),
        _ => Ok(conversation.end(session)),
    }
}

/// None if the spec or its goal is not known yet.
fn open<'a>(
    project: &'a Project,
    repo: Option<&'a Repo>,
    books: &'a Books,
    conversation: &mut Conversation,
    busy: Busy<'a>,
) -> Result<Option<(Session<'a>, Start)>> {
    let request = conversation.request;
    let opening = Opening {
        project,
        repo,
        catalog: &books.catalog,
        phrasebook: &books.phrasebook,
        request,
    };
    let Some((file, goal)) = opening.find(conversation)? else {
        return Ok(None);
    };
    let start = request.start(&file, conversation.has_reply())?;
    let settings = Settings {
        commit: match request.no_commit {
            true => CommitPolicy::Never,
            false => project.config.git.commit,
        },
        dry_run: request.dry_run,
        goal,
        may_move: !project.root.join(&file.spec.folder).exists()
            && !project.has(&file.spec)
            && !request.name.as_deref().is_some_and(is_path),
    };
    let mut session = Session::new(project, repo, books, file, start.stage, settings, busy);
    session.background.via = request.via;
    Ok(Some((session, start)))
}
