//! What may be a spec and is not read as one, so that it is not passed over in silence.

use std::collections::BTreeSet;

use super::Project;
use super::home::{Home, TOOL_ROOTS, below, is_archive, is_hidden};
use super::version::Version;
use crate::config::FILE_NAME;
use crate::error::Result;
use crate::git::some_of;

impl Project {
    /// A sentence for each kind of thing that is left out, with the way to bring it in.
    pub fn left_out(&self) -> Result<Vec<String>> {
        let inner = some_of(&self.inner_projects()).map(|which| {
            format!(
                "the specs in {which} are not read. Give such a folder a {FILE_NAME}, which may \
                 be empty, and run `spec -C FOLDER`"
            )
        });
        let strays = some_of(&self.strays()?).map(|which| {
            format!(
                "no spec holds {which}. A spec is a folder with a file such as spec.md, \
                 requirements.md or tasks.md"
            )
        });
        Ok(inner.into_iter().chain(strays).collect())
    }

    /// The sub-folders that have another tool's specs, and no settings to make them projects.
    fn inner_projects(&self) -> Vec<String> {
        let patterns = TOOL_ROOTS.map(|(root, _)| format!("*/{root}/*.md"));
        let files = self.repo().and_then(|repo| repo.files_like(&patterns).ok());
        let folder = |file: &String| {
            let mut roots = TOOL_ROOTS.iter();
            roots.find_map(|(root, _)| Some(file.split_once(&format!("/{root}/"))?.0.to_owned()))
        };
        let is_read = |file: &&String| Home::roots(self).any(|(it, _)| below(it, file).is_some());
        let unread = files.iter().flatten().filter(|file| !is_read(file));
        let folders = BTreeSet::from_iter(unread.filter_map(folder)).into_iter();
        (folders.filter(|folder| !self.root.join(folder).join(FILE_NAME).exists())).collect()
    }

    /// The Markdown files among the specs that are part of none.
    fn strays(&self) -> Result<Vec<String>> {
        let version = Version::on_disk(self);
        let homes = version.homes()?;
        let is_document = |path: &str| {
            let mut parts = path.rsplit('/');
            let name = parts.next().unwrap_or_default().to_lowercase();
            name.ends_with(".md")
                && !(is_hidden(&name) || matches!(&*name, "readme.md" | "index.md"))
                && !parts.any(is_archive)
        };
        let is_held = |path: &str| version.home_of(path).is_some_and(|it| homes.contains(&it));
        let mut files = version.spec_files()?;
        files.retain(|path| is_document(path) && !is_held(path));
        files.sort_unstable();
        Ok(files)
    }
}
