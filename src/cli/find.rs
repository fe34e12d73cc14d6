use std::num::NonZeroUsize;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantNames;

use super::{Context, Exit};
use crate::codebase::{ExampleKind, Query};
use crate::error::Result;
use crate::{query, ui};

/// List the files that a change would touch
///
/// Files are ranked by their text, their path, the names that they define, and the subjects of the
/// commits that changed them. Tests, documents, and generated or vendored files come lower.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  spec find rate limit the login endpoint\n  spec find --like Order.paid_at"
)]
pub struct Args {
    /// The change, in plain words
    #[arg(required_unless_present = "like")]
    words: Vec<String>,

    /// List the places of an existing field, flag, type, function or file, by role
    #[arg(long, value_name = "NAME", allow_hyphen_values = true, conflicts_with_all = ["words", "examples"])]
    like: Option<String>,

    /// List the definitions of this kind that the change could follow
    #[arg(long, value_name = "KIND", value_parser = PossibleValuesParser::new(ExampleKind::VARIANTS).try_map(|it| it.parse::<ExampleKind>()))]
    examples: Option<ExampleKind>,

    /// How many files to list
    #[arg(long, value_name = "N", default_value = "10")]
    limit: NonZeroUsize,

    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<Exit> {
    if let Some(name) = &args.like {
        return like(context, args, name);
    }
    let goal = args.words.join(" ");
    query::require_words(&goal)?;
    let codebase = context.project()?.codebase()?.afresh();
    let ui = context.ui;
    if let Some(kind) = args.examples {
        let mut found = ui.busy("Reading the repository", || {
            codebase.candidates(&goal, kind)
        });
        found.truncate(args.limit.get());
        if args.json {
            ui.json(&serde_json::json!({"examples": found}))?;
        } else {
            ui.print(&ui::find::candidates(ui, &found))?;
        }
        return Ok(Exit::Done);
    }
    let query = Query {
        goal: Some(goal),
        limit: args.limit.get(),
        ..Query::default()
    };
    let survey = ui.busy("Reading the repository", || codebase.survey(&query))?;
    if args.json {
        ui.json(&ui::json::related(&survey))?;
    } else {
        ui.print(&ui::find::page(ui, &survey))?;
    }
    Ok(Exit::Done)
}

fn like(context: &Context, args: &Args, name: &str) -> Result<Exit> {
    let codebase = context.project()?.codebase()?.afresh();
    let ui = context.ui;
    let example = ui.busy("Reading the repository", || query::example(&codebase, name))?;
    if args.json {
        ui.json(&ui::json::example(&example, args.limit.get()))?;
    } else {
        ui.print(&ui::find::example(ui, &example, args.limit.get()))?;
    }
    Ok(Exit::Done)
}
