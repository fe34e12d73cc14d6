//! Settings: the defaults, then the user's file, then the project's `.specrc.toml`.

mod remember;
mod rules;

use std::collections::BTreeMap;
use std::path::{Component, Path};

use serde::{Deserialize, Serialize};
use toml::de::{DeTable, DeValue};

use crate::encoding::{self, line_at};
use crate::error::{Error, Result, nearest};
use crate::templates::plain_spaces;
pub use remember::remember_model;
pub use rules::{Rule, Severity};

pub const FILE_NAME: &str = ".specrc.toml";

/// Every key with its default and its meaning. `spec init` writes it.
pub const EXAMPLE: &str = include_str!("../.specrc.example.toml");

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Config {
    pub specs_dirs: SpecsDirs,
    pub git: Git,
    pub search: Search,
    pub check: BTreeMap<Rule, Severity>,
    pub model: Model,
}

/// At least one folder, each inside the project, relative and written with `/`.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(try_from = "Vec<String>")]
pub struct SpecsDirs(Vec<String>);

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Git {
    pub commit: CommitPolicy,
    pub subject: String,
    pub signoff: bool,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CommitPolicy {
    Phase,
    Stage,
    Never,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Search {
    pub exclude: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Model {
    /// Empty for no model.
    pub name: String,
    /// Empty for the provider's usual address.
    pub url: String,
    pub max_questions: usize,
    /// 0 for a size that suits the model.
    pub max_request_bytes: usize,
    pub timeout_seconds: u64,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            specs_dirs: SpecsDirs(vec!["specs".to_owned()]),
            git: Git::default(),
            search: Search::default(),
            check: Rule::DEFAULTS.iter().copied().collect(),
            model: Model::default(),
        }
    }
}

impl Default for Git {
    fn default() -> Self {
        Self {
            commit: CommitPolicy::Phase,
            subject: "docs(spec): {name} {stage} {phase}".to_owned(),
            signoff: false,
        }
    }
}

impl Default for Model {
    fn default() -> Self {
        Self {
            name: String::new(),
            url: String::new(),
            max_questions: 12,
            max_request_bytes: 0,
            timeout_seconds: 300,
        }
    }
}

impl SpecsDirs {
    pub fn all(&self) -> &[String] {
        &self.0
    }

    pub fn first(&self) -> &str {
        &self.0[0]
    }
}

impl TryFrom<Vec<String>> for SpecsDirs {
    type Error = String;

    fn try_from(folders: Vec<String>) -> Result<Self, String> {
        let mut clean = Vec::new();
        for folder in &folders {
            let mut parts = Vec::new();
            for component in Path::new(&folder.replace('\\', "/")).components() {
                match component {
                    Component::CurDir => {}
                    Component::Normal(part) if !part.eq_ignore_ascii_case(".git") => {
                        parts.push(part.to_string_lossy().into_owned())
                    }
                    _ => {
                        return Err(format!(
                            "`{folder}` is outside the project; give a relative folder such as \"specs\""
                        ));
                    }
                }
            }
            if parts.is_empty() {
                return Err(format!(
                    "`{folder}` is the project root; give a folder inside it"
                ));
            }
            if !clean.contains(&parts.join("/")) {
                clean.push(parts.join("/"));
            }
        }
        if clean.is_empty() {
            return Err("give at least one folder".to_owned());
        }
        Ok(Self(clean))
    }
}

/// Who wrote a settings file. A repository's arrives with a clone, so it is trusted with less.
#[derive(Clone, Copy, PartialEq)]
enum Author {
    User,
    Repository,
}

impl Config {
    pub fn severity(&self, rule: Rule) -> Severity {
        self.check.get(&rule).copied().unwrap_or(Severity::Warning)
    }

    /// The settings in force, and warnings about keys that had no effect.
    pub fn load(user_file: Option<&Path>, project_root: &Path) -> Result<(Self, Vec<String>)> {
        let user =
            user_file.map(|path| (Author::User, path.display().to_string(), path.to_owned()));
        let project = (
            Author::Repository,
            FILE_NAME.to_owned(),
            project_root.join(FILE_NAME),
        );
        let mut config = Self::default();
        let mut warnings = Vec::new();
        for (author, name, path) in user.into_iter().chain([project]) {
            if let Some((text, _)) = encoding::read(&name, &path)? {
                config = config.overlaid(author, &name, &plain_spaces(&text), &mut warnings)?;
            }
        }
        Ok((config, warnings))
    }

    /// Takes the file's keys one at a time, so that a bad value is reported with its own line.
    fn overlaid(
        self,
        author: Author,
        name: &str,
        text: &str,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        let broken = |offset: usize, message: &str| {
            Error::at(name, line_at(text, offset), message)
                .hint("Mend that line, or delete it to use the default.")
        };
        let syntax = |cause: toml::de::Error| {
            broken(cause.span().map_or(0, |span| span.start), cause.message())
        };
        let spans = DeTable::parse(text).map_err(syntax)?.into_inner();
        let values: toml::Table = toml::from_str(text).map_err(syntax)?;
        let mut merged =
            toml::Value::try_from(&self).map_err(|cause| Error::new(cause.to_string()))?;
        let known = keys(&merged);
        let mut config = self;
        for (path, offset) in written_keys(&spans) {
            let key = path.join(".");
            let place = format!("{name}:{}", line_at(text, offset));
            if author == Author::Repository && path[0] == "model" {
                let why = "a model is chosen only by --model, SPEC_MODEL or your own settings";
                warnings.push(format!("{place}: `{key}` is ignored: {why}"));
                continue;
            }
            let slot = path
                .iter()
                .try_fold(&mut merged, |table, part| table.get_mut(part));
            let value = path[1..]
                .iter()
                .fold(values.get(&path[0]), |table, part| table?.get(part));
            let (Some(slot), Some(value)) = (slot, value) else {
                let same_leaf = known
                    .iter()
                    .find(|other| other.rsplit('.').next() == key.rsplit('.').next());
                let near = same_leaf
                    .map(String::as_str)
                    .or_else(|| nearest(&key, known.iter().map(String::as_str)));
                let advice = near
                    .map(|near| format!(". Did you mean `{near}`?"))
                    .unwrap_or_default();
                warnings.push(format!("{place}: unknown key `{key}`{advice}"));
                continue;
            };
            *slot = value.clone();
            config = merged
                .clone()
                .try_into()
                .map_err(|cause: toml::de::Error| {
                    broken(offset, &format!("`{key}`: {}", cause.message()))
                })?;
        }
        Ok(config)
    }
}

/// Each key that a file sets, as a path of one or two parts, with its byte offset.
fn written_keys(table: &DeTable) -> Vec<(Vec<String>, usize)> {
    let mut keys = Vec::new();
    for (key, value) in table {
        match value.get_ref() {
            DeValue::Table(inner) => keys.extend(inner.keys().map(|leaf| {
                (
                    vec![key.get_ref().to_string(), leaf.get_ref().to_string()],
                    leaf.span().start,
                )
            })),
            _ => keys.push((vec![key.get_ref().to_string()], key.span().start)),
        }
    }
    keys
}

/// The dotted names of all keys.
fn keys(settings: &toml::Value) -> Vec<String> {
    let entries = settings.as_table().into_iter().flatten();
    entries
        .flat_map(|(key, value)| match value.as_table() {
            Some(inner) => inner.keys().map(|leaf| format!("{key}.{leaf}")).collect(),
            None => vec![key.clone()],
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(author: Author, text: &str) -> Result<(Config, Vec<String>)> {
        let mut warnings = Vec::new();
        Ok((
            Config::default().overlaid(author, "rc", text, &mut warnings)?,
            warnings,
        ))
    }

    #[test]
    fn the_example_shows_every_key_with_its_default() {
        let setting = regex::Regex::new(r"(?m)^# (\[\w+\]|[a-z_-]+ = .*)$").unwrap();
        let example: toml::Value = toml::from_str(&setting.replace_all(EXAMPLE, "$1")).unwrap();
        assert_eq!(example, toml::Value::try_from(Config::default()).unwrap());
        assert_eq!(
            load(Author::Repository, EXAMPLE).unwrap(),
            (Config::default(), vec![])
        );
    }

    #[test]
    fn an_unknown_key_is_a_warning_with_the_nearest_real_one() {
        let (config, warnings) =
            load(Author::Repository, "[git]\ncomit = 1\ncommit = 'never'\n").unwrap();
        assert_eq!(config.git.commit, CommitPolicy::Never);
        assert_eq!(
            warnings,
            ["rc:2: unknown key `git.comit`. Did you mean `git.commit`?"]
        );
    }

    #[test]
    fn a_repository_cannot_choose_a_model_or_leave_the_project() {
        let text = "[model]\nname = 'command:sh'\n";
        assert_eq!(load(Author::Repository, text).unwrap().0.model.name, "");
        assert_eq!(load(Author::User, text).unwrap().0.model.name, "command:sh");
        for folder in ["../x", "/x", "a/../../x", ".git/hooks"] {
            let error =
                load(Author::Repository, &format!("\nspecs_dirs = ['{folder}']")).unwrap_err();
            assert!(error.message.starts_with("rc:2: `specs_dirs`"), "{error}");
        }
    }
}
