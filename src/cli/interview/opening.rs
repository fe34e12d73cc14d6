//! Works out which spec an interview is about and its goal, asking where the arguments do not say.
//!
//! Nothing is written until both are known.

use super::Args;
use super::driver::Driver;
use crate::catalog::Catalog;
use crate::document::Status;
use crate::error::{Error, Result, nearest};
use crate::git::Repo;
use crate::interview::{Choice, Phrasebook, Prompt, Purpose, Reply};
use crate::runner::storable;
use crate::workspace::{Project, Spec, SpecFile};

pub struct Opening<'a> {
    pub project: &'a Project,
    pub repo: Option<&'a Repo>,
    pub catalog: &'a Catalog,
    pub phrasebook: &'a Phrasebook,
    pub args: &'a Args,
}

/// A spec, and the goal to give it if it has none.
type Found = Option<(SpecFile, Option<String>)>;

fn same_goal(one: &str, other: &str) -> bool {
    one.to_lowercase()
        .split_whitespace()
        .eq(other.to_lowercase().split_whitespace())
}

impl Opening<'_> {
    /// None if the user stopped, or if a question has been printed as JSON.
    pub fn find(&self, driver: &mut Driver) -> Result<Found> {
        let goal = self
            .args
            .goal
            .as_deref()
            .map(|goal| storable("goal", goal.trim()))
            .transpose()?;
        if goal.as_deref() == Some("") {
            return Err(Error::new("the goal is empty").hint(
                "Say what you want to change: --goal \"Add rate limiting to the login endpoint\"",
            ));
        }
        let changes_one =
            self.args.revise.is_some() || (self.args.record.is_some() && goal.is_none());
        let spec = match (&self.args.name, &goal) {
            (Some(name), _) if changes_one => self.project.existing_spec(name)?,
            (Some(name), _) => self.project.spec(name)?,
            (None, Some(goal)) => self.named_after(goal)?,
            (None, None) => match self
                .project
                .current_spec(self.repo.and_then(Repo::branch).as_deref())
            {
                Some(spec) => spec,
                None if changes_one => {
                    return Err(
                        Error::new("which spec?").hint("Give its name. `spec list` shows them.")
                    );
                }
                None => return self.choose(driver),
            },
        };
        let file = self.project.load(&spec)?;
        match (&file.progress.goal, goal) {
            (Some(own), Some(given)) if !same_goal(own, &given) => Err(Error::new(format!("`{}` has another goal already: {own}", spec.name))
                .hint(format!("Leave out --goal to go on with it, give another name for a new spec, or edit the goal in {}.", spec.file))),
            (Some(_), _) => Ok(Some((file, None))),
            (None, Some(goal)) => Ok(Some((file, Some(goal)))),
            (None, None) => Ok(self.ask_goal(driver, Some(&spec))?.map(|goal| (file, Some(goal)))),
        }
    }

    /// The spec with this goal, or a new one under a name that is free.
    fn named_after(&self, goal: &str) -> Result<Spec> {
        let name = self.catalog.lexicon.name(goal);
        let mut spec = self.project.spec(&name)?;
        for number in 2.. {
            if self
                .project
                .load(&spec)?
                .progress
                .goal
                .is_none_or(|own| same_goal(&own, goal))
            {
                break;
            }
            spec = self.project.spec(&format!("{name}-{number}"))?;
        }
        Ok(spec)
    }

    fn new_spec(&self, goal: Option<String>) -> Result<Found> {
        goal.map(|goal| Ok((self.project.load(&self.named_after(&goal)?)?, Some(goal))))
            .transpose()
    }

    fn ask_goal(&self, driver: &mut Driver, spec: Option<&Spec>) -> Result<Option<String>> {
        let specs = self.project.specs();
        let near = spec
            .filter(|spec| !self.project.has(spec))
            .and_then(|spec| nearest(&spec.name, specs.iter().map(|other| other.name.as_str())));
        let near = near
            .map(|near| format!(" If you meant the spec `{near}`, stop and give that name."))
            .unwrap_or_default();
        if self.args.yes {
            return Err(Error::new("there is no goal, and --yes cannot assume one")
                .hint(format!("Add --goal \"what you want to change\".{near}")));
        }
        let prompt = Prompt::new(
            Purpose::Place,
            "goal",
            "Goal",
            format!("What do you want to change? One sentence is enough.{near}"),
        );
        let mut help = None;
        loop {
            match driver.ask(&prompt, spec, help, self.phrasebook)? {
                Some(Reply::Text(goal)) => return Ok(Some(goal)),
                Some(_) => {
                    help = Some(
                        "A goal names a feature, a bug or a refactoring, such as \"Add rate limiting to the login endpoint\".",
                    )
                }
                None => return Ok(None),
            }
        }
    }

    /// Offers the interviews under way, and a new spec.
    fn choose(&self, driver: &mut Driver) -> Result<Found> {
        let files = self
            .project
            .specs()
            .into_iter()
            .filter_map(|spec| self.project.load(&spec).ok());
        let under_way: Vec<_> = files
            .filter(|file| {
                file.progress.status == Status::Active && file.stage_under_way().is_some()
            })
            .collect();
        let names: Vec<_> = under_way
            .iter()
            .map(|file| file.spec.name.as_str())
            .collect();
        if names.is_empty() {
            return self.new_spec(self.ask_goal(driver, None)?);
        }
        if self.args.yes {
            return Err(
                Error::new("--yes cannot assume which spec is meant").hint(format!(
                    "Give --goal for a new one, or the name of one under way: {}",
                    names.join(", ")
                )),
            );
        }
        let more = names
            .get(Prompt::MAX_CHOICES..)
            .filter(|more| !more.is_empty())
            .map(|more| format!(" Also under way: {}.", more.join(", ")))
            .unwrap_or_default();
        let text = format!("Resume an interview, or type the goal of a new spec?{more}");
        let prompt = Prompt::new(Purpose::Place, "spec", "Spec", text).offering(
            names.iter().map(|name| Choice::new(name, *name)),
            names.len() == 1,
        );
        let mut help = None;
        loop {
            match driver.ask(&prompt, None, help, self.phrasebook)? {
                Some(Reply::Pick(position, _)) => {
                    return Ok(under_way.get(position).map(|file| (file.clone(), None)));
                }
                Some(Reply::Text(words) | Reply::Other(Some(words))) => {
                    return match self
                        .project
                        .existing_spec(&words)
                        .and_then(|spec| self.project.load(&spec))
                    {
                        Ok(file) if file.progress.goal.is_some() => Ok(Some((file, None))),
                        _ => self.new_spec(Some(words)),
                    };
                }
                Some(Reply::Other(None) | Reply::Decline) => {
                    return self.new_spec(self.ask_goal(driver, None)?);
                }
                Some(_) => {
                    help = Some(
                        "Give a letter or a spec's name to resume it, or a sentence to start a new spec.",
                    )
                }
                None => return Ok(None),
            }
        }
    }
}
