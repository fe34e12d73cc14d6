//! Turns a topic into a question: its options, the recommended one first, and the reason.

use super::Canvas;
use crate::catalog::{Answer, Pack, Sighting, Text, Topic};
use crate::document::Consequences;
use crate::plan::{Ask, Offer, Picks, Question, Traits};
use crate::text::{Brief, counted};

const MAX_OPTIONS: usize = 3;

/// The id of a choice that repeats another spec's own words.
const PRECEDENT: &str = "precedent";

/// Longer words from another spec are unlikely to fit this one.
const MAX_PRECEDENT_CHARS: usize = 80;

pub struct Recommendation {
    pub choice: Offer,
    pub because: String,
    /// Rests on something known about this change, and is more than the usual default.
    grounded: bool,
}

impl Canvas<'_> {
    fn optional(&self, pack: &Pack, text: &Option<Text>) -> String {
        let text = text.as_ref().map(|text| self.text(pack, text));
        text.unwrap_or_default()
    }

    pub fn offer(&self, pack: &Pack, answer: &Answer) -> Offer {
        let text = |text| self.optional(pack, text);
        Offer {
            id: answer.id.clone(),
            label: self.text(pack, &answer.label),
            tradeoff: text(&answer.tradeoff),
            consequences: Consequences {
                requirement: text(&answer.requirement),
                acceptance: text(&answer.acceptance),
                task: text(&answer.task),
                failure: text(&answer.failure),
                ..Consequences::default()
            },
            excludes: text(&answer.excludes),
            guards: answer.guards.iter().map(|it| self.text(pack, it)).collect(),
            ask: answer.ask.as_ref().map(|ask| Ask {
                name: ask.name.clone(),
                question: self.text(pack, &ask.question),
            }),
            picks: answer.picks,
        }
    }

    /// A topic's question, with its options and recommendation left out.
    pub fn bare_question(&self, pack: &Pack, topic: &Topic) -> Question {
        Question {
            id: topic.id.clone(),
            topic: topic.name.clone(),
            text: self.text(pack, &topic.question),
            items: topic
                .items
                .map(|it| self.items(pack, it))
                .unwrap_or_default(),
            after: topic.after.clone(),
            plain: self.optional(pack, &topic.plain),
            why: self.optional(pack, &topic.why),
            traits: Traits {
                quality: topic.quality,
                step: topic.step,
                concern: topic.concern.clone(),
            },
            ..Question::default()
        }
    }

    /// `researched` lets what the code already does outweigh a default.
    pub fn question(&self, pack: &Pack, topic: &Topic, researched: bool) -> Question {
        let by_rule = self
            .by_precedent(pack, topic)
            .or_else(|| self.by_rule(pack, topic));
        self.question_with(
            pack,
            topic,
            if researched {
                self.by_use(pack, topic, by_rule)
            } else {
                by_rule
            },
        )
    }

    pub fn question_with(
        &self,
        pack: &Pack,
        topic: &Topic,
        recommendation: Option<Recommendation>,
    ) -> Question {
        let mut question = self.bare_question(pack, topic);
        let options = self.options(pack, topic).into_iter();
        question.options = options.map(|answer| self.offer(pack, answer)).collect();
        if let Some(recommended) = recommendation {
            question.reason = recommended.because;
            question.options.retain(|it| it.id != recommended.choice.id);
            question.options.insert(0, recommended.choice);
        }
        let items = &mut question.items;
        // "The marked ones" must be some of them, and not all or none.
        let marked = Picks::Suggested.among(items).len();
        let is_marking = |offer: &Offer| offer.picks == Some(Picks::Suggested);
        if !(1..items.len()).contains(&marked) {
            if question.options.first().is_some_and(is_marking) {
                question.reason.clear();
            }
            question.options.retain(|offer| !is_marking(offer));
        }
        question.options.truncate(MAX_OPTIONS);
        if !question.options.iter().any(is_marking) {
            items.iter_mut().for_each(|item| item.suggested = false);
        }
        question
    }

    fn by_rule(&self, pack: &Pack, topic: &Topic) -> Option<Recommendation> {
        let options = self.options(pack, topic);
        topic
            .recommend
            .iter()
            .filter(|rule| self.wording.holds(&pack.id, rule.when.as_ref()))
            .find_map(|rule| {
                let answer = options.iter().find(|answer| answer.id == rule.option)?;
                Some(Recommendation {
                    choice: self.offer(pack, answer),
                    because: self.text(pack, &rule.because),
                    grounded: rule.when.is_some(),
                })
            })
    }

    fn by_precedent(&self, pack: &Pack, topic: &Topic) -> Option<Recommendation> {
        let earlier = self
            .cx
            .precedents
            .iter()
            .filter(|earlier| earlier.decision.id.as_ref() == Some(&topic.id));
        earlier.rev().find_map(|earlier| {
            let decision = &earlier.decision;
            let choice = match self.option_of(pack, topic, decision) {
                Some(answer) => self
                    .options(pack, topic)
                    .iter()
                    .any(|offered| offered.id == answer.id)
                    .then(|| self.offer(pack, answer))?,
                None => {
                    (decision.answer.chars().count() <= MAX_PRECEDENT_CHARS).then(|| Offer {
                        id: PRECEDENT.to_owned(),
                        label: decision.answer.clone(),
                        ..Offer::default()
                    })?
                }
            };
            let chose = format!("`{}` chose \"{}\"", earlier.spec, Brief(&decision.answer));
            if topic.follows_precedent() {
                return Some(Recommendation {
                    choice,
                    because: format!("{chose}, and one answer for both is easier to keep."),
                    grounded: true,
                });
            }
            // Each change needs its own answer here, but the team's last one is worth knowing.
            let own = self
                .by_rule(pack, topic)
                .filter(|_| pack.territory.is_none() && pack.shape.is_none())?;
            Some(Recommendation {
                because: format!("{} {chose}.", own.because),
                ..own
            })
        })
    }

    pub fn sighting(&self, topic: &Topic, answer: &Answer) -> Option<&Sighting> {
        self.scope().sightings.get(&topic.search_name(answer))
    }

    /// Recommends an option because the code does it that way.
    pub fn as_in_code(&self, pack: &Pack, answer: &Answer, seen: &Sighting) -> Recommendation {
        let choice = self.offer(pack, answer);
        let because = format!(
            "The code points to \"{}\": {}, such as `{}:{}`.",
            choice.label,
            counted(seen.files, "file"),
            seen.path,
            seen.line
        );
        Recommendation {
            choice,
            because,
            grounded: true,
        }
    }

    fn by_use(
        &self,
        pack: &Pack,
        topic: &Topic,
        usual: Option<Recommendation>,
    ) -> Option<Recommendation> {
        let options = self.options(pack, topic);
        let used = |answer: &'_ Answer| self.sighting(topic, answer);
        let recommended = usual
            .as_ref()
            .and_then(|usual| topic.answer(&usual.choice.id));
        if let Some(seen) = recommended.and_then(used) {
            let add = |usual: Recommendation| Recommendation {
                because: format!(
                    "{} The code has something like it at `{}:{}`.",
                    usual.because, seen.path, seen.line
                ),
                ..usual
            };
            return usual.map(|usual| if usual.grounded { usual } else { add(usual) });
        }
        // An option that cannot be searched for is not shown to be unused.
        let stands = usual.as_ref().is_some_and(|usual| usual.grounded)
            || recommended.is_some_and(|answer| answer.search.is_empty());
        let most_used = options
            .iter()
            .rev()
            .filter_map(|answer| Some((answer, used(answer)?)))
            .max_by_key(|(_, seen)| seen.files);
        most_used
            .filter(|_| !stands)
            .map(|(answer, seen)| self.as_in_code(pack, answer, seen))
            .or(usual)
    }
}
