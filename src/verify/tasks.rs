//! Judges a task by its files. A tick is a claim, which the change has to bear out.

use super::claims::Claim;
use super::report::{Evidence, Status};
use super::rules::Rules;
use super::verdict::{Verdict, Weight, listed, touched, unchanged};

pub fn judge(rules: &Rules, task: &Claim, marks: Option<&Vec<Evidence>>) -> Verdict {
    use Status::{NoEvidence, Shown, Touched};
    use Weight::{Doubt, Firm, Plain};
    let bare = |status, weight, why: &str| Verdict::new(status, weight, why, Vec::new());
    let own = rules.places.all(&task.files);
    let has_due_files = !task.only_checks && !task.files.is_empty();
    let lack = match &own[..] {
        [] if has_due_files => Some(unchanged(&task.files)),
        _ if rules.files.is_empty() => Some(unchanged(&[])),
        _ if !rules.has_work => Some("no code changed".to_owned()),
        // Beside other work, a task may well be to write comments.
        _ if has_due_files && !own.iter().any(|file| file.changes_text()) => {
            let paths = listed(own.iter().map(|file| file.path()));
            Some(format!("only spacing changed in {paths}"))
        }
        _ => None,
    };
    match lack {
        Some(why) if task.ticked => return bare(NoEvidence, Firm, &format!("ticked, but {why}")),
        Some(why) => return bare(NoEvidence, Plain, &format!("open, and {why}")),
        None => {}
    }
    if let Some(marks) = marks {
        return Verdict::new(Shown, Plain, "marked", marks.clone());
    }
    let paths = task.files.iter().map(String::as_str);
    let absent = listed(paths.filter(|path| rules.places.is_absent(path)));
    if task.ticked && task.only_checks && !absent.is_empty() {
        bare(
            NoEvidence,
            Doubt,
            &format!("ticked, but there is no {absent}"),
        )
    } else if !own.is_empty() {
        touched(&own, "its files changed")
    } else if task.ticked && task.only_checks {
        bare(Touched, Plain, "it only checks, and code changed")
    } else if task.ticked && !rules.planned().is_empty() {
        let why = "it changes no file of its own, and the spec's places changed";
        bare(Touched, Plain, why)
    } else {
        bare(NoEvidence, Plain, "it changes no file of its own")
    }
}
