//! Reads what `--goal-file` and `--plan` give, from a file or from stdin.

use std::path::Path;

use super::{Args, Context};
use crate::cli::input::{STDIN, read};
use crate::error::{Error, Result};
use crate::runner::MAX_REPLY_BYTES;
use crate::sources::{Draft, MAX_PLAN_BYTES};

impl Args {
    pub(super) fn reads_stdin(&self) -> bool {
        let mut paths = self.goal_file.iter().chain(&self.plan);
        paths.any(|path| path == Path::new(STDIN))
    }

    pub(super) fn given_goal(&self, context: &Context) -> Result<Option<String>> {
        if self.goal_file.as_deref() == Some(Path::new(STDIN)) && self.plan == self.goal_file {
            return Err(Error::new("--goal-file and --plan cannot both read stdin")
                .hint("Put one of them in a file."));
        }
        match &self.goal_file {
            Some(path) => read(context, path, MAX_REPLY_BYTES).map(Some),
            None => Ok(self.goal.clone()),
        }
    }

    pub(super) fn draft(&self, context: &Context) -> Result<Option<Draft>> {
        let path = self.plan.as_ref();
        path.map(|path| Draft::parse(&read(context, path, MAX_PLAN_BYTES)?))
            .transpose()
    }
}
