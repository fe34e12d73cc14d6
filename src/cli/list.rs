use super::{Context, Exit};
use crate::document::Status;
use crate::error::Result;
use crate::ui;
use crate::workspace::version::Version;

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
    let version = Version::on_disk(&project);
    let homes = match args.all {
        true => version.homes_and_archives()?,
        false => version.homes()?,
    };
    let specs: Vec<_> = homes.iter().map(|home| home.spec(&project)).collect();
    let (mut interviews, mut others) = (Vec::new(), Vec::new());
    for (home, loaded) in homes.into_iter().zip(project.load_all(&specs)) {
        let mut file = match loaded {
            Ok(file) => file,
            Err(error) => {
                out.warn(&format!("{error}; this spec is left out"));
                continue;
            }
        };
        let has_progress = project.has(&file.spec);
        let is_blank = file.progress.goal.is_none() && file.progress.stages.is_empty();
        // Closing another tool's spec gives it a progress file that holds nothing else.
        let is_only_closed = is_blank && file.progress.status != Status::Active;
        if has_progress && !is_only_closed && !home.is_archived() {
            interviews.push(file);
            continue;
        }
        if !has_progress {
            file.spec.file = home.folder.clone();
        }
        if home.is_archived() && file.progress.status == Status::Active {
            file.progress.status = Status::Done;
        }
        others.push((home, file));
    }
    // The spec in the project root leads.
    interviews.sort_by_key(|file| file.spec.file.contains('/'));
    if args.json {
        interviews.extend(others.into_iter().map(|(_, file)| file));
        out.list_json(&interviews)?;
        return Ok(Exit::Done);
    }
    if !interviews.is_empty() || others.is_empty() {
        out.list(&interviews)?;
    }
    let mut page = out.page();
    if !interviews.is_empty() && !others.is_empty() {
        page.end();
    }
    out.print(ui::list::others(&mut page, &others))?;
    Ok(Exit::Done)
}
