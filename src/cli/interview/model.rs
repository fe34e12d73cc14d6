//! Chooses the interview's model, from the flag, the environment and the user's own settings.

use super::{Args, Context};
use crate::document::Stage;
use crate::error::{Error, Result};
use crate::model::{Environment, Model};
use crate::workspace::Project;

pub fn choose(context: &Context, args: &Args, project: &Project) -> Result<Option<Model>> {
    let directory = std::path::absolute(&context.directory)
        .map_err(|cause| Error::io("find", &context.directory, &cause))?;
    let environment = Environment {
        variable: &|name| std::env::var(name).ok(),
        directory,
    };
    Model::choose(args.model.as_deref(), &project.config.model, &environment)
}

/// A further line for the banner, which comes before anything is sent.
pub fn notice(model: &Model, stage: Stage) -> String {
    let sent = match stage {
        Stage::Idea => "the idea and your answers",
        _ => "the goal, your answers and excerpts of the code",
    };
    format!("\nSends {sent} to {} (--model none to skip).", model.name())
}
