//! Finds the next prompt, and moves the marker on where a phase has nothing left.

use super::dialogue::{Dialogue, Next, Step};
use super::{Choice, Note, Prompt, Purpose, Reply};
use crate::document::{Entry, FactLine, Marker, Stage};
use crate::sources::{Canvas, Need};

impl Dialogue<'_> {
    pub(super) fn advance(&mut self) -> Result<Prompt, Need> {
        if let Some(prompt) = self.folder() {
            return Ok(prompt);
        }
        if let Some(prompt) = self.hold_for_planner() {
            return Ok(prompt);
        }
        let canvas = self.infer()?;
        if let Some(prompt) = self.doubted().or_else(|| self.reopened(&canvas)) {
            return Ok(prompt);
        }
        let understanding = self.log.marker() == Marker::Understand;
        if understanding {
            self.record_facts(&canvas);
            if let Some(prompt) = self.guards_in_goal()? {
                return Ok(prompt);
            }
        }
        if let Some(prompt) = self.next_question(&canvas)? {
            return Ok(prompt);
        }
        if understanding {
            self.guess_places(&canvas);
            // With no question to show them above, the facts come here.
            let lines = canvas.discovered();
            if self.memory.replies() == 0 && self.cx.stage == Stage::Goal && !lines.is_empty() {
                self.notes.insert(0, Note::Discovered(lines));
            }
        }
        if self.log.marker() != Marker::Confirmed {
            let is_due = self.log.record().approach.is_none();
            let proposal = is_due
                .then(|| self.proposal(&canvas, self.cx.stage))
                .flatten();
            let marker = proposal
                .as_ref()
                .map_or(Marker::Confirm, |_| Marker::Propose);
            self.log.record().marker = marker;
            if let Some(prompt) = proposal {
                return Ok(prompt);
            }
            if understanding && self.memory.is_at_start() && self.cx.stage > Stage::Goal {
                self.say("This stage has nothing particular to ask.");
            }
        }
        Ok(self.recap())
    }

    fn next_question(&mut self, canvas: &Canvas) -> Result<Option<Prompt>, Need> {
        if self.memory.has_finished() {
            return Ok(None);
        }
        let understanding = self.log.marker() == Marker::Understand;
        if understanding {
            if let Some(prompt) = self.probe_written(canvas) {
                return Ok(Some(prompt));
            }
            if let Some(prompt) = self.steering(canvas)? {
                return Ok(Some(prompt));
            }
        }
        let planner = self.planner(canvas);
        let next = planner.coming().into_iter().next();
        let prompt = next.and_then(|(id, _)| planner.prompt(&id));
        match &prompt {
            Some(prompt) => self.introduce(canvas, &prompt.id),
            None if understanding => return Ok(self.missing_check(canvas)),
            None => {}
        }
        Ok(prompt)
    }

    /// Records each fact once, in the first stage that relies on it.
    fn record_facts(&mut self, canvas: &Canvas) {
        let lines = self.log.stages.iter().flat_map(|it| it.fact_lines());
        let recorded: Vec<_> = lines.map(|(fact, _)| fact.label).collect();
        let is_new = |entry: &Entry| !recorded.contains(&FactLine::parse(&entry.text).label);
        if self.cx.stage != Stage::Idea {
            let new = canvas.fact_entries().into_iter().filter(is_new);
            self.log.record().facts.extend(new);
        }
    }

    /// Takes out the facts that only the course before a change relied on.
    pub(super) fn forget_facts(&mut self, before: &Canvas) -> Result<(), Need> {
        let (old, kept) = (before.fact_entries(), self.canvas()?.fact_entries());
        let facts = &mut self.log.record().facts;
        facts.retain(|entry| !old.contains(entry) || kept.contains(entry));
        Ok(())
    }

    /// Asks where a new spec goes, before anything of it is committed.
    fn folder(&self) -> Option<Prompt> {
        let [first, _, ..] = self.setting.folders else {
            return None;
        };
        let choices = self.setting.folders.iter().map(|it| Choice::new(it, it));
        (self.memory.replies() == 0).then(|| {
            Prompt::new(
                Purpose::Place,
                "location",
                "Folder",
                "Where should this spec be kept?",
            )
            .because(format!("`{first}` comes first in the settings."))
            .offering(choices, true)
        })
    }

    pub(super) fn on_folder(&mut self, prompt: Prompt, reply: Reply) -> Step {
        let folders = self.setting.folders;
        self.move_to = match reply {
            Reply::Pick(at, _) => prompt.choices().get(at).map(|choice| choice.id.clone()),
            Reply::Assume | Reply::Skip | Reply::Finish => None,
            Reply::Text(folder) if folders.iter().any(|it| it == folder.trim_matches('/')) => {
                Some(folder.trim_matches('/').to_owned())
            }
            _ => {
                let all = folders.join(", ");
                let text = format!("The folders are those of `specs_dirs` in the settings: {all}.");
                return self.again(prompt, text);
            }
        };
        Ok(Next::Advance)
    }
}
