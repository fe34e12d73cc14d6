//! The files that a guard's patterns name.

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::home::below;

/// Patterns as in `.gitignore`, which people know: a folder stands for all that is in it, and a
/// name without a slash matches at any depth.
pub struct PathSet {
    globs: Gitignore,
    /// `app/[id]/page.tsx` is a path, though it reads as a glob.
    literals: Vec<String>,
}

impl PathSet {
    /// Fails with the reason why a pattern is none.
    pub fn new(patterns: &[String]) -> Result<Self, String> {
        let mut builder = GitignoreBuilder::new("");
        let mut literals = Vec::new();
        for pattern in patterns {
            let pattern = pattern.trim().replace('\\', "/");
            let pattern = pattern
                .strip_prefix("./")
                .map_or(pattern.clone(), |rest| format!("/{rest}"));
            builder
                .add_line(None, &pattern)
                .map_err(|cause| cause.to_string())?;
            let literal = pattern.trim_end_matches("/**").trim_matches('/');
            literals.extend(literal.contains('[').then(|| literal.to_owned()));
        }
        Ok(Self {
            globs: builder.build().map_err(|cause| cause.to_string())?,
            literals,
        })
    }

    pub fn contains(&self, path: &str) -> bool {
        let path = path.trim_start_matches('/');
        self.globs
            .matched_path_or_any_parents(path, false)
            .is_ignore()
            || self
                .literals
                .iter()
                .any(|literal| literal == path || below(literal, path).is_some())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_as_people_mean_them() {
        for (pattern, path, expected) in [
            ("shop/billing/**", "shop/billing/a/b.py", true),
            ("shop/billing/**", "shop/billing.py", false),
            ("shop/billing", "shop/billing/a.py", true),
            ("./shop/", "shop/a.py", true),
            ("shop\\billing\\", "shop/billing/a.py", true),
            ("*.sql", "db/1.sql", true),
            ("src/*.{ts,tsx}", "src/a.tsx", true),
            ("src/*.ts", "src/deep/a.ts", false),
            ("app/[id]/**", "app/[id]/page.tsx", true),
        ] {
            assert_eq!(
                PathSet::new(&[pattern.to_owned()]).unwrap().contains(path),
                expected,
                "{pattern} {path}"
            );
        }
    }
}
