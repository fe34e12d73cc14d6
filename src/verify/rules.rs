//! Judges each claim with no reader, by what the change plainly holds.

use std::collections::{HashMap, HashSet};

use super::amounts::Measured;
use super::change::File;
use super::claims::Claim;
use super::history::History;
use super::marks::marks;
use super::places::Places;
use super::report::{By, Evidence, Item, Kind, Status, UnknownMark};
use super::search::{Line, Search, Sighting};
use super::tasks;
use super::terms::Term;
use super::verdict::{MAX_EVIDENCE, Verdict, Weight, listed, quote, starts, touched, unchanged};
use super::words::Words;
use crate::codebase::{FileRole, redact};

pub struct Rules<'c> {
    pub claims: &'c [Claim],
    pub files: &'c [File],
    pub places: &'c Places<'c>,
    pub history: &'c History<'c>,
    pub words: &'c Words,
    pub goal: &'c str,
    pub numbers: &'c [Measured<'c>],
    /// The change has code, or prose that the spec names.
    pub has_work: bool,
}

/// The marks of a spec, by the index of the claim that each vouches for.
#[derive(Default)]
pub struct Marked {
    fresh: HashMap<usize, Vec<Evidence>>,
    stale: HashMap<usize, Vec<Evidence>>,
    pub unknown: Vec<UnknownMark>,
}

impl<'c> Rules<'c> {
    /// Reads the marks on added lines. Those in `older` files count only if they are stale.
    pub fn marks(&self, spec: &str, older: &[(String, String)]) -> Marked {
        let mut marked = Marked::default();
        let mut read = |file: (&str, &str), number: usize, line: &str, is_added: bool| {
            for mark in marks(line, spec) {
                let Some(cited) = mark.claim(self.claims) else {
                    marked
                        .unknown
                        .extend(
                            (is_added && mark.is_astray(self.claims)).then(|| UnknownMark {
                                id: redact(mark.id).into_owned(),
                                path: file.0.to_owned(),
                                line: number,
                            }),
                        );
                    continue;
                };
                let is_stale = self.history.is_older_mark(self.claims, cited, file, number);
                if !is_stale && !is_added {
                    continue;
                }
                let list = if is_stale {
                    &mut marked.stale
                } else {
                    &mut marked.fresh
                };
                let evidence = Evidence::new(file.0, number, line);
                for index in twins(self.claims, cited) {
                    let known = list.entry(index).or_default();
                    if known.len() < MAX_EVIDENCE && !known.contains(&evidence) {
                        known.push(evidence.clone());
                    }
                }
            }
        };
        for file in self.files {
            for line in &file.added {
                read(
                    (file.path(), &file.text),
                    line.number,
                    file.line(line),
                    true,
                );
            }
        }
        for (path, text) in older {
            for (number, line) in (1..).zip(text.lines()) {
                read((path, text), number, line, false);
            }
        }
        marked
    }

    pub fn judge(&self, index: usize, marked: &Marked) -> Item {
        let claim = &self.claims[index];
        let mut verdict = match claim.kind {
            Kind::Decision | Kind::Requirement => self.promise(index, marked),
            Kind::Task => tasks::judge(self, claim, marked.fresh.get(&index)),
            Kind::File => self.file(claim),
        };
        verdict.evidence.dedup();
        verdict.evidence.truncate(MAX_EVIDENCE);
        Item {
            kind: claim.kind,
            id: claim.id.clone(),
            text: redact(&claim.text).into_owned(),
            status: verdict.status,
            by: By::Rule,
            why: redact(&verdict.why).into_owned(),
            evidence: verdict.evidence,
            needs_look: verdict.weight != Weight::Plain,
            source: claim.source.clone(),
            decision: claim.decision.map(|at| self.claims[at].id.clone()),
            ticked: (claim.kind == Kind::Task).then_some(claim.ticked),
            is_firm: verdict.weight == Weight::Firm,
        }
    }

