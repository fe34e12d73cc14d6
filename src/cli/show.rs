use super::{Context, Exit};
use crate::compose::page::{self, Setting};
use crate::config::CommitPolicy;
use crate::error::{Error, Result};
use crate::review;
use crate::runner::{Books, Session, Settings};
use crate::{query, ui};

/// Show one spec's decisions, and the topics that are still empty or weak
///
/// Without NAME, shows the current folder's spec, else the branch's, else the only one.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spec show login-rate-limit --format markdown")]
pub struct Args {
    /// A spec's name, or the path of its folder or .progress.md
    name: Option<String>,

    /// How to print the spec
    #[arg(long, default_value = "text")]
    format: Format,

    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    /// One page for a reviewer to sign, or an agent to build from
    Markdown,
    Json,
}

pub fn run(context: &Context, args: &Args) -> Result<Exit> {
    let project = context.project()?;
    let repo = project.repo();
    let file = query::spec(&project, args.name.as_deref())?.masked()?;
    let documents = review::contents::of(&project, &file)?;
    if args.json || args.format == Format::Json {
        let mut shown = ui::json::show(&file);
        if !documents.is_empty() {
            shown["documents"] = serde_json::json!(documents);
        }
        context.ui.json(&shown)?;
        return Ok(Exit::Done);
    }
    if !documents.is_empty() {
        if args.format == Format::Markdown {
            let (name, folder) = (&file.spec.name, &file.spec.folder);
            return Err(Error::new(format!("`{name}` has no interview to make a page from"))
                .hint(format!("Its documents are in {folder}/. Without --format, `spec show` lists their items.")));
        }
        context.ui.print(ui::list::contents(
            &mut context.ui.page(),
            &file,
            &documents,
        ))?;
        return Ok(Exit::Done);
    }
    if args.format == Format::Markdown {
        let page = page::markdown(&file.spec.name, &file.progress, Setting::Alone);
        context.ui.print_plain(&page)?;
        return Ok(Exit::Done);
    }
    let mut canvas = Vec::new();
    if let Some(stage) = file.stage_under_way() {
        let books = Books::load(&project)?;
        let settings = Settings {
            commit: CommitPolicy::Never,
            dry_run: true,
            goal: None,
            may_move: false,
        };
        let busy = |label: &str, work: &mut dyn FnMut()| context.ui.busy(label, work);
        let mut session = Session::new(
            &project,
            repo.as_ref(),
            &books,
            file.clone(),
            stage,
            settings,
            &busy,
        );
        canvas = session.look(|canvas| crate::interview::unsettled(canvas, &books.phrasebook))?;
    }
    context.ui.show(&file, &canvas)?;
    Ok(Exit::Done)
}
