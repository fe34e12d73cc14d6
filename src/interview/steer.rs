//! The prompts that steer the catalog: the request's decisions, the shape, the example, the agenda.

use super::dialogue::{Dialogue, Next, Step};
use super::memory::Move;
use super::{Choice, Note, Prompt, Purpose, Reply};
use crate::catalog::is_optional;
use crate::codebase::{Candidate, Like};
use crate::document::{Decision, Origin, Stage};
use crate::language::{Intent, Selection, Words, in_sentence, list, slug};
use crate::plan::Item;
use crate::sources::{Canvas, Need, Sought, Steer};
use crate::text::{Brief, counted};

const MAX_SHAPES: usize = 2;
const KIND: &str = "Kind of work";

/// The choices of a list that steers.
const ALL: &str = "all";
const NONE: &str = "none";

fn list_prompt(
    purpose: Purpose,
    (id, topic): (&str, &str),
    text: &str,
    items: Vec<Item>,
) -> Prompt {
    let choices = [
        Choice::new(ALL, "All of them"),
        Choice::new(NONE, "None of them"),
    ];
    let mut prompt = Prompt::new(purpose, id, topic, text).offering(choices, false);
    prompt.items = items;
    prompt
}

/// The items that a reply to such a list picks, and the words that came with them.
fn picked(prompt: &Prompt, reply: Reply) -> Result<(Vec<&Item>, Option<String>), Reply> {
    match reply {
        Reply::Items(at, rest) => Ok((
            at.iter().filter_map(|&at| prompt.items.get(at)).collect(),
            rest.map(|rest| Selection::addition(&rest).unwrap_or(&rest).to_owned()),
        )),
        Reply::Pick(0, rest) => Ok((prompt.items.iter().collect(), rest)),
        Reply::Pick(_, rest) => Ok((Vec::new(), rest)),
        Reply::Text(words) => Ok((Vec::new(), Some(words))),
        Reply::Skip | Reply::Decline => Ok((Vec::new(), None)),
        other => Err(other),
    }
}

