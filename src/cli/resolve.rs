use super::{Context, Exit};
use crate::error::Result;
use crate::resolve;

/// Merge the spec files that git left in conflict
///
/// Run it when a merge, rebase or cherry-pick has stopped. It merges the three versions item by
/// item, gives clashing ids new numbers along with their citations, and keeps ticks and hand edits.
/// It asks only where both sides changed the same item, and leaves conflict markers around an item
/// that gets no answer. It never stages or commits, and exits with 1 if a file still needs you.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git merge main\n  spec resolve\n  git add specs && git commit")]
pub struct Args {}

pub fn run(context: &Context, _: &Args) -> Result<Exit> {
    let project = context.project()?;
    let mut lines = Some(context.ui.lines(false));
    let report = resolve::resolve(&project, &mut |it| context.ui.choose_side(it, &mut lines))?;
    context.ui.resolved(&report)?;
    Ok(match report.files.iter().all(|(_, it)| it.is_done()) {
        true => Exit::Done,
        false => Exit::Findings,
    })
}
