//! Keeps the spec's places: the example's, the guessed ones, and those that the user gives.

use super::Note;
use super::dialogue::Dialogue;
use super::key::Listed;
use crate::catalog::is_optional;
use crate::document::{Comment, Place, Stage};
use crate::sources::{Canvas, FROM, Need};

const EXAMPLE: &str = "example";
const SEARCH: &str = "search";
const MAX_PLACES: usize = 12;

impl Dialogue<'_> {
    /// The example's files, without the parts that an answer left out.
    pub(super) fn place_example(&mut self) -> Result<(), Need> {
        let canvas = self.canvas()?;
        if canvas.course.follows_plan {
            return Ok(());
        }
        self.log.forget_lines_from(EXAMPLE, &[Listed::Place]);
        self.log.forget_lines_from(SEARCH, &[Listed::Place]);
        let left: Vec<_> = self.log.decisions().flat_map(|it| it.left_out()).collect();
        let (own, mut places) = (self.log.places(), canvas.example_places());
        let parts = places
            .iter()
            .filter(|(role, it)| is_optional(*role) && left.contains(&it.path));
        let left_roles: Vec<_> = parts.map(|(role, _)| *role).collect();
        places.retain(|(role, place)| {
            !left_roles.contains(role) && own.iter().all(|it| it.path != place.path)
        });
        let entries = places.iter().map(|(role, place)| {
            place.to_entry(
                Comment::default()
                    .with(FROM, EXAMPLE)
                    .with("role", role.key()),
            )
        });
        self.log.stage_mut(Stage::Goal).places.extend(entries);
        Ok(())
    }

    /// Adds the closest code, marked as a guess, once the goal stage has no more to ask.
    pub(super) fn guess_places(&mut self, canvas: &Canvas) {
        if self.cx.stage != Stage::Goal || canvas.course.follows_plan {
            return;
        }
        self.log.forget_lines_from(SEARCH, &[Listed::Place]);
        let known = self.log.places();
        let left: Vec<_> = self.log.decisions().flat_map(|it| it.left_out()).collect();
        let mut closest = canvas.closest_files();
        closest.retain(|path| !left.contains(path) && known.iter().all(|it| it.path != *path));
        closest.truncate(MAX_PLACES.saturating_sub(known.len()));
        let entries = closest.into_iter().map(|path| {
            let place = Place {
                path,
                why: "has the goal's words".to_owned(),
                guessed: true,
                new: false,
            };
            place.to_entry(Comment::default().with(FROM, SEARCH))
        });
        self.log.record().places.extend(entries);
    }

    /// A guess does not stand against a guard.
    pub(super) fn drop_guarded_guesses(&mut self) -> Result<(), Need> {
        let canvas = self.canvas()?;
        self.log.remove(&[Listed::Place], |entry| {
            let is_guarded =
                || Place::parse(&entry.text).is_some_and(|it| canvas.is_off_limits(&it.path));
            entry.meta.get(FROM) == Some(SEARCH) && is_guarded()
        });
        Ok(())
    }

    /// Adds the places that the words give, or tells why they give none.
    pub(super) fn add_places(&mut self, words: &str) -> Result<Result<(), String>, Need> {
        let paths = self.cx.knowledge.paths.as_ref().ok_or(Need::Paths)?;
        let is_list = words.split(',').all(|it| !it.trim().contains(' '));
        let lines: Vec<_> = if is_list {
            words.split(',').collect()
        } else {
            vec![words]
        };
        let mut places: Vec<_> = lines.into_iter().filter_map(Place::parse).collect();
        for place in &mut places {
            let path = place.path.trim_start_matches("./").to_owned();
            let folder = format!("{}/", path.trim_end_matches('/'));
            let exists = paths
                .iter()
                .any(|it| *it == path || it.starts_with(&folder));
            let leaves = path.starts_with(['/', '~']) || path.split('/').any(|it| it == "..");
            if leaves || !(exists || path.contains(['/', '.'])) {
                return Ok(Err(format!(
                    "`{path}` is no path in this project. Give a place as \"Place: src/app.py: why\"."
                )));
            }
            (place.path, place.new, place.guessed) = (path, !exists, false);
        }
        for place in places {
            let is_same = |text: &str| Place::parse(text).is_some_and(|it| it.path == place.path);
            self.log.remove(&[Listed::Place], |it| {
                is_same(&it.text) && it.meta.get(FROM).is_some()
            });
            self.notes.push(Note::Say(format!("Place: {place}")));
            self.log
                .record()
                .places
                .push(place.to_entry(Comment::default()));
        }
        Ok(Ok(()))
    }
}
