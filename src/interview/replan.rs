//! Takes a plan into the stage, and stops for a planner who stands by.

use super::dialogue::{Dialogue, Next, Step};
use super::key::Listed;
use super::memory::Move;
use super::propose::approach_id;
use super::{Note, Prompt, Purpose, Reply};
use crate::document::{Comment, Entry, FactLine, Marker, Origin};
use crate::language::slug;
use crate::plan::{Plan, Proposal, Wording};
use crate::sources::{Course, FROM, Need, Steer, UNREACHED};

/// What the places and facts of a plan are marked as coming from.
const PLAN: &str = "plan";

impl Dialogue<'_> {
    pub(super) fn take_plan(&mut self, plan: &Plan, waiting: Option<Prompt>) -> Step {
        self.memory.unreviewed = None;
        plan.wording.iter().for_each(|it| self.reword(it));
        let only_words = Plan {
            wording: plan.wording.clone(),
            ..Plan::default()
        };
        if plan.wording.is_empty() || *plan != only_words || self.setting.has_planner {
            self.adopt(plan)?;
        }
        // The user's last words are still being dealt with.
        let goes_on = |prompt: &Prompt| match prompt.purpose {
            Purpose::Detail | Purpose::FollowUp { .. } | Purpose::Interpretation(_) => true,
            Purpose::Doubt { .. } | Purpose::Correction(_) | Purpose::Place => true,
            _ => prompt.typing,
        };
        Ok(waiting.filter(goes_on).map_or(Next::Advance, Next::from))
    }

    fn adopt(&mut self, plan: &Plan) -> Result<(), Need> {
        let before = self.canvas()?;
        if !before.course.has_plan {
            self.log.mark(&Steer::Plan);
            self.forget_facts(&before)?;
        }
        let from = || Comment::default().with(FROM, PLAN);
        if let Some(places) = &plan.places {
            // What the user gave or wrote says nothing of where it is from, and stays.
            self.log
                .remove(&[Listed::Place], |entry| entry.meta.get(FROM).is_some());
            let own = self.log.places();
            let new = places
                .iter()
                .filter(|it| own.iter().all(|own| own.path != it.path));
            self.log
                .record()
                .places
                .extend(new.map(|it| it.to_entry(from())));
        }
        if let Some(facts) = &plan.facts {
            let lines = &mut self.log.record().facts;
            lines.retain(|entry| entry.meta.get(FROM) != Some(PLAN));
            let line =
                |it: &crate::plan::Fact| format!("{}: {} (`{}`)", FactLine::FOUND, it.text, it.at);
            lines.extend(facts.iter().map(|it| Entry::new(&line(it), from())));
        }
        self.leave_unreached(&plan.unreached);
        if let Some(questions) = &plan.questions {
            let canvas = self.canvas()?;
            let planner = self.planner(&canvas);
            let (closed, open): (Vec<_>, Vec<_>) = questions
                .iter()
                .cloned()
                .partition(|it| planner.is_closed(&it.id));
            let mut kept = self.memory.plan.questions.clone();
            kept.retain(|it| planner.is_closed(&it.id));
            for question in closed.iter().filter(|it| !kept.contains(it)) {
                let topic = &question.topic;
                self.say(format!(
                    "\"{topic}\" has been dealt with, so it is not asked again."
                ));
            }
            if !open.is_empty() {
                self.memory.forget(&Move::Finished);
                self.step_back_to(Marker::Understand);
            }
            self.memory.plan.questions = [kept, open].concat();
        }
        if let Some(findings) = &plan.findings {
            self.memory.plan.findings.clone_from(findings);
        }
        if let Some(approaches) = &plan.approaches {
            self.take_approaches(approaches);
        }
        Ok(())
    }

    fn leave_unreached(&mut self, ids: &[String]) {
        let mut questions = self.memory.plan.questions.clone();
        questions.retain(|it| ids.contains(&it.id));
        for question in &questions {
            self.add_open(question, &[UNREACHED]);
            self.say(format!(
                "\"{}\" no longer fits in `max_questions`, and is now under Open questions.",
                question.topic
            ));
        }
    }

    fn step_back_to(&mut self, marker: Marker) {
        let record = self.log.record();
        if !record.is_confirmed() {
            record.marker = record.marker.min(marker);
        }
    }

    /// An approach that was chosen stays, with the tasks that the plan now has for it. The user is
    /// not asked to choose it again in a later stage.
    fn take_approaches(&mut self, proposals: &[Proposal]) {
        let mut renewed = Vec::new();
        for record in self.log.stages_mut() {
            if let Some(chosen) = &mut record.approach
                && let Some(now) = proposals.iter().find(|it| it.id == slug(&chosen.name))
            {
                let term = |new: &str, old: Option<&str>| match new {
                    "" => old.unwrap_or_default().to_owned(),
                    new => new.to_owned(),
                };
                let terms = (
                    term(&now.gain, chosen.gain()),
                    term(&now.cost, chosen.cost()),
                );
                let tasks = match now.tasks.is_empty() {
                    true => chosen.tasks(),
                    false => now.tasks.clone(),
                };
                chosen.set_work((&terms.0, &terms.1), &tasks);
                renewed.push(record.stage);
            }
        }
        match renewed.into_iter().find(|stage| *stage != self.cx.stage) {
            Some(earlier) => {
                self.memory.plan.approaches.clear();
                if !self.memory.has_dealt_with(&approach_id(earlier)) {
                    self.memory.answered(&approach_id(earlier));
                }
            }
            None if proposals.len() == 1 => {}
            None => self.memory.plan.approaches = proposals.to_vec(),
        }
    }

    /// The user's words stay, with the draft below them.
    fn reword(&mut self, wording: &Wording) {
        let meant = self
            .log
            .decisions()
            .rfind(|it| slug(&it.topic) == slug(&wording.topic));
        let Some(key) = meant.map(|it| it.key()) else {
            return;
        };
        if let Some(decision) = self.log.decision_mut(&key) {
            let mut all = decision.consequences();
            let drafts = [&wording.requirement, &wording.acceptance];
            for (old, new) in [&mut all.requirement, &mut all.acceptance]
                .into_iter()
                .zip(drafts)
            {
                if !new.is_empty() {
                    old.clone_from(new);
                }
            }
            decision.set_consequences(&all);
            let note = Note::settled("Drafted", &decision.topic, &all.requirement);
            self.notes.push(note);
            if !self.memory.has_dealt_with(&key) {
                self.memory.answered(&key);
            }
        }
    }

    /// Notes a reply that the plan did not foresee, for the planner to see.
    pub(super) fn flag_for_planner(&mut self, prompt: &Prompt, reply: &Reply, typed: &str) {
        let is_planned = matches!(prompt.purpose, Purpose::Topic { .. } | Purpose::Approach);
        let surprises = match reply {
            Reply::Pick(0, None) => false,
            // At the approaches, this takes the first.
            Reply::Skip => !prompt.purpose.is_approach(),
            Reply::Pick(..) | Reply::Items(..) | Reply::Text(_) | Reply::Other(Some(_)) => true,
            Reply::Research(_) | Reply::Clarify => true,
            Reply::Unknown => prompt.purpose == Purpose::Topic { researched: false },
            _ => false,
        };
        if self.setting.has_planner && is_planned && surprises {
            self.memory.unreviewed = Some(format!("{}: {typed}", prompt.topic));
        }
    }

    /// A request to a planner can take a minute or be interrupted, so the step that takes a reply
    /// ends on this prompt, which nobody sees, and is saved first.
    pub(super) fn hold_for_planner(&self) -> Option<Prompt> {
        let is_unplanned = self.log.marker() == Marker::Understand
            && !Course::of(&self.log, self.cx.stage).has_plan;
        let remark = self.memory.unreviewed.clone();
        let is_due = self.setting.has_planner && (is_unplanned || remark.is_some());
        is_due.then(|| Prompt::new(Purpose::Planner { remark }, "plan", "", ""))
    }

    /// Nobody removes the user's words for them: `--yes` leaves a reopened answer as it is.
    pub(super) fn has_users_answer(&self, id: &str) -> bool {
        let decision = self.log.decision(id);
        decision.is_some_and(|it| !matches!(it.origin, Origin::Assumed | Origin::Inferred))
    }
}
