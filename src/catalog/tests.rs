//! The invariants of the built-in catalog.

use std::collections::HashSet;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use regex::Regex;
use strum::VariantArray;

use super::pack::qualify;
use super::*;
use crate::codebase::{Example, Named, Part, Role, Spot};
use crate::language::{Goal, Intent};

fn catalog() -> Catalog {
    Catalog::load(&Templates::default()).unwrap()
}

#[test]
fn the_built_in_catalog_keeps_every_rule() {
    let catalog = catalog();
    let mut faults: Vec<_> = catalog
        .packs
        .iter()
        .filter_map(|one| validate::pack(&catalog, one).err())
        .map(|error| error.message)
        .collect();
    let mut names = HashSet::new();
    for (pack, topic) in catalog.topics() {
        let mut require = |holds: bool, rule: &str| {
            faults.extend((!holds).then(|| format!("{}: {rule}", topic.id)))
        };
        require(
            names.insert(topic.name.to_lowercase()),
            "its name is used twice",
        );
        require(topic.line.is_some() || pack.leads(), "needs a `line`");
        require(
            topic.answers.iter().all(|answer| answer.tradeoff.is_some()),
            "every option needs a trade-off",
        );
        require(
            pack.territory.is_none_or(|stage| stage == topic.stage),
            "belongs to another territory",
        );
        let earlier = topic.after.iter().filter_map(|id| catalog.topic(id));
        require(
            earlier
                .into_iter()
                .all(|(_, earlier)| earlier.stage <= topic.stage),
            "comes after a later stage's topic",
        );
    }
    assert_eq!(faults, Vec::<String>::new());
}

#[test]
fn conditions_are_short_and_ask_only_for_facts_that_a_probe_gives() {
    let condition = Regex::new(r#"\b(?:when|prefer) = "([^"]*)""#).unwrap();
    let config = crate::config::Config::default();
    let codebase =
        crate::codebase::Codebase::new(".".as_ref(), None, &config, &Templates::default());
    let (catalog, probed) = (catalog(), codebase.unwrap().known_values());
    let mut faults = Vec::new();
    for pack in &catalog.packs {
        let named = pack.names.0.iter().map(|(_, it)| it.to_string());
        let inline = condition.captures_iter(&pack.source.text);
        let all = named.chain(inline.map(|found| found[1].to_owned()));
        faults.extend(all.filter(|condition| condition.len() > 200));
        faults.extend(validate::never_true(&catalog, pack, &probed));
    }
    assert_eq!(faults, Vec::<String>::new());
}

#[test]
fn a_pack_leads_only_where_the_goal_adds_its_very_subject() {
    let catalog = catalog();
    for (goal, lead) in [
        (
            "Add rate limiting to the login endpoint",
            Some("rate-limit"),
        ),
        ("Add caching for the product list", Some("cache")),
        ("Add webhooks", Some("webhooks")),
        ("Add Telnyx as a way to be notified", None),
        ("Add a column for the rate limit", None),
        ("Show the rate limit on the dashboard", None),
        ("Improve caching", None),
        ("Add a Discord webhook", None),
        ("Fix the build cache key", None),
        (
            "Let a bundle take into account whether bookmarks are read",
            None,
        ),
    ] {
        let wording = catalog.wording(Scope {
            goal: catalog.lexicon.goal(goal),
            ..Scope::default()
        });
        let leading = catalog.leading(&wording);
        assert_eq!(leading.first().map(|it| it.id.as_str()), lead, "{goal}");
    }
}

/// An example with every part, and one of each kind of relative.
fn example(folder: &str) -> Example {
    let at = Spot {
        path: format!("src/{folder}/models.py"),
        line: 1,
    };
    let named = vec![Named {
        name: "sibling".to_owned(),
        at: at.clone(),
    }];
    let part = |&role: &Role| Part {
        role,
        spots: vec![at.clone()],
    };
    Example {
        name: "example".to_owned(),
        owner: Some("Owner".to_owned()),
        parts: [Role::Api, Role::Page, Role::Form, Role::Cli, Role::Settings]
            .iter()
            .map(part)
            .collect(),
        definition: at.clone(),
        is_defined: true,
        family: named.clone(),
        options: named.clone(),
        callers: named,
    }
}

/// Makes up goals, repositories and answers from the values that some conditions ask about.
struct Worlds<'a> {
    catalog: &'a Catalog,
    call: Regex,
    random: TestRng,
}

