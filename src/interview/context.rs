//! What a step is given, and what it can ask for.

use std::collections::HashMap;

use super::follow_up::Probes;
use super::guards::GuardPhrases;
use super::reply::Replies;
use super::{Consult, Counsel};
use crate::catalog::{Catalog, Pack};
use crate::codebase::{Query, Survey, Usage};
use crate::document::{Decision, Progress, Stage};
use crate::error::Result;
use crate::templates::Templates;

/// How many of the closest files a survey ranks.
const RANKED_FILES: usize = 10;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub catalog: &'a Catalog,
    pub phrasebook: &'a Phrasebook,
    pub knowledge: &'a Knowledge,
    pub stage: Stage,
    pub precedents: &'a [Precedent],
    /// `Topic: answer` lines in documents that others wrote, each with its file's name.
    pub documented: &'a [(String, Decision)],
    /// The folders that a new spec may still be moved to, its present one first.
    pub folders: &'a [String],
}

/// The word lists by which replies are read.
pub struct Phrasebook {
    pub replies: Replies,
    pub(super) probes: Probes,
    pub(super) guards: GuardPhrases,
}

/// What has been learnt of the repository so far.
#[derive(Debug, Default)]
pub struct Knowledge {
    pub survey: Survey,
    /// By search terms.
    pub usages: HashMap<Vec<String>, Usage>,
    /// Every topic and value that could have been a fact.
    pub technologies: Vec<(String, String)>,
    pub paths: Option<Vec<String>>,
    /// None without a model, or once it has failed.
    pub counsel: Option<Counsel>,
}

/// A decision that a person confirmed in another spec.
#[derive(Clone, Debug)]
pub struct Precedent {
    pub spec: String,
    pub decision: Decision,
}

/// Why a step could not be finished.
#[derive(Debug, PartialEq)]
pub enum Need {
    /// [`Knowledge::usages`] for these terms.
    Search(Vec<Vec<String>>),
    /// [`Knowledge::paths`].
    Paths,
    Model(Consult),
}

impl Phrasebook {
    pub fn load(templates: &Templates) -> Result<Self> {
        Ok(Self {
            replies: templates.file("words/replies.toml")?.parse()?,
            probes: templates.file("words/unclear.toml")?.parse()?,
            guards: templates.file("words/guards.toml")?.parse()?,
        })
    }
}

impl Knowledge {
    /// The usage of each search, in order.
    pub(super) fn usages<'t>(
        &self,
        searches: impl IntoIterator<Item = &'t Vec<String>>,
    ) -> Result<Vec<&Usage>, Need> {
        let (mut known, mut missing) = (Vec::new(), Vec::new());
        for terms in searches {
            match self.usages.get(terms) {
                Some(usage) => known.push(usage),
                None => missing.push(terms.clone()),
            }
        }
        if missing.is_empty() {
            Ok(known)
        } else {
            Err(Need::Search(missing))
        }
    }
}

/// The territories of `stage` and of the stages begun, whose decisions may refer to their signals.
pub(super) fn territories<'a>(
    catalog: &'a Catalog,
    progress: &Progress,
    stage: Stage,
) -> Vec<&'a Pack> {
    let begun = progress
        .stages
        .iter()
        .map(|record| record.stage)
        .filter(|&other| other != stage);
    [stage]
        .into_iter()
        .chain(begun)
        .flat_map(|stage| catalog.territories(stage))
        .collect()
}

/// All that a stage is likely to need, so that one walk of the repository is enough.
pub fn first_query(catalog: &Catalog, progress: &Progress, stage: Stage) -> Query {
    let text = progress.goal.clone().unwrap_or_default();
    let named = catalog.packs_for(&text);
    let synonyms = named
        .iter()
        .flat_map(|pack| pack.synonyms.clone())
        .collect();
    let packs = named
        .into_iter()
        .chain(territories(catalog, progress, stage));
    let mut searches: Vec<_> = packs
        .flat_map(Pack::searches)
        .map(|(_, terms)| terms.clone())
        .collect();
    searches.sort();
    searches.dedup();
    Query {
        facts: true,
        synonyms,
        quoted: catalog.lexicon.goal(&text).quoted().map(str::to_owned),
        goal: Some(text),
        limit: RANKED_FILES,
        searches,
        ..Query::default()
    }
}
