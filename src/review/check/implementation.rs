//! A branch's change, with the one spec that it implements.

use std::path::Path;
use std::sync::OnceLock;

use super::work::Work;
use super::{Context, Request, scope, ties};
use crate::error::{Error, Result};
use crate::git::{Change, Repo, Snapshot};
use crate::review::home::Home;
use crate::review::version::Version;
use crate::workspace::Project;

pub struct Implementation {
    pub home: Home,
    /// Where the spec stood in `from`.
    pub former_home: Home,
    /// Where the branch starts. It ends in the working tree.
    pub from: Snapshot,
    /// The changes outside the specs.
    pub changes: Vec<Change>,
}

impl Implementation {
    /// Takes `spec`, `base` and `branch` from the request.
    pub fn find(project: &Project, repo: &Repo, request: &Request) -> Result<Self> {
        let work = Work::on_disk(repo, request)?;
        let context = Context {
            project,
            repo: Some(repo),
            version: Version::on_disk(project),
            work: Some(&work),
            vocabulary: OnceLock::new(),
            codebase: OnceLock::new(),
        };
        let home = match &request.spec {
            Some(name) => scope::named(&context, name)
                .or_else(|unknown| archived_here(&context, &work, name)?.ok_or(unknown))?,
            None => sole(&context, &work)?,
        };
        let edits = super::edits::Edit::all(&context, &work, std::slice::from_ref(&work.now));
        Ok(Self {
            former_home: ties::former_home(&context, &work, &home)?,
            home,
            from: work.now.from.clone(),
            changes: edits.iter().map(|edit| edit.change.clone()).collect(),
        })
    }
}

/// An archived spec can be named only by the branch that implements and archives it.
fn archived_here(context: &Context, work: &Work, name: &str) -> Result<Option<Home>> {
    let folder = context.project.relative(Path::new(name)).ok();
    let is_meant = |home: &Home| home.name() == name || Some(&home.folder) == folder.as_ref();
    let mut homes = ties::implemented(context, work)?.into_iter();
    Ok(homes.find(|home| home.is_archived() && is_meant(home)))
}

fn sole(context: &Context, work: &Work) -> Result<Home> {
    let mut homes = Vec::from_iter(ties::implemented(context, work)?);
    homes.retain(|home| context.version.is_spec(home));
    if homes.len() > 1 {
        let names: Vec<_> = homes.iter().map(Home::argument).collect();
        let message = format!("this branch implements several specs: {}", names.join(", "));
        return Err(Error::new(message).hint(format!("Name one: spec verify {}", names[0])));
    }
    if let Some(home) = homes.pop() {
        return Ok(home);
    }
    let all = context.version.homes()?;
    let Some(first) = all.first() else {
        return Err(Error::new("this project has no spec to verify")
            .hint("Write one with `spec interview`."));
    };
    let name = match all.len() {
        1 => first.argument(),
        _ => "NAME".to_owned(),
    };
    Err(Error::new("no spec is tied to this branch").hint(format!(
        "Run `spec verify {name}`, or end a commit's message with `{}: {name}`. \
         `spec list` shows the specs.",
        ties::TRAILER
    )))
}
