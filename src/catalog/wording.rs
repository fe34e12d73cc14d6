//! Evaluates a pack's conditions and fills in its wording, from a snapshot of what is known.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use minijinja::value::Rest;
use minijinja::{Environment, State, Value, context};
use regex::RegexBuilder;
use serde::Deserialize;
use toml::Spanned;

use super::pack::qualify;
use super::{Goal, Words};
use crate::document::Stage;

/// A template.
#[derive(Debug, Deserialize)]
#[serde(transparent)]
pub struct Text(pub(super) Spanned<String>);

/// An expression that holds or does not.
#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub struct Condition(pub(super) Spanned<String>);

/// The contents of `words/conditions.toml`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Conditions {
    #[serde(rename = "format")]
    _format: u32,
    pub(super) names: Names,
    /// Each pack's own, by its id.
    #[serde(skip)]
    pub(super) own: Arc<BTreeMap<String, Names>>,
}

/// Conditions by name, each of which may use those above it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "BTreeMap<String, Condition>")]
pub(super) struct Names(pub Vec<(String, Condition)>);

impl From<BTreeMap<String, Condition>> for Names {
    fn from(names: BTreeMap<String, Condition>) -> Self {
        let mut names: Vec<_> = names.into_iter().collect();
        names.sort_by_key(|(_, condition)| condition.0.span().start);
        Self(names)
    }
}

