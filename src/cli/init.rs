use super::{Context, Exit};
use crate::config;
use crate::error::Result;

/// Write a .specrc.toml that explains every setting
///
/// Never required: spec works without one. An existing file is left as it is.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spec init")]
pub struct Args {}

pub fn run(context: &Context, _args: &Args) -> Result<Exit> {
    let project = context.project()?;
    let message = if project.root.join(config::FILE_NAME).exists() {
        format!(
            "{} exists already, and was left as it is.",
            config::FILE_NAME
        )
    } else {
        project.write(config::FILE_NAME, config::EXAMPLE.as_bytes())?;
        format!("Wrote {}. Next: spec interview", config::FILE_NAME)
    };
    context.ui.print(context.ui.page().line(message))?;
    Ok(Exit::Done)
}
