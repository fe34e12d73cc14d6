use super::{Context, Exit};
use crate::document::{Progress, Status};
use crate::error::Result;
use crate::workspace::home::Home;

/// Mark a spec as done
///
/// A closed spec has no drift and binds no later work, but still answers `spec why` and informs later
/// recommendations. The mark is left for you to commit, with the work that it closes.
///
/// Another tool's spec gets the mark in a new .progress.md, and its documents stay as they are.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  spec close login-rate-limit\n  spec close login-rate-limit --undo"
)]
pub struct Args {
    /// A spec's name, or the path of its folder or .progress.md
    name: String,

    /// Mark it as dropped: it will not be built
    #[arg(long)]
    dropped: bool,

    /// Make it active again
    #[arg(long, conflicts_with = "dropped")]
    undo: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<Exit> {
    let project = context.project()?;
    let spec = project.any_spec(&args.name)?;
    let status = match args {
        Args { undo: true, .. } => Status::Active,
        Args { dropped: true, .. } => Status::Dropped,
        _ => Status::Done,
    };
    if Home::archived(&project, &spec.file).is_some() {
        let message = format!(
            "`{}` is archived already. Move {} out of the archive to work on it again.",
            spec.name, spec.folder
        );
        context.ui.print(context.ui.page().line(message))?;
        return Ok(Exit::Done);
    }
    let _lock = project.lock()?;
    let mut file = project.load(&spec)?;
    let message = if file.update(Progress {
        status,
        ..file.progress.clone()
    })? {
        project.save(&file)?;
        format!(
            "Marked `{}` as {status}. Commit {} to share that.",
            spec.name, spec.file
        )
    } else {
        format!("`{}` is {status} already.", spec.name)
    };
    context.ui.print(context.ui.page().line(message))?;
    Ok(Exit::Done)
}
