//! Works out which spec an interview is about and its goal, asking where the request does not say.
//!
//! Nothing is written until both are known.

use std::ops::ControlFlow::{self, Break, Continue};

use super::conversation::Conversation;
use super::{Request, stale_token, storable};
use crate::catalog::Catalog;
use crate::document::Status;
use crate::error::{Error, Result, nearest};
use crate::git::Repo;
use crate::interview::{Choice, Phrasebook, Prompt, Purpose, Reply};
use crate::language;
use crate::text::shell_word;
use crate::workspace::{Project, Spec, SpecFile};

/// How many specs a question names, besides its options.
const MAX_MENTIONED: usize = 5;

const GOAL_HELP: &str = "A goal names a feature, a bug or a refactoring, \
    such as \"Add rate limiting to the login endpoint\".";
const CHOICE_HELP: &str =
    "Give a letter or a spec's name to resume it, or a sentence to start a new spec.";

pub(super) struct Opening<'a> {
    pub project: &'a Project,
    pub repo: Option<&'a Repo>,
    pub catalog: &'a Catalog,
    pub phrasebook: &'a Phrasebook,
    pub request: &'a Request,
}

/// A spec, and the goal to give it if it has none.
type Found = Option<(SpecFile, Option<String>)>;

/// What a reply led to, or the help to show before asking again.
type Answered = ControlFlow<Found, String>;

/// A request is known by its title.
fn same_goal(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|goal| language::Request::read(goal).title.to_lowercase());
    one.split_whitespace().eq(other.split_whitespace())
}

fn has_words(text: &str) -> bool {
    text.contains(char::is_alphanumeric)
}

fn given_goal(goal: &str) -> Result<String> {
    let fault = match goal.trim() {
        "" => "is empty",
        goal if !has_words(&language::Request::read(goal).title) => "has no words",
        goal => return storable("goal", goal),
    };
    Err(Error::new(format!("the goal {fault}"))
        .hint("Say what you want to change: --goal \"Add rate limiting to the login endpoint\""))
}

/// A sentence that ends in the first few names, or nothing if there are none.
fn mention(opening: &str, names: &[&str]) -> String {
    let more = match names.len().saturating_sub(MAX_MENTIONED) {
        0 => String::new(),
        count => format!(" and {count} more (`spec list`)"),
    };
    match &names[..names.len().min(MAX_MENTIONED)] {
        [] => String::new(),
        first => format!(" {opening}: {}{more}.", first.join(", ")),
    }
}

fn names<'f>(files: &[&'f SpecFile]) -> Vec<&'f str> {
    files.iter().map(|file| file.spec.name.as_str()).collect()
}

