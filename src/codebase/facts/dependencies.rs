//! The packages that one version of a manifest lists, for comparing it with another.

use super::manifest::{self, Fault};

use crate::error::{Error, Result};

pub struct Dependency {
    pub name: String,
    /// The same for every spelling and version of the package.
    pub key: String,
    pub line: usize,
}

pub fn is_manifest(path: &str) -> bool {
    manifest::ecosystem_of(path).is_some()
}

pub fn listed(path: &str, text: &str) -> Result<Vec<Dependency>> {
    let Some(reader) = manifest::reader(path).filter(|_| !text.trim().is_empty()) else {
        return Ok(Vec::new());
    };
    let parsed =
        manifest::parse(reader, path, text.as_bytes()).map_err(|Fault { line, format }| {
            Error::at(path, line.max(1), format_args!("not valid {format}"))
        })?;
    let packages = parsed
        .mentions
        .into_iter()
        .filter(|mention| mention.is_listed);
    let dependency = |mention: manifest::Mention| Dependency {
        key: format!(
            "{:?} {}",
            mention.sign,
            mention.sign.normalise(&mention.name)
        ),
        name: mention.name,
        line: mention.line,
    };
    Ok(packages.map(dependency).collect())
}
