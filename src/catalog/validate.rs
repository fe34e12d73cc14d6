//! The rules that a pack must keep beyond its syntax, each fault with its file and line.

use std::collections::HashSet;
use std::sync::LazyLock;

use minijinja::Value;
use regex::Regex;

use super::pack::qualify;
use super::wording::Condition;
use super::{Answer, Catalog, Pack, Recipe, Scope, Text, Topic, Wording};
use crate::codebase::Role;
use crate::document::Approach;
use crate::error::{Error, Result};

/// A call whose arguments name a topic, an option or a signal.
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\b(chose|answer|said|detail|found|file_of|count)\(((?:\s*'[^']*'\s*,?)+)\)")
        .expect("a valid pattern")
});

static LOOKUP: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"\b(facts?|uses|shape|on|part|matches)\(('[^']*'(?:, *'[^']*')*)";
    Regex::new(pattern).expect("a valid pattern")
});

/// The ids of a territory that earlier versions had.
const RETIRED: &str = "behaviour.";

/// A sentence for each thing that the file asks about and that can never be there.
pub(super) fn never_true(
    catalog: &Catalog,
    pack: &Pack,
    probed: &[(String, String)],
) -> Vec<String> {
    let mut faults = Vec::new();
    for call in LOOKUP.captures_iter(&pack.source.text) {
        for name in call[2].split('\'').skip(1).step_by(2) {
            let is_topic = || name.ends_with("-command") || probed.iter().any(|it| it.0 == name);
            let is_value = || probed.iter().any(|it| super::scope::is_called(&it.1, name));
            let fault = match &call[1] {
                "fact" | "facts" if !is_topic() => "no probe gives the fact",
                "uses" if !is_value() => "no probe gives the value",
                "shape" | "on" if catalog.owner(name).is_none() => "no shape or pack has the id",
                "part" if name.parse::<Role>().is_err() => "no part is called",
                "matches" if Regex::new(name).is_err() => "this is no regular expression:",
                _ => continue,
            };
            let at = call.get_match().start();
            faults.push(pack.source.error(at, format!("{fault} `{name}`")).message);
        }
    }
    faults
}

pub(super) fn pack(catalog: &Catalog, pack: &Pack) -> Result<()> {
    let check = Check {
        catalog,
        pack,
        wording: catalog.wording(Scope::default()),
    };
    if !is_id(&pack.id)
        || (pack.territory.is_none() && pack.id.parse::<crate::document::Stage>().is_ok())
    {
        return Err(pack
            .source
            .error(
                0,
                "a pack's name is letters, digits and dashes, and not a stage's",
            )
            .hint("Rename the file."));
    }
    check.conditions(pack.names.0.iter().map(|(_, condition)| condition))?;
    check.conditions(&pack.also)?;
    check.texts(&pack.proposal)?;
    check.conditions(pack.shape.iter().flat_map(|shape| &shape.when))?;
    let unknown = pack.include.iter().find(|id| catalog.topic(id).is_none());
    let unknown = unknown.or(pack
        .extends
        .as_ref()
        .filter(|id| catalog.owner(id).is_none()));
    if let Some(id) = unknown {
        return Err(pack
            .source
            .error(0, format!("`{id}` is not in the catalog")));
    }
    let mut ids = HashSet::new();
    for topic in pack.topics() {
        check.require(
            ids.insert(&topic.id),
            &topic.question,
            format_args!("two topics have the id `{}`", topic.id),
        )?;
        check.topic(topic)?;
    }
    pack.recipes().iter().try_for_each(|plan| check.plan(plan))
}

fn is_id(id: &str) -> bool {
    !id.is_empty()
        && !id.contains("--")
        && id.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
}

fn own_id(id: &str) -> &str {
    id.split_once('.').map_or(id, |(_, own)| own)
}

struct Check<'a> {
    catalog: &'a Catalog,
    pack: &'a Pack,
    wording: Wording,
}

