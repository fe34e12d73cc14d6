//! The packages of a manifest, with those that a Python requirements file gives as an address.

use crate::codebase::dependencies::{self, Dependency};
use crate::error::Result;

pub fn listed(path: &str, text: &str) -> Result<Vec<Dependency>> {
    let mut listed = dependencies::listed(path, text)?;
    if !path.ends_with(".txt") && !path.ends_with(".in") {
        return Ok(listed);
    }
    for (line, name) in (1..).zip(text.lines().map(name_in_address)) {
        let Some(name) = name else { continue };
        listed.retain(|dependency| dependency.line != line);
        // Read as a requirement, the name gets the key that the package has without an address.
        let named = dependencies::listed(path, name)?.into_iter();
        listed.extend(named.map(|dependency| Dependency { line, ..dependency }));
    }
    Ok(listed)
}

/// The package of a line that is an address: its `#egg=`, else its repository or archive.
fn name_in_address(line: &str) -> Option<&str> {
    let mut words = line.split_whitespace();
    let word = words.find(|word| !matches!(*word, "-e" | "--editable"))?;
    let word = word.trim_start_matches("--editable=");
    let (scheme, rest) = word
        .split_once("://")
        .or_else(|| word.split_once("+git@"))?;
    let is_scheme = |c: char| c.is_ascii_alphabetic() || c == '+';
    if !scheme.chars().all(is_scheme) {
        return None;
    }
    if let Some((_, egg)) = rest.split_once("egg=") {
        return egg.split(['&', '[']).next();
    }
    let (_, path) = rest.split_once('/')?;
    let path = path.split(['@', '#', '?']).next()?;
    let file = path.split("/archive/").next()?.trim_end_matches('/');
    let file = file.rsplit('/').next()?.trim_end_matches(".git");
    let mut dashes = file.match_indices('-').map(|(at, _)| at);
    let version = dashes.find(|at| file[at + 1..].starts_with(|c: char| c.is_ascii_digit()));
    Some(&file[..version.unwrap_or(file.len())])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_names_its_package() {
        for (line, name) in [
            ("git+https://example.com/a/x.git#egg=new", Some("new")),
            ("-e git+ssh://git@example.com/a/new.git@v2", Some("new")),
            ("https://example.com/new-lib-1.0.tar.gz", Some("new-lib")),
            ("https://example.com/a/new/archive/main.zip", Some("new")),
            ("new @ https://example.com/x.zip", None),
            ("--index-url=https://example.com/simple", None),
            ("# https://example.com/a/new", None),
            ("-e .", None),
        ] {
            assert_eq!(name_in_address(line), name, "{line}");
        }
    }
}
