use super::{Context, Exit};
use crate::error::Result;

/// List the specs, and how far each has come
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spec list --json")]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<Exit> {
    let project = context.project()?;
    let mut files = Vec::new();
    for loaded in project.load_all(&project.specs()) {
        match loaded {
            Ok(file) => files.push(file),
            Err(error) => context.ui.warn(&format!("{error}; this spec is left out")),
        }
    }
    if args.json {
        context.ui.list_json(&files)?
    } else {
        context.ui.list(&files)?
    }
    Ok(Exit::Done)
}
