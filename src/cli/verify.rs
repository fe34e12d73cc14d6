use std::path::{Path, PathBuf};

use super::{Context, Exit, input};
use crate::error::{Error, Result};
use crate::model::{Environment, Model};
use crate::ui;
use crate::verify::{self, Request, Verdicts};
use crate::workspace::Project;

/// Show what a branch's change holds for each decision of its spec
///
/// Compares the working tree with where the branch started. Looks for the spec's places, for its
/// decided names and values, and for marks such as `spec: NAME FR-2`. An agent or a model can judge
/// the rest, and its quotes are checked.
///
/// Exits with 1 if something is contradicted, or a task is ticked and none of its files changed.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spec verify --base main --format markdown")]
pub struct Args {
    /// The spec's name or folder [default: the one that the branch implements]
    name: Option<String>,

    /// Compare with the merge base of REV [default: the branch that this one left]
    #[arg(long, value_name = "REV")]
    base: Option<String>,

    /// Also fail on what has no evidence, or stale evidence
    #[arg(long)]
    strict: bool,

    /// Have a model read the diff and judge each decision. Only this flag sends code to one
    #[arg(long, value_name = "MODEL")]
    model: Option<String>,

    /// Take an agent's verdicts and quotes from a JSON file. `-` reads stdin
    #[arg(long, value_name = "FILE")]
    evidence: Option<PathBuf>,

    /// How to print the result
    #[arg(long, default_value = "text")]
    format: Format,

    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    /// One table for a pull-request comment
    Markdown,
    Json,
    /// Annotations for GitHub Actions
    Github,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let project = context.project()?;
    let out = context.ui;
    let evidence = args.evidence.map(|path| evidence(context, &path));
    let model = args.model.map(|name| model(context, &project, &name));
    let request = Request {
        spec: args.name,
        base: args.base,
        branch: super::check::branch_in_ci(),
        evidence: evidence.transpose()?,
        model: model.transpose()?.flatten(),
        strict: args.strict,
    };
    if let Some(model) = &request.model {
        let notice = format!(
            "Sends the spec, the diff and excerpts of the code to {}.",
            model.name()
        );
        out.aside(out.page().line(notice));
    }
    let report = out.busy("Verifying", || verify::verify(&project, request))?;
    let printed = match if args.json { Format::Json } else { args.format } {
        Format::Text => out.print(ui::verify::text(&mut out.page(), &report)),
        Format::Markdown => out.print_plain(&ui::verify::markdown(&report)),
        Format::Json => out.json(&report),
        Format::Github => out.print_plain(&ui::verify::github(&report, &project, args.strict)),
    };
    // `spec verify | head` must not turn a failure into success.
    if report.fails(args.strict)
        && printed
            .as_ref()
            .err()
            .is_none_or(|error| error.is_closed_pipe())
    {
        return Ok(Exit::Findings);
    }
    printed.map(|()| Exit::Done)
}

fn evidence(context: &Context, path: &Path) -> Result<Verdicts> {
    Verdicts::parse(&input::read(context, path, Verdicts::MAX_BYTES)?)
}

fn model(context: &Context, project: &Project, name: &str) -> Result<Option<Model>> {
    let directory = std::path::absolute(&context.directory)
        .map_err(|cause| Error::io("find", &context.directory, &cause))?;
    let environment = Environment {
        variable: &|name| std::env::var(name).ok(),
        directory,
    };
    Model::choose(Some(name), &project.config.model, &environment)
}
