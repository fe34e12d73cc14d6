//! Whether a commit's message, or a branch, names a spec.

use crate::git::Logged;

/// The parts of a commit's message that may name a spec.
pub struct Naming<'c> {
    pub subject: &'c str,
    /// The values of its `Implements` trailers, and the branch that it merges.
    exact: Vec<&'c str>,
}

impl<'c> Naming<'c> {
    pub fn of(commit: &'c Logged) -> Self {
        let lines = commit.message.lines();
        let subject = lines.clone().next().unwrap_or_default();
        let trailers = lines.filter_map(|line| line.trim().strip_prefix("Implements:"));
        Self {
            subject,
            exact: trailers.chain(merged_branch(subject)).collect(),
        }
    }

    pub fn names(&self, name: &str) -> bool {
        // A name of one word, such as `export`, is in many a subject by chance.
        self.exact.iter().any(|text| has_word(text, name))
            || (name.contains('-') && has_word(self.subject, name))
    }

    /// The words that would count if they were a spec's name.
    pub fn candidates(&self) -> impl Iterator<Item = &'c str> {
        let texts = self.exact.iter().copied().chain([self.subject]);
        let words =
            texts.flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c)));
        words.filter(|word| !word.is_empty() && self.names(word))
    }
}

/// The branch in the subject that git, GitHub, GitLab or Bitbucket gives a merge.
fn merged_branch(subject: &str) -> Option<&str> {
    let words: Vec<_> = subject.split(' ').collect();
    match words[..] {
        ["Merge", "pull", "request", _, "from", fork, ..] => Some(fork.split_once('/')?.1),
        ["Merge", "branch", branch, ..]
        | ["Merge", "remote-tracking", "branch", branch, ..]
        | ["Merged", "in", branch, ..] => Some(branch.trim_matches('\'')),
        _ => None,
    }
}

/// Whether `name` stands in `text`, and not as a part of a longer word.
pub fn has_word(text: &str, name: &str) -> bool {
    text.match_indices(name).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + name.len()..]);
        // `12-login` is named after `login`, and `login-limit` is not.
        let before = before
            .strip_suffix('-')
            .filter(|it| !it.ends_with(|c: char| c.is_ascii_digit()))
            .unwrap_or(before);
        !before.ends_with(char::is_alphanumeric)
            && !after.starts_with(|c: char| c.is_alphanumeric() || c == '-')
    })
}

#[cfg(test)]
mod tests {
    use super::merged_branch;

    #[test]
    fn only_the_branch_of_a_merge_is_taken_from_its_subject() {
        for (subject, branch) in [
            ("Merge branch 'feat/note' into 'main'", Some("feat/note")),
            (
                "Merge remote-tracking branch 'origin/note'",
                Some("origin/note"),
            ),
            ("Merge pull request #12 from shop/note", Some("note")),
            ("Merged in note (pull request #3)", Some("note")),
            ("Merge the two note forms", None),
        ] {
            assert_eq!(merged_branch(subject), branch);
        }
    }
}
