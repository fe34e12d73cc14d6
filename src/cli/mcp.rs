use super::{Context, Exit, user_settings};
use crate::error::Result;
use crate::mcp::{self, Settings};

/// Serve the interview and the reading commands to a coding agent, over MCP on stdio
///
/// The agent's program starts this for you, once `spec init --agents` has registered it. Where that
/// program can show forms, each question goes straight to you.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spec mcp --no-commit")]
pub struct Args {
    /// Save each answer, but never commit
    #[arg(long)]
    no_commit: bool,

    /// Leave the asking to the agent, even where forms can be shown
    #[arg(long)]
    no_forms: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<Exit> {
    mcp::serve(Settings {
        directory: context.directory.clone(),
        user_settings: user_settings(),
        no_commit: args.no_commit,
        no_forms: args.no_forms,
    })?;
    Ok(Exit::Done)
}
