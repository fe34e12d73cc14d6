//! Turns a topic into a question: its options, the recommended one first, and the reason.

use super::note::{Brief, counted};
use super::{Canvas, Choice, Prompt, Purpose};
use crate::catalog::{Answer, Pack, Sighting, Topic};

/// The id of a choice that repeats another spec's own words.
const PRECEDENT: &str = "@precedent";

/// Longer words from another spec are unlikely to fit this one.
const MAX_PRECEDENT_CHARS: usize = 80;

pub(super) struct Recommendation {
    pub choice: Choice,
    pub because: String,
    /// Rests on something known about this change, and is more than the usual default.
    grounded: bool,
}

impl Canvas<'_> {
    pub(super) fn choice(&self, pack: &Pack, answer: &Answer) -> Choice {
        Choice::new(&answer.id, self.text(pack, &answer.label))
    }

    /// `researched` lets what the code already does outweigh a default.
    pub(super) fn question(&self, pack: &Pack, topic: &Topic, researched: bool) -> Prompt {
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

    pub(super) fn question_with(
        &self,
        pack: &Pack,
        topic: &Topic,
        recommendation: Option<Recommendation>,
    ) -> Prompt {
        let mut text = self.text(pack, &topic.question);
        let mut choices: Vec<_> = self
            .options(pack, topic)
            .into_iter()
            .map(|answer| self.choice(pack, answer))
            .collect();
        let recommends = recommendation.is_some();
        if let Some(Recommendation {
            choice, because, ..
        }) = recommendation
        {
            text = format!("{text} {because}");
            choices.retain(|other| other.id != choice.id);
            choices.insert(0, choice);
        }
        Prompt::new(Purpose::Topic, &topic.id, &topic.name, text).offering(choices, recommends)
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
                    choice: self.choice(pack, answer),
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
                    .then(|| self.choice(pack, answer))?,
                None => (decision.answer.chars().count() <= MAX_PRECEDENT_CHARS)
                    .then(|| Choice::new(PRECEDENT, &decision.answer))?,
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
                .filter(|_| pack.territory.is_none())?;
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
    pub(super) fn as_in_code(
        &self,
        pack: &Pack,
        answer: &Answer,
        seen: &Sighting,
    ) -> Recommendation {
        let choice = self.choice(pack, answer);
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
