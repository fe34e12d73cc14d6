use super::{Context, Exit};
use crate::codebase::Query;
use crate::error::Result;
use crate::ui;

/// Show what the repository is built with
///
/// Each fact comes with the file and line that prove it: a direct dependency, a configuration
/// file, a CI step or an import.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spec facts --json")]
pub struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<Exit> {
    let codebase = context.project()?.codebase()?.afresh();
    let query = Query {
        facts: true,
        ..Query::default()
    };
    let ui = context.ui;
    let survey = ui.busy("Reading the repository", || codebase.survey(&query))?;
    for warning in &survey.warnings {
        ui.warn(warning);
    }
    if args.json {
        ui.json(&ui::json::facts(&survey))?;
    } else {
        ui.print(&ui::facts::page(ui, &survey))?;
    }
    Ok(Exit::Done)
}
