//! Follow-ups: finds the unclear part of a user's words, and asks about that part alone.

use minijinja::context;
use serde::Deserialize;

use super::answer::reason_detail;
use super::dialogue::{Dialogue, Next, Step};
use super::memory::Looked;
use super::{Choice, Note, Prompt, Purpose, Reply};
use crate::catalog::{Answer, Pack, Text};
use crate::document::{Comment, Decision, Detail, Entry, Origin};
use crate::language::Words;
use crate::sources::{Canvas, FROM};
use crate::text::Brief;

pub(super) const MAX_ROUNDS: usize = 5;

/// The owner that the probes' templates are rendered for.
const OWNER: &str = "goal";

/// The contents of `words/unclear.toml`, which explains each part.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Probes {
    #[serde(rename = "format")]
    _format: u32,
    hedges: Vec<String>,
    measures: Vec<String>,
    technology_topics: Vec<String>,
    everyday_names: Vec<String>,
    hedge: Form,
    clash: Form,
    lacking: Form,
    quality: Vec<Form>,
    concern: Vec<Form>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Form {
    #[serde(default)]
    words: Vec<String>,
    name: Text,
    question: Text,
    because: Option<Text>,
    #[serde(default)]
    options: Vec<Text>,
    #[serde(default)]
    asks_number: bool,
}

impl Form {
    /// The first of its words that the text has, as typed. Endings count here: "timely" is vague,
    /// and "time" is not.
    fn found_in<'w>(&self, words: &'w Words) -> Option<&'w str> {
        self.words.iter().find_map(|phrase| {
            let typed = words.quote(words.find(phrase)?);
            let is_same = Words::split(typed).plain().eq(Words::split(phrase).plain());
            is_same.then_some(typed)
        })
    }
}

impl Probes {
    /// Whether the words waver between alternatives.
    pub fn hedges(&self, words: &Words) -> bool {
        words.plain().any(|word| word == "or") && words.has_any(&self.hedges)
    }

    fn is_measured(&self, words: &Words) -> bool {
        words.text().contains(|c: char| c.is_ascii_digit()) || words.has_any(&self.measures)
    }

    /// Words with a quality and no measure, that no follow-up has made clear.
    pub fn is_vague(&self, canvas: &Canvas, decision: &Decision) -> bool {
        if !matches!(decision.origin, Origin::Typed | Origin::Written)
            || decision.remarks().next().is_some()
            || decision.meta.get("option").is_some()
        {
            return false;
        }
        let words = canvas.catalog().lexicon.read(&decision.answer);
        !self.is_measured(&words)
            && self
                .quality
                .iter()
                .any(|form| form.found_in(&words).is_some())
    }
}

/// Finds the follow-ups for a user's words.
struct Prober<'p, 'a> {
    canvas: &'p Canvas<'a>,
    probes: &'p Probes,
}

impl Prober<'_, '_> {
    fn choice(&self, pack: &Pack, answer: &Answer) -> Choice {
        Choice::new(&answer.id, self.canvas.text(pack, &answer.label))
    }

    /// A follow-up for each unclear part of `words`, which answer `id`.
    fn follow_ups(&self, id: &str, words: &Words) -> Vec<Prompt> {
        let probes = self.probes;
        let found = |form: &Form| form.found_in(words).map(str::to_owned);
        let qualities = probes
            .quality
            .iter()
            .filter(|_| !probes.is_measured(words))
            .filter_map(|form| Some(self.quality(id, form, words, &found(form)?)));
        let concerns = probes.concern.iter().filter_map(|form| {
            Some(self.form(
                id,
                form,
                context! { word => found(form)?, words => Brief(words.text()).to_string() },
                None,
            ))
        });
        let wavering = self.hedge(id, words);
        let settled = wavering.is_none();
        wavering
            .into_iter()
            .chain(self.clash(id, words).filter(|_| settled))
            .chain(self.lacking(id, words).filter(|_| settled))
            .chain(qualities)
            .chain(concerns)
            .collect()
    }

    fn form(
        &self,
        id: &str,
        form: &Form,
        values: minijinja::Value,
        choices: Option<Vec<Choice>>,
    ) -> Prompt {
        let fill = |text: &Text| self.canvas.wording.fill(OWNER, text, values.clone());
        let because = form
            .because
            .as_ref()
            .map(fill)
            .filter(|because| !because.is_empty() && choices.is_none());
        let own = || {
            form.options
                .iter()
                .map(fill)
                .filter(|label| !label.is_empty())
                .map(|label| Choice::new("", label))
                .collect()
        };
        let purpose = Purpose::FollowUp {
            asked: Vec::new(),
            round: 0,
            reopens: None,
        };
        Prompt::new(purpose, id, &fill(&form.name), fill(&form.question))
            .because(because.clone().unwrap_or_default())
            .offering(choices.unwrap_or_else(own), because.is_some())
    }

