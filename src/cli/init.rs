use super::{Context, Exit};
use crate::error::Result;
use crate::templates::Templates;
use crate::workspace::Project;
use crate::{config, encoding};

/// Where Claude Code looks for a project's skills, and where Codex does.
const SKILL_FILES: [&str; 2] = [
    ".claude/skills/spec/SKILL.md",
    ".agents/skills/spec/SKILL.md",
];

/// Write a .specrc.toml that explains every setting, or install the agent skill
///
/// Never required: spec works without either. An existing file is left as it is.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  spec init\n  spec init --skill")]
pub struct Args {
    /// Install the skill with which a coding agent puts the interview's questions to you
    #[arg(long)]
    skill: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<Exit> {
    let project = context.project()?;
    if args.skill {
        return install_skill(context, &project);
    }
    let message = if project.root.join(config::FILE_NAME).exists() {
        format!(
            "{} exists already, and was left as it is.",
            config::FILE_NAME
        )
    } else {
        project.write(config::FILE_NAME, config::EXAMPLE.as_bytes())?;
        format!("Wrote {}. Next: spec interview", config::FILE_NAME)
    };
    context.ui.print(context.ui.page().line(message))?;
    Ok(Exit::Done)
}

fn install_skill(context: &Context, project: &Project) -> Result<Exit> {
    let skill = Templates::default().file("skill/SKILL.md")?.text;
    for path in SKILL_FILES {
        let message = match encoding::read(path, &project.locate(path)?)? {
            Some((text, _)) if text.lines().eq(skill.lines()) => format!("{path} is up to date."),
            Some(_) => format!(
                "{path} differs from this version's, and was left as it is. To replace it, delete it and run this again."
            ),
            None => {
                project.write(path, skill.as_bytes())?;
                format!("Wrote {path}.")
            }
        };
        context.ui.print(context.ui.page().line(message))?;
    }
    let next = "Next: ask your agent to plan a change with spec.";
    context.ui.print(context.ui.page().line(next))?;
    Ok(Exit::Done)
}
