//! The tools that only read. Each returns the JSON of the command of its name.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use rmcp::model::JsonObject;
use serde::Deserialize;
use serde_json::Value;

use super::{Answer, arguments, json_text};
use crate::codebase::Query;
use crate::error::{Error, Result};
use crate::query;
use crate::review;
use crate::review::diff::Sides;
use crate::ui::json;
use crate::verify::{self, Verdicts};
use crate::workspace::Project;

const DEFAULT_LIMIT: usize = 10;

type Tool = fn(&Project, JsonObject) -> Result<Answer>;

pub fn tool(name: &str) -> Option<Tool> {
    Some(match name {
        "list" => |project, given| list(project, arguments(given)?),
        "show" => |project, given| show(project, arguments(given)?),
        "facts" => |project, given| facts(project, arguments(given)?),
        "find" => |project, given| find(project, arguments(given)?),
        "why" => |project, given| why(project, arguments(given)?),
        "check" => |project, given| check(project, arguments(given)?),
        "diff" => |project, given| diff(project, arguments(given)?),
        "verify" => |project, given| verify(project, arguments(given)?),
        _ => return None,
    })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Nothing {}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct List {
    all: bool,
}

fn list(project: &Project, args: List) -> Result<Answer> {
    let specs = query::specs(project, args.all)?;
    let warnings = specs.warnings.clone();
    Ok(Answer::new(&json::list(&specs.into_files()))?.warn(warnings))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Show {
    name: Option<String>,
}

fn show(project: &Project, args: Show) -> Result<Answer> {
    Answer::new(&json::show(
        &query::spec(project, args.name.as_deref())?.masked()?,
    ))
}

fn facts(project: &Project, _: Nothing) -> Result<Answer> {
    let survey = project.codebase()?.survey(&Query {
        facts: true,
        ..Query::default()
    })?;
    Ok(Answer::new(&json::facts(&survey))?.warn(survey.warnings))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Find {
    words: Option<String>,
    like: Option<String>,
    limit: Option<NonZeroUsize>,
}

fn find(project: &Project, args: Find) -> Result<Answer> {
    let limit = args.limit.map_or(DEFAULT_LIMIT, NonZeroUsize::get);
    let codebase = project.codebase()?;
    Answer::new(&match (args.words, args.like) {
        (None, Some(name)) => json::example(&query::example(&codebase, &name)?, limit),
        (Some(words), None) => {
            query::require_words(&words)?;
            json::related(&codebase.survey(&Query {
                goal: Some(words),
                limit,
                ..Query::default()
            })?)
        }
        _ => {
            return Err(Error::new("give either `words` or `like`")
                .hint("`words` describes the change, and `like` names something in the code."));
        }
    })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Why {
    path: PathBuf,
}

fn why(project: &Project, args: Why) -> Result<Answer> {
    let why = review::why::why(project, &args.path)?;
    Ok(Answer::new(&why)?.warn(why.warnings))
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Check {
    paths: Vec<PathBuf>,
    spec: Option<String>,
    staged: bool,
    base: Option<String>,
}

fn check(project: &Project, args: Check) -> Result<Answer> {
    let request = review::check::Request {
        paths: args.paths,
        spec: args.spec,
        staged: args.staged,
        base: args.base,
        branch: None,
        fix: false,
    };
    let report = review::check::check(project, &request)?;
    Ok(Answer::new(&report)?.warn(report.warnings))
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Diff {
    range: Option<String>,
    staged: bool,
}

fn diff(project: &Project, args: Diff) -> Result<Answer> {
    let repo = project.repo_for("spec diff")?;
    let sides = Sides::new(&repo, args.range.as_deref(), args.staged)?;
    let diff = review::diff::diff(project, &repo, sides)?;
    Ok(Answer::new(&diff)?.warn(diff.warnings))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Verify {
    name: Option<String>,
    base: Option<String>,
    evidence: Option<Value>,
}

fn verify(project: &Project, args: Verify) -> Result<Answer> {
    let evidence = args.evidence.map(|it| Verdicts::parse(&json_text(it)));
    let request = verify::Request {
        spec: args.name,
        base: args.base,
        evidence: evidence.transpose()?,
        ..verify::Request::default()
    };
    Answer::new(&verify::verify(project, request)?)
}
