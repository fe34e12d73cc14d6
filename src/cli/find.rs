use std::num::NonZeroUsize;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantNames;

use super::{Context, Exit};
use crate::codebase::{ExampleKind, Like, Query};
use crate::error::{Error, Result};
use crate::ui;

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
    if !goal.contains(char::is_alphanumeric) {
        return Err(Error::new("there are no words to search for")
            .hint("Describe the change, as in: spec find export orders as CSV"));
    }
    let codebase = context.project()?.codebase()?;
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
        ui.json(&serde_json::json!({"files": survey.related}))?;
    } else {
        ui.print(&ui::find::page(ui, &survey))?;
    }
    Ok(Exit::Done)
}

fn like(context: &Context, args: &Args, name: &str) -> Result<Exit> {
    let codebase = context.project()?.codebase()?;
    let ui = context.ui;
    let example = match ui.busy("Reading the repository", || codebase.like(name, None)) {
        Like::Found(example) => example,
        Like::Missing { nearest } => {
            let hint = match nearest.as_slice() {
                [] => "Give a name as the code spells it, or the path of a file.".to_owned(),
                names => format!("The nearest names are `{}`.", names.join("`, `")),
            };
            return Err(Error::new(format!("the code has nothing named `{name}`")).hint(hint));
        }
        Like::TooCommon { files } => {
            return Err(
                Error::new(format!("`{name}` is in {files} files, too many to follow"))
                    .hint("Narrow it: give a rarer name, its type too (`Order.total`), or a path."),
            );
        }
    };
    if args.json {
        let places = example.places(args.limit.get());
        let files: Vec<_> = places.iter().map(|(_, spot)| spot).collect();
        ui.json(&serde_json::json!({"files": files, "example": example}))?;
    } else {
        ui.print(&ui::find::example(ui, &example, args.limit.get()))?;
    }
    Ok(Exit::Done)
}
