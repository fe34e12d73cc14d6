//! Evaluates a pack's conditions and fills in its wording, from a snapshot of what is known.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use minijinja::value::Rest;
use minijinja::{Environment, State, Value, context};
use regex::RegexBuilder;
use serde::Deserialize;
use toml::Spanned;

use super::Scope;
use crate::codebase::{Example, Named, Role};
use crate::language::{Goal, in_sentence, list};

/// A template.
#[derive(Debug, Deserialize)]
#[serde(transparent)]
pub struct Text(pub(super) Spanned<String>);

/// An expression that holds or does not.
#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub struct Condition(pub(super) Spanned<String>);

impl std::fmt::Display for Condition {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.0.get_ref())
    }
}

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

pub struct Wording {
    pub scope: Arc<Scope>,
    environment: Environment<'static>,
    names: Arc<BTreeMap<String, Names>>,
    /// For each pack met so far, its id and the values of its names.
    locals: RefCell<BTreeMap<String, Value>>,
    /// What went wrong with the conditions tried so far.
    faults: RefCell<BTreeSet<String>>,
}

/// The steps that one template may take. A team's arrives with a clone, and must not hang the tool.
const FUEL: u64 = 2_000_000;

/// The variable that tells the functions whose short ids they are given.
const OWNER: &str = "pack";

/// The names that say something of the example.
const EXAMPLE_TEXTS: [&str; 4] = ["example", "example_owner", "example_at", "example_file"];
const EXAMPLE_LISTS: [&str; 4] = ["parts", "family", "related_options", "callers"];

/// How many of an example's relatives a sentence names.
const MAX_NAMED: usize = 4;

/// Whether a change may or may not reach the example's part with this role. The rest go with it.
pub fn is_optional(role: Role) -> bool {
    use Role::{Code, Definition, Migration, Tests, Translation};
    !matches!(role, Definition | Code | Migration | Tests | Translation)
}

fn code(text: Option<impl std::fmt::Display>) -> String {
    text.map(|text| format!("`{text}`")).unwrap_or_default()
}

fn owner(state: &State) -> String {
    state
        .lookup(OWNER)
        .map(|owner| owner.to_string())
        .unwrap_or_default()
}

impl Wording {
    pub(super) fn new(scope: Scope, conditions: &Conditions) -> Self {
        let mut wording = Self {
            scope: Arc::new(scope),
            environment: Environment::new(),
            names: Arc::clone(&conditions.own),
            locals: RefCell::default(),
            faults: RefCell::default(),
        };
        wording.environment.set_fuel(Some(FUEL));
        wording.add_values();
        wording.add_facts();
        wording.add_answers();
        wording.add_example();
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

    fn add_example(&mut self) {
        let example = self.scope.example.as_deref();
        let at = example.map(|it| &it.definition);
        let texts = [
            code(example.map(|it| &it.name)),
            code(example.and_then(|it| it.owner.as_ref())),
            code(at.map(|at| format!("{}:{}", at.path, at.line))),
            code(at.map(|at| &at.path)),
        ];
        for (name, value) in EXAMPLE_TEXTS.into_iter().zip(texts) {
            self.environment.add_global(name, value);
        }
        let names = |list: fn(&Example) -> &Vec<Named>| -> Vec<_> {
            let mut seen = std::collections::HashSet::new();
            let named = example.into_iter().flat_map(list);
            let named = named.filter(|it| seen.insert(&it.name)).take(MAX_NAMED);
            named.map(|it| code(Some(&it.name))).collect()
        };
        let parts = example.into_iter().flat_map(|it| &it.parts);
        let parts = parts.filter(|part| is_optional(part.role));
        let lists = [
            parts.map(|it| in_sentence(it.role.label())).collect(),
            names(|it| &it.family),
            names(|it| &it.options),
            names(|it| &it.callers),
        ];
        for (name, value) in EXAMPLE_LISTS.into_iter().zip(lists) {
            self.environment.add_global(name, value);
        }
        self.add("part", |scope, _, role, _| {
            let mut parts = scope.example.iter().flat_map(|it| &it.parts);
            let spot = parts
                .find(|it| it.role.key() == role)
                .and_then(|it| it.spots.first());
            code(spot.map(|at| format!("{}:{}", at.path, at.line)))
        });
        self.add("shape", |scope, _, _, shapes| {
            shapes.iter().any(|shape| scope.shapes.contains(shape))
        });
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
                    .sighting(&owner(state), name)
                    .map(|seen| format!("{}:{}", seen.path, seen.line)),
            )
        });
        self.add("file_of", |scope, state, name, _| {
            code(scope.sighting(&owner(state), name).map(|seen| &seen.path))
        });
        self.add("count", |scope, state, name, _| {
            scope
                .sighting(&owner(state), name)
                .map_or(0, |seen| seen.files)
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
                .settled(&owner(state), id)
                .and_then(|settled| settled.option.as_ref())
                .is_some_and(|option| all.iter().skip(1).any(|other| other == option))
        });
        self.add("answer", |scope, state, id, _| {
            scope
                .settled(&owner(state), id)
                .map(|settled| settled.answer.clone())
                .unwrap_or_default()
        });
        self.add("said", |scope, state, id, _| {
            scope
                .settled(&owner(state), id)
                .map_or(String::new(), |settled| {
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
                .settled(&owner(state), id)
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
        condition.is_none_or(|condition| {
            let tried = self.evaluate(owner, condition);
            self.noting(owner, condition, tried).unwrap_or(false)
        })
    }

    fn noting<T>(
        &self,
        owner: &str,
        condition: &Condition,
        tried: Result<T, minijinja::Error>,
    ) -> Option<T> {
        let note = |fault| {
            let source = condition.0.get_ref();
            let text = format!(
                "the condition `{source}` of `{owner}` failed ({fault}), so what it guards is left out"
            );
            self.faults.borrow_mut().insert(text);
        };
        tried.map_err(note).ok()
    }

    /// A sentence for each condition that has failed.
    pub fn faults(&self) -> Vec<String> {
        self.faults.borrow().iter().cloned().collect()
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
            if self.scope.without_example.as_deref() == Some(owner) {
                let texts = EXAMPLE_TEXTS.map(|name| (name.to_owned(), Value::from("")));
                let lists = EXAMPLE_LISTS.map(|name| (name.to_owned(), Vec::<Value>::new().into()));
                locals.extend(texts.into_iter().chain(lists));
            }
            for (name, condition) in self.names.get(owner).iter().flat_map(|names| &names.0) {
                let value = self.value(condition, Value::from(locals.clone()));
                locals.insert(
                    name.clone(),
                    self.noting(owner, condition, value)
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