impl Worlds<'_> {
    fn pick<'t, T>(&mut self, items: &'t [T]) -> Option<&'t T> {
        items.get(self.random.next_u32() as usize % items.len().max(1))
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.random.next_u32() % 100 < percent
    }

    /// The condition, followed by those that it uses by name.
    fn spelled_out(&self, pack: &Pack, condition: &str) -> String {
        let names = self.catalog.conditions.names.0.iter().chain(&pack.names.0);
        names
            .rev()
            .fold(condition.to_owned(), |text, (name, named)| {
                let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
                if words.any(|word| word == name) {
                    format!("{text} {}", named.0.get_ref())
                } else {
                    text
                }
            })
    }

    fn make(&mut self, pack: &Pack, conditions: &str) -> Wording {
        let mut scope = Scope::default();
        let mut phrases = Vec::new();
        let density = *self.pick(&[15, 40, 70]).unwrap();
        for call in self.call.clone().captures_iter(conditions) {
            let arguments: Vec<_> = call[2].split('\'').skip(1).step_by(2).collect();
            let (first, any) = (arguments[0], (*self.pick(&arguments).unwrap()).to_owned());
            let fact = |topic: &str, value: &str| Known {
                topic: topic.to_owned(),
                value: value.to_owned(),
                place: Some("setup.cfg:1".to_owned()),
            };
            match &call[1] {
                _ if !self.chance(density) => {}
                "says" | "asks" => phrases.push(any),
                "on" => scope.packs.push(any),
                "shape" => scope.shapes.push(any),
                "fact" | "facts" => scope.facts.push(fact(first, "Something")),
                "uses" => scope.facts.push(fact("other", &any)),
                "found" | "count" | "file_of" => {
                    let seen = Sighting {
                        path: "src/seen.py".to_owned(),
                        line: 1,
                        files: 50,
                    };
                    scope
                        .sightings
                        .insert(format!("{}.{first}", pack.id), seen.clone());
                    scope.sightings.insert(first.to_owned(), seen);
                }
                "chose" | "answer" => {
                    let option = self.pick(&arguments[1..]).map(|&option| option.to_owned());
                    scope.settled.insert(
                        qualify(&pack.id, first),
                        Settled {
                            option,
                            answer: "An answer".to_owned(),
                            detail: String::new(),
                        },
                    );
                }
                _ => {}
            }
        }
        if self.chance(70) {
            scope.files = vec!["src/app/views.py".to_owned()];
            scope.test_file = Some("tests/test_views.py".to_owned());
        }
        scope.existing = self.chance(30).then(|| "src/app/old.py:1".to_owned());
        let quoted: Vec<_> = conditions.split('\'').skip(1).step_by(2).collect();
        let folder = self.pick(&quoted).unwrap_or(&"app");
        scope.example = self.chance(50).then(|| Arc::new(example(folder)));
        scope
            .packs
            .extend((pack.territory.is_none() && self.chance(50)).then(|| pack.id.clone()));
        let opener = self
            .pick(&["Add", "Let users", "Fix", "Refactor", "Reword"])
            .unwrap();
        scope.goal = self
            .catalog
            .lexicon
            .goal(&format!("{opener} {}", phrases.join(" ")));
        self.catalog.wording(scope)
    }
}

#[test]
fn every_topic_can_be_reached_and_then_reads_whole() {
    const TRIES: usize = 2_000;
    let catalog = catalog();
    let mut worlds = Worlds {
        catalog: &catalog,
        call: Regex::new(r"\b(\w+)\(('[^)]*')\)").unwrap(),
        random: TestRng::deterministic_rng(RngAlgorithm::ChaCha),
    };
    let mut faults = Vec::new();
    for (pack, topic) in catalog.topics() {
        let conditions = [&topic.when]
            .into_iter()
            .chain(topic.answers.iter().map(|answer| &answer.when));
        let conditions: Vec<_> = conditions
            .flatten()
            .map(|condition| condition.0.get_ref().as_str())
            .collect();
        let conditions = worlds.spelled_out(pack, &conditions.join(" "));
        let offered = |wording: &Wording| -> Vec<&Answer> {
            let answers = topic.answers.iter();
            answers
                .filter(|answer| wording.holds(&pack.id, answer.when.as_ref()))
                .collect()
        };
        let reached = (0..TRIES)
            .map(|_| worlds.make(pack, &conditions))
            .find(|wording| {
                topic.suits(wording.scope.goal.intent)
                    && wording.holds(&pack.id, topic.when.as_ref())
                    && !offered(wording).is_empty()
            });
        let Some(wording) = reached else {
            faults.push(format!("{} was not reached", topic.id));
            continue;
        };
        let labels = offered(&wording).into_iter().map(|answer| &answer.label);
        for text in labels
            .chain([&topic.question])
            .chain(&topic.line)
            .map(|text| wording.text(&pack.id, text))
        {
            let has_hole = [" ()", " ,", "{{", "{%", "a template of"]
                .iter()
                .any(|hole| text.contains(hole));
            if text.is_empty() || has_hole || text.ends_with(" ?") {
                faults.push(format!("{} reads: {text}", topic.id));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_first_stages_have_two_approaches_for_every_kind_of_goal_even_with_no_code() {
    let catalog = catalog();
    for stage in [Stage::Idea, Stage::Goal] {
        for &intent in Intent::VARIANTS
            .iter()
            .filter(|&&intent| stage != Stage::Idea || intent == Intent::Feature)
        {
            let wording = catalog.wording(Scope {
                goal: Goal {
                    intent,
                    ..Goal::default()
                },
                ..Scope::default()
            });
            let territory = catalog.territory(stage).unwrap();
            let offered = territory.recipes().iter().filter(|plan| {
                plan.suits(intent) && wording.holds(&territory.id, plan.when.as_ref())
            });
            assert!(offered.count() >= 2, "{stage}, {intent}");
        }
    }
}