    /// Where the topic's own options are measures, they are the best ones to offer.
    fn quality(&self, id: &str, form: &Form, words: &Words, word: &str) -> Prompt {
        let values = context! { word, words => Brief(words.text()).to_string() };
        let question =
            self.canvas.cx.catalog.topic(id).map(|(pack, topic)| {
                Prompt::asking(&self.canvas.question(pack, topic, false), false)
            });
        let measured = |question: &Prompt| {
            form.asks_number
                && question
                    .choices()
                    .iter()
                    .all(|choice| choice.label.contains(|c: char| c.is_ascii_digit()))
        };
        match question.filter(measured) {
            Some(question) => self
                .form(id, form, values, Some(Vec::new()))
                .offering(question.choices().to_vec(), question.recommends),
            None => self.form(id, form, values, None),
        }
    }

    fn hedge(&self, id: &str, words: &Words) -> Option<Prompt> {
        let probes = self.probes;
        let or = words.plain().position(|word| word == "or")?;
        let named = self.canvas.cx.catalog.topic(id).map(|(pack, topic)| {
            self.canvas
                .named_options(pack, topic, words)
                .into_iter()
                .map(|answer| self.choice(pack, answer))
                .collect::<Vec<_>>()
        });
        let side = |range: std::ops::Range<usize>| {
            let clauses = words
                .quote(range.clone())
                .split([',', ';'])
                .map(Words::split);
            let clauses: Vec<_> = clauses
                .map(|clause| clause.without(&probes.hedges).to_owned())
                .filter(|clause| !clause.is_empty())
                .collect();
            let nearest = if range.start == 0 {
                clauses.last()
            } else {
                clauses.first()
            };
            nearest.map(|clause| Choice::new("", Brief(clause).to_string()))
        };
        let sides = || {
            probes
                .hedges(words)
                .then(|| Some(vec![side(0..or)?, side(or + 1..words.count())?]))
                .flatten()
        };
        let choices = named.filter(|named| named.len() > 1).or_else(sides)?;
        Some(self.form(
            id,
            &probes.hedge,
            context! { words => Brief(words.text()).to_string() },
            Some(choices),
        ))
    }

    /// The words name another option of a topic that is settled.
    fn clash(&self, id: &str, words: &Words) -> Option<Prompt> {
        let own = self
            .canvas
            .cx
            .catalog
            .topic(id)
            .filter(|(pack, topic)| !self.canvas.named_options(pack, topic, words).is_empty());
        if own.is_some() {
            return None;
        }
        let mut others = self.canvas.topics().filter(|(_, topic)| topic.id != id);
        others.find_map(|(pack, topic)| {
            let settled = self.canvas.scope().settled.get(&topic.id)?;
            let [named] = self.canvas.named_options(pack, topic, words)[..] else {
                return None;
            };
            let values = context! {
                words => Brief(words.text()).to_string(),
                topic => &topic.name,
                earlier => &settled.answer,
                other => self.canvas.text(pack, &named.label),
            };
            let mut prompt = self.form(id, &self.probes.clash, values, None);
            if let Purpose::FollowUp { reopens, .. } = &mut prompt.purpose {
                *reopens = Some(topic.id.clone());
            }
            prompt.recommends = false;
            (*settled.option.as_ref()? != named.id).then_some(prompt)
        })
    }

    /// The words name a technology that the repository does not use.
    fn lacking(&self, id: &str, words: &Words) -> Option<Prompt> {
        let (probes, scope) = (self.probes, self.canvas.scope());
        let is_named = |name: &str| {
            let Some(found) = words.find(name) else {
                return false;
            };
            let typed = words.quote(found.clone());
            let everyday = probes
                .everyday_names
                .iter()
                .any(|word| word.eq_ignore_ascii_case(name));
            if everyday {
                typed == name && found.start > 0
            } else {
                Words::split(typed).plain().eq(Words::split(name).plain())
            }
        };
        let known_here =
            |name: &str| scope.using(name).is_some() || scope.goal.words.find(name).is_some();
        let mut candidates = self
            .canvas
            .cx
            .knowledge
            .technologies
            .iter()
            .filter(|(topic, _)| probes.technology_topics.contains(topic));
        let (topic, name) = candidates
            .find(|(_, name)| is_named(name) && !known_here(name))
            .filter(|_| !scope.facts.is_empty())?;
        let present = scope
            .fact(topic)
            .map(|fact| fact.value.as_str())
            .unwrap_or_default();
        Some(self.form(
            id,
            &probes.lacking,
            context! { name, present, words => Brief(words.text()).to_string() },
            None,
        ))
    }
}

