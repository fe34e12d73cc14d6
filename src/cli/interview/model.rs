//! Chooses the interview's model, from the flag, the environment and the user's own settings, and
//! offers an agent program that is installed to someone who has never chosen.

use std::env;
use std::io::{self, IsTerminal};
use std::ops::ControlFlow::{self, Break, Continue};
use std::path::Path;

use super::{Args, Context};
use crate::config::remember_model;
use crate::document::Stage;
use crate::error::{Error, Result};
use crate::interview::{Phrasebook, Reply};
use crate::model::{Environment, Model};
use crate::workspace::Project;

/// The programs that need no settings.
const PROGRAMS: [&str; 2] = ["claude", "codex"];

/// Breaks if the user stops at the offer.
type Chosen<T> = Result<ControlFlow<(), Option<T>>>;

pub fn choose(context: &Context, args: &Args, project: &Project) -> Chosen<Model> {
    let directory = std::path::absolute(&context.directory)
        .map_err(|cause| Error::io("find", &context.directory, &cause))?;
    let environment = Environment {
        variable: &|name| env::var(name).ok(),
        directory,
    };
    let settings = &project.config.model;
    let variable = env::var("SPEC_MODEL").unwrap_or_default();
    let is_unchosen = variable.trim().is_empty() && settings.name.trim().is_empty();
    let choice = match &args.model {
        None if is_unchosen && may_offer(args) => offer(context, project)?,
        flag => Continue(flag.clone()),
    };
    let Continue(choice) = choice else {
        return Ok(Break(()));
    };
    let model = Model::choose(choice.as_deref(), settings, &environment)?;
    Ok(Continue(model.filter(|_| settings.max_questions > 0)))
}

/// Only where a person is about to be interviewed, in a run that may write.
fn may_offer(args: &Args) -> bool {
    let is_scripted = args.yes || args.json || args.record.is_some() || args.plan.is_some();
    !is_scripted && !args.dry_run && io::stdin().is_terminal() && io::stdout().is_terminal()
}

/// Asks once, and gives the choice. Nothing but a yes or a program's name turns a model on.
fn offer(context: &Context, project: &Project) -> Chosen<String> {
    let found: Vec<_> = PROGRAMS.into_iter().filter(|it| is_installed(it)).collect();
    let (Some(first), Some(file)) = (found.first(), crate::cli::user_settings()) else {
        return Ok(Continue(None));
    };
    let (ui, replies) = (context.ui, Phrasebook::load(&project.templates())?.replies);
    let other = found
        .get(1)
        .map(|it| format!(", or type {it} for that one"));
    let mut page = ui.page();
    page.line(format!(
        "`{first}` is installed. With it, the questions come from reading your code. It would be \
         sent the goal, your answers and the files that it asks for, and passes them to its \
         provider. Ignored files and known secrets are held back."
    ));
    page.end().line(format!(
        "Use {first} for interviews? (y/N{})",
        other.unwrap_or_default()
    ));
    ui.print(&page)?;
    let mut lines = ui.lines(false);
    let choice = loop {
        let Some(typed) = lines.next()? else {
            return Ok(Break(()));
        };
        match typed.trim().to_lowercase().as_str() {
            "y" | "yes" => break format!("command:{first}"),
            "" | "n" | "no" => break "none".to_owned(),
            name if found.contains(&name) => break format!("command:{name}"),
            words if replies.instruction(words) == Some(Reply::Abort) => return Ok(Break(())),
            _ => ui.print(ui.page().line("Type y or n."))?,
        }
    };
    let line = format!("name = \"{choice}\" under [model]");
    match remember_model(&file, &choice) {
        Ok(()) => ui.print(
            ui.page()
                .line(format!("Saved as {line} in {}.", file.display()))
                .end(),
        )?,
        Err(error) => ui.warn(&format!("{error}. To keep this choice, write {line} there")),
    }
    Ok(Continue(Some(choice)))
}

/// A relative folder on `PATH` does not count: it could be the repository's.
fn is_installed(program: &str) -> bool {
    let path = env::var_os("PATH").unwrap_or_default();
    let name = format!("{program}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&path).any(|folder| folder.is_absolute() && is_program(&folder.join(&name)))
}

#[cfg(unix)]
fn is_program(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    path.metadata()
        .is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_program(path: &Path) -> bool {
    path.is_file()
}

/// A further line for the banner, which comes before anything is sent.
pub fn notice(model: &Model, stage: Stage) -> String {
    let sent = match stage {
        Stage::Idea => "the idea and your answers",
        _ => "the goal, your answers and the code that it reads",
    };
    format!("\nSends {sent} to {} (--model none to skip).", model.name())
}
