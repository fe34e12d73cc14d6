//! What a step is given, and what it can ask for.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{Course, goal};
use crate::catalog::{Catalog, Pack, Scope};
use crate::codebase::{Candidate, ExampleKind, Like, Query, Survey, Usage};
use crate::document::{Decision, Progress, Stage};
use crate::language::Request;

/// How many of the closest files a survey ranks.
const RANKED_FILES: usize = 10;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub catalog: &'a Catalog,
    pub knowledge: &'a Knowledge,
    pub stage: Stage,
    pub precedents: &'a [Precedent],
    /// `Topic: answer` lines in documents that others wrote, each with its file's name.
    pub documented: &'a [(String, Decision)],
}

/// An example as the user named it, and the file that defines it.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq, Hash, Serialize)]
pub struct Sought {
    pub name: String,
    pub near: Option<String>,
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
    pub candidates: Option<(ExampleKind, Vec<Candidate>)>,
    pub examples: HashMap<Sought, Like>,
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
    /// [`Knowledge::candidates`] of this kind.
    Candidates(ExampleKind),
    /// [`Knowledge::examples`] for this one.
    Example(Sought),
}

impl Knowledge {
    pub fn like(&self, sought: &Sought) -> Result<&Like, Need> {
        let found = self.examples.get(sought);
        found.ok_or_else(|| Need::Example(sought.clone()))
    }

    pub fn candidates(&self, kind: ExampleKind) -> Result<&[Candidate], Need> {
        match &self.candidates {
            Some((known, candidates)) if *known == kind => Ok(candidates),
            _ => Err(Need::Candidates(kind)),
        }
    }

    /// The usage of each search, in order.
    pub fn usages<'t>(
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

/// The packs that the goal has a word of, but does not ask to add.
pub(super) fn touched<'a>(catalog: &'a Catalog, scope: &Scope) -> Vec<&'a Pack> {
    let words = &scope.goal.words;
    let has_word =
        |pack: &&Pack| words.find_as_written(&pack.touches).is_some() || words.has_any(&pack.about);
    catalog.packs().filter(has_word).collect()
}

/// What the code is searched for: the goal, and the names that a pasted request mentions.
pub fn sought_words(progress: &Progress) -> String {
    let leads = progress.request.as_deref().map(Request::leads);
    let words = progress.goal.iter().chain(leads.iter().flatten());
    words.map(String::as_str).collect::<Vec<_>>().join(" ")
}

/// All that a stage is likely to need, so that one walk of the repository is enough.
pub fn first_query(catalog: &Catalog, progress: &Progress, stage: Stage) -> Query {
    let scope = Scope {
        goal: goal(catalog, progress, &Course::of(progress, stage)),
        ..Scope::default()
    };
    let leading = catalog.leading(&catalog.wording(scope.clone()));
    let packs = leading
        .iter()
        .copied()
        .chain(territories(catalog, progress, stage));
    let signals = touched(catalog, &scope).into_iter().flat_map(Pack::signals);
    let searches = packs.flat_map(Pack::searches).chain(signals);
    let mut searches: Vec<_> = searches.map(|(_, terms)| terms.clone()).collect();
    searches.sort();
    searches.dedup();
    Query {
        facts: true,
        synonyms: leading.iter().flat_map(|it| it.synonyms.clone()).collect(),
        quoted: scope.goal.quoted().map(str::to_owned),
        goal: Some(sought_words(progress)),
        limit: RANKED_FILES,
        searches,
        ..Query::default()
    }
}
