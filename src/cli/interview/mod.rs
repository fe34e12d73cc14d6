mod given;
mod model;
mod terminal;

use std::path::PathBuf;

use super::{Context, Exit};
use crate::document::Stage;
use crate::error::Result;
use crate::runner::{self, Request, StepReport, StepStatus};
use terminal::Terminal;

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
    let (project, ui) = (context.project()?, context.ui);
    let request = Request {
        name: args.name.clone(),
        goal: args.given_goal(context)?,
        stage: args.stage,
        plan: args.draft(context)?,
        revise: args.revise.clone(),
        record: args.record.clone(),
        reply: args.reply.clone(),
        expect: args.expect.clone(),
        via: None,
        assume: args.yes,
        dry_run: args.dry_run,
        no_commit: args.no_commit,
    };
    let busy = |label: &str, work: &mut dyn FnMut()| ui.busy(label, work);
    if args.explain {
        ui.explanation(&runner::explain(&project, request, &busy)?, args.json)?;
        return Ok(Exit::Done);
    }
    let Some(model) = model::choose(context, args, &project)?.continue_value() else {
        return Ok(Exit::Paused);
    };
    ui.pause_on_interrupt(Exit::Paused as i32);
    if args.json {
        let report = runner::advance(&project, request, model, &busy)?;
        ui.json(&report)?;
        return Ok(exit(&report, args));
    }
    let mut terminal = Terminal::new(ui, args);
    let ending = runner::converse(&project, request, model, &mut terminal, &busy)?;
    match terminal.close(&ending) {
        Err(error) if error.is_closed_pipe() && !ending.total.confirmed => {
            let text = format!("The output was closed. Resume with: {}", ending.command);
            ui.aside(ui.page().line(text));
            Ok(Exit::Paused)
        }
        shown => shown.map(|()| exit(&StepReport::of(&ending), args)),
    }
}

fn exit(report: &StepReport, args: &Args) -> Exit {
    match report.status {
        _ if report.is_commit_refused() => Exit::Failed,
        StepStatus::Done => Exit::Done,
        // These ask for one step, so a prompt that still waits is no pause.
        StepStatus::Waiting if args.json || args.record.is_some() => Exit::Done,
        StepStatus::Waiting | StepStatus::Paused => Exit::Paused,
    }
}
