use std::path::PathBuf;

use super::{Context, Exit};
use crate::error::Result;
use crate::review::why;
use crate::ui;

/// Show the decisions and guards that bear on a file, and who confirmed each
///
/// A spec bears on a file when it names the file, also under a former name, when one of its guards
/// covers it, or when a commit changed the file for it. Closed specs and other tools' specs count
/// too. Only the few lines that bear most on the file are shown, unless --all is given.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spec why shop/accounts/views.py")]
pub struct Args {
    /// A file or a folder
    #[arg(value_hint = clap::ValueHint::AnyPath)]
    path: PathBuf,

    /// Show every spec that bears on the file, with all its decisions
    #[arg(long)]
    all: bool,

    /// Print one JSON object, with nothing shortened
    #[arg(long)]
    json: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<Exit> {
    let project = context.project()?;
    let out = context.ui;
    let why = out.busy("Reading the history", || why::why(&project, &args.path))?;
    for warning in &why.warnings {
        out.warn(warning);
    }
    if args.json {
        out.json(&why)?;
    } else {
        out.print(ui::why::text(&mut out.page(), &why, args.all))?;
    }
    Ok(Exit::Done)
}
