//! PROPOSE: offers approaches that fit the decisions, and reshapes them on request.

use super::consult::Task;
use super::dialogue::{Dialogue, Next, Step};
use super::understand::reason_detail;
use super::{Canvas, Choice, Note, Prompt, Purpose, Reply};
use crate::catalog::{Pack, Plan, Words};
use crate::document::{Approach, Detail, Origin, Stage};

/// After this many descriptions of what to change, the last one stands as the approach.
const MAX_ROUNDS: usize = 3;

/// The id of an approach in the user's own words.
const OWN: &str = "own";
const OWN_NAME: &str = "As described";

/// The end of the id of an approach that the user changed, or joined with another.
const ADJUSTED: &str = "+";

const HELP: &str = "Each of these would meet your decisions; they differ in what they cost. \
    Pick one, or say what you would change, such as \"A, and the tests of B\".";

/// The id of the prompt for a stage's approach.
pub(super) fn approach_id(stage: Stage) -> String {
    format!("{stage}.approach")
}

pub(super) fn approach_stage(id: &str) -> Option<Stage> {
    id.strip_suffix(".approach")?.parse().ok()
}

impl<'a> Canvas<'a> {
    /// The approaches that fit, the recommended one first.
    pub(super) fn approaches(&self, stage: Stage) -> Vec<Choice> {
        let fitting = |pack: &'a Pack| -> Vec<(&'a Pack, &'a Plan)> {
            let fits = |plan: &&Plan| {
                plan.stage == stage
                    && plan.suits(self.scope().goal.intent)
                    && (!plan.adds_dependency || self.may_add_dependency())
                    && self.wording.holds(&pack.id, plan.when.as_ref())
            };
            let mut plans: Vec<_> = pack
                .plans()
                .iter()
                .filter(fits)
                .map(|plan| (pack, plan))
                .collect();
            if let Some(at) = plans.iter().position(|(_, plan)| {
                plan.prefer.is_some() && self.wording.holds(&pack.id, plan.prefer.as_ref())
            }) {
                plans[..=at].rotate_right(1);
            }
            plans
        };
        let mut plans = self.lead.map(fitting).unwrap_or_default();
        if plans.len() < 2 {
            plans.extend(
                self.cx
                    .catalog
                    .territory(stage)
                    .map(fitting)
                    .unwrap_or_default(),
            );
        }
        let choice = |(pack, plan): (&Pack, &Plan)| Choice {
            gain: self.text(pack, &plan.gain),
            cost: self.text(pack, &plan.cost),
            ..Choice::new(
                &plan.id,
                format!(
                    "{} -- {}",
                    self.text(pack, &plan.name),
                    self.text(pack, &plan.description)
                ),
            )
        };
        plans.into_iter().map(choice).collect()
    }
}

