//! Holds a branch to its spec: for each decision, requirement, task and place, what the change shows.
//!
//! `claims` reads the spec and `change` the diff. `rules` judges with no reader, and claims only
//! what it saw. `reader` then takes an agent's or a model's verdicts, once their quotes are checked.

mod amounts;
mod change;
mod claims;
mod history;
mod literals;
mod marks;
mod model;
mod places;
mod reader;
mod report;
mod rules;
mod search;
mod tasks;
mod terms;
mod verdict;
mod words;

use crate::codebase::{FileRole, redact};
use crate::error::{self, Error, Result};
use crate::git::{Repo, Snapshot};
use crate::model::Model;
use crate::review::check::{self, Implementation};
use crate::review::{Home, Spec, Version, Vocabulary};
use crate::workspace::{Project, parallel};
use change::{File, Unread};
use claims::{Claim, Claims};
use history::History;
use places::Places;
use reader::Checker;
pub use reader::Verdicts;
pub use report::{By, Evidence, Item, Kind, Report, Status};
use rules::Rules;
use terms::Term;
use words::Words;

#[derive(Default)]
pub struct Request {
    /// The spec's name or folder. Without one, the spec that the branch implements.
    pub spec: Option<String>,
    /// Without one, the default branch or `develop`, whichever the branch left last.
    pub base: Option<String>,
    /// The branch's name, where CI has detached HEAD from it.
    pub branch: Option<String>,
    /// An agent's verdicts. One fault in them fails the request.
    pub evidence: Option<Verdicts>,
    pub model: Option<Model>,
    /// Whatever lacks evidence needs a look.
    pub strict: bool,
}

pub fn verify(project: &Project, request: Request) -> Result<Report> {
    let repo = project.repo_for("spec verify")?;
    let wanted = check::Request {
        spec: request.spec,
        base: request.base,
        branch: request.branch,
        ..check::Request::default()
    };
    let templates = project.templates();
    // The word lists load while git compares the files.
    let (work, lists) = std::thread::scope(|scope| {
        let work = scope.spawn(|| Implementation::find(project, &repo, &wanted));
        let lists = (
            project.codebase(),
            Vocabulary::load(&templates),
            Words::load(&templates),
        );
        // The first use of the secret filter compiles it.
        redact("");
        let work = work.join();
        (
            work.unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            lists,
        )
    });
    let (work, codebase, vocabulary, words) = (work?, lists.0?, lists.1?, lists.2?);
    let spec = read_spec(project, &work.home, &vocabulary)?;
    let reading = Claims {
        project,
        codebase: &codebase,
        vocabulary: &vocabulary,
        words: &words,
    };
    let claims = reading.of(&spec);
    if claims.is_empty() {
        return Err(nothing_decided(&repo, &reading, &work));
    }
    let files = change::read(&repo, &project.root, &codebase, &work.from, &work.changes)?;
    let history = History::read(&repo, &reading, &work, (&spec, &claims), &files)?;
    let exists = |path: &str| project.root.join(path).exists();
    let places = Places::new(claims.iter().flat_map(Claim::paths), &files, exists);
    let progress = spec.progress().map(|(_, progress)| progress);
    let goal = progress
        .and_then(|it| it.goal.as_deref())
        .unwrap_or(work.home.name());
    let mut terms = claims.iter().flat_map(|claim| &claim.terms);
    let has_amounts = terms.any(|term| matches!(term, Term::Amount(_)));
    let product = Vec::from_iter(files.iter().filter(|it| has_amounts && it.is_product()));
    let numbers = parallel::map(&product, |file| amounts::measured(file, &words));
    let named = places.named();
    let is_work = |file: &File| file.role != FileRole::Doc || named.contains(file.path());
    let rules = Rules {
        has_work: files.iter().any(|it| is_work(it) && it.changes_code()),
        numbers: &Vec::from_iter(numbers.into_iter().flatten()),
        claims: &claims,
        files: &files,
        places: &places,
        history: &history,
        words: &words,
        goal,
    };
    let is_spec_file = |path: &str| {
        let version = Version::on_disk(project);
        version
            .home_of(path)
            .is_some_and(|home| version.is_spec(&home))
    };
    let older = match history.has_revisions() {
        true => marked_files(&repo, is_spec_file)?,
        false => Vec::new(),
    };
    let marked = rules.marks(work.home.name(), &older);
    let indices = Vec::from_iter(0..claims.len());
    let mut items = parallel::map(&indices, |index| rules.judge(*index, &marked));
    let mut notes = unread(&files);

    let checker = Checker {
        claims: &claims,
        files: &files,
        reader: &codebase.reader(),
        is_spec_file: &is_spec_file,
    };
    if let Some(verdicts) = &request.evidence {
        let sound = faultless(checker.check(verdicts))?;
        notes.extend(reader::apply(sound, By::Agent, &claims, &mut items));
    }
    let has_questions = !files.is_empty() && claims.iter().any(model::is_asked);
    if let Some(mut model) = request.model.filter(|_| has_questions) {
        let (sound, remarks) = model::consult(&mut model, &templates, &checker, (goal, &items))?;
        notes.extend(remarks);
        notes.extend(reader::apply(sound, By::Model, &claims, &mut items));
    }

    for item in &mut items {
        item.needs_look |= request.strict && item.lacks_evidence();
    }
    let judged = claims.iter().zip(items);
    let items = Vec::from_iter(
        judged
            .filter(|(it, _)| !history.was_ticked(it))
            .map(|it| it.1),
    );
    if let earlier @ 1.. = claims.len() - items.len() {
        notes.push(format!(
            "Left out, since they were ticked before this branch: {earlier} of the tasks."
        ));
    }
    let unplanned = files
        .iter()
        .filter(|it| it.is_source && !named.contains(it.path()));
    Ok(Report {
        spec: work.home.name().to_owned(),
        base: match &work.from {
            Snapshot::Commit(id) => id.to_string(),
            _ => String::new(),
        },
        changed: files.len(),
        items,
        unplanned: unplanned.map(|file| file.path().to_owned()).collect(),
        unknown_marks: marked.unknown,
        notes,
    })
}

