mod register;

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

/// The git blob ids of the skills that earlier versions installed. Such a file holds no edit.
const EARLIER_SKILLS: [&str; 1] = ["587b5b2963d34f7e650eb9b115de4c3d9f90191d"];

/// Write a .specrc.toml that explains every setting, or set up coding agents
///
/// Never required: spec works without either. What you wrote in a file is left as it is.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  spec init\n  spec init --agents")]
pub struct Args {
    /// Install the skill with which a coding agent plans the interview and puts it to you
    #[arg(long)]
    skill: bool,

    /// Install the skill, and register `spec mcp` for Claude Code, Codex, Cursor and VS Code
    #[arg(long)]
    agents: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<Exit> {
    let project = context.project()?;
    if args.skill || args.agents {
        return set_up_agents(context, &project, args.agents);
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

/// A file that cannot be changed does not keep the others from being set up.
fn set_up_agents(context: &Context, project: &Project, with_server: bool) -> Result<Exit> {
    let ui = context.ui;
    let skills = SKILL_FILES.iter().map(|path| install_skill(project, path));
    let clients = register::CLIENTS.iter().filter(|_| with_server);
    let results = Vec::from_iter(skills.chain(clients.map(|client| client.register(project))));
    for result in &results {
        match result {
            Ok(message) => ui.print(ui.page().line(message))?,
            Err(error) => ui.fail(error, false),
        }
    }
    if results.iter().any(Result::is_err) {
        return Ok(Exit::Failed);
    }
    let next = match with_server {
        true => "Next: restart your agent, and ask it to plan a change with spec.",
        false => "Next: ask your agent to plan a change with spec.",
    };
    ui.print(ui.page().line(next))?;
    Ok(Exit::Done)
}

fn install_skill(project: &Project, path: &str) -> Result<String> {
    let skill = Templates::default().file("skill/SKILL.md")?.text;
    let verb = match encoding::read(path, &project.locate(path)?)? {
        None => "Wrote",
        Some((text, _)) if text.lines().eq(skill.lines()) => {
            return Ok(format!("{path} is up to date."));
        }
        Some((text, _)) if is_earlier_skill(&text) => "Updated",
        Some(_) => {
            return Ok(format!(
                "{path} differs from this version's, and was left as it is. \
                 To replace it, delete it and run this again."
            ));
        }
    };
    project.write(path, skill.as_bytes())?;
    Ok(format!("{verb} {path}."))
}

fn is_earlier_skill(text: &str) -> bool {
    let text = text.replace("\r\n", "\n");
    git2::Oid::hash_object(git2::ObjectType::Blob, text.as_bytes())
        .is_ok_and(|id| EARLIER_SKILLS.contains(&id.to_string().as_str()))
}
