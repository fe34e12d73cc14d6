//! PROPOSE: offers approaches that fit the decisions, and reshapes them on request.

use super::answer::reason_detail;
use super::dialogue::{Dialogue, Next, Step};
use super::{Choice, Note, Prompt, Purpose, Reply, recall};
use crate::document::{Approach, Detail, Origin, Stage};
use crate::language::Words;
use crate::plan::Proposal;
use crate::sources::Canvas;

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

impl From<&Proposal> for Choice {
    fn from(proposal: &Proposal) -> Self {
        let label = match proposal.description.as_str() {
            "" => proposal.name.clone(),
            description => format!("{} -- {description}", proposal.name),
        };
        Self {
            gain: proposal.gain.clone(),
            cost: proposal.cost.clone(),
            ..Self::new(&proposal.id, label)
        }
    }
}

impl Dialogue<'_> {
    pub(super) fn proposal(&mut self, canvas: &Canvas, stage: Stage) -> Option<Prompt> {
        let proposals = self.planner(canvas).proposals(stage);
        let territory = self.cx.catalog.territory(stage);
        let question = territory
            .and_then(|pack| Some(canvas.text(pack, pack.proposal.as_ref()?)))
            .unwrap_or_else(|| "Which approach?".to_owned());
        proposals.first()?;
        let prompt = Prompt::new(
            Purpose::Approach,
            &approach_id(stage),
            Approach::TOPIC,
            question,
        );
        Some(prompt.offering(proposals.iter().map(Choice::from), true))
    }

    pub(super) fn on_approach(&mut self, prompt: Prompt, reply: Reply) -> Step {
        match reply {
            Reply::Pick(position, reason) => self.choose(&prompt, position, Origin::Picked, reason),
            Reply::Assume if self.unattended && self.memory.is_reopened(&prompt.id) => {
                self.memory.leave(&prompt.id);
                Ok(Next::Advance)
            }
            Reply::Finish | Reply::Skip | Reply::Assume => {
                self.choose(&prompt, 0, Origin::Assumed, None)
            }
            Reply::Text(words) => {
                self.memory.wishes.push(words.clone());
                let own = Choice::new(OWN, format!("{OWN_NAME} -- {words}"));
                if self.memory.wishes.len() < MAX_ROUNDS && !prompt.choices().is_empty() {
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
            self.memory.leave(&prompt.id);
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
        let wishes = std::mem::take(&mut self.memory.wishes);
        approach.details.extend(
            wishes
                .iter()
                .filter(|words| !choice.label.contains(words.trim_end_matches('.')))
                .map(|words| Detail::new("Asked for", words)),
        );
        let stage = approach_stage(&prompt.id).unwrap_or(self.cx.stage);
        let mut others = prompt.choices().to_vec();
        // Proposing again pushed some of the first round's off the list.
        let canvas = self.canvas()?;
        let proposals = self.planner(&canvas).proposals(stage);
        if let Some(planned) = self.planner(&canvas).planned_proposals(stage) {
            recall::keep_proposals(&mut approach, planned);
        }
        let first_round: Vec<_> = proposals.iter().map(Choice::from).collect();
        if !wishes.is_empty() && others.iter().any(|other| first_round.contains(other)) {
            others = first_round.into_iter().take(Prompt::MAX_CHOICES).collect();
        }
        for other in others.iter().filter(|other| {
            is_original(other) && !choice.id.split(ADJUSTED).any(|id| id == other.id)
        }) {
            approach.details.push(Detail::new(
                Approach::NOT_CHOSEN,
                &match (other.parts().0, other.gain.as_str(), other.cost.as_str()) {
                    (name, "", "") => name.to_owned(),
                    (name, only, "") | (name, "", only) => format!("{name} -- {only}"),
                    (name, gain, cost) => format!("{name} -- {gain}, but {cost}"),
                },
            ));
        }
        let bases = proposals
            .iter()
            .filter(|it| choice.id.split(ADJUSTED).any(|id| id == it.id));
        let tasks: Vec<_> = bases.flat_map(|it| it.tasks.clone()).collect();
        approach.set_work((&choice.gain, &choice.cost), &tasks);
        self.setting.sign(&mut approach.meta);
        self.notes.push(Note::settled(
            if origin == Origin::Assumed {
                "Assumed"
            } else {
                "Recorded"
            },
            Approach::TOPIC,
            &approach.name,
        ));
        self.log.stage_mut(stage).approach = Some(approach);
        self.memory.answered(&prompt.id);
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
    let (text, reason) = match named_any {
        true => (
            "Is this closer?",
            "The first keeps what you named and adds your change.",
        ),
        false => (
            "Is that a change to the recommended approach, or an approach of your own?",
            "",
        ),
    };
    let own = Some(own).filter(|_| keys.is_empty());
    let choices: Vec<_> = [adjusted].into_iter().chain(own).chain(other).collect();
    Prompt {
        text: text.to_owned(),
        ..prompt
    }
    .because(reason)
    .offering(choices, named_any)
}
