//! The table of `spec check`'s rules: each one's name, its default severity and what it means.
//!
//! A row here makes the rule a key under `[check]` and a name that `spec-ignore` takes. Tests then
//! ask for its line in `.specrc.example.toml` and its row in `docs/review.md`.

use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    Off,
    Warning,
    Error,
}

macro_rules! rules {
    ($($rule:ident, $severity:ident, $meaning:literal;)*) => {
        /// Findings on one line are shown in this order.
        #[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
        #[derive(strum::Display, strum::EnumString, strum::VariantNames)]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case")]
        pub enum Rule {
            $(#[doc = $meaning] $rule,)*
        }

        impl Rule {
            /// Every rule, with its severity where no setting gives another.
            pub const DEFAULTS: &[(Self, Severity)] = &[$((Self::$rule, Severity::$severity),)*];
        }
    };
}

rules! {
    ConflictMarker, Error, "A merge left its markers in a spec";
    DuplicateId, Error, "Two items have one id";
    UnknownReference, Error, "An id is cited that the requirements document lacks";
    GuardBroken, Error, "The change goes against a guard";
    StaleFact, Warning, "A recorded fact is no longer true of the code";
    MissingPath, Warning, "A cited file has moved or gone";
    StaleDocument, Warning, "The decisions changed after a document was written from them";
    DeltaMismatch, Warning, "An OpenSpec change does not fit the spec that it changes";
    UnreadableItem, Warning, "A file, item or guard cannot be read";
    UncoveredRequirement, Warning, "No task cites a requirement";
    Placeholder, Warning, "`TBD`, `TODO` or a template's words are left in";
    VagueWording, Warning, "A requirement cannot be tested";
    OpenQuestion, Warning, "A question has no answer";
    UnfinishedInterview, Warning, "A stage was begun and not confirmed";
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_lists_each_rule_under_its_default() {
        let manual = include_str!("../../docs/review.md");
        for (rule, severity) in Rule::DEFAULTS {
            let head = format!("| {severity} | means |");
            let listed = (manual.lines())
                .skip_while(|line| line.to_lowercase() != head)
                .map_while(|row| row.split('|').nth(1))
                .any(|names| names.contains(&format!("`{rule}`")));
            assert!(listed, "docs/review.md lacks `{rule}` under {head}");
        }
    }
}
