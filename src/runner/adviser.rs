//! Lets a model plan the stage, and does without one that fails.

use super::{Outcome, Session};
use crate::document::Marker;
use crate::error::Result;
use crate::interview::{self, Input, Note, Purpose};
use crate::model::Model;
use crate::sources::{Advice, Briefing, Planner, sought_words};
use crate::text::counted;

/// A model that has failed is kept, for what it has cost.
pub(super) struct Adviser {
    planner: Planner,
    pub has_failed: bool,
}

impl Session<'_> {
    /// Lets a model lead the interview. Nothing is sent until a step needs it.
    pub fn consult(&mut self, model: Model) {
        self.background.adviser = Some(Adviser {
            planner: Planner::new(model, &self.project.config.model),
            has_failed: false,
        });
    }

    /// Takes the step that a [`Purpose::Planner`] prompt waits for.
    pub fn consult_model(&mut self) -> Result<Outcome> {
        let Some(Advice { plan, said }) = self.advice()? else {
            return self.take(Input::Open, None);
        };
        let mut outcome = self.take(Input::Plan(&plan), None)?;
        outcome.notes.splice(..0, said.into_iter().map(Note::Say));
        Ok(outcome)
    }

    /// None if the model failed, which leaves a warning for the next step to show.
    fn advice(&mut self) -> Result<Option<Advice>> {
        let (agenda, unasked, has_plan) =
            self.look(|it| (it.suggestions(), interview::unasked(it), it.course.has_plan))?;
        let progress = self.progress();
        let record = progress.stage(self.stage);
        let remark = match record
            .and_then(interview::waiting_prompt)
            .map(|it| it.purpose)
        {
            Some(Purpose::Planner { remark }) => remark,
            _ => None,
        };
        let background = &mut self.background;
        let (Some(adviser), Some(codebase)) = (&mut background.adviser, &background.codebase)
        else {
            return Ok(None);
        };
        let survey = &background.knowledge.survey;
        let places = progress.places().into_iter().map(|it| it.path);
        let places: Vec<_> = places
            .chain(survey.related.iter().map(|it| it.path.clone()))
            .collect();
        let briefing = Briefing {
            progress: &progress,
            stage: self.stage,
            is_first: !has_plan && record.is_none_or(|it| it.marker == Marker::Understand),
            unasked: &unasked,
            remark: remark.as_deref(),
            survey,
            rules: &codebase.rules(&sought_words(&progress), &places),
            agenda: &agenda,
        };
        let advice = adviser
            .planner
            .consult(&briefing, &codebase.reader(), background.busy);
        if let Err(cause) = &advice {
            let name = adviser.planner.model().name();
            background.warnings.push(format!(
                "{name} failed: {cause}. The interview goes on without it"
            ));
            adviser.has_failed = true;
        }
        Ok(advice.ok())
    }

    pub(super) fn model(&self) -> Option<&Model> {
        Some(self.background.adviser.as_ref()?.planner.model())
    }

    /// What the model has cost in this run, if it answered at all.
    pub fn spending(&self) -> Option<String> {
        let model = self.model()?;
        let usage = model.usage();
        let tokens = usage
            .tokens
            .map(|tokens| format!(", {} tokens in and {} out", tokens.input, tokens.output));
        let requests = counted(usize::try_from(usage.requests).ok()?, "request");
        (usage.requests > 0).then(|| {
            format!(
                "Used {}: {requests}{}.",
                model.name(),
                tokens.unwrap_or_default()
            )
        })
    }
}
