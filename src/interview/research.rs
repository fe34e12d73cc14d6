//! Helps a user who cannot answer yet: searches the code, compares the options, or rewords.

use super::dialogue::{Dialogue, Step};
use super::note::{Brief, counted};
use super::{Canvas, Need, Note, Prompt, Purpose};
use crate::catalog::{Pack, Topic, Words};
use crate::codebase::{Definition, Usage};
use crate::document::Stage;

/// A subject's single words are searched for too, up to this many.
const MAX_WORDS: usize = 4;

fn quoted(place: &Definition) -> String {
    format!("`{}`  {}", place.at, Brief(&place.snippet))
}

/// How much a thing is used, and where: up to `places` lines of code, then the nearest tests.
pub(super) fn describe(usage: &Usage, places: usize) -> Vec<String> {
    if usage.files == 0 {
        return vec!["nothing found in the code".to_owned()];
    }
    let mostly = usage
        .mostly
        .as_ref()
        .filter(|_| usage.files > 1)
        .map(|folder| format!(", mostly `{folder}`"))
        .unwrap_or_default();
    let tests = usage
        .tests
        .iter()
        .take(places)
        .map(|test| format!("`{test}`"))
        .collect::<Vec<_>>();
    let lines = [format!("{}{mostly}", counted(usage.files, "file"))]
        .into_iter()
        .chain(usage.best.iter().take(places).map(quoted));
    lines
        .chain((!tests.is_empty()).then(|| format!("tested in {}", tests.join(", "))))
        .collect()
}

