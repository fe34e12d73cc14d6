//! What the tests of `spec check` and `spec diff` share.

use crate::sandbox::Sandbox;

/// A confirmed goal stage with these lines in it.
pub fn progress(lines: &str) -> String {
    format!(
        "# Progress\n\n## Original Goal\n\nLimit logins\n\n## Interview Responses\n\n\
         ### Goal Interview\n\n<!-- spec v1 confirmed -->\n\n{lines}\n"
    )
}

impl Sandbox {
    /// Each finding as `rule path:line`.
    #[track_caller]
    pub fn findings(&self, args: &[&str]) -> Vec<String> {
        let report = self.spec(&[&["check", "--json"], args].concat()).json();
        let findings = report["findings"]
            .as_array()
            .unwrap_or_else(|| panic!("{report}"));
        let brief = |it: &serde_json::Value| {
            format!("{} {}:{}", it["rule"], it["path"], it["line"]).replace('"', "")
        };
        findings.iter().map(brief).collect()
    }

    /// Each change as `kind change id`.
    #[track_caller]
    pub fn changes(&self, args: &[&str]) -> Vec<String> {
        let diff = self
            .spec(&[&["diff", "--json"], args].concat())
            .expect(0)
            .json();
        let changes = diff["specs"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|spec| spec["changes"].as_array().unwrap());
        let brief = |it: &serde_json::Value| {
            format!("{} {} {}", it["kind"], it["change"], it["id"]).replace('"', "")
        };
        changes
            .map(|change| brief(change).trim_end().to_owned())
            .collect()
    }

    /// Replaces the first `from` in a file, which must have one.
    #[track_caller]
    pub fn replace(&self, path: &str, from: &str, to: &str) {
        let text = self.read(path);
        assert!(text.contains(from), "no {from:?} in\n{text}");
        self.write(path, text.replacen(from, to, 1));
    }
}

pub const NONE: [&str; 0] = [];
