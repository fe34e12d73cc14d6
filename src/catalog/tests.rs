//! The invariants of the built-in catalog.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use regex::Regex;
use strum::VariantArray;

use super::pack::qualify;
use super::*;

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
        require(
            topic.plain.is_some() && topic.why.is_some(),
            "needs `plain` and `why`",
        );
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

/// `fixtures/goals/PACK.tsv` holds model-labelled goals that switch the pack `on`, or leave it `off`.
#[test]
fn goals_switch_on_their_packs_and_no_others() {
    let catalog = catalog();
    let mut faults = Vec::new();
    for pack in catalog.packs() {
        let path =
            Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("fixtures/goals/{}.tsv", pack.id));
        let rows = fs::read_to_string(path).unwrap_or_else(|_| panic!("{} has no goals", pack.id));
        for (label, text) in rows.lines().filter_map(|row| row.split_once('\t')) {
            let goal = catalog.lexicon.goal(text);
            let suits = pack.suits(goal.intent);
            let wording = catalog.wording(Scope {
                goal,
                ..Scope::default()
            });
            if (suits && is_on(pack, &wording)) != (label == "on") {
                faults.push(format!("{} should be {label} for: {text}", pack.id));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn is_on(pack: &Pack, wording: &Wording) -> bool {
    pack.territory.is_some() || pack.position(wording).is_some()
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
        phrases.extend(self.pick(&pack.triggers).cloned());
        scope
            .packs
            .extend(pack.territory.is_none().then(|| pack.id.clone()));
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
    const TRIES: usize = 30_000;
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
                    && is_on(pack, wording)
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
fn every_stage_has_two_approaches_for_every_kind_of_goal_even_with_no_code() {
    let catalog = catalog();
    for &stage in Stage::VARIANTS {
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
            let offered = territory.plans().iter().filter(|plan| {
                plan.suits(intent) && wording.holds(&territory.id, plan.when.as_ref())
            });
            assert!(offered.count() >= 2, "{stage}, {intent}");
        }
    }
}
