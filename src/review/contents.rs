//! What a spec's documents hold, for showing a spec that has no interview.

use serde::Serialize;

use super::item::Kind;
use super::read::Spec;
use super::vocabulary::Vocabulary;
use crate::codebase::without_secrets;
use crate::error::Result;
use crate::workspace::version::Version;
use crate::workspace::{PROGRESS_FILE, Project, SpecFile};

#[derive(Debug, Serialize)]
pub struct Listed {
    pub path: String,
    /// Why the file could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
    pub items: Vec<Entry>,
}

#[derive(Debug, Serialize)]
pub struct Entry {
    pub kind: Kind,
    pub id: String,
    /// Its first paragraph.
    pub text: String,
    pub line: usize,
    #[serde(skip)]
    pub is_nested: bool,
}

/// The spec's main documents. Empty if it has an interview, which is shown instead.
pub fn of(project: &Project, file: &SpecFile) -> Result<Vec<Listed>> {
    let version = Version::on_disk(project);
    let home = version.home_of(&file.spec.document(PROGRESS_FILE));
    let has_interview = file.progress.goal.is_some() || !file.progress.stages.is_empty();
    let Some(home) = home.filter(|_| !has_interview) else {
        return Ok(Vec::new());
    };
    let spec = Spec::read(&version, &home, &Vocabulary::load(&project.templates())?);
    let read = (spec.documents.iter()).filter(|it| it.progress.is_none() && home.is_main(&it.path));
    let read = read.map(|document| Listed {
        path: document.path.clone(),
        fault: (!document.conflicts.is_empty()).then(|| "it has a merge conflict".to_owned()),
        items: (document.items.iter().filter(|item| item.kind != Kind::Text))
            .map(|item| Entry {
                kind: item.kind,
                id: item.name.clone(),
                text: without_secrets(item.parts.first().map_or("", String::as_str)).into(),
                line: item.line,
                is_nested: item.parent.is_some(),
            })
            .collect(),
    });
    let failed = spec.failures.iter().map(|(path, cause)| Listed {
        path: path.clone(),
        fault: Some(cause.message.clone()),
        items: Vec::new(),
    });
    Ok(read.chain(failed).collect())
}