    fn promise(&self, index: usize, marked: &Marked) -> Verdict {
        use Status::{Contradicted, NoEvidence, Shown, Stale, Touched};
        use Weight::{Doubt, Firm, Plain};
        let claim = &self.claims[index];
        let own = self.places.all(&[&claim.places[..], &claim.files].concat());
        let seen = self.sightings(claim, &own);
        if let Some((term, line)) = seen.conflicts.first() {
            let why = format!("the code has another value than {term}");
            return Verdict::new(Contradicted, Firm, why, vec![quote(*line)]);
        }
        let (shared, forbidden) = self.trespasses(claim);
        if !forbidden.is_empty() {
            let why = format!(
                "it must not reach {}",
                listed(forbidden.iter().map(|it| it.path()))
            );
            return Verdict::new(Contradicted, Firm, why, starts(&forbidden));
        }
        if let Some(marks) = marked.stale.get(&index) {
            let why = "it was decided anew, and the marked code has not changed since";
            return Verdict::new(Stale, Firm, why, marks.clone());
        }
        let places = claim.places.iter().map(String::as_str);
        let unmet = Vec::from_iter(places.filter(|path| self.places.changed(path).is_empty()));
        if !unmet.is_empty() {
            let why = format!("{} did not change", listed(unmet));
            return Verdict::new(NoEvidence, Firm, why, Vec::new());
        }
        let marks = marked.fresh.get(&index);
        // A long list of requirements is built over many branches, so an absence says little
        // until one of a requirement's files has changed.
        let is_due = claim.kind == Kind::Decision || claim.decision.is_some() || !own.is_empty();
        let lack = if is_due { Doubt } else { Plain };
        if let Some((term, line)) = seen.doubts.first() {
            let why = format!("this value differs from {term}, and may stand for something else");
            return Verdict::new(NoEvidence, Doubt, why, vec![quote(*line)]);
        }
        let missing = Vec::from_iter(seen.missing.iter().map(ToString::to_string)).join(", ");
        let missing = (!missing.is_empty()).then(|| format!("not in the changed code: {missing}"));
        match (marks, missing) {
            (Some(marks), None) => return Verdict::new(Shown, Plain, "marked", marks.clone()),
            (Some(marks), Some(missing)) => {
                return Verdict::new(
                    Shown,
                    Doubt,
                    format!("marked, but {missing}"),
                    marks.clone(),
                );
            }
            (None, Some(missing)) => return Verdict::new(NoEvidence, lack, missing, Vec::new()),
            (None, None) => {}
        }
        let is_older = |file: &&File| self.history.is_older_file(self.claims, index, file);
        if !seen.found.is_empty()
            && own
                .iter()
                .all(|file| file.changes_code() || file.role == FileRole::Doc)
        {
            let terms = Vec::from_iter(seen.found.iter().map(|(term, _)| term.to_string()));
            let evidence = seen.found.iter().map(|(_, line)| quote(*line)).collect();
            return Verdict::new(
                Shown,
                Plain,
                format!("added code has {}", terms.join(", ")),
                evidence,
            );
        }
        if !own.is_empty() && own.iter().all(is_older) {
            let why = "it was decided anew, and its places have not changed since";
            return Verdict::new(Stale, Doubt, why, starts(&own));
        }
        if !own.is_empty() {
            let verdict = touched(&own, "its places changed");
            let has_code = own.iter().any(|it| it.changes_code() && !it.is_deleted());
            let status = if has_code { Touched } else { NoEvidence };
            return Verdict { status, ..verdict };
        }
        if !shared.is_empty() {
            let paths = listed(shared.iter().map(|it| it.path()));
            let why = format!("it must not reach {paths}, which the spec also plans to change");
            return Verdict::new(NoEvidence, Doubt, why, starts(&shared));
        }
        match (&claim.left_out[..], &claim.files[..]) {
            ([_, ..], []) if !self.planned().is_empty() => {
                let paths = listed(claim.left_out.iter().map(String::as_str));
                Verdict::new(
                    Touched,
                    Plain,
                    format!("the change leaves {paths} alone"),
                    Vec::new(),
                )
            }
            (_, []) if !self.files.is_empty() => {
                let why = "it names no place, and nothing in the change names it";
                Verdict::new(NoEvidence, Plain, why, Vec::new())
            }
            _ => Verdict::new(NoEvidence, lack, unchanged(&claim.files), Vec::new()),
        }
    }

