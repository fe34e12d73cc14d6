use super::{Context, Exit};
use crate::error::Result;
use crate::review::diff::{self, Sides};
use crate::ui;

/// Show what changed in the specs, item by item
///
/// Leads with what needs a reviewer's eye: changed or assumed decisions, dropped requirements,
/// loosened guards and checks, closed or renamed specs, and open questions. A new spec is shown as
/// its page. Reflowing and reordering are no change. Any other edit is shown as text.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spec diff main --format markdown")]
pub struct Args {
    /// REV compares its merge base with the working tree, A..B two commits, and A...B their merge
    /// base with B [default: the default branch]
    #[arg(value_name = "REV | A..B | A...B")]
    range: Option<String>,

    /// Compare with the index: from HEAD, or from the merge base with REV
    #[arg(long)]
    staged: bool,

    /// How to print the changes
    #[arg(long, default_value = "text")]
    format: Format,

    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    /// Fits a pull-request comment
    Markdown,
    Json,
    /// One self-contained page
    Html,
}

pub fn run(context: &Context, args: &Args) -> Result<Exit> {
    let project = context.project()?;
    let repo = project.repo_for("spec diff")?;
    let sides = Sides::new(&repo, args.range.as_deref(), args.staged)?;
    let out = context.ui;
    let diff = out.busy("Comparing", || diff::diff(&project, &repo, sides))?;
    diff.warnings.iter().for_each(|warning| out.warn(warning));
    match if args.json { Format::Json } else { args.format } {
        Format::Text => out.print(ui::diff::text(&mut out.page(), &diff)),
        Format::Markdown => out.print_plain(&ui::diff::markdown(&diff)),
        Format::Json => out.json(&diff),
        Format::Html => out.print_plain(&ui::diff::html(&diff)),
    }?;
    Ok(Exit::Done)
}
