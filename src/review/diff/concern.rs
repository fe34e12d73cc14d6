//! Which changes need a reviewer's eye.

use std::collections::HashMap;

use super::{Change, Verb};
use crate::document::Guard;
use crate::git;
use crate::review::delta::Part;
use crate::review::glob::PathSet;
use crate::review::item::{Item, Kind};
use crate::review::read::SILENCED;

/// The weightiest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum Concern {
    #[strum(to_string = "Not readable as a spec")]
    Unreadable,
    #[strum(to_string = "Spec removed")]
    SpecRemoved,
    #[strum(to_string = "Check turned down")]
    CheckTurnedDown,
    #[strum(to_string = "Specs no longer read")]
    FolderDropped,
    #[strum(to_string = "Spec archived")]
    SpecArchived,
    #[strum(to_string = "Spec renamed")]
    SpecRenamed,
    #[strum(to_string = "Spec closed")]
    SpecClosed,
    #[strum(to_string = "Closed, so its guards bind nothing after this branch")]
    GuardsLifted,
    #[strum(to_string = "Guard loosened")]
    GuardLoosened,
    #[strum(to_string = "Goal changed")]
    GoalChanged,
    #[strum(to_string = "Decision changed")]
    DecisionChanged,
    #[strum(to_string = "Decision withdrawn")]
    DecisionWithdrawn,
    #[strum(to_string = "Changed after it was confirmed")]
    ChangedAfterConfirming,
    #[strum(to_string = "Withdrawn after it was confirmed")]
    WithdrawnAfterConfirming,
    #[strum(to_string = "Deleted by hand from its document")]
    DeletedByHand,
    #[strum(to_string = "Requirement dropped")]
    RequirementDropped,
    #[strum(to_string = "Criterion dropped")]
    CriterionDropped,
    #[strum(to_string = "Scenario dropped")]
    ScenarioDropped,
    #[strum(to_string = "Assumed, not decided")]
    Assumed,
    #[strum(to_string = "Open question")]
    OpenQuestion,
}

/// For an item that was added, removed or edited. `fenced` says that the old version had a
/// `Stay within`, to which a second one adds room.
pub fn of(old: Option<&Item>, new: Option<&Item>, fenced: bool) -> Option<Concern> {
    let item = new.or(old)?;
    let widens = fenced && is_fence(item);
    let is_removal = Part::of(item) == Some(Part::Removed);
    let asks = |item: Option<&Item>| item.is_some_and(|item| item.asks);
    Some(match (item.kind, old, new) {
        (Kind::Goal, Some(_), _) => Concern::GoalChanged,
        (Kind::Decision | Kind::Approach, Some(_), Some(_)) => Concern::DecisionChanged,
        (Kind::Decision | Kind::Approach, Some(_), None) => Concern::DecisionWithdrawn,
        (Kind::Decision | Kind::Approach, None, _) if item.assumed => Concern::Assumed,
        (Kind::Guard, Some(old), new) if new.is_none_or(|new| loosens(old, new)) => {
            Concern::GuardLoosened
        }
        (Kind::Guard, None, _) if widens => Concern::GuardLoosened,
        (Kind::Requirement, None, _) if is_removal => Concern::RequirementDropped,
        (Kind::Requirement | Kind::Story, _, None) if !is_removal => Concern::RequirementDropped,
        (Kind::Criterion, _, None) => Concern::CriterionDropped,
        (Kind::Scenario, _, None) => Concern::ScenarioDropped,
        (Kind::OpenQuestion, _, Some(_)) => Concern::OpenQuestion,
        _ if asks(new) && !asks(old) => Concern::OpenQuestion,
        _ => return None,
    })
}

pub fn is_fence(item: &Item) -> bool {
    item.kind == Kind::Guard && item.name == Guard::StayWithin(Vec::new()).name()
}

/// The new name of each file that the change renames.
pub struct Moves<'c>(HashMap<&'c str, &'c str>);

impl<'c> Moves<'c> {
    pub fn of(changes: &'c [git::Change]) -> Self {
        let names = changes
            .iter()
            .filter_map(|it| it.vacated_path().zip(it.new_path()));
        Self(names.collect())
    }

    /// Whether the two texts differ only in the names of files that were renamed.
    pub fn explain(&self, before: &str, after: &str) -> bool {
        let followed = before
            .split(['`', ':'])
            .map(|piece| *self.0.get(piece).unwrap_or(&piece));
        followed.eq(after.split(['`', ':']))
    }
}

/// A decision that follows a file to its new name is still the same. A spec that is removed is one
/// concern, not one for each of its items.
pub fn in_context(changes: &mut [Change], moves: &Moves) {
    for change in changes
        .iter_mut()
        .filter(|it| it.concern == Some(Concern::DecisionChanged))
    {
        let texts = change.before.as_ref().zip(change.after.as_ref());
        if texts.is_some_and(|(before, after)| moves.explain(before, after)) {
            change.concern = None;
        }
    }
    if let [
        whole @ Change {
            kind: Kind::Spec,
            verb: Verb::Removed,
            ..
        },
        rest @ ..,
    ] = changes
    {
        whole.concern = Some(Concern::SpecRemoved);
        rest.iter_mut().for_each(|change| change.concern = None);
    }
}

/// Whether the new guard may let through a change that the old one stopped.
fn loosens(old: &Item, new: &Item) -> bool {
    let guard = |item: &Item| {
        Guard::parse(item.parts.first()?)
            .filter(|_| !item.parts.iter().any(|part| part == SILENCED))
    };
    // A pattern that takes in another one's text takes in its files, near enough.
    let covers = |outer: &[String], inner: &[String]| {
        PathSet::new(outer).is_ok_and(|set| {
            inner
                .iter()
                .all(|pattern| outer.contains(pattern) || set.contains(pattern))
        })
    };
    match (guard(old), guard(new)) {
        (None, _) => false,
        (Some(Guard::LeaveAlone(old)), Some(Guard::LeaveAlone(new))) => !covers(&new, &old),
        (Some(Guard::StayWithin(old)), Some(Guard::StayWithin(new))) => !covers(&old, &new),
        (Some(Guard::NeverAdd(old)), Some(Guard::NeverAdd(new))) => {
            !old.iter().all(|text| new.contains(text))
        }
        (old, new) => old != new,
    }
}