impl Check<'_> {
    fn require(&self, holds: bool, near: &Text, fault: std::fmt::Arguments) -> Result<()> {
        if holds {
            Ok(())
        } else {
            Err(self.pack.source.error(near.0.span().start, fault))
        }
    }

    /// A team's file may refer to what an earlier version's built-in files had.
    fn may_be_dropped(&self, id: &str) -> bool {
        let owner = self.catalog.owner(id);
        let was_ours = owner.map_or(id.starts_with(RETIRED), |it| it.source.is_built_in());
        was_ours && id.contains('.') && !self.pack.source.is_built_in()
    }

    fn topic(&self, topic: &Topic) -> Result<()> {
        let (id, here) = (&topic.id, &topic.question);
        self.require(
            is_id(own_id(id)),
            here,
            format_args!("the id `{}` is not letters, digits and dashes", own_id(id)),
        )?;
        self.require(
            !topic.name.trim().is_empty() && !topic.name.contains(':'),
            here,
            format_args!("`{id}` needs a name without a colon"),
        )?;
        self.require(
            !topic.name.eq_ignore_ascii_case(Approach::TOPIC),
            here,
            format_args!("`{id}` needs another name: the file keeps that one for the approach"),
        )?;
        self.require(
            (1..=10).contains(&topic.weight),
            here,
            format_args!("`{id}` needs a weight from 1 to 10"),
        )?;
        let always = topic
            .answers
            .iter()
            .filter(|answer| answer.when.is_none())
            .count();
        self.require(
            !topic.answers.is_empty(),
            here,
            format_args!("`{id}` has no options"),
        )?;
        self.require(
            always <= 3 || !topic.recommend.is_empty(),
            here,
            format_args!("`{id}` has {always} options, and only three are offered"),
        )?;
        for earlier in &topic.after {
            self.require(
                self.catalog.topic(earlier).is_some() || self.may_be_dropped(earlier),
                here,
                format_args!("`{id}` comes after `{earlier}`, which is no topic"),
            )?;
        }
        self.require(
            !self.comes_after_itself(topic),
            here,
            format_args!("`{id}` comes after itself, through `after`"),
        )?;
        if let Some(Err(fault)) = topic.in_goal.as_deref().map(Regex::new) {
            self.require(false, here, format_args!("`in_goal` of `{id}`: {fault}"))?;
        }
        self.conditions(&topic.when)?;
        self.texts(
            [here]
                .into_iter()
                .chain(&topic.line)
                .chain(&topic.plain)
                .chain(&topic.why)
                .chain(&topic.situation),
        )?;
        for rule in &topic.recommend {
            self.require(
                topic.answer(&rule.option).is_some(),
                &rule.because,
                format_args!("`{id}` has no option `{}`", rule.option),
            )?;
            self.conditions(&rule.when)?;
            self.texts([&rule.because])?;
        }
        let mut ids = HashSet::new();
        for answer in &topic.answers {
            self.require(
                is_id(&answer.id) && ids.insert(&answer.id),
                &answer.label,
                format_args!(
                    "the option id `{}` is used twice, or is not letters, digits and dashes",
                    answer.id
                ),
            )?;
            self.answer(answer)?;
        }
        Ok(())
    }

    fn comes_after_itself(&self, topic: &Topic) -> bool {
        let mut pending: Vec<_> = topic.after.iter().collect();
        let mut seen = HashSet::new();
        while let Some(id) = pending.pop() {
            if seen.insert(id) {
                pending.extend(
                    self.catalog
                        .topic(id)
                        .into_iter()
                        .flat_map(|(_, earlier)| &earlier.after),
                );
            }
        }
        seen.contains(&topic.id)
    }

    fn answer(&self, answer: &Answer) -> Result<()> {
        for (id, option) in &answer.implies {
            let exists = self
                .catalog
                .topic(id)
                .is_some_and(|(_, topic)| topic.answer(option).is_some());
            self.require(
                exists || self.may_be_dropped(id),
                &answer.label,
                format_args!("this option implies `{option}` for `{id}`, which does not exist"),
            )?;
        }
        self.require(
            answer.requirement.is_none() || answer.acceptance.is_some(),
            &answer.label,
            format_args!("`requirement` and `acceptance` go together"),
        )?;
        self.conditions(&answer.when)?;
        let optional = [
            &answer.tradeoff,
            &answer.requirement,
            &answer.acceptance,
            &answer.task,
            &answer.failure,
            &answer.excludes,
        ];
        self.texts(
            optional
                .into_iter()
                .flatten()
                .chain([&answer.label])
                .chain(&answer.guards)
                .chain(answer.ask.iter().map(|ask| &ask.question)),
        )
    }

    fn plan(&self, plan: &Recipe) -> Result<()> {
        let twins = self
            .pack
            .recipes()
            .iter()
            .filter(|other| other.id == plan.id)
            .count();
        self.require(
            is_id(own_id(&plan.id)) && twins == 1,
            &plan.name,
            format_args!(
                "the approach id `{}` is used twice, or is not letters, digits and dashes",
                own_id(&plan.id)
            ),
        )?;
        self.conditions(plan.when.iter().chain(&plan.prefer))?;
        self.texts(
            [&plan.name, &plan.description, &plan.gain, &plan.cost]
                .into_iter()
                .chain(&plan.task)
                .chain(plan.tasks.iter().map(|task| &task.text)),
        )
    }

    fn texts<'t>(&self, texts: impl IntoIterator<Item = &'t Text>) -> Result<()> {
        texts.into_iter().try_for_each(|text| {
            let rendered = self
                .wording
                .render(&self.pack.id, text, Value::UNDEFINED)
                .map(drop);
            self.source(text.0.get_ref(), rendered)
                .map_err(|fault| self.fault(text.0.span().start, &fault))
        })
    }

    fn conditions<'t>(&self, conditions: impl IntoIterator<Item = &'t Condition>) -> Result<()> {
        conditions.into_iter().try_for_each(|condition| {
            let evaluated = self.wording.evaluate(&self.pack.id, condition).map(drop);
            self.source(&format!("{{{{ {} }}}}", condition.0.get_ref()), evaluated)
                .map_err(|fault| self.fault(condition.0.span().start, &fault))
        })
    }

    fn fault(&self, offset: usize, fault: &str) -> Error {
        self.pack.source.error(offset, fault)
    }

    /// Checks the names in a template, on every branch, and then how trying it went.
    fn source(&self, template: &str, tried: Result<(), minijinja::Error>) -> Result<(), String> {
        let describe = |fault: minijinja::Error| {
            fault
                .detail()
                .map_or(fault.kind().to_string(), str::to_owned)
        };
        if let Some(name) = self
            .wording
            .unknown_name(&self.pack.id, template)
            .map_err(describe)?
        {
            return Err(format!("unknown name `{name}`"));
        }
        for call in REFERENCE.captures_iter(template) {
            let arguments: Vec<_> = call[2].split('\'').skip(1).step_by(2).collect();
            if let Some(unknown) = self.unknown_reference(&call[1], &arguments) {
                return Err(format!(
                    "`{}` is given `{unknown}`, which does not exist",
                    &call[1]
                ));
            }
        }
        tried.map_err(describe)
    }

    fn unknown_reference<'s>(&self, function: &str, arguments: &[&'s str]) -> Option<&'s str> {
        let (&name, options) = arguments.split_first()?;
        if self.may_be_dropped(name) {
            return None;
        }
        if matches!(function, "found" | "file_of" | "count") {
            let own = format!("{}.{name}", self.pack.id);
            let mut searches = self.pack.searches().chain(
                self.catalog
                    .owner(name)
                    .into_iter()
                    .flat_map(Pack::searches),
            );
            return (!searches.any(|(search, _)| search == own || search == name)).then_some(name);
        }
        match self.catalog.topic(&qualify(&self.pack.id, name)) {
            Some((_, topic)) => options
                .iter()
                .copied()
                .find(|option| topic.answer(option).is_none()),
            None => Some(name),
        }
    }
}