impl Dialogue<'_> {
    /// The steering prompt that is due, if any is.
    pub(super) fn steering(&mut self, canvas: &Canvas) -> Result<Option<Prompt>, Need> {
        let (course, stage) = (&canvas.course, self.cx.stage);
        if course.has_plan || stage == Stage::Idea {
            return Ok(None);
        }
        if let Some(prompt) = self.request_prompt().filter(|_| !course.request_read) {
            return Ok(Some(prompt));
        }
        if canvas.is_led() {
            self.admit_guess(canvas);
            return Ok(None);
        }
        if stage == Stage::Goal && course.agenda.is_none() {
            let is_open = course.shapes.is_none() && canvas.shapes.is_empty();
            if let Some(prompt) = is_open.then(|| shape_prompt(canvas)).flatten() {
                return Ok(Some(prompt));
            }
            if course.shapes.is_none() && !is_open {
                self.admit_guess(canvas);
            }
            if let Some(prompt) = self.example_prompt(canvas)? {
                return Ok(Some(prompt));
            }
        }
        if course.agenda.is_some() {
            return Ok(None);
        }
        let item = |line: crate::sources::Line| Item {
            id: line.id,
            label: line.line,
            ..Item::default()
        };
        let items: Vec<_> = canvas.agenda().into_iter().map(item).collect();
        Ok((!items.is_empty()).then(|| {
            list_prompt(
                Purpose::Agenda,
                ("agenda", "Agenda"),
                "Which of these need deciding?",
                items,
            )
            .because("Give their numbers, and add any of your own: 1,3, and who sees it")
        }))
    }

    /// Keeps choices in the stage's marker, where `back` undoes them as one step.
    pub(super) fn steer(&mut self, steers: Vec<Steer>, made: Vec<Decision>) {
        steers.iter().for_each(|steer| self.log.mark(steer));
        self.memory.push(Move::Steered(
            steers,
            made.iter().map(Decision::key).collect(),
        ));
        for decision in made {
            self.recorded(&decision.topic, &decision.answer);
            self.log.record().decisions.push(decision);
        }
    }

    fn request_prompt(&self) -> Option<Prompt> {
        let request = self
            .log
            .request
            .as_ref()
            .filter(|_| self.cx.stage == Stage::Goal)?;
        let item = |label| Item {
            label,
            ..Item::default()
        };
        let items: Vec<_> = self
            .cx
            .catalog
            .requests
            .decided(request)
            .into_iter()
            .map(item)
            .collect();
        let text = "The request says these. Which are decided already?";
        (!items.is_empty())
            .then(|| list_prompt(Purpose::Request, ("request", "Request"), text, items))
    }

    pub(super) fn on_request(&mut self, prompt: Prompt, reply: Reply) -> Step {
        let (items, words) = match picked(&prompt, reply) {
            Ok(picked) => picked,
            Err(Reply::Assume | Reply::Unknown) => (Vec::new(), None),
            Err(other) => {
                return self.aside(
                    prompt,
                    other,
                    "Those that you pick are recorded as they stand.",
                );
            }
        };
        let given = items
            .iter()
            .map(|item| (item.label.as_str(), Origin::Picked));
        let given = given.chain(words.as_deref().map(|words| (words, Origin::Typed)));
        let made = given.zip(1..).map(|((text, origin), number)| {
            let topic = format!("From the request ({number})");
            Decision::new(&format!("request-{number}"), &topic, text, origin)
        });
        self.steer(vec![Steer::Request], made.collect());
        Ok(Next::Advance)
    }

    /// Handles what is no answer to a steering prompt.
    fn aside(&mut self, prompt: Prompt, reply: Reply, help: &str) -> Step {
        match reply {
            Reply::Finish => self.finish_early(),
            Reply::Research(subject) => self.research(prompt, subject.as_deref()),
            _ => self.again(prompt, help),
        }
    }

    pub(super) fn on_shape(&mut self, prompt: Prompt, reply: Reply) -> Step {
        let catalog = self.cx.catalog;
        let (ids, words): (Vec<&str>, _) = match reply {
            Reply::Items(at, _) if at.len() > MAX_SHAPES => {
                return self.again(prompt, "Give one or two: those that fit best.");
            }
            Reply::Items(at, rest) => (
                at.iter()
                    .filter_map(|&at| Some(prompt.items.get(at)?.id.as_str()))
                    .collect(),
                rest,
            ),
            Reply::Pick(at, rest) => (
                prompt
                    .choices()
                    .get(at)
                    .map(|it| &*it.id)
                    .into_iter()
                    .collect(),
                rest,
            ),
            Reply::Text(words) => {
                let typed = Words::split(&words);
                let mut all = catalog.shapes().map(|(it, _)| it).chain(catalog.packs());
                let named = all.find(|pack| pack.names().any(|name| typed.is(name)));
                let is_in = |it: &&Item| Words::split(&it.label).find(&words).is_some();
                let listed = match Vec::from_iter(prompt.items.iter().filter(is_in))[..] {
                    [only] => Some(&only.id),
                    _ => None,
                };
                match named.map(|pack| &pack.id).or(listed) {
                    Some(id) => (vec![id], None),
                    None => (Vec::new(), Some(words)),
                }
            }
            Reply::Assume | Reply::Skip | Reply::Decline | Reply::Unknown => (Vec::new(), None),
            other => {
                let packs: Vec<_> = catalog
                    .packs()
                    .filter(|it| !it.about.is_empty())
                    .map(|it| in_sentence(&it.title))
                    .collect();
                let help = format!(
                    "This only chooses which questions you are offered. \
                     To set up one of these from scratch, name it: {}.",
                    packs.join(", ")
                );
                return self.aside(prompt, other, &help);
            }
        };
        let chosen = ids.into_iter().filter_map(|id| catalog.owner(id));
        let (shapes, packs): (Vec<_>, Vec<_>) = chosen.partition(|it| it.shape.is_some());
        let mut steers = vec![Steer::Shapes(
            shapes.iter().map(|it| it.id.clone()).collect(),
        )];
        steers.extend(packs.iter().map(|pack| Steer::Lead(pack.id.clone())));
        let own = words.map(|words| Decision::new(&slug(KIND), KIND, &words, Origin::Typed));
        self.steer(steers, own.into_iter().collect());
        Ok(Next::Advance)
    }

    fn example_prompt(&self, canvas: &Canvas) -> Result<Option<Prompt>, Need> {
        let is_due = canvas.course.example.is_none() && self.cx.knowledge.survey.files_read > 0;
        let shape = canvas
            .shape_with_example()
            .filter(|it| is_due && it.intent != Intent::Trivial);
        let Some((shape, kind)) = shape.and_then(|it| Some((it, it.example?))) else {
            return Ok(None);
        };
        let candidates = self
            .cx
            .knowledge
            .candidates(kind)?
            .iter()
            .take(Prompt::MAX_CHOICES);
        let (sought, choices): (Vec<_>, Vec<_>) = candidates.map(offered).unzip();
        let text = shape
            .ask
            .as_deref()
            .unwrap_or("Which existing code should it follow?");
        let prompt = Prompt::new(Purpose::Example(sought), "example", "Example", text)
            .because("Any name or path will do, or \"none\".");
        Ok(Some(prompt.offering(choices, false)))
    }

    pub(super) fn on_example(&mut self, prompt: Prompt, offered: &[Sought], reply: Reply) -> Step {
        let sought = match reply {
            Reply::Pick(at, _) => offered.get(at).cloned(),
            Reply::Text(words) if !self.setting.phrasebook.replies.is_none(&words) => {
                let name = words.trim_matches(['`', ' ']).to_owned();
                // Of several things with that name, the one on offer is meant.
                let known = offered.iter().find(|it| it.name == name).cloned();
                Some(known.unwrap_or(Sought { name, near: None }))
            }
            Reply::Text(_) | Reply::Assume | Reply::Skip | Reply::Decline | Reply::Unknown => None,
            other => {
                let help = "The places where the example appears show where this change goes.";
                return self.aside(prompt, other, help);
            }
        };
        if let Some(sought) = &sought {
            let name = Brief(&sought.name);
            let example = match self.cx.knowledge.like(sought)? {
                Like::Found(example) => example,
                Like::Missing { nearest } => {
                    let near: Vec<_> = nearest.iter().map(|it| format!("`{it}`")).collect();
                    let near =
                        (!near.is_empty()).then(|| format!(" The nearest: {}.", list(&near)));
                    let text = format!("`{name}` is not in the code.{}", near.unwrap_or_default());
                    return self.again(prompt, text);
                }
                Like::TooCommon { files } => {
                    let files = counted(*files, "file");
                    let text = format!("`{name}` is in {files}. Give a narrower name, or a path.");
                    return self.again(prompt, text);
                }
            };
            let parts = example.parts.iter().filter(|part| is_optional(part.role));
            let parts: Vec<_> = parts.map(|part| in_sentence(part.role.label())).collect();
            let also = (!parts.is_empty()).then(|| format!(", and is also in {}", list(&parts)));
            let (name, at, also) = (&example.name, &example.definition, also.unwrap_or_default());
            self.notes.push(Note::Discovered(vec![format!(
                "`{name}` is at `{at}`{also}"
            )]));
        }
        self.steer(vec![Steer::Example(sought)], Vec::new());
        self.place_example()?;
        Ok(Next::Advance)
    }

    pub(super) fn on_agenda(&mut self, prompt: Prompt, reply: Reply) -> Step {
        let (items, words) = match picked(&prompt, reply) {
            Ok(picked) => picked,
            Err(Reply::Assume) => {
                self.steer(vec![Steer::Agenda(Vec::new())], Vec::new());
                return self.leave_agenda_open(&prompt);
            }
            Err(other) => {
                let help = "Only the lines that you pick are asked, each with its options. \
                            The rest leave no trace.";
                return self.aside(prompt, other, help);
            }
        };
        let mut steers = vec![Steer::Agenda(
            items.iter().map(|it| it.id.clone()).collect(),
        )];
        let own = words
            .iter()
            .flat_map(|words| words.split([';', '\n']))
            .map(str::trim);
        let own = own.filter(|line| !slug(line).is_empty());
        steers.extend(own.map(|line| Steer::Ask(line.to_owned())));
        self.steer(steers, Vec::new());
        Ok(Next::Advance)
    }

    /// With nobody to tick it, the goal stage's agenda becomes open questions. A later stage's
    /// lines fit any change, and would bury those.
    fn leave_agenda_open(&mut self, prompt: &Prompt) -> Step {
        let canvas = self.canvas()?;
        let is_first = self.cx.stage == Stage::Goal;
        for item in prompt.items.iter().filter(|_| is_first) {
            if let Some(question) = self.planner(&canvas).question(&item.id) {
                self.log.forget_entries(&item.id);
                self.add_open(&question, &[]);
                self.notes.push(Note::settled(
                    "Left open",
                    &question.topic,
                    "Open questions",
                ));
            }
        }
        Ok(Next::Advance)
    }
}

fn shape_prompt(canvas: &Canvas) -> Option<Prompt> {
    let items = canvas.kinds();
    let first = items.first()?;
    let choices = [
        Choice::new(
            &first.id,
            format!("The first: {}", in_sentence(&first.label)),
        ),
        Choice::new(NONE, "None of these"),
    ];
    let mut prompt = Prompt::new(Purpose::Shape, "shape", KIND, "What kind of change is it?")
        .because("Give one or two numbers.")
        .offering(choices, false);
    prompt.items = items;
    Some(prompt)
}

fn offered(candidate: &Candidate) -> (Sought, Choice) {
    let Candidate {
        name,
        owner,
        path,
        line,
    } = candidate;
    let owner = owner
        .as_ref()
        .filter(|owner| *owner != name)
        .map(|it| format!(", of `{it}`"))
        .unwrap_or_default();
    let sought = Sought {
        name: name.clone(),
        near: Some(path.clone()),
    };
    (
        sought,
        Choice::new(name, format!("`{name}`{owner} (`{path}:{line}`)")),
    )
}
