//! The command line: one file per command, whose doc comments are its help.
//!
//! Flags, the environment and settings become plain values here. Nothing below reads them.

mod check;
mod close;
mod completions;
mod diff;
mod facts;
mod find;
mod hook;
mod init;
mod input;
mod interview;
mod list;
mod mcp;
#[cfg(test)]
mod reference;
mod resolve;
mod show;
mod verify;
mod why;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ColorChoice, Parser, Subcommand};

use crate::error::{Error, Kind, Result};
use crate::ui::Ui;
use crate::workspace::{Environment, Project};

/// Write specs by interview, inside a git repository, and check code against them.
#[derive(Parser)]
#[command(name = "spec", version, max_term_width = 100)]
#[command(
    after_help = "Start with:\n  spec interview --goal \"Add rate limiting to the login endpoint\""
)]
struct Cli {
    /// Run as if started in DIR
    #[arg(short = 'C', global = true, value_name = "DIR")]
    directory: Option<PathBuf>,

    /// When to use colour. `auto` honours NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,

    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Interview(interview::Args),
    List(list::Args),
    Show(show::Args),
    Close(close::Args),
    Check(check::Args),
    Verify(verify::Args),
    Diff(diff::Args),
    Why(why::Args),
    Resolve(resolve::Args),
    Hook(hook::Args),
    Facts(facts::Args),
    Find(find::Args),
    Init(init::Args),
    Mcp(mcp::Args),
    Completions(completions::Args),
}

/// How a command ended, as its exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Done = 0,
    Findings = 1,
    Failed = 2,
    Paused = 3,
}

/// Runs the command that the process's arguments name.
pub fn run() -> ExitCode {
    let json = wants_json();
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(usage) if json && usage.use_stderr() => {
            Ui::new(anstream::ColorChoice::Never).fail(&usage_error(&usage), true);
            return ExitCode::from(Exit::Failed as u8);
        }
        Err(usage) => usage.exit(),
    };
    let ui = Ui::new(match cli.color {
        ColorChoice::Auto => anstream::ColorChoice::Auto,
        ColorChoice::Always => anstream::ColorChoice::Always,
        ColorChoice::Never => anstream::ColorChoice::Never,
    });
    let exit = match dispatch(cli, &ui) {
        Ok(exit) => exit,
        Err(error) if error.is_closed_pipe() => Exit::Done,
        Err(error) => {
            ui.fail(&error, json);
            Exit::Failed
        }
    };
    ExitCode::from(exit as u8)
}

fn dispatch(cli: Cli, ui: &Ui) -> Result<Exit> {
    let context = Context {
        ui,
        directory: cli.directory.unwrap_or_else(|| ".".into()),
    };
    match cli.command {
        Command::Interview(args) => interview::run(&context, &args),
        Command::List(args) => list::run(&context, &args),
        Command::Show(args) => show::run(&context, &args),
        Command::Close(args) => close::run(&context, &args),
        Command::Check(args) => check::run(&context, args),
        Command::Verify(args) => verify::run(&context, args),
        Command::Diff(args) => diff::run(&context, &args),
        Command::Why(args) => why::run(&context, &args),
        Command::Resolve(args) => resolve::run(&context, &args),
        Command::Hook(args) => hook::run(&context, &args),
        Command::Facts(args) => facts::run(&context, &args),
        Command::Find(args) => find::run(&context, &args),
        Command::Init(args) => init::run(&context, &args),
        Command::Mcp(args) => mcp::run(&context, &args),
        Command::Completions(args) => completions::run(&context, &args),
    }
}

/// What every command starts from.
struct Context<'a> {
    ui: &'a Ui,
    directory: PathBuf,
}

impl Context<'_> {
    /// Finds the project and reads its settings, warning of keys that had no effect.
    fn project(&self) -> Result<Project> {
        let environment = Environment {
            user_settings: user_settings(),
            hook_index: std::env::var_os("GIT_INDEX_FILE")
                .filter(|path| !path.is_empty())
                .map(PathBuf::from),
        };
        let (project, warnings) = Project::open(&self.directory, environment)?;
        for warning in &warnings {
            self.ui.warn(warning);
        }
        Ok(project)
    }
}

fn user_settings() -> Option<PathBuf> {
    let xdg = std::env::var_os("XDG_CONFIG_HOME")
        .map(PathBuf::from)
        .filter(|path| path.is_absolute());
    Some(
        xdg.or_else(|| Some(std::env::home_dir()?.join(".config")))?
            .join("spec/config.toml"),
    )
}

/// Read from the raw arguments, so that a usage error is JSON too.
fn wants_json() -> bool {
    let args: Vec<_> = std::env::args_os().take_while(|arg| arg != "--").collect();
    args.iter()
        .any(|arg| arg == "--json" || arg == "--format=json")
        || args
            .windows(2)
            .any(|pair| pair[0] == "--format" && pair[1] == "json")
}

fn usage_error(usage: &clap::Error) -> Error {
    let text = usage.to_string();
    let cause = text
        .trim_start_matches("error: ")
        .split("\n\n")
        .next()
        .unwrap_or_default();
    Error::new(cause.trim())
        .of_kind(Kind::Usage)
        .hint("Run the command with --help to see its options.")
}
