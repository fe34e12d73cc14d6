//! What a model may do in a turn of UNDERSTAND: told to it beforehand, and checked in its reply.

use serde::Deserialize;
use serde_json::{Value, json};

use super::brief::{Briefing, Earlier};
use super::log::{Asked, READ, own_id};
use super::question::{Kind, MAX_LABEL_CHARS, MAX_SENTENCE_CHARS, Question};
use super::rules::{self, Review, clean, says_the_same};
use crate::catalog::{Pack, Topic, Words, list};
use crate::document::{Comment, Decision, Origin};
use crate::interview::agenda::ALWAYS_ASKED;
use crate::interview::canvas::is_named;
use crate::interview::infer::{FROM, GOAL};
use crate::interview::note::Brief;
use crate::interview::{Canvas, Choice};

const MAX_UPDATES: usize = 4;

#[derive(Deserialize)]
pub(super) struct TurnReply {
    action: Action,
    #[serde(default)]
    question: Question,
    #[serde(default)]
    updates: Vec<Update>,
}

/// Research never gets this far.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Action {
    Ask,
    Conclude,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Update {
    topic_id: String,
    topic: String,
    option_id: String,
    answer: String,
    quote: String,
}

pub(super) enum Move {
    Ask(Asked, Vec<Choice>),
    FollowUp(Asked, Vec<Choice>),
    Interpret(String),
    Conclude,
}

type Known<'a> = (&'a Pack, &'a Topic);

/// What a turn is judged against.
pub(super) struct Board<'a> {
    pub canvas: Canvas<'a>,
    /// The required ones first, and then as the catalog would ask them.
    open: Vec<Known<'a>>,
    required: Vec<Known<'a>>,
    earlier: Vec<Earlier>,
    /// The decision that the user has just given in their own words, while it may be probed.
    probed: Option<Decision>,
}

/// The topics without which a stage cannot end, in the order to ask them: the weightiest, what
/// those wait for, and in any case one, so that no stage passes without a word from the user.
pub(super) fn required<'a>(canvas: &Canvas<'a>) -> Vec<Known<'a>> {
    let record = canvas.progress.stage(canvas.cx.stage);
    let has_spoken = record.is_some_and(|record| {
        let mut entries = record.out_of_scope.iter().chain(&record.open_questions);
        let mut decisions = record.decisions.iter();
        decisions.any(|decision| decision.origin != Origin::Inferred)
            || entries.any(|entry| !entry.meta.words.is_empty())
    });
    let mut required: Vec<Known> = Vec::new();
    for (at, (pack, topic)) in canvas.plan().into_iter().enumerate().rev() {
        let is_awaited = required.iter().any(|(_, it)| it.after.contains(&topic.id));
        if topic.weight >= ALWAYS_ASKED || is_awaited || (at == 0 && !has_spoken) {
            required.insert(0, (pack, topic));
        }
    }
    required
}

impl<'a> Board<'a> {
    pub fn new(earlier: Vec<Earlier>, canvas: Canvas<'a>, probed: Option<Decision>) -> Self {
        let required = required(&canvas);
        let mut open: Vec<Known> = Vec::new();
        for known in [required.clone(), canvas.plan(), canvas.open_topics()].concat() {
            if !open.iter().any(|(_, other)| other.id == known.1.id) {
                open.push(known);
            }
        }
        Self {
            canvas,
            open,
            required,
            earlier,
            probed,
        }
    }