/// A spec that can be read only in part would pass for what it no longer says.
fn read_spec(project: &Project, home: &Home, vocabulary: &Vocabulary) -> Result<Spec> {
    let spec = Spec::read(&Version::on_disk(project), home, vocabulary);
    if let Some((_, failure)) = spec.failures.first() {
        return Err(failure.clone());
    }
    if let Some(document) = spec.documents.iter().find(|it| !it.conflicts.is_empty()) {
        let cause = "a merge left conflict markers here";
        return Err(Error::at(&document.path, document.conflicts[0], cause)
            .hint("Finish the merge, then run the command again."));
    }
    Ok(spec)
}

/// CI may let a spec through that has decided nothing yet, but not one that the branch has emptied.
fn nothing_decided(repo: &Repo, reading: &Claims, work: &Implementation) -> Error {
    let name = work.home.argument();
    let what = "decision, requirement, task or place to verify";
    let version = Version::at(reading.project, repo, &work.from);
    let earlier = Spec::read(&version, &work.former_home, reading.vocabulary);
    if reading.of(&earlier).is_empty() {
        Error::new(format!("{name} has no {what}"))
            .of_kind(error::Kind::NothingToVerify)
            .hint(format!("Make some decisions first: spec interview {name}"))
    } else {
        Error::new(format!("this branch leaves {name} with no {what}"))
            .hint("`spec diff` shows what it took out.")
    }
}

/// The path and text of every file that may hold a mark, changed or not.
fn marked_files(repo: &Repo, is_spec_file: impl Fn(&str) -> bool) -> Result<Vec<(String, String)>> {
    let mut files = Vec::new();
    for path in repo.files_holding(&marks::SIGNS)? {
        let bytes = repo.read(&Snapshot::WorkTree, &path)?.unwrap_or_default();
        if let (Ok(text), false) = (change::text(&path, &bytes), is_spec_file(&path)) {
            files.push((path, text));
        }
    }
    Ok(files)
}

fn faultless<T>((sound, faults): (T, Vec<String>)) -> Result<T> {
    if faults.is_empty() {
        return Ok(sound);
    }
    Err(Error::new(format!(
        "the evidence was not taken:\n  {}",
        faults.join("\n  ")
    ))
    .hint("Mend these and give it again. `spec verify --json` lists the ids."))
}

fn unread(files: &[File]) -> Vec<String> {
    let note = |why: Unread| {
        let paths = Vec::from_iter(
            files
                .iter()
                .filter(|it| it.unread == Some(why))
                .map(File::path),
        );
        (!paths.is_empty())
            .then(|| format!("Changed and not read ({why}): {}.", verdict::listed(paths)))
    };
    [Unread::Binary, Unread::Huge, Unread::Sealed]
        .into_iter()
        .filter_map(note)
        .collect()
}