impl Dialogue<'_> {
    /// Probes `typed`, then what is left unclear of the decision's own words. `asked` holds the
    /// follow-ups that were answered already.
    pub(super) fn follow_up(
        &mut self,
        id: &str,
        typed: &str,
        asked: &[String],
        round: usize,
    ) -> Step {
        let canvas = self.canvas()?;
        // Whoever planned the stage reads the answer, and asks what is still unclear.
        if canvas.course.has_plan {
            return Ok(Next::Advance);
        }
        let probes = &self.setting.phrasebook.probes;
        let prober = Prober {
            canvas: &canvas,
            probes,
        };
        let lexicon = &self.cx.catalog.lexicon;
        let own = self
            .log
            .decision_mut(id)
            .filter(|decision| matches!(decision.origin, Origin::Typed | Origin::Written))
            .map(|decision| decision.answer.clone());
        let unasked = |prompt: &Prompt| !asked.contains(&prompt.topic);
        // Only a quality can be asked about twice: "really fast" is as vague as "fast".
        let fresh = prober
            .follow_ups(id, &lexicon.read(typed))
            .into_iter()
            .find(|prompt| {
                unasked(prompt)
                    || probes.is_vague(&canvas, &Decision::new(id, "", typed, Origin::Typed))
            });
        let left = || {
            prober
                .follow_ups(id, &lexicon.read(&own?))
                .into_iter()
                .find(unasked)
        };
        Ok(match fresh.or_else(left).filter(|_| round < MAX_ROUNDS) {
            Some(mut prompt) => {
                if let Purpose::FollowUp {
                    asked: all,
                    round: nth,
                    ..
                } = &mut prompt.purpose
                {
                    (*all, *nth) = (asked.to_vec(), round);
                }
                prompt.into()
            }
            None => Next::Advance,
        })
    }

    /// A vague line written by hand is the weakest point of the canvas. It is probed once.
    pub(super) fn probe_written(&mut self, canvas: &Canvas) -> Option<Prompt> {
        let decisions = &canvas.progress.stage(self.cx.stage)?.decisions;
        let probes = &self.setting.phrasebook.probes;
        let is_weak = |decision: &&Decision| {
            decision.origin == Origin::Written
                && !canvas.course.has_plan
                && probes.is_vague(canvas, decision)
                && !self.memory.has_looked(&Looked::Line(decision.key()))
        };
        let decision = decisions.iter().find(is_weak)?;
        self.memory.look(Looked::Line(decision.key()));
        Prober { canvas, probes }
            .follow_ups(
                &decision.key(),
                &self.cx.catalog.lexicon.read(&decision.answer),
            )
            .into_iter()
            .next()
    }

    pub(super) fn on_follow_up(
        &mut self,
        prompt: Prompt,
        (mut asked, round): (Vec<String>, usize),
        reopens: Option<String>,
        reply: Reply,
    ) -> Step {
        let mut typed = String::new();
        match reply {
            Reply::Pick(position, reason) => {
                let choice = prompt.choices().get(position).cloned().unwrap_or_default();
                self.log
                    .add_detail(&prompt.id, Detail::new(&prompt.topic, &choice.label));
                self.notes
                    .push(Note::settled("Recorded", &prompt.topic, &choice.label));
                if let Some(reason) = reason {
                    self.log.add_detail(&prompt.id, reason_detail(&reason));
                }
                match reopens.filter(|_| position == 1) {
                    Some(earlier) => self.memory.reopen_later(&earlier),
                    None if choice.id.is_empty() => {}
                    None => self.set_option(&prompt.id, &choice.id)?,
                }
            }
            Reply::Text(words) => {
                self.log
                    .add_detail(&prompt.id, Detail::new(&prompt.topic, &words));
                self.recorded(&prompt.topic, &words);
                typed = words;
            }
            Reply::Assume if prompt.recommends && !self.unattended => {
                let label = prompt
                    .recommended()
                    .map(|choice| choice.label.as_str())
                    .unwrap_or_default();
                self.log.add_detail(
                    &prompt.id,
                    Detail::new(&prompt.topic, &format!("{label} (assumed)")),
                );
                self.notes
                    .push(Note::settled("Assumed", &prompt.topic, label));
            }
            Reply::Unknown | Reply::Assume => {
                self.log.record().open_questions.push(Entry::new(
                    &prompt.text,
                    Comment::default().with(FROM, &prompt.id),
                ));
                self.notes
                    .push(Note::settled("Left open", &prompt.topic, "Open questions"));
            }
            Reply::Skip => return Ok(Next::Advance),
            Reply::Finish => return self.finish_early(),
            Reply::Decline => return self.decline(prompt),
            Reply::Research(subject) => return self.research(prompt, subject.as_deref()),
            _ => {
                let why = "Two people could read your words differently here, and a test needs \
                           one reading. `skip` keeps them as they stand.";
                return self.again(prompt, why);
            }
        }
        asked.push(prompt.topic);
        self.follow_up(&prompt.id, &typed, &asked, round.saturating_add(1))
    }
}
