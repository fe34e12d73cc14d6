//! Which ignore rule keeps a file out of git, and how the user could let it in.

use super::Repo;
use super::program::fields;
use crate::error::Result;

impl Repo {
    /// `None` if git would take the file. A tracked file is never ignored.
    pub(super) fn why_ignored(&self, name: &str) -> Result<Option<String>> {
        if self.rule_against(name, &[])?.is_none() {
            return Ok(None);
        }
        // Nothing inside an ignored folder can be let in, so the outermost match is what to undo.
        let folders = name.match_indices('/').map(|(end, _)| &name[..end]);
        for ignored in folders.chain([name]) {
            let Some([file, line, pattern]) = self.rule_against(ignored, &["--no-index"])? else {
                continue;
            };
            let (base, place) = match file.strip_suffix(".gitignore") {
                Some(base) if ignored.starts_with(base) => (base, file.as_str()),
                _ => ("", ".gitignore"),
            };
            let undo = if ignored == name {
                format!("!{}", escape(name.rsplit('/').next().unwrap_or(name)))
            } else {
                format!("!/{}/", escape(&ignored[base.len()..]))
            };
            let path = self.path_in_project(name).unwrap_or(name.to_owned());
            return Ok(Some(format!(
                "{path} is ignored by the rule `{pattern}` ({file}:{line}). \
                 To have it committed, add the line `{undo}` at the end of {place}"
            )));
        }
        Ok(None)
    }

    /// The file, line and pattern of the rule that ignores `name`.
    fn rule_against(&self, name: &str, flags: &[&str]) -> Result<Option<[String; 3]>> {
        let output = self
            .git(["check-ignore", "--verbose", "-z", "--stdin"])
            .args(flags)
            .input(format!("./{name}\0"))
            .output()?;
        let rule = fields(&output.stdout).first_chunk().cloned();
        Ok(rule.filter(|[_, _, pattern]| !pattern.starts_with('!')))
    }
}

fn escape(name: &str) -> String {
    (name.replace('\\', "\\\\").replace('[', "\\["))
        .replace('*', "\\*")
        .replace('?', "\\?")
}
