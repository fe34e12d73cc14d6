//! Helps a user who cannot answer yet: searches the code, compares the options, or rewords.

use super::dialogue::{Dialogue, Step};
use super::memory::Looked;
use super::{Note, Prompt};
use crate::catalog::{Pack, Topic};
use crate::codebase::{Definition, Usage};
use crate::document::Stage;
use crate::language::{Words, list};
use crate::sources::{Canvas, Need};
use crate::text::{Brief, counted};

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
            .filter(|_| prompt.purpose.is_topic())
        else {
            if found.is_none() {
                self.show_tradeoffs(&prompt)?;
                self.show_closest_code();
            }
            return Ok(prompt.into());
        };
        self.memory.look(Looked::Pack(pack.id.clone()));
        let mut rebuilt = canvas.question(pack, topic, true);
        match found {
            None => self.compare(&canvas, pack, topic, &Prompt::asking(&rebuilt, false))?,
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
            purpose: prompt.purpose,
            ..Prompt::asking(&rebuilt, false)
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
        // The words of a sentence are no search terms, and the planner is about to answer it.
        if usages[0].files == 0 && self.setting.has_planner && self.memory.unreviewed.is_some() {
            return Ok(false);
        }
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

    fn show_tradeoffs(&mut self, prompt: &Prompt) -> Result<(), Need> {
        let mut options = self.question_of(prompt)?.options;
        options.retain(|offer| prompt.purpose.is_topic() && !offer.tradeoff.is_empty());
        let rows: Vec<_> = options
            .into_iter()
            .map(|it| (it.label, vec![it.tradeoff]))
            .collect();
        self.notes
            .extend((!rows.is_empty()).then_some(Note::Findings(rows)));
        Ok(())
    }

    /// Puts a question in other words, with why it matters, why now, and an example from the code.
    pub(super) fn explain(&mut self, prompt: Prompt) -> Step {
        let (canvas, question) = (self.canvas()?, self.question_of(&prompt)?);
        if !question.plain.is_empty() {
            self.say(format!("In other words: {}", question.plain));
        }
        let planner = self.planner(&canvas);
        let later = planner
            .coming()
            .into_iter()
            .filter_map(|(id, _)| planner.question(&id));
        let later = later.filter(|other| other.after.contains(&question.id));
        let later: Vec<_> = later.map(|other| format!("\"{}\"", other.topic)).collect();
        let now = (!later.is_empty())
            .then(|| format!(" It comes now because it bears on {}.", list(&later)));
        match format!("{}{}", question.why, now.unwrap_or_default()).trim() {
            "" => self.say("Pick a letter, or answer in your own words. `skip` leaves this out."),
            why => self.say(format!("Why it matters: {why}")),
        }
        self.show_tradeoffs(&prompt)?;
        let Some((_, topic)) = self.cx.catalog.topic(&prompt.id) else {
            return Ok(prompt.into());
        };
        let choices = prompt.choices().iter();
        let offered: Vec<_> = choices
            .filter_map(|it| Some((it, topic.answer(&it.id)?)))
            .collect();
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
