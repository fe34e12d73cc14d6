//! Keeps what a plan offered beside what the user chose, so that `--revise` can offer it again.
//!
//! A plan is dropped when its stage is confirmed. The catalog's questions need none of this.

use serde::{Deserialize, Serialize};

use crate::document::{Approach, Consequences, Decision, Origin};
use crate::language::slug;
use crate::plan::{Item, Offer, Proposal, Question, Traits, is_default};

/// The key of either form in a comment.
const OFFERED: &str = "offered";

/// The parts of a question that its decision's own lines do not hold.
#[derive(Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
struct Asked {
    #[serde(skip_serializing_if = "is_default")]
    options: Vec<Offer>,
    #[serde(skip_serializing_if = "is_default")]
    items: Vec<Item>,
    #[serde(skip_serializing_if = "is_default")]
    after: Vec<String>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
struct Proposed {
    others: Vec<Proposal>,
}

/// Whether the decision's own lines say what this option brings.
fn is_chosen(offer: &Offer, decision: &Decision) -> bool {
    offer.picks.is_none() && offer.label == decision.answer
}

pub(super) fn keep_question(decision: &mut Decision, question: &Question) {
    let mut asked = Asked {
        options: question.options.clone(),
        items: question.items.clone(),
        after: question.after.clone(),
    };
    for offer in asked.options.iter_mut() {
        if is_chosen(offer, decision) {
            offer.consequences = Consequences::default();
        }
    }
    if !is_default(&asked) {
        let json = serde_json::json!(asked).to_string();
        decision.meta.set(OFFERED, json);
    }
}

/// Nothing is recommended in it, since the user has chosen once already.
pub(super) fn question(decision: &Decision) -> Option<Question> {
    let kept = decision.meta.get(OFFERED).map(serde_json::from_str);
    let mut asked: Asked = kept.and_then(Result::ok).unwrap_or_default();
    if asked.options.is_empty() && decision.origin != Origin::Typed {
        asked.options.push(Offer {
            id: "a".to_owned(),
            label: decision.answer.clone(),
            ..Offer::default()
        });
    }
    for offer in asked.options.iter_mut() {
        if is_chosen(offer, decision) {
            offer.consequences = decision.consequences();
        }
    }
    Some(Question {
        id: decision.key(),
        topic: decision.topic.clone(),
        text: decision.question()?.to_owned(),
        options: asked.options,
        items: asked.items,
        after: asked.after,
        traits: Traits::of(decision),
        ..Question::default()
    })
}

pub(super) fn keep_proposals(approach: &mut Approach, mut others: Vec<Proposal>) {
    others.retain(|it| it.name != approach.name);
    if !others.is_empty() {
        let json = serde_json::json!(Proposed { others }).to_string();
        approach.meta.set(OFFERED, json);
    }
}

/// The chosen approach, unless it is the user's own, and then the others.
pub(super) fn proposals(approach: &Approach) -> Option<Vec<Proposal>> {
    let Proposed { others } = serde_json::from_str(approach.meta.get(OFFERED)?).ok()?;
    let id = slug(&approach.name);
    let chosen = (approach.id.as_ref() == Some(&id)).then(|| Proposal {
        id,
        name: approach.name.clone(),
        description: approach.description.clone(),
        gain: approach.gain().unwrap_or_default().to_owned(),
        cost: approach.cost().unwrap_or_default().to_owned(),
        tasks: approach.tasks(),
    });
    Some(chosen.into_iter().chain(others).collect())
}
