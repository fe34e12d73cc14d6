use std::num::NonZeroUsize;

use super::{Context, Exit};
use crate::codebase::Query;
use crate::error::{Error, Result};
use crate::ui;

/// List the files that a change would touch
///
/// Files are ranked by their text, their path, the names that they define, and the subjects of the
/// commits that changed them. Tests, documents, and generated or vendored files come lower.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spec find rate limit the login endpoint")]
pub struct Args {
    /// The change, in plain words
    #[arg(required = true)]
    words: Vec<String>,

    /// How many files to list
    #[arg(long, value_name = "N", default_value = "10")]
    limit: NonZeroUsize,

    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<Exit> {
    let goal = args.words.join(" ");
    if !goal.contains(char::is_alphanumeric) {
        return Err(Error::new("there are no words to search for")
            .hint("Describe the change, as in: spec find export orders as CSV"));
    }
    let codebase = context.project()?.codebase()?;
    let query = Query {
        goal: Some(goal),
        limit: args.limit.get(),
        ..Query::default()
    };
    let ui = context.ui;
    let survey = ui.busy("Reading the repository", || codebase.survey(&query))?;
    if args.json {
        ui.json(&serde_json::json!({"files": survey.related}))?;
    } else {
        ui.print(&ui::find::page(ui, &survey))?;
    }
    Ok(Exit::Done)
}