    fn sightings<'t>(&self, claim: &'t Claim, own: &[&'c File]) -> Seen<'t, 'c> {
        let mut seen = Seen::default();
        if claim.terms.is_empty() && claim.hints.is_empty() {
            return seen;
        }
        let is_product = |file: &&File| file.is_product();
        let is_all_aside = !own.is_empty() && !own.iter().any(is_product);
        let mut files = Vec::from_iter(
            own.iter()
                .copied()
                .filter(|it| is_all_aside || is_product(it)),
        );
        let (count, paths) = (
            files.len(),
            HashSet::<_>::from_iter(files.iter().map(|it| it.path())),
        );
        files.extend(
            self.files
                .iter()
                .filter(is_product)
                .filter(|it| !paths.contains(it.path())),
        );
        let decided = Vec::from_iter(
            self.claims
                .iter()
                .flat_map(|it| it.terms.iter().chain(&it.hints)),
        );
        let search = Search {
            words: self.words,
            files,
            own: count,
            subjects: self
                .words
                .subjects(&[self.goal, &claim.topic, &claim.text, &claim.detail].join(" ")),
            numbers: self.numbers,
            decided: &decided,
        };
        let hints = claim
            .hints
            .iter()
            .filter(|hint| !claim.terms.contains(hint));
        let terms = claim.terms.iter().map(|term| (term, true));
        for (term, is_decided) in terms.chain(hints.map(|hint| (hint, false))) {
            match search.look(term) {
                Sighting::Found(line) => seen.found.push((term, line)),
                Sighting::Conflict(line) if is_decided => seen.conflicts.push((term, line)),
                Sighting::Conflict(line) => seen.doubts.push((term, line)),
                Sighting::Doubt(line) if is_decided => seen.doubts.push((term, line)),
                Sighting::Missing if is_decided => seen.missing.push(term),
                _ => {}
            }
        }
        seen
    }

    /// The changed files that a claim must not reach: those that the spec plans to change for
    /// another reason, and the others.
    fn trespasses(&self, claim: &Claim) -> (Vec<&'c File>, Vec<&'c File>) {
        let mut reached = self.places.all(&claim.left_out);
        if reached.is_empty() {
            return Default::default();
        }
        reached.retain(|file| file.changes_code());
        let planned: HashSet<_> = self.planned().into_iter().map(File::path).collect();
        reached
            .into_iter()
            .partition(|file| planned.contains(file.path()))
    }

    /// The changed files that are among the spec's places.
    pub fn planned(&self) -> Vec<&'c File> {
        let files = self.claims.iter().filter(|claim| claim.kind == Kind::File);
        self.places
            .all(&Vec::from_iter(files.map(|claim| claim.id.clone())))
    }

    fn file(&self, claim: &Claim) -> Verdict {
        match self.places.all(&claim.places) {
            own if !own.is_empty() => touched(&own, "changed"),
            _ if claim.guessed => {
                let why = "not changed, and only a guess";
                Verdict::new(Status::NoEvidence, Weight::Plain, why, Vec::new())
            }
            _ => Verdict::new(Status::NoEvidence, Weight::Firm, "not changed", Vec::new()),
        }
    }
}

#[derive(Default)]
struct Seen<'t, 'c> {
    found: Vec<(&'t Term, Line<'c>)>,
    conflicts: Vec<(&'t Term, Line<'c>)>,
    doubts: Vec<(&'t Term, Line<'c>)>,
    missing: Vec<&'t Term>,
}

/// A claim, with its decision or the requirements that were written from it.
pub fn twins(claims: &[Claim], index: usize) -> impl Iterator<Item = usize> {
    let decision = claims[index].decision.unwrap_or(index);
    (0..claims.len()).filter(move |at| *at == decision || claims[*at].decision == Some(decision))
}
