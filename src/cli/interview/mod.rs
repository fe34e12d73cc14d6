mod driver;
mod given;
mod model;
mod opening;

use std::path::PathBuf;

use super::{Context, Exit};
use crate::config::CommitPolicy;
use crate::document::{Marker, Stage, split_label};
use crate::error::{Error, Result, nearest};
use crate::interview::{Input, Key};
use crate::runner::{self, Books, Session, Settings};
use crate::workspace::{SpecFile, is_path};
use driver::Driver;
use opening::Opening;

/// Resume the stage under way, or start the next
///
/// Looks up the facts in the code, and asks only for decisions. Each reply is saved in the spec's
/// .progress.md before the next question, and each of the three phases ends in a commit of the
/// spec's own files.
///
/// Without NAME, the spec is the one named after --goal, else the current folder's, else the one
/// that the branch is named after. Otherwise you are asked.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  spec interview --goal \"Add rate limiting to the login endpoint\"
  spec interview login --stage design
  spec interview login --revise \"Counter store\"
  spec interview login --json --reply A")]
pub struct Args {
    /// A spec's name, or the path of its folder or .progress.md. A new name makes a new spec
    name: Option<String>,

    /// What you want to change, in a sentence
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    goal: Option<String>,

    /// Read the goal as a whole request, such as an issue's text. - reads stdin
    #[arg(long, value_name = "FILE", conflicts_with = "goal")]
    goal_file: Option<PathBuf>,

    /// Give the stage a plan in JSON: its places, facts, questions and approaches. - reads stdin
    ///
    /// Every path and quote is checked against the code first. With --reply, the reply is applied
    /// before the plan.
    #[arg(long, value_name = "FILE", conflicts_with_all = ["revise", "record"])]
    plan: Option<PathBuf>,

    /// Say why each topic is or is not on the agenda, and change nothing
    #[arg(long, conflicts_with_all = ["revise", "record", "plan", "reply", "yes"])]
    explain: bool,

    /// Run this stage, whichever is next
    #[arg(long, value_parser = stage_parser())]
    stage: Option<Stage>,

    /// Reopen a decision, by its topic or id as `spec show` prints it, and what depends on it
    #[arg(long, value_name = "TOPIC")]
    revise: Option<String>,

    /// Add a decision that no question asked for, as "Topic: answer"
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with_all = ["revise", "reply", "yes"])]
    record: Option<String>,

    /// Take every recommendation, marked as assumed, and leave other questions open
    #[arg(long, short)]
    yes: bool,

    /// Hold the same dialogue, print what would be written, and change nothing
    #[arg(long)]
    dry_run: bool,

    /// Save, but do not commit. The next run without it makes the commit up
    #[arg(long)]
    no_commit: bool,

    /// Let a model ask: openai:NAME, ollama:NAME, anthropic:NAME, command:PROGRAM or none
    ///
    /// It is sent the goal, your answers and excerpts of the code. Without this option, SPEC_MODEL
    /// and then your own settings choose, and by default no model is used.
    #[arg(long)]
    model: Option<String>,

    /// Print the waiting prompt as JSON and exit, without reading stdin
    #[arg(long)]
    json: bool,

    /// With --json, first apply this reply to the waiting prompt
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, requires = "json", conflicts_with_all = ["dry_run", "yes"])]
    reply: Option<String>,

    /// Refuse the reply unless this is the waiting prompt's token, which makes a retry safe
    #[arg(long, value_name = "TOKEN", requires = "reply")]
    expect: Option<String>,
}

fn stage_parser() -> impl clap::builder::TypedValueParser<Value = Stage> {
    use clap::builder::TypedValueParser;
    clap::builder::PossibleValuesParser::new([
        "goal",
        "research",
        "requirements",
        "design",
        "tasks",
        "idea",
    ])
    .try_map(|name| name.parse::<Stage>())
}

pub fn run(context: &Context, args: &Args) -> Result<Exit> {
    let project = context.project()?;
    let (given, draft) = (args.given_goal(context)?, args.draft(context)?);
    let model = model::choose(context, args, &project)?;
    let repo = project.repo();
    let books = Books::load(&project)?;
    let reply = args
        .reply
        .as_deref()
        .map(|reply| runner::storable("reply", reply))
        .transpose()?;
    let mut driver = Driver::new(context.ui, args, reply);
    let opening = Opening {
        project: &project,
        repo: repo.as_ref(),
        catalog: &books.catalog,
        phrasebook: &books.phrasebook,
        args,
    };
    let Some((file, goal)) = opening.find(&mut driver, given.as_deref())? else {
        return Ok(driver.exit());
    };
    runner::require_active(&file)?;

    let record = args
        .record
        .as_deref()
        .map(|line| runner::storable("line", line))
        .transpose()?;
    let revised = args
        .revise
        .as_deref()
        .map(|name| decision_named(&file, args.stage, name))
        .transpose()?;
    let (stage, first) = match (&revised, &record) {
        (Some((stage, key)), _) => (*stage, Input::Revise(key)),
        (None, Some(line)) => (
            args.stage
                .or(file.stage_under_way())
                .or(file.progress.stages.last().map(|record| record.stage))
                .unwrap_or(Stage::Goal),
            recorded(line)?,
        ),
        (None, None) => (
            args.stage.or(file.next_stage()).unwrap_or(Stage::Tasks),
            Input::Open,
        ),
    };
    let is_over = file.marker(stage) == Some(Marker::Confirmed)
        && file
            .progress
            .stage(stage)
            .is_none_or(|record| record.waiting.is_none());
    let between_stages = file.stage_under_way().is_none()
        && args.stage.is_none()
        && !file.progress.stages.is_empty();
    if driver.has_reply() && matches!(first, Input::Open) && (is_over || between_stages) {
        return Err(
            Error::new("no prompt is waiting, so the reply was not applied").hint(format!(
                "The last stage is confirmed. `spec interview {} --json` starts the next.",
                file.spec.name
            )),
        );
    }
    let settings = Settings {
        commit: if args.no_commit {
            CommitPolicy::Never
        } else {
            project.config.git.commit
        },
        dry_run: args.dry_run || args.explain,
        goal,
        may_move: !project.root.join(&file.spec.folder).exists()
            && !project.has(&file.spec)
            && !args.name.as_deref().is_some_and(is_path),
    };
    let mut saving = driver::saving(&file, &settings, repo.as_ref());
    let busy = |label: &str, work: &mut dyn FnMut()| context.ui.busy(label, work);
    let mut session = Session::new(
        &project,
        repo.as_ref(),
        &books,
        file,
        stage,
        settings,
        &busy,
    );
    if args.explain {
        let lines = session.look(|canvas| canvas.explanation())?;
        context.ui.explanation(&lines, args.json)?;
        return Ok(Exit::Done);
    }
    let plan = draft.map(|draft| session.check(&draft)).transpose()?;
    // Whoever gives a plan leads the stage.
    if let Some(model) = model.filter(|_| plan.is_none()) {
        saving.push_str(&model::notice(&model, stage));
        session.consult(model);
    }
    let first = plan.as_ref().map_or(first, Input::Plan);
    driver.run(&mut session, first, is_over, &saving)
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
        .hint(format!("{near}`spec show {}` lists them.", file.spec.name))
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