impl Dialogue<'_> {
    /// Searches for `subject`, or else for the prompt's own options, and asks again in that light.
    pub(super) fn research(&mut self, prompt: Prompt, subject: Option<&str>) -> Step {
        let canvas = self.canvas()?;
        let keys = subject
            .map(|subject| self.cx.catalog.lexicon.key_words(subject))
            .unwrap_or_default();
        let found = if keys.is_empty() {
            None
        } else {
            Some(self.look_into(&keys)?)
        };
        let Some((pack, topic)) = self
            .cx
            .catalog
            .topic(&prompt.id)
            .filter(|_| prompt.purpose == Purpose::Topic)
        else {
            if found.is_none() {
                self.show_closest_code();
            }
            return Ok(prompt.into());
        };
        if !self.memory.researched.contains(&pack.id) {
            self.memory.researched.push(pack.id.clone());
        }
        let mut rebuilt = canvas.question(pack, topic, true);
        match found {
            None => self.compare(&canvas, pack, topic, &rebuilt)?,
            Some(false) => {}
            Some(true) => {
                let named = canvas.named_options(pack, topic, &Words::split(&keys.join(" ")));
                if let Some((answer, seen)) = named
                    .first()
                    .and_then(|answer| Some((answer, canvas.sighting(topic, answer)?)))
                {
                    rebuilt = canvas.question_with(
                        pack,
                        topic,
                        Some(canvas.as_in_code(pack, answer, seen)),
                    );
                }
            }
        }
        Ok(Prompt {
            round: prompt.round,
            ..rebuilt
        }
        .into())
    }

    /// Searches for the words as a phrase, and failing that one by one. Tells if anything was found.
    fn look_into(&mut self, keys: &[String]) -> Result<bool, Need> {
        let singles = keys
            .iter()
            .take(MAX_WORDS)
            .filter(|_| keys.len() > 1)
            .cloned();
        let phrases = [keys.join(" ")].into_iter().chain(singles);
        let searches: Vec<_> = phrases
            .map(|phrase| Words::split(&phrase).forms())
            .collect();
        let usages = self.cx.knowledge.usages(&searches)?;
        let shown = if usages[0].files > 0 {
            1
        } else {
            searches.len()
        };
        let places = if shown == 1 { 3 } else { 2 };
        self.notes.push(Note::Findings(
            searches
                .iter()
                .zip(&usages)
                .take(shown)
                .map(|(terms, usage)| {
                    (
                        terms.first().cloned().unwrap_or_default(),
                        describe(usage, places),
                    )
                })
                .collect(),
        ));
        Ok(usages.iter().any(|usage| usage.files > 0))
    }

    fn compare(
        &mut self,
        canvas: &Canvas,
        pack: &Pack,
        topic: &Topic,
        prompt: &Prompt,
    ) -> Result<(), Need> {
        let mut rows = Vec::new();
        let mut any_used = false;
        for (choice, answer) in prompt
            .choices()
            .iter()
            .filter_map(|choice| Some((choice, topic.answer(&choice.id)?)))
        {
            let mut lines: Vec<_> = answer
                .tradeoff
                .iter()
                .map(|text| canvas.text(pack, text))
                .collect();
            for usage in self
                .cx
                .knowledge
                .usages((!answer.search.is_empty()).then_some(&answer.search))?
            {
                any_used |= usage.files > 0;
                lines.extend(describe(usage, 1));
            }
            rows.push((choice.label.clone(), lines));
        }
        self.notes.push(Note::Findings(rows));
        if !any_used {
            self.show_closest_code();
        }
        Ok(())
    }

    pub(super) fn show_closest_code(&mut self) {
        if self.cx.stage == Stage::Idea {
            return;
        }
        let survey = &self.cx.knowledge.survey;
        let code = survey
            .related
            .iter()
            .filter(|file| file.is_source)
            .take(3)
            .map(|file| format!("`{}:{}`  {}", file.path, file.line, Brief(&file.snippet)));
        let lines: Vec<_> = code
            .chain(
                survey
                    .tests
                    .first()
                    .map(|test| format!("tested in `{test}`")),
            )
            .collect();
        self.notes.push(if lines.is_empty() {
            Note::Say("Nothing in the code bears on this.".to_owned())
        } else {
            Note::Findings(vec![("Closest code".to_owned(), lines)])
        });
    }

    /// Puts a question in other words, with why it matters, why now, and an example from the code.
    pub(super) fn explain(&mut self, prompt: Prompt) -> Step {
        let Some((pack, topic)) = self.cx.catalog.topic(&prompt.id) else {
            return self.again(
                prompt,
                "Pick a letter, or answer in your own words. `skip` leaves this out.",
            );
        };
        let canvas = self.canvas()?;
        if let Some(plain) = &topic.plain {
            self.say(format!("In other words: {}", canvas.text(pack, plain)));
        }
        let why = topic.why.iter().map(|why| canvas.text(pack, why));
        let waiting: Vec<_> = canvas
            .open_topics()
            .iter()
            .filter(|(_, other)| other.after.contains(&topic.id))
            .map(|(_, other)| format!("\"{}\"", other.name))
            .collect();
        let now = match waiting.as_slice() {
            [] => None,
            _ => Some(format!(
                "It comes now because it bears on {}.",
                crate::catalog::list(&waiting)
            )),
        };
        self.say(format!(
            "Why it matters: {}",
            why.chain(now).collect::<Vec<_>>().join(" ")
        ));
        let offered: Vec<_> = prompt
            .choices()
            .iter()
            .filter_map(|choice| Some((choice, topic.answer(&choice.id)?)))
            .collect();
        let rows = offered.iter().filter_map(|(choice, answer)| {
            Some((
                choice.label.clone(),
                vec![canvas.text(pack, answer.tradeoff.as_ref()?)],
            ))
        });
        self.notes.push(Note::Findings(rows.collect()));
        let used = offered.iter().find_map(|(choice, answer)| {
            Some((
                choice,
                self.cx
                    .knowledge
                    .usages
                    .get(&answer.search)
                    .filter(|usage| usage.files > 0)?
                    .best
                    .first()?,
            ))
        });
        let closest = self
            .cx
            .knowledge
            .survey
            .related
            .iter()
            .find(|file| canvas.scope().files.contains(&file.path));
        match (used, closest) {
            (Some((choice, place)), _) => self.say(format!(
                "An example here, for \"{}\": {}",
                choice.label,
                quoted(place)
            )),
            (None, Some(file)) => self.say(format!(
                "Here it would apply around `{}:{}`  {}",
                file.path,
                file.line,
                Brief(&file.snippet)
            )),
            (None, None) => {}
        }
        Ok(prompt.into())
    }
}