impl Opening<'_> {
    /// None if the user stopped, or if a question waits for the next request.
    pub fn find(&self, conversation: &mut Conversation) -> Result<Found> {
        let goal = self.request.goal.as_deref().map(given_goal).transpose()?;
        let changes_one =
            self.request.revise.is_some() || (self.request.record.is_some() && goal.is_none());
        let spec = match (&self.request.name, &goal) {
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
                None => return self.choose(conversation),
            },
        };
        let file = self.project.load(&spec)?;
        match (&file.progress.goal, goal) {
            (Some(own), Some(given)) if !same_goal(own, &given) => {
                let message = format!("`{}` has another goal already: {own}", spec.name);
                Err(Error::new(message).hint(format!(
                    "Leave out --goal to go on with it, give another name for a new spec, \
                     or edit the goal in {}.",
                    spec.file
                )))
            }
            (Some(_), _) => Ok(Some((file, None))),
            (None, Some(goal)) => Ok(Some((file, Some(goal)))),
            (None, None) if self.request.record.is_some() => {
                let message = format!("`{}` has no goal yet, so nothing was recorded", spec.name);
                Err(Error::new(message).hint("Add --goal \"what you want to change\"."))
            }
            (None, None) => self.ask_goal(conversation, Some(&file), &self.likely_slip(&spec)),
        }
    }

    /// The spec with this goal, or a new one under a name that is free.
    fn named_after(&self, goal: &str) -> Result<Spec> {
        // The name goes into every commit's subject, and outlives an edit of the goal.
        let public = crate::codebase::without_secrets(goal);
        let name = self
            .catalog
            .lexicon
            .name(&language::Request::read(&public).title);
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

    /// For a new name that is nearly an old one, a sentence that says so.
    fn likely_slip(&self, spec: &Spec) -> String {
        self.nearest(&spec.name)
            .filter(|_| !self.project.has(spec))
            .map(|near| format!(" If you meant the spec `{near}`, stop and give that name."))
            .unwrap_or_default()
    }

    fn nearest(&self, name: &str) -> Option<String> {
        let specs = self.project.specs();
        nearest(name, specs.iter().map(|spec| spec.name.as_str())).map(str::to_owned)
    }

    /// `file` is the spec that needs a goal, if one was named. `aside` ends the question.
    fn ask_goal(
        &self,
        conversation: &mut Conversation,
        file: Option<&SpecFile>,
        aside: &str,
    ) -> Result<Found> {
        if self.request.assume {
            return Err(Error::new("there is no goal, and --yes cannot assume one")
                .hint(format!("Add --goal \"what you want to change\".{aside}")));
        }
        let text = format!("What do you want to change? One sentence is enough.{aside}");
        let prompt = Prompt::new(Purpose::Place, "goal", "Goal", text);
        self.ask(
            conversation,
            &prompt,
            file.map(|file| &file.spec),
            |_, reply| {
                Ok(match (reply, file) {
                    (Reply::Text(goal), Some(file)) if has_words(&goal) => {
                        Break(Some((file.clone(), Some(goal))))
                    }
                    (Reply::Text(words), None) => self.name_or_goal(words)?,
                    _ => Continue(GOAL_HELP.to_owned()),
                })
            },
        )
    }

    /// Offers the interviews under way, and a new spec.
    fn choose(&self, conversation: &mut Conversation) -> Result<Found> {
        let loaded = self.project.load_all(&self.project.specs());
        let files: Vec<_> = loaded
            .into_iter()
            .flatten()
            .filter(|file| file.progress.status == Status::Active && file.next_stage().is_some())
            .collect();
        let (under_way, resting): (Vec<_>, Vec<_>) = files
            .iter()
            .partition(|file| file.stage_under_way().is_some());
        let offered = names(&under_way);
        if offered.is_empty() {
            let aside = mention("For a spec's next stage, give its name", &names(&resting));
            return self.ask_goal(conversation, None, &aside);
        }
        if self.request.assume {
            let hint = mention("Or give the name of one under way", &offered);
            return Err(Error::new("--yes cannot assume which spec is meant")
                .hint(format!("Give --goal for a new one.{hint}")));
        }
        let others = offered.get(Prompt::MAX_CHOICES..).unwrap_or_default();
        let more = mention("Also under way", others);
        let text = format!("Resume an interview, or type the goal of a new spec?{more}");
        let choices = offered.iter().map(|name| Choice::new(name, *name));
        let prompt =
            Prompt::new(Purpose::Place, "spec", "Spec", text).offering(choices, offered.len() == 1);
        self.ask(conversation, &prompt, None, |conversation, reply| {
            Ok(match reply {
                Reply::Pick(position, _) => {
                    Break(under_way.get(position).map(|&file| (file.clone(), None)))
                }
                Reply::Text(words) | Reply::Other(Some(words)) => self.name_or_goal(words)?,
                Reply::Other(None) | Reply::Decline => {
                    Break(self.ask_goal(conversation, None, "")?)
                }
                _ => Continue(CHOICE_HELP.to_owned()),
            })
        })
    }

    /// Takes words as a spec's name, or else as the goal of a new spec.
    fn name_or_goal(&self, words: String) -> Result<Answered> {
        if let Ok(spec) = self.project.existing_spec(&words) {
            let file = self.project.load(&spec)?;
            return Ok(match file.progress.goal {
                Some(_) => Break(Some((file, None))),
                None => Continue(format!(
                    "`{words}` has no goal yet. Stop, and give it one: spec interview {} --goal \"...\"",
                    shell_word(&words)
                )),
            });
        }
        let near = self
            .nearest(&words)
            .filter(|_| !words.contains(char::is_whitespace));
        Ok(match near {
            Some(near) => Continue(format!(
                "No spec is named `{words}`. Did you mean `{near}`? For a new spec, give its goal in a sentence."
            )),
            None if !has_words(&words) => Continue(GOAL_HELP.to_owned()),
            None => Break(Some((
                self.project.load(&self.named_after(&words)?)?,
                Some(words),
            ))),
        })
    }

    /// Asks until `take` is content with the reply, or the user stops.
    fn ask(
        &self,
        conversation: &mut Conversation,
        prompt: &Prompt,
        spec: Option<&Spec>,
        take: impl Fn(&mut Conversation, Reply) -> Result<Answered>,
    ) -> Result<Found> {
        let expected = self
            .request
            .expect
            .as_ref()
            .filter(|_| conversation.has_reply());
        if expected.is_some_and(|token| *token != prompt.token()) {
            return Err(stale_token(
                "`spec list` shows the specs: give the name of the one that you mean.",
            ));
        }
        let mut help = None;
        while let Some(reply) = conversation.ask(prompt, spec, help.as_deref(), self.phrasebook)? {
            match take(conversation, reply)? {
                Break(found) => return Ok(found),
                Continue(text) => help = Some(text),
            }
        }
        Ok(None)
    }
}
