//! What `spec hook` did, or what the user must add.

use super::{Page, Tone, Ui};
use crate::error::Result;
use crate::git::{Advice, HookOutcome, HookReport};

impl Ui {
    pub fn hook(&self, report: &HookReport) -> Result<()> {
        let path = report.path.display();
        // Not wrapped, since parts are meant to be copied.
        let mut page = Page::new(None);
        match &report.outcome {
            HookOutcome::Installed {
                beside_another,
                for_team,
            } => {
                page.put(Tone::Good, "Installed").line(format!(
                    " {path}: each commit now runs `spec check --staged`."
                ));
                if *beside_another {
                    page.line("The hook that was there still runs, after the check.");
                }
                if let Some(advice) = for_team {
                    page.line(format!(
                        "This repository has settings for {}, which would replace the hook.",
                        advice.manager
                    ));
                    add_lines(&mut page, advice);
                }
                &mut page
            }
            HookOutcome::AlreadyInstalled => page.line(format!("{path} runs the check already.")),
            HookOutcome::Removed => page.line(format!("Removed the check from {path}.")),
            HookOutcome::NotInstalled => page.line(format!(
                "The check is not installed in {path}, so nothing was changed."
            )),
            HookOutcome::Managed(advice) => {
                page.line(format!(
                    "{} owns {path}, so nothing was changed.",
                    advice.manager
                ));
                add_lines(&mut page, advice)
            }
            HookOutcome::RunByManager(Advice { manager, file, .. }) => page.line(format!(
                "{manager} runs the check, so nothing was changed. To stop that, edit {file}."
            )),
            HookOutcome::LeftAlone { reason, command } => page
                .line(format!("{path} {reason}. Nothing was changed."))
                .line("To check the specs, have it run this and fail when it does:")
                .end()
                .line(format!("  {command}")),
        };
        self.print(&page)
    }
}

fn add_lines<'p>(page: &'p mut Page, advice: &Advice) -> &'p mut Page {
    page.line(format!(
        "To have it check the specs, add this to {}:",
        advice.file
    ))
    .end()
    .line(textwrap::indent(&advice.lines, "  "))
}
