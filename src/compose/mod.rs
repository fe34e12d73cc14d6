//! Turns a spec's decisions and facts into the Markdown of its documents.
//!
//! Rust gathers the material, and `templates/documents/` holds every word around it.

mod choices;
mod lookup;
mod material;
pub mod page;
mod places;
mod prose;
mod research;
mod work;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use minijinja::value::Serde;
use minijinja::{UndefinedBehavior, Value};

use crate::codebase::{Codebase, without_secrets};
use crate::document::{Generated, Ledger, Progress, Stage, escape};
use crate::error::{Error, Result};
use crate::templates::{Source, Templates};
use crate::workspace::Project;
pub use lookup::Lookup;
use material::Material;

/// The first line of a document's template.
const FORMAT: &str = "{# format = 1 #}";

/// The documents' templates.
pub struct Composer {
    sources: HashMap<Stage, Source>,
}

/// What a document is written for, and from.
pub struct Order<'a> {
    pub name: &'a str,
    pub stage: Stage,
    pub progress: &'a Progress,
    pub project: &'a Project,
    pub codebase: &'a Codebase,
    pub lookup: Lookup<'a>,
    /// The document's text so far.
    pub written: &'a str,
    /// The keys of the decisions that were made or changed in this run.
    pub changed: &'a [String],
    /// The document whose ids the others cite.
    pub requirements: Option<&'a Generated>,
}

/// Whether a line of Out of scope only notes that a question was passed over.
fn is_skipped(line: &str) -> bool {
    line.ends_with("(skipped)")
}

fn fault(source: &Source, cause: &minijinja::Error) -> Error {
    let what = cause
        .detail()
        .map_or_else(|| cause.kind().to_string(), str::to_owned);
    Error::at(&source.name, cause.line().unwrap_or(1), what)
        .hint("Mend that line, then run the command again.")
}

impl Composer {
    /// A team's template is checked here, before any question is asked.
    pub fn load(templates: &Templates) -> Result<Self> {
        let mut sources = HashMap::new();
        for (stage, name) in Stage::documented() {
            let source = templates.file(&format!("documents/{name}"))?;
            if !source.is_built_in() {
                let first = source.text.lines().next().unwrap_or_default();
                if !first.split_whitespace().eq(FORMAT.split(' ')) {
                    return Err(source
                        .error(0, "the format is missing, or newer than this version reads")
                        .hint(format!("Start the file with `{FORMAT}`, or upgrade spec.")));
                }
                minijinja::Environment::new()
                    .template_from_str(&source.text)
                    .map_err(|cause| fault(&source, &cause))?;
            }
            sources.insert(stage, source);
        }
        Ok(Self { sources })
    }

    /// The document as the decisions call for it, and `ledger` with the ids that it gave out.
    pub fn render(&self, order: &Order, mut ledger: Ledger) -> Result<(String, Ledger)> {
        let Some(source) = self.sources.get(&order.stage) else {
            return Ok((String::new(), ledger));
        };
        let material = Material::gather(order, &source.text, &mut ledger)?;
        let ledger = Arc::new(Mutex::new(ledger));
        let numbers = Arc::clone(&ledger);
        let mut environment = order.lookup.environment();
        environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        environment.set_formatter(|out, _, value| {
            match value
                .as_str()
                .filter(|text| !value.is_safe() && !text.is_empty())
            {
                // A copy of a secret would outlive its answer in an item that is edited or ticked.
                Some(text) => out.write_str(&escape(&without_secrets(text)))?,
                None => write!(out, "{value}")?,
            }
            Ok(())
        });
        environment.add_function("id", move |prefix: &str, key: &str, words: Option<&str>| {
            let mut ledger = numbers.lock().unwrap_or_else(PoisonError::into_inner);
            let words = words.map(without_secrets);
            Value::from_safe_string(ledger.number(prefix, key, words.as_deref()))
        });
        environment.add_function("tag", |key: &str| Value::from_safe_string(Ledger::tag(key)));
        environment.add_filter("code", prose::code);
        environment.add_filter("node", |name: &str| {
            let is_plain = |c: char| c.is_alphanumeric() || "./_- ".contains(c);
            Value::from_safe_string(name.replace(|c| !is_plain(c), ""))
        });
        let text = environment
            .render_str(&source.text, Serde(material))
            .map_err(|cause| fault(source, &cause))?;
        let ledger = ledger.lock().unwrap_or_else(PoisonError::into_inner);
        Ok((text.replace("\r\n", "\n"), ledger.clone()))
    }
}
