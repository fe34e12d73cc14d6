//! Reads what `--goal-file` and `--plan` give, from a file or from stdin.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::{Args, Context};
use crate::error::{Error, Result};
use crate::runner::MAX_REPLY_BYTES;
use crate::sources::{Draft, MAX_PLAN_BYTES};

const STDIN: &str = "-";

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

/// Stops just past the limit, which is enough for a text of any length to be refused.
fn read(context: &Context, path: &Path, limit: usize) -> Result<String> {
    let failed = |cause| Error::io("read", path, &cause);
    let source: Box<dyn Read> = match path == Path::new(STDIN) {
        true => Box::new(io::stdin()),
        false => Box::new(File::open(context.directory.join(path)).map_err(failed)?),
    };
    let mut bytes = Vec::new();
    let mut bounded = source.take(limit as u64 + 4);
    bounded.read_to_end(&mut bytes).map_err(failed)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
