//! Turns `openai:NAME` and its like into a back end. A key that happens to be set chooses nothing.

use std::path::PathBuf;
use std::time::Duration;

use super::command::Program;
use super::http::{Api, Server};
use super::{Backend, Model, Usage, address, anthropic, ollama, openai};
use crate::config;
use crate::error::{Error, Result, nearest};

const APIS: [&Api; 3] = [&openai::API, &ollama::API, &anthropic::API];
const COMMAND: &str = "command";
const FORMS: &str = "Give openai:NAME, ollama:NAME, anthropic:NAME, command:PROGRAM or none.";

/// Keeps a deadline within what the clock can count.
const MAX_TIMEOUT_SECONDS: u64 = 24 * 60 * 60;

/// What the process was started with.
pub struct Environment<'a> {
    pub variable: &'a dyn Fn(&str) -> Option<String>,
    /// Where a command's relative paths start.
    pub directory: PathBuf,
}

impl Environment<'_> {
    /// The first of these variables that is not blank, with its name.
    pub(super) fn first(&self, names: &[&'static str]) -> Option<(&'static str, String)> {
        names.iter().find_map(|name| {
            let value = (self.variable)(name)?.trim().to_owned();
            (!value.is_empty()).then_some((*name, value))
        })
    }

    pub(super) fn value(&self, names: &[&'static str]) -> Option<String> {
        self.first(names).map(|(_, value)| value)
    }
}

impl Model {
    /// The model named by the flag, else by `SPEC_MODEL`, else by the user's settings.
    pub fn choose(
        flag: Option<&str>,
        settings: &config::Model,
        environment: &Environment,
    ) -> Result<Option<Self>> {
        let variable = environment.value(&["SPEC_MODEL"]);
        let (source, choice) = match (flag, &variable) {
            (Some(flag), _) => ("--model", flag),
            (None, Some(variable)) => ("SPEC_MODEL", variable.as_str()),
            (None, None) => ("`name` under [model]", settings.name.as_str()),
        };
        let choice = choice.trim();
        if choice.is_empty() || choice.eq_ignore_ascii_case("none") {
            return Ok(None);
        }
        let (name, backend) = open(choice, settings, environment).map_err(|error| Error {
            message: format!("cannot use the model from {source}: {error}"),
            ..error
        })?;
        Ok(Some(Self {
            name,
            backend,
            timeout: Duration::from_secs(settings.timeout_seconds.clamp(1, MAX_TIMEOUT_SECONDS)),
            usage: Usage::default(),
        }))
    }
}

fn open(
    choice: &str,
    settings: &config::Model,
    environment: &Environment,
) -> Result<(String, Box<dyn Backend>)> {
    let (provider, rest) = split(choice);
    let api = APIS.into_iter().find(|api| api.provider == provider);
    if api.is_none() && provider != COMMAND {
        let known = APIS.iter().map(|api| api.provider).chain([COMMAND]);
        let hint = match nearest(&provider, known) {
            Some(near) => format!("Did you mean `{near}`? {FORMS}"),
            None => FORMS.to_owned(),
        };
        return Err(Error::new(format!("`{provider}` is not a provider")).hint(hint));
    }
    if rest.is_empty() {
        return Err(Error::new(format!("nothing follows `{provider}:`")).hint(FORMS));
    }
    let Some(api) = api else {
        let keys = APIS.iter().flat_map(|api| api.key_variables);
        let keys = keys.filter_map(|name| environment.value(&[name])).collect();
        let program = Program::new(rest, keys, environment)?;
        return Ok((format!("{COMMAND}:{}", program.name()), Box::new(program)));
    };
    let address = address::choose(api, configured_url(api, settings), environment)?;
    let server = Server::new(api, rest, address, environment)?;
    Ok((format!("{provider}:{rest}"), Box::new(server)))
}

fn split(choice: &str) -> (String, &str) {
    let (provider, rest) = choice.split_once(':').unwrap_or((choice, ""));
    (provider.trim().to_lowercase(), rest.trim())
}

/// Where the settings name a provider, their `url` is its own: another one's key must not go there.
fn configured_url<'a>(api: &Api, settings: &'a config::Model) -> Option<&'a str> {
    let (provider, _) = split(&settings.name);
    let applies = provider == api.provider || APIS.iter().all(|it| it.provider != provider);
    (applies && !settings.url.is_empty()).then_some(&settings.url)
}

#[cfg(test)]
impl Environment<'_> {
    pub(super) fn with<T>(variables: &[(&str, &str)], work: impl FnOnce(&Environment) -> T) -> T {
        let variable = |name: &str| {
            let found = variables.iter().find(|(key, _)| *key == name);
            found.map(|(_, value)| (*value).to_owned())
        };
        work(&Environment {
            variable: &variable,
            directory: "/start".into(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settings(name: &str, url: &str) -> config::Model {
        config::Model {
            name: name.to_owned(),
            url: url.to_owned(),
            ..config::Model::default()
        }
    }

    fn chosen(flag: Option<&str>, variables: &[(&str, &str)], name: &str) -> Result<String> {
        let model = Environment::with(variables, |environment| {
            Model::choose(flag, &settings(name, ""), environment)
        })?;
        Ok(model.map(|model| model.name).unwrap_or_default())
    }

    #[test]
    fn the_flag_wins_over_the_variable_and_that_over_the_settings() {
        let variable = [("SPEC_MODEL", "ollama:qwen3:8b")];
        let name = |flag, variables| chosen(flag, variables, "anthropic:c").unwrap();
        assert_eq!(name(Some("OpenAI: a"), &variable), "openai:a");
        assert_eq!(name(Some("none"), &variable), "");
        assert_eq!(name(None, &variable), "ollama:qwen3:8b");
        assert_eq!(name(None, &[("SPEC_MODEL", " ")]), "anthropic:c");
    }

    #[test]
    fn a_key_alone_chooses_nothing() {
        let keys = [("OPENAI_API_KEY", "k"), ("ANTHROPIC_API_KEY", "k")];
        assert_eq!(chosen(None, &keys, "").unwrap(), "");
    }

    #[test]
    fn a_command_is_named_without_its_arguments() {
        let name = chosen(Some("command:/opt/ask --key hunter2"), &[], "");
        assert_eq!(name.unwrap(), "command:ask");
    }

    #[test]
    fn a_bad_choice_names_its_source() {
        let error = chosen(None, &[("SPEC_MODEL", "antropic:c")], "").unwrap_err();
        assert_eq!(
            error.message,
            "cannot use the model from SPEC_MODEL: `antropic` is not a provider"
        );
        assert!(error.hint.unwrap().starts_with("Did you mean `anthropic`?"));
        for choice in ["gpt-5", "openai", "ollama: ", "command:", "command:a 'b"] {
            assert!(chosen(Some(choice), &[], "").is_err(), "{choice}");
        }
    }

    #[test]
    fn the_address_holds_beside_a_name_that_has_no_use_for_it() {
        for name in ["", "none", "command:claude"] {
            let settings = settings(name, "http://127.0.0.1:1");
            assert!(configured_url(&openai::API, &settings).is_some(), "{name}");
        }
    }

    #[test]
    fn one_providers_address_is_not_used_for_another() {
        let settings = settings("ollama:q", "http://127.0.0.1:1");
        assert!(configured_url(&ollama::API, &settings).is_some());
        assert_eq!(configured_url(&anthropic::API, &settings), None);
    }
}
