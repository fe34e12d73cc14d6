use std::path::PathBuf;

use super::{Context, Exit};
use crate::error::Result;
use crate::review::check::{self, Request};
use crate::ui;

/// Check specs for mistakes, for drift from the code, and a change against their guards
///
/// Reads this tool's specs and those of smart-ralph, Spec Kit, OpenSpec and Kiro. Exits with 1 if
/// there are errors. With --staged or --base, only the specs that the change bears on are checked,
/// and the change is held to the guards of the spec that it implements.
///
/// Severities are set under [check] in .specrc.toml. The comment `<!-- spec-ignore RULE -->`
/// silences one finding.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spec check --base main")]
pub struct Args {
    /// Specs, their files, or folders that hold them [default: all]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Check what is staged, reading the index and not the working tree
    #[arg(long)]
    staged: bool,

    /// Check what has changed since the merge base with REV
    #[arg(long, value_name = "REV")]
    base: Option<String>,

    /// The spec that the change implements, whose guards then bind it
    #[arg(long, value_name = "NAME")]
    spec: Option<String>,

    /// Fail on warnings too
    #[arg(long)]
    strict: bool,

    /// Update stale facts and the paths of files that moved
    #[arg(long, conflicts_with = "staged")]
    fix: bool,

    /// How to print the findings
    #[arg(long, default_value = "text")]
    format: Format,

    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    /// Annotations for GitHub Actions
    Github,
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let project = context.project()?;
    let request = Request {
        paths: args.paths,
        spec: args.spec,
        staged: args.staged,
        base: args.base,
        branch: branch_in_ci(),
        fix: args.fix,
    };
    let out = context.ui;
    let report = out.busy("Checking", || check::check(&project, &request))?;
    report.warnings.iter().for_each(|warning| out.warn(warning));
    let printed = match if args.json { Format::Json } else { args.format } {
        Format::Text => out.print(ui::check::text(&mut out.page(), &report)),
        Format::Json => out.json(&report),
        Format::Github => out.print_plain(&ui::check::github(&report, &project)),
    };
    // `spec check | head` must not turn errors into success.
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

/// GitHub Actions and GitLab CI check a pull request out without its branch.
pub fn branch_in_ci() -> Option<String> {
    ["GITHUB_HEAD_REF", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"]
        .into_iter()
        .find_map(|name| std::env::var(name).ok().filter(|branch| !branch.is_empty()))
}
