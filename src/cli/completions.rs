use clap::builder::PossibleValuesParser;
use clap::{CommandFactory, ValueEnum};
use clap_complete::Shell;

use super::{Cli, Context, Exit};
use crate::error::Result;

/// Print a shell's completion script, or the man page
#[derive(clap::Args)]
#[command(after_help = "Examples:
  spec completions bash > ~/.local/share/bash-completion/completions/spec
  spec completions fish > ~/.config/fish/completions/spec.fish
  spec completions zsh > ~/.zfunc/_spec
  spec completions man > ~/.local/share/man/man1/spec.1")]
pub struct Args {
    /// The shell, or `man`
    #[arg(value_parser = targets())]
    shell: String,
}

fn targets() -> PossibleValuesParser {
    let shells = Shell::value_variants()
        .iter()
        .filter_map(Shell::to_possible_value);
    shells.chain(["man".into()]).into()
}

pub fn run(context: &Context, args: &Args) -> Result<Exit> {
    match Shell::from_str(&args.shell, false) {
        Ok(shell) => context.ui.completions(shell, Cli::command())?,
        Err(_) => context.ui.man_page(Cli::command())?,
    }
    Ok(Exit::Done)
}
