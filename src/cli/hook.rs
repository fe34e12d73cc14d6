use super::{Context, Exit};
use crate::error::Result;

/// Install or remove the pre-commit hook, which runs `spec check --staged`
///
/// The hook stops a commit that has errors, and lets warnings pass. An existing hook keeps
/// working. Where pre-commit, prek, husky or lefthook owns the hook, nothing is changed, and the
/// lines to add to its settings are printed.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spec hook install")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Check the specs before each commit. Safe to repeat
    #[command(after_help = "Example:\n  spec hook install")]
    Install,
    /// Leave the hook as it was before `spec hook install`
    #[command(after_help = "Example:\n  spec hook uninstall")]
    Uninstall,
}

pub fn run(context: &Context, args: &Args) -> Result<Exit> {
    let repo = context.project()?.repo_for("spec hook")?;
    let report = match args.action {
        Action::Install => repo.install_hook(std::env::current_exe().ok().as_deref())?,
        Action::Uninstall => repo.uninstall_hook()?,
    };
    context.ui.hook(&report)?;
    Ok(Exit::Done)
}