    /// An open topic that `topic` depends on, and that `updates` do not settle.
    fn blocker(&self, topic: &Topic, updates: &[Decision]) -> Option<&'a Topic> {
        let mut open = self.open.iter().map(|&(_, other)| other);
        open.find(|other| topic.after.contains(&other.id) && !settles(updates, other))
    }

    fn may_interpret(&self) -> bool {
        let is_unread = |it: &Decision| it.meta.get(READ).or(it.meta.get("option")).is_none();
        self.probed.as_ref().is_some_and(is_unread)
    }

    pub fn describe(&self, briefing: &mut Briefing, researched: &[String]) {
        let (mut now, mut later): (Vec<Value>, Vec<Value>) = Default::default();
        for &(pack, topic) in &self.open {
            let is_required = self.required.iter().any(|(_, it)| it.id == topic.id);
            let mut row =
                json!({"topic_id": topic.id, "topic": topic.name, "required": is_required});
            if let Some(blocker) = self.blocker(topic, &[]) {
                row["after"] = json!(blocker.id);
                later.push(row);
                continue;
            }
            let prompt = (self.canvas).question(pack, topic, researched.contains(&pack.id));
            let option = |choice: &Choice| json!({"id": choice.id, "label": choice.label});
            // In the shape of a reply, so that a weak model that only copies still asks well.
            let text = self.canvas.text(pack, &topic.question);
            let why = topic.why.as_ref().map(|why| self.canvas.text(pack, why));
            row["text"] = json!(text);
            row["options"] = prompt.choices().iter().map(option).collect();
            row["recommendation"] = json!(prompt.text.strip_prefix(&text).map(str::trim));
            row["why_it_matters"] = json!(why);
            now.push(row);
        }
        briefing.set("asked_so_far", &self.earlier);
        briefing.set("may_follow_up", self.probed.is_some());
        briefing.set("may_interpret", self.may_interpret());
        briefing.set("may_conclude", self.required.is_empty());
        briefing.set("later_topics", later);
        briefing.set("open_topics", now);
    }

    pub fn check(&self, reply: TurnReply, review: &mut Review) -> (Vec<Decision>, Move) {
        let question = &reply.question;
        let mut updates: Vec<Decision> = Vec::new();
        for update in reply.updates.iter().take(MAX_UPDATES) {
            let is_new = |it: &Decision| !updates.iter().any(|other| other.id == it.id);
            updates.extend(self.inference(update).filter(is_new));
        }
        let next = match (reply.action, question.kind, &self.probed) {
            (Action::Conclude, ..) => {
                let empty = self
                    .required
                    .iter()
                    .filter(|(_, it)| !settles(&updates, it));
                let empty: Vec<_> = empty.map(|(_, it)| format!("\"{}\"", it.name)).collect();
                if !empty.is_empty() {
                    review.fault(format!(
                        "it is too early to conclude without {}",
                        list(&empty)
                    ));
                }
                Move::Conclude
            }
            (_, Kind::Topic, _) => self.topic_question(question, &mut updates, review),
            (_, Kind::FollowUp, Some(decision)) => {
                let names = (decision.key(), review.name("topic", &question.topic));
                let (asked, choices) =
                    question.check((&names.0, &names.1), None, &self.canvas, review);
                self.check_is_new(&asked, review);
                Move::FollowUp(asked, choices)
            }
            (_, Kind::Interpretation, _) if self.may_interpret() => {
                // They would rest on a reading that the user has yet to agree with.
                updates.clear();
                let reading = review.text("text", &question.text, MAX_SENTENCE_CHARS);
                Move::Interpret(reading.trim_end_matches(['.', '?']).to_owned())
            }
            _ => {
                review.fault("the last reply cannot be probed, so `kind` must be \"topic\"");
                Move::Conclude
            }
        };
        for update in &updates {
            review.optional("answer", &update.answer, MAX_SENTENCE_CHARS);
        }
        (updates, next)
    }

    fn topic_question(
        &self,
        question: &Question,
        updates: &mut Vec<Decision>,
        review: &mut Review,
    ) -> Move {
        let known = self.open_topic(&question.topic_id, &question.topic);
        let (id, name) = match known {
            Some((_, topic)) => (topic.id.clone(), topic.name.clone()),
            None => {
                let name = review.name("topic", &question.topic);
                if self.is_closed(&question.topic_id, &name) {
                    review.fault(format!("\"{name}\" has been dealt with already"));
                }
                (own_id(&name), name)
            }
        };
        updates.retain(|update| update.key() != id);
        if let Some(blocker) = known.and_then(|(_, topic)| self.blocker(topic, updates)) {
            review.fault(format!("\"{name}\" must wait for \"{}\"", blocker.name));
        }
        let (asked, choices) = question.check((&id, &name), known, &self.canvas, review);
        self.check_is_new(&asked, review);
        // The answer would be stored under the wrong topic.
        let mut others = self.open.iter().filter(|(_, other)| other.id != id);
        if let Some((_, other)) = others
            .find(|(pack, it)| says_the_same(&self.canvas.text(pack, &it.question), &asked.text))
        {
            review.fault(format!("`text` is the question of `{}`", other.id));
        }
        Move::Ask(asked, choices)
    }

    fn check_is_new(&self, asked: &Asked, review: &mut Review) {
        if (self.earlier.iter()).any(|it| says_the_same(&it.question, &asked.text)) {
            review.fault(format!("\"{}\" has been asked already", Brief(&asked.text)));
        }
    }

    fn open_topic(&self, id: &str, name: &str) -> Option<Known<'a>> {
        let open = || self.open.iter().copied();
        let by_id = open().find(|(_, topic)| topic.id == id);
        by_id.or_else(|| open().find(|(_, topic)| is_named(topic, name)))
    }

    /// Whether the topic was answered, skipped or left open, by its id or under its name.
    fn is_closed(&self, id: &str, name: &str) -> bool {
        let (canvas, own, words) = (&self.canvas, own_id(name), Words::split(name));
        let is_meant = |topic: &Topic| topic.id == id || is_named(topic, name);
        let is_same = |it: &Decision| it.key() == id || it.key() == own || words.is(&it.topic);
        let mut entries = canvas.progress.stages.iter().flat_map(|record| {
            let is_here = record.stage == canvas.cx.stage;
            let open = record.open_questions.iter().filter(move |_| is_here);
            record.out_of_scope.iter().chain(open)
        });
        (canvas.topics()).any(|(_, topic)| is_meant(topic) && canvas.is_closed(topic))
            || canvas.progress.decisions().any(is_same)
            || entries.any(|entry| entry.meta.has(&own))
    }

    /// An update as a decision. It stands only on an empty topic, and on words that the user used.
    fn inference(&self, update: &Update) -> Option<Decision> {
        let from = self.source(&update.quote)?;
        let known = self.open_topic(&update.topic_id, &update.topic);
        let (id, name) = match known {
            Some((pack, topic)) => {
                let options = self.canvas.options(pack, topic);
                if let Some(answer) = options.iter().find(|it| it.id == update.option_id) {
                    return Some(self.canvas.inference(pack, topic, answer, &from));
                }
                (topic.id.clone(), topic.name.clone())
            }
            None => {
                let name = rules::name(&update.topic)?;
                (!self.is_closed(&update.topic_id, &name)).then(|| (own_id(&name), name))?
            }
        };
        let (answer, progress) = (clean(&update.answer), &self.canvas.progress);
        let words = Words::split(&answer);
        let is_news = !progress.decisions().any(|other| words.is(&other.answer))
            && !progress.goal.iter().any(|goal| words.is(goal));
        let fits = words.count() > 0 && answer.chars().count() <= MAX_LABEL_CHARS;
        (fits && is_news).then(|| Decision {
            meta: Comment::default().with(FROM, from),
            ..Decision::new(&id, &name, &answer, Origin::Inferred)
        })
    }

    /// The key of the user's decision that holds these words, or else the goal's.
    fn source(&self, quote: &str) -> Option<String> {
        self.canvas.cx.catalog.lexicon.key_words(quote).first()?;
        let holds = |text: &str| Words::split(text).find(quote).is_some();
        let progress = &self.canvas.progress;
        let said = progress.decisions().rev().find(|decision| {
            !matches!(decision.origin, Origin::Assumed | Origin::Inferred)
                && (holds(&decision.answer) || decision.details.iter().any(|it| holds(&it.text)))
        });
        let in_goal = || progress.goal.as_deref().is_some_and(holds);
        said.map(Decision::key)
            .or_else(|| in_goal().then(|| GOAL.to_owned()))
    }
}

fn settles(updates: &[Decision], topic: &Topic) -> bool {
    updates.iter().any(|update| update.key() == topic.id)
}