/// All that wording can refer to. Paths are bare here, and get their backticks on the way out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scope {
    pub goal: Goal,
    pub typed: Vec<Words>,
    pub files: Vec<String>,
    pub test_file: Option<String>,
    /// The place of code that seems to be what the goal asks for.
    pub existing: Option<String>,
    /// The latest commit on the closest code.
    pub commit: Option<String>,
    pub facts: Vec<Known>,
    /// By the search's name in the whole catalog. One that found nothing is left out.
    pub sightings: BTreeMap<String, Sighting>,
    /// By topic id.
    pub settled: BTreeMap<String, Settled>,
    /// How many lines have the text that the goal quotes.
    pub quoted: usize,
    /// Whether the spec has a guard.
    pub guarded: bool,
    /// The id of each stage's chosen approach.
    pub approaches: BTreeMap<Stage, String>,
    /// The ids of the packs that are on.
    pub packs: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Known {
    pub topic: String,
    pub value: String,
    /// `path:line`, or none for a fact that the user gave.
    pub place: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sighting {
    pub path: String,
    pub line: usize,
    pub files: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settled {
    pub option: Option<String>,
    pub answer: String,
    pub detail: String,
}

pub struct Wording {
    pub scope: Arc<Scope>,
    environment: Environment<'static>,
    names: Arc<BTreeMap<String, Names>>,
    /// For each pack met so far, its id and the values of its names.
    locals: RefCell<BTreeMap<String, Value>>,
}

/// The steps that one template may take. A team's arrives with a clone, and must not hang the tool.
const FUEL: u64 = 2_000_000;

/// The variable that tells the functions whose short ids they are given.
const OWNER: &str = "pack";

fn code(text: Option<impl std::fmt::Display>) -> String {
    text.map(|text| format!("`{text}`")).unwrap_or_default()
}

fn folder(file: &str) -> Option<&str> {
    Some(&file[..=file.rfind('/')?])
}

fn owner(state: &State) -> String {
    state
        .lookup(OWNER)
        .map(|owner| owner.to_string())
        .unwrap_or_default()
}

impl Scope {
    pub fn fact(&self, topic: &str) -> Option<&Known> {
        self.facts.iter().find(|fact| fact.topic == topic)
    }

    /// "Passkeys (WebAuthn)" goes by either name.
    pub fn using(&self, value: &str) -> Option<&Known> {
        let named = |fact: &&Known| {
            std::iter::once(fact.value.as_str())
                .chain(fact.value.split(['(', ')']))
                .any(|name| !value.is_empty() && name.trim().eq_ignore_ascii_case(value))
        };
        self.facts.iter().find(named)
    }

    /// The closest file's folder, with its final slash.
    pub fn area(&self) -> Option<&str> {
        folder(self.files.first()?)
    }

    /// The nearest test's folder, if it lies outside the area.
    fn test_area(&self) -> Option<&str> {
        folder(self.test_file.as_ref()?)
            .filter(|tests| self.area().is_none_or(|area| !tests.starts_with(area)))
    }

    fn sighting(&self, state: &State, name: &str) -> Option<&Sighting> {
        self.sightings
            .get(&format!("{}.{name}", owner(state)))
            .or_else(|| self.sightings.get(name))
    }

    fn settled(&self, state: &State, id: &str) -> Option<&Settled> {
        self.settled.get(&qualify(&owner(state), id))
    }
}

impl Wording {
    pub(super) fn new(scope: Scope, conditions: &Conditions) -> Self {
        let mut wording = Self {
            scope: Arc::new(scope),
            environment: Environment::new(),
            names: Arc::clone(&conditions.own),
            locals: RefCell::default(),
        };
        wording.environment.set_fuel(Some(FUEL));
        wording.add_values();
        wording.add_facts();
        wording.add_answers();
        wording
            .environment
            .add_filter("words", |items: Vec<String>| list(&items));
        for (name, condition) in &conditions.names.0 {
            let holds = wording.holds("", Some(condition));
            wording.environment.add_global(name.clone(), holds);
        }
        wording
    }

    fn add_values(&mut self) {
        let scope = &self.scope;
        let files: Vec<_> = scope
            .files
            .iter()
            .take(3)
            .map(|file| code(Some(file)))
            .collect();
        let goal = &scope.goal;
        let subject = goal.subject.as_deref().unwrap_or("this change");
        // Nobody can "use detecting duplicates".
        let used = match &goal.subject {
            _ if goal.unprompted => "the new behaviour",
            Some(subject) => subject,
            None => "the new feature",
        };
        let values = [
            ("goal", scope.goal.words.text().to_owned()),
            ("intent", scope.goal.intent.to_string()),
            (
                "action",
                goal.action.clone().unwrap_or(format!("use {used}")),
            ),
            ("subject", subject.to_owned()),
            ("file", code(scope.files.first())),
            ("test_area", code(scope.test_area())),
            ("existing", code(scope.existing.as_ref())),
            ("commit", scope.commit.clone().unwrap_or_default()),
            ("area", code(scope.area())),
            ("test_file", code(scope.test_file.as_ref())),
            (
                "test_command",
                code(scope.fact("test-command").map(|fact| &fact.value)),
            ),
        ];
        for (name, value) in values {
            self.environment.add_global(name, value);
        }
        self.environment.add_global("unprompted", goal.unprompted);
        self.environment.add_global("quoted", scope.quoted);
        self.environment.add_global("guarded", scope.guarded);
        self.environment.add_global("files", files);
        self.environment.add_global("packs", scope.packs.clone());
    }

    /// Adds a function of one or more strings.
    fn add<R: Into<Value> + 'static>(
        &mut self,
        name: &'static str,
        function: fn(&Scope, &State, &str, &[String]) -> R,
    ) {
        let scope = Arc::clone(&self.scope);
        self.environment.add_function(
            name,
            move |state: &State, arguments: Rest<String>| -> Value {
                function(
                    &scope,
                    state,
                    arguments.first().map_or("", String::as_str),
                    &arguments,
                )
                .into()
            },
        );
    }

    fn add_facts(&mut self) {
        self.add("fact", |scope, _, topic, _| {
            scope
                .fact(topic)
                .map(|fact| fact.value.clone())
                .unwrap_or_default()
        });
        self.add("facts", |scope, _, topic, _| {
            scope
                .facts
                .iter()
                .filter(|fact| fact.topic == topic)
                .map(|fact| fact.value.clone())
                .collect::<Vec<_>>()
        });
        self.add("uses", |scope, _, _, values| {
            values
                .iter()
                .find_map(|value| scope.using(value))
                .map(|fact| fact.value.clone())
                .unwrap_or_default()
        });
        self.add("cite", |scope, _, value, _| {
            scope
                .using(value)
                .map(|fact| {
                    fact.place
                        .as_ref()
                        .map_or("as you said".to_owned(), |place| code(Some(place)))
                })
                .unwrap_or_default()
        });
        self.add("found", |scope, state, name, _| {
            code(
                scope
                    .sighting(state, name)
                    .map(|seen| format!("{}:{}", seen.path, seen.line)),
            )
        });
        self.add("file_of", |scope, state, name, _| {
            code(scope.sighting(state, name).map(|seen| &seen.path))
        });
        self.add("count", |scope, state, name, _| {
            scope.sighting(state, name).map_or(0, |seen| seen.files)
        });
    }

    fn add_answers(&mut self) {
        self.add("says", |scope, _, _, phrases| {
            scope
                .typed
                .iter()
                .chain([&scope.goal.words])
                .any(|words| words.has_any(phrases))
        });
        self.add("asks", |scope, _, _, phrases| {
            let Goal { words, head, .. } = &scope.goal;
            let asked =
                |phrase: &&String| words.find(phrase).is_some_and(|found| found.start < *head);
            phrases.iter().find(asked).cloned().unwrap_or_default()
        });
        self.add("matches", |scope, _, pattern, _| {
            let pattern = RegexBuilder::new(pattern).case_insensitive(true).build();
            pattern.is_ok_and(|pattern| pattern.is_match(scope.goal.words.text()))
        });
        self.add("approach", |scope, _, stage, _| {
            let chosen = stage
                .parse()
                .ok()
                .and_then(|stage| scope.approaches.get(&stage));
            chosen.cloned().unwrap_or_default()
        });
        self.add("on", |scope, _, _, packs| {
            packs.iter().any(|pack| scope.packs.contains(pack))
        });
        self.add("chose", |scope, state, id, all| {
            scope
                .settled(state, id)
                .and_then(|settled| settled.option.as_ref())
                .is_some_and(|option| all.iter().skip(1).any(|other| other == option))
        });
        self.add("answer", |scope, state, id, _| {
            scope
                .settled(state, id)
                .map(|settled| settled.answer.clone())
                .unwrap_or_default()
        });
        self.add("said", |scope, state, id, _| {
            scope.settled(state, id).map_or(String::new(), |settled| {
                let first = settled.answer.split([' ', ',']).next().unwrap_or_default();
                if scope.using(first).is_some() {
                    settled.answer.clone()
                } else {
                    in_sentence(&settled.answer)
                }
            })
        });
        self.add("detail", |scope, state, id, _| {
            scope
                .settled(state, id)
                .map(|settled| settled.detail.trim_end_matches('.').to_owned())
                .unwrap_or_default()
        });
    }

    /// The names and functions of wording, for a template with more of its own.
    pub fn environment(&self) -> Environment<'static> {
        self.environment.clone()
    }

    /// An absent condition holds. `owner` is the id of the pack that it stands in.
    pub fn holds(&self, owner: &str, condition: Option<&Condition>) -> bool {
        condition.is_none_or(|condition| self.evaluate(owner, condition).unwrap_or(false))
    }

    /// A fault that loading did not catch shows in the wording itself.
    pub fn text(&self, owner: &str, text: &Text) -> String {
        self.fill(owner, text, Value::UNDEFINED)
    }

    /// Like [`Self::text`], with further variables.
    pub fn fill(&self, owner: &str, text: &Text, extra: Value) -> String {
        self.render(owner, text, extra)
            .unwrap_or_else(|fault| format!("(a template of `{owner}` failed: {fault})"))
    }

    pub(super) fn evaluate(
        &self,
        owner: &str,
        condition: &Condition,
    ) -> Result<bool, minijinja::Error> {
        Ok(self.value(condition, self.locals(owner))?.is_true())
    }

    fn value(&self, condition: &Condition, locals: Value) -> Result<Value, minijinja::Error> {
        let source = condition.0.get_ref().clone();
        self.environment
            .compile_expression_owned(source)?
            .eval(locals)
    }

    fn locals(&self, owner: &str) -> Value {
        let mut known = self.locals.borrow_mut();
        let locals = known.entry(owner.to_owned()).or_insert_with(|| {
            let mut locals = BTreeMap::from([(OWNER.to_owned(), Value::from(owner))]);
            for (name, condition) in self.names.get(owner).iter().flat_map(|names| &names.0) {
                let value = self.value(condition, Value::from(locals.clone()));
                locals.insert(
                    name.clone(),
                    value
                        .ok()
                        .filter(|value| !value.is_undefined())
                        .unwrap_or(false.into()),
                );
            }
            locals.into()
        });
        locals.clone()
    }

    pub(super) fn render(
        &self,
        owner: &str,
        text: &Text,
        extra: Value,
    ) -> Result<String, minijinja::Error> {
        let source = text.0.get_ref();
        let rendered = if source.contains('{') {
            self.environment
                .render_str(source, context! { ..extra, ..self.locals(owner) })?
        } else {
            source.clone()
        };
        // A missing value leaves two spaces behind.
        Ok(rendered.split_whitespace().collect::<Vec<_>>().join(" "))
    }

    /// A name that the template uses and that nothing provides.
    pub(super) fn unknown_name(
        &self,
        owner: &str,
        template: &str,
    ) -> Result<Option<String>, minijinja::Error> {
        let mut names: Vec<_> = self
            .environment
            .template_from_str(template)?
            .undeclared_variables(false)
            .into_iter()
            .collect();
        names.sort();
        Ok(names
            .into_iter()
            .filter(|name| {
                self.locals(owner)
                    .get_attr(name)
                    .is_ok_and(|value| value.is_undefined())
            })
            .find(|name| !self.environment.globals().any(|(known, _)| known == name)))
    }
}

/// A label as it reads inside a sentence. "IP address" and "PostgreSQL" keep their capitals.
pub fn in_sentence(label: &str) -> String {
    let mut letters = label.chars();
    let Some(first) = letters.next() else {
        return String::new();
    };
    let rest = letters.as_str().trim_end_matches('.');
    let first_word = rest.split(' ').next().unwrap_or_default();
    if first_word.contains(char::is_uppercase)
        || (first == 'I' && !first_word.starts_with(char::is_alphabetic))
    {
        format!("{first}{rest}")
    } else {
        format!("{}{rest}", first.to_lowercase())
    }
}

/// "a, b and c".
pub fn list<S: AsRef<str>>(items: &[S]) -> String {
    let items: Vec<_> = items.iter().map(AsRef::as_ref).collect();
    match items.as_slice() {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}
