//! Reads the file that a flag names, or stdin.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::Context;
use crate::error::{Error, Result};

pub const STDIN: &str = "-";

/// Stops just past the limit, which is enough for a text of any length to be refused.
pub fn read(context: &Context, path: &Path, limit: usize) -> Result<String> {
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
