//! The questions and the report of `spec resolve`.

use super::{Lines, Page, Tone, Ui};
use crate::error::Result;
use crate::resolve::{Choice, Disagreement, Doubt, Left, Outcome, Report, Suspicion};

impl Ui {
    /// Asks which version stays. At the end of input `lines` becomes None, and no more is asked.
    pub fn choose_side(
        &self,
        about: &Disagreement,
        lines: &mut Option<Lines>,
    ) -> Result<Option<Choice>> {
        let Some(input) = lines else { return Ok(None) };
        let mut page = self.page();
        page.put(
            Tone::Strong,
            format!("The two sides disagree in {}. Which stays?", about.path),
        )
        .end();
        let mut version = |label: &str, text: Option<&str>| {
            page.put(Tone::Accent, format!("  {label:<11}"))
                .hang()
                .line(text.unwrap_or("(deleted)"));
        };
        if let Some(base) = &about.base {
            version("Before", Some(base));
        }
        version("A) Ours", about.ours.as_deref());
        version("B) Theirs", about.theirs.as_deref());
        if about.both_fit {
            version("C) Both", Some(""));
        }
        self.print(&page)?;
        while let Some(reply) = input.next()? {
            match reply.trim().to_lowercase().as_str() {
                "a" | "ours" => return Ok(Some(Choice::Ours)),
                "b" | "theirs" => return Ok(Some(Choice::Theirs)),
                "c" | "both" if about.both_fit => return Ok(Some(Choice::Both)),
                "skip" => return Ok(None),
                _ => self.print(self.page().line(
                    "Give one of the letters, or `skip` to merge this item in your editor.",
                ))?,
            }
        }
        *lines = None;
        Ok(None)
    }

    pub fn resolved(&self, report: &Report) -> Result<()> {
        let mut page = self.page();
        if report.files.is_empty() {
            page.line("No spec file is in conflict.");
        }
        for (path, outcome) in &report.files {
            outcome_line(&mut page, path, outcome);
        }
        for it in &report.renumbered {
            page.put(Tone::Accent, "Renumbered  ").hang();
            page.line(format!(
                "{} in {} is now {}, in {}",
                it.from, it.side, it.to, it.path
            ));
        }
        for doubt in &report.doubts {
            doubt_line(&mut page, doubt);
        }
        if report.is_rebase && !report.renumbered.is_empty() {
            page.line(
                "A later commit that git applies with no conflict keeps the old ids. Check its citations after the rebase.",
            );
        }
        let files = report.files.iter();
        if files.clone().all(|(_, it)| it.is_done()) {
            for (name, stage) in &report.stale {
                page.line(format!(
                    "Bring the documents up to the merged decisions with `spec interview {name} --stage {stage}`, which asks nothing."
                ));
            }
        }
        let done = files
            .filter(|(_, it)| it.is_done())
            .map(|(path, _)| path.as_str());
        if let Some(paths) = shlex::try_join(done).ok().filter(|it| !it.is_empty()) {
            page.line(format!(
                "Nothing was staged. When the result looks right: git add {paths}"
            ));
        }
        if report.others > 0 {
            page.line("Files outside the specs are in conflict too. `git status` lists them.");
        }
        self.print(&page)
    }
}

fn doubt_line(page: &mut Page, doubt: &Doubt) {
    let Doubt { path, line, id, .. } = doubt;
    let detail = match &doubt.suspicion {
        Suspicion::Gone => format!("it cites {id}, which the merged spec does not have."),
        Suspicion::Renumbered(side, to) => {
            format!("{id} was left as it is. If it means the item from {side}, change it to {to}.")
        }
    };
    page.put(Tone::Warning, "Check       ").hang();
    page.line(format!("{path}:{line}: {detail}"));
}

fn outcome_line(page: &mut Page, path: &str, outcome: &Outcome) {
    let start_again = format!(
        "Finish it in your editor, or run `git checkout --merge {path}` to discard your edits, then `spec resolve`."
    );
    let (label, detail) = match outcome {
        Outcome::Merged => ("Merged", String::new()),
        Outcome::Open(count) => {
            let items = if *count == 1 { "1 item is".to_owned() } else { format!("{count} items are") };
            ("Open", format!(": {items} still between conflict markers."))
        }
        Outcome::Left(left) => ("Left", match left {
            Left::Deleted(side) => format!(
                ": {side} deleted it and {} changed it. Keep it with `git add`, or delete it with `git rm`.",
                side.other()
            ),
            Left::Moved => ": the two sides gave it different names. Keep one with `git add`, and delete the others with `git rm`.".to_owned(),
            Left::Missing => format!(": it is not on disk. `git checkout --merge {path}` brings it back."),
            Left::HalfEdited(line) => format!(":{line}: this conflict has lost one of its markers. {start_again}"),
            Left::Edited(line) => format!(":{line}: a conflict is left here, and the file was edited after git wrote it. {start_again}"),
            Left::ByHand => ": it was merged already, and has no conflict markers.".to_owned(),
            Left::Waiting(other) => format!(": its ids depend on {other}. Run `spec resolve` again once that is dealt with."),
            Left::Unreadable(error) => format!(": one of its versions cannot be read ({}). Merge it in your editor.", error.message),
        }),
    };
    let tone = if outcome.is_done() {
        Tone::Good
    } else {
        Tone::Warning
    };
    page.put(tone, format!("{label:<12}"))
        .hang()
        .line(format!("{path}{detail}"));
}
