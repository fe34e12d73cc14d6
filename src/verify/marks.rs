//! Marks in code and tests: `spec: NAME FR-2`, or as tracey writes them, `r[impl NAME.FR-2]`.

use super::claims::Claim;
use super::report::Kind;

/// Every line with a mark holds one of these.
pub const SIGNS: [&str; 5] = ["spec:", "r[", "[impl ", "[verify ", "[test "];

const VERBS: [&str; 3] = ["impl", "verify", "test"];

/// An id that a line cites.
#[derive(Debug, PartialEq, Eq)]
pub struct Mark<'l> {
    pub id: &'l str,
    /// It names this spec. Any other may belong to some other list of requirements.
    pub is_ours: bool,
}

pub fn marks<'l>(line: &'l str, spec: &str) -> Vec<Mark<'l>> {
    let mut marks = Vec::new();
    if !line.contains([':', '[']) {
        return marks;
    }
    for (at, sign) in line.match_indices(SIGNS[0]) {
        let mut words = line[at + sign.len()..].split_whitespace();
        if line[..at].ends_with(char::is_alphanumeric) || words.next() != Some(spec) {
            continue;
        }
        // After the first id, one follows a comma or looks like `FR-3`. The rest is a remark.
        let mut is_due = true;
        for word in words {
            let is_numbered =
                word.starts_with(char::is_uppercase) && word.contains(char::is_numeric);
            if !is_due && !is_numbered {
                break;
            }
            let ids = word
                .split(',')
                .map(|id| id.trim_matches(|c: char| !c.is_alphanumeric()));
            marks.extend(
                ids.filter(|id| !id.is_empty())
                    .map(|id| Mark { id, is_ours: true }),
            );
            is_due = word.ends_with(',');
        }
    }
    for (at, _) in line.match_indices('[') {
        let Some((inside, _)) = line[at + 1..].split_once(']') else {
            break;
        };
        let lead = line[..at].trim_end_matches('r');
        let id = match inside.split_once(' ') {
            Some((verb, id)) if VERBS.contains(&verb) => id,
            // `r[0]` in code is an index, so this short form counts only where a comment opens.
            None if lead.len() < at && is_comment_sign(lead.trim()) => inside,
            _ => continue,
        };
        // tracey ends an id with the version of its rule.
        let id = id.split('+').next().unwrap_or(id).trim();
        let own = id
            .strip_prefix(spec)
            .and_then(|rest| rest.strip_prefix(['.', ' ']));
        marks.push(Mark {
            id: own.unwrap_or(id),
            is_ours: own.is_some(),
        });
    }
    marks
}

fn is_comment_sign(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| "/#*!-;<".contains(c))
}

impl Mark<'_> {
    /// The claim that it cites. A requirement goes before a task with the same number.
    pub fn claim(&self, claims: &[Claim]) -> Option<usize> {
        let is_meant = |claim: &Claim| claim.kind != Kind::File && claim.is_called(self.id);
        claims.iter().position(is_meant)
    }

    /// Whether it was meant for this spec, though the spec has no such id.
    pub fn is_astray(&self, claims: &[Claim]) -> bool {
        let family = self.id.trim_end_matches(|c: char| !c.is_alphabetic());
        let mut numbers = claims.iter().filter_map(|claim| claim.number.as_ref());
        self.is_ours || (!family.is_empty() && numbers.any(|id| id.family == family))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_are_read_in_both_forms() {
        for (line, expected) in [
            ("# spec: loans FR-2", "FR-2"),
            (
                "/* spec: loans FR-1, period FR-3 and so on */",
                "FR-1 period FR-3",
            ),
            ("it('renews (spec: loans FR-2)', () => {", "FR-2"),
            ("# spec: fines FR-2", ""),
            ("# rspec: loans FR-2", ""),
            ("// r[impl loans.FR-2+3] r[verify FR-1]", "FR-2 FR-1"),
            ("// r[FR-2]", "FR-2"),
            ("x = r[FR-2]", ""),
        ] {
            let ids = Vec::from_iter(marks(line, "loans").iter().map(|mark| mark.id));
            assert_eq!(ids.join(" "), expected, "{line}");
        }
    }
}
