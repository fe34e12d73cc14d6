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
    let load = |spec| {
        project
            .load(spec)
            .map_err(|error| context.ui.warn(&format!("{error}; this spec is left out")))
            .ok()
    };
    let files: Vec<_> = project.specs().iter().filter_map(load).collect();
    if args.json {
        context.ui.list_json(&files)?
    } else {
        context.ui.list(&files)?
    }
    Ok(Exit::Done)
}