impl Dialogue<'_> {
    pub(super) fn proposal(&mut self, canvas: &Canvas, stage: Stage) -> Option<Prompt> {
        let choices = canvas.approaches(stage);
        let territory = self.cx.catalog.territory(stage);
        let question = territory
            .and_then(|pack| Some(canvas.text(pack, pack.proposal.as_ref()?)))
            .unwrap_or_else(|| "Which approach?".to_owned());
        let text = format!(
            "{question} The first fits your decisions best: {}.",
            choices.first()?.gain
        );
        self.defers(Task::Propose);
        Some(
            Prompt::new(
                Purpose::Approach,
                &approach_id(stage),
                Approach::TOPIC,
                text,
            )
            .offering(choices, true),
        )
    }

    pub(super) fn on_approach(&mut self, mut prompt: Prompt, reply: Reply) -> Step {
        match reply {
            Reply::Pick(position, reason) => self.choose(&prompt, position, Origin::Picked, reason),
            Reply::Finish | Reply::Skip | Reply::Assume => {
                self.choose(&prompt, 0, Origin::Assumed, None)
            }
            Reply::Text(words) => {
                prompt.about.push(words.clone());
                let own = Choice::new(OWN, format!("{OWN_NAME} -- {words}"));
                if prompt.about.len() < MAX_ROUNDS {
                    if self.defers(Task::Propose) {
                        return Ok(prompt.into());
                    }
                    return Ok(reshaped(prompt, &words, own).into());
                }
                let others = prompt.choices().iter().filter(|choice| is_original(choice));
                let choices: Vec<_> = [own].into_iter().chain(others.cloned()).collect();
                self.choose(&prompt.offering(choices, false), 0, Origin::Typed, None)
            }
            Reply::Research(Some(subject)) => self.research(prompt, Some(&subject)),
            Reply::Research(None) | Reply::Unknown => {
                self.show_closest_code();
                self.again(prompt, "`skip` takes the first for now, marked as assumed.")
            }
            Reply::Decline => self.decline(prompt),
            _ => self.again(prompt, HELP),
        }
    }

    fn choose(
        &mut self,
        prompt: &Prompt,
        position: usize,
        origin: Origin,
        reason: Option<String>,
    ) -> Step {
        let Some(choice) = prompt.choices().get(position) else {
            return Ok(Next::Advance);
        };
        let mut approach = Approach::new(
            &choice.id,
            &choice.label,
            if choice.id == OWN {
                Origin::Typed
            } else {
                origin
            },
        );
        approach
            .details
            .extend(reason.iter().map(|reason| reason_detail(reason)));
        approach.details.extend(
            prompt
                .about
                .iter()
                .filter(|words| !choice.label.contains(words.trim_end_matches('.')))
                .map(|words| Detail::new("Asked for", words)),
        );
        let stage = approach_stage(&prompt.id).unwrap_or(self.cx.stage);
        let mut others = prompt.choices().to_vec();
        // Proposing again pushed some of the first round's off the list.
        let first_round = self.canvas()?.approaches(stage);
        if !prompt.about.is_empty() && others.iter().any(|other| first_round.contains(other)) {
            others = first_round.into_iter().take(Prompt::MAX_CHOICES).collect();
        }
        for other in others.iter().filter(|other| {
            is_original(other) && !choice.id.split(ADJUSTED).any(|id| id == other.id)
        }) {
            approach.details.push(Detail::new(
                Approach::NOT_CHOSEN,
                &format!("{} -- {}, but {}", other.parts().0, other.gain, other.cost),
            ));
        }
        self.notes.push(Note::settled(
            if origin == Origin::Assumed {
                "Assumed"
            } else {
                "Recorded"
            },
            Approach::TOPIC,
            &approach.name,
        ));
        self.progress.stage_mut(stage).approach = Some(approach);
        self.answered(&prompt.id);
        Ok(Next::Advance)
    }
}

/// From the catalog or a model, and not made of the user's words.
fn is_original(choice: &Choice) -> bool {
    choice.id != OWN && !choice.id.ends_with(ADJUSTED)
}

/// Proposes again: the approaches that the words name, changed by them; the words alone; another.
fn reshaped(prompt: Prompt, typed: &str, own: Choice) -> Prompt {
    let words = Words::split(typed);
    let keys = prompt.keys_in(typed);
    let is_named = |key: char, choice: &Choice| {
        let is_key = keys.iter().any(|(named, _)| *named == key);
        choice.id != OWN && (is_key || words.find(choice.parts().0).is_some())
    };
    // "A and B" asks for both, and for no change.
    let only_joins = keys.len() > 1 && words.count() <= keys.len() + 2;
    let mut bases: Vec<_> = ('A'..)
        .zip(prompt.choices())
        .filter(|(key, choice)| is_named(*key, choice))
        .map(|(_, choice)| choice)
        .take(2)
        .collect();
    let named_any = !bases.is_empty();
    bases.extend(
        prompt
            .choices()
            .iter()
            .find(|choice| choice.id != OWN)
            .filter(|_| !named_any),
    );
    let join = |part: fn(&Choice) -> &str, with: &str| {
        bases
            .iter()
            .map(|choice| part(choice))
            .collect::<Vec<_>>()
            .join(with)
    };
    let name = join(
        |choice| choice.parts().0.trim_end_matches(", adjusted"),
        " + ",
    );
    let id = format!(
        "{}{ADJUSTED}",
        join(|choice| choice.id.trim_end_matches(ADJUSTED), ADJUSTED)
    );
    let description = join(|choice| choice.parts().1, " ");
    let label = if only_joins {
        format!("{name} -- {description}")
    } else {
        format!(
            "{name}, adjusted -- {description} Your change: {}.",
            typed.trim_end_matches('.')
        )
    };
    let adjusted = Choice {
        gain: join(|choice| &choice.gain, "; "),
        cost: join(|choice| &choice.cost, "; "),
        ..Choice::new(&id, label)
    };
    let other = prompt
        .choices()
        .iter()
        .find(|choice| is_original(choice) && !bases.contains(choice))
        .cloned();
    let text = match named_any {
        true => "Is this closer? The first keeps what you named and adds your change.",
        false => "Is that a change to the recommended approach, or an approach of your own?",
    };
    let own = Some(own).filter(|_| keys.is_empty());
    let choices: Vec<_> = [adjusted].into_iter().chain(own).chain(other).collect();
    Prompt {
        text: text.to_owned(),
        ..prompt
    }
    .offering(choices, named_any)
}
