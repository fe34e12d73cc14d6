//! Follow-ups: finds the unclear part of a user's words, and asks about that part alone.

use minijinja::context;
use serde::Deserialize;

use super::dialogue::{Dialogue, Next, Step};
use super::note::Brief;
use super::understand::reason_detail;
use super::{Canvas, Choice, Note, Prompt, Purpose, Reply};
use crate::catalog::{Text, Words};
use crate::document::{Comment, Decision, Detail, Entry, Origin};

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
}

impl Canvas<'_> {
    /// Words with a quality and no measure, that no follow-up has made clear.
    pub(super) fn is_vague(&self, decision: &Decision) -> bool {
        let probes = &self.cx.phrasebook.probes;
        if !matches!(decision.origin, Origin::Typed | Origin::Written)
            || !decision.details.is_empty()
            || decision.meta.get("option").is_some()
        {
            return false;
        }
        let words = self.cx.catalog.lexicon.read(&decision.answer);
        !probes.is_measured(&words)
            && probes
                .quality
                .iter()
                .any(|form| form.found_in(&words).is_some())
    }

    /// A follow-up for each unclear part of `words`, which answer `id`.
    fn follow_ups(&self, id: &str, words: &Words) -> Vec<Prompt> {
        let probes = &self.cx.phrasebook.probes;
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
        let fill = |text: &Text| self.wording.fill(OWNER, text, values.clone());
        let because = form
            .because
            .as_ref()
            .map(fill)
            .filter(|because| !because.is_empty() && choices.is_none());
        let text = [Some(fill(&form.question)), because.clone()]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" ");
        let own = || {
            form.options
                .iter()
                .map(fill)
                .filter(|label| !label.is_empty())
                .map(|label| Choice::new("", label))
                .collect()
        };
        Prompt::new(Purpose::FollowUp, id, &fill(&form.name), text)
            .offering(choices.unwrap_or_else(own), because.is_some())
    }

    /// Where the topic's own options are measures, they are the best ones to offer.
    fn quality(&self, id: &str, form: &Form, words: &Words, word: &str) -> Prompt {
        let values = context! { word, words => Brief(words.text()).to_string() };
        let question = self
            .cx
            .catalog
            .topic(id)
            .map(|(pack, topic)| self.question(pack, topic, false));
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
        let probes = &self.cx.phrasebook.probes;
        let or = words.plain().position(|word| word == "or")?;
        let named = self.cx.catalog.topic(id).map(|(pack, topic)| {
            self.named_options(pack, topic, words)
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
            .cx
            .catalog
            .topic(id)
            .filter(|(pack, topic)| !self.named_options(pack, topic, words).is_empty());
        if own.is_some() {
            return None;
        }
        let mut others = self.topics().filter(|(_, topic)| topic.id != id);
        others.find_map(|(pack, topic)| {
            let settled = self.scope().settled.get(&topic.id)?;
            let [named] = self.named_options(pack, topic, words)[..] else {
                return None;
            };
            let values = context! {
                words => Brief(words.text()).to_string(),
                topic => &topic.name,
                earlier => &settled.answer,
                other => self.text(pack, &named.label),
            };
            let prompt = self.form(id, &self.cx.phrasebook.probes.clash, values, None);
            // The second choice is to change the earlier decision.
            let reopen = format!("@{}", topic.id);
            let choices = prompt.choices().iter().zip(["", &reopen]);
            let choices: Vec<_> = choices
                .map(|(choice, id)| Choice::new(id, &choice.label))
                .collect();
            (*settled.option.as_ref()? != named.id).then(|| prompt.offering(choices, false))
        })
    }

    /// The words name a technology that the repository does not use.
    fn lacking(&self, id: &str, words: &Words) -> Option<Prompt> {
        let (probes, scope) = (&self.cx.phrasebook.probes, self.scope());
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
        let last = Prompt {
            about: asked.to_vec(),
            round,
            ..Prompt::new(Purpose::FollowUp, id, "", typed)
        };
        if let Some(held) = self.defer_question(last) {
            return Ok(held.into());
        }
        let canvas = self.canvas()?;
        let lexicon = &self.cx.catalog.lexicon;
        let own = self
            .decision_mut(id)
            .filter(|decision| matches!(decision.origin, Origin::Typed | Origin::Written))
            .map(|decision| decision.answer.clone());
        let unasked = |prompt: &Prompt| !asked.contains(&prompt.topic);
        // Only a quality can be asked about twice: "really fast" is as vague as "fast".
        let fresh = canvas
            .follow_ups(id, &lexicon.read(typed))
            .into_iter()
            .find(|prompt| {
                unasked(prompt) || canvas.is_vague(&Decision::new(id, "", typed, Origin::Typed))
            });
        let left = || {
            canvas
                .follow_ups(id, &lexicon.read(&own?))
                .into_iter()
                .find(unasked)
        };
        Ok(match fresh.or_else(left).filter(|_| round < MAX_ROUNDS) {
            Some(prompt) => Prompt {
                about: asked.to_vec(),
                round,
                ..prompt
            }
            .into(),
            None => Next::Advance,
        })
    }

    /// A vague line written by hand is the weakest point of the canvas. It is probed once.
    pub(super) fn probe_written(&mut self, canvas: &Canvas) -> Option<Prompt> {
        let decisions = &canvas.progress.stage(self.cx.stage)?.decisions;
        let is_weak = |decision: &&Decision| {
            decision.origin == Origin::Written
                && canvas.is_vague(decision)
                && !self.memory.researched.contains(&decision.key())
        };
        let decision = decisions.iter().find(is_weak)?;
        self.memory.researched.push(decision.key());
        canvas
            .follow_ups(
                &decision.key(),
                &self.cx.catalog.lexicon.read(&decision.answer),
            )
            .into_iter()
            .next()
    }

    pub(super) fn on_follow_up(&mut self, prompt: Prompt, reply: Reply) -> Step {
        let mut typed = String::new();
        match reply {
            Reply::Pick(position, reason) => {
                let choice = prompt.choices().get(position).cloned().unwrap_or_default();
                self.add_detail(&prompt.id, Detail::new(&prompt.topic, &choice.label));
                self.notes
                    .push(Note::settled("Recorded", &prompt.topic, &choice.label));
                if let Some(reason) = reason {
                    self.add_detail(&prompt.id, reason_detail(&reason));
                }
                match choice.id.strip_prefix('@') {
                    Some(earlier) => self.memory.reopen.push(earlier.to_owned()),
                    None if choice.id.is_empty() => {}
                    None => self.set_option(&prompt.id, &choice.id)?,
                }
            }
            Reply::Text(words) => {
                self.add_detail(&prompt.id, Detail::new(&prompt.topic, &words));
                self.recorded(&prompt.topic, &words);
                typed = words;
            }
            Reply::Assume if prompt.recommends && !self.unattended => {
                let label = prompt
                    .recommended()
                    .map(|choice| choice.label.as_str())
                    .unwrap_or_default();
                self.add_detail(
                    &prompt.id,
                    Detail::new(&prompt.topic, &format!("{label} (assumed)")),
                );
                self.notes
                    .push(Note::settled("Assumed", &prompt.topic, label));
            }
            Reply::Unknown | Reply::Assume => {
                let question = prompt
                    .text
                    .rsplit_once('?')
                    .map_or(prompt.text.clone(), |(question, _)| format!("{question}?"));
                self.record().open_questions.push(Entry::new(
                    &question,
                    Comment::default().with(super::infer::FROM, &prompt.id),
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
        let asked = [prompt.about, vec![prompt.topic]].concat();
        self.follow_up(&prompt.id, &typed, &asked, prompt.round + 1)
    }
}
