use super::{Context, Exit};
use crate::error::Result;
use crate::text::counted;
use crate::{query, ui};

/// List the specs, and how far each has come
///
/// The specs that have an interview come first. Then come those of smart-ralph, Spec Kit, OpenSpec
/// and Kiro that have none, each with its folder.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spec list --json")]
pub struct Args {
    /// List archived specs too
    #[arg(long)]
    all: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<Exit> {
    let (project, out) = (context.project()?, context.ui);
    let specs = query::specs(&project, args.all)?;
    specs.warnings.iter().for_each(|warning| out.warn(warning));
    if args.json {
        out.json(&ui::json::list(&specs.into_files()))?;
        return Ok(Exit::Done);
    }
    let (interviews, others) = (specs.interviews, specs.others);
    if !interviews.is_empty() || others.is_empty() {
        out.list(&interviews)?;
    }
    let mut page = out.page();
    if !interviews.is_empty() && !others.is_empty() {
        page.end();
    }
    out.print(ui::list::others(&mut page, &others))?;
    if specs.archived > 0 {
        let archived = counted(specs.archived, "archived spec");
        out.aside(
            out.page()
                .line(format!("`spec list --all` adds {archived}.")),
        );
    }
    Ok(Exit::Done)
}
