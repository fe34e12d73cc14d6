//! Generates `docs/commands.md` from the command definitions, and fails when it is stale.

use std::fs;
use std::path::Path;

use clap::{Arg, Command, CommandFactory};

use super::Cli;

const REGENERATE: &str = "SPEC_UPDATE_DOCS=1 cargo test --lib cli::reference";

const EXIT_CODES: &str = "\
## Exit codes

| Code | Meaning |
|---|---|
| 0 | Done. Also a `--json` step that waits for a reply, and a commit put off for a stated reason |
| 1 | `spec check` found errors, or with `--strict` warnings. `spec resolve` left a file for you |
| 2 | A usage error or a failure, a commit that git refused included |
| 3 | The interview is paused: `stop`, Ctrl-C or the end of input |";

fn reference() -> String {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    let overview = root.get_subcommands().map(|command| {
        let name = command.get_name();
        let job = command.get_about().unwrap_or_default();
        format!("\n| [`spec {name}`](#spec-{name}) | {job} |")
    });
    let mut blocks = vec![
        "# Commands".to_owned(),
        format!("<!-- Generated from the command definitions by: {REGENERATE} -->"),
        format!(
            "| Command | Job |\n|---|---|{}",
            String::from_iter(overview)
        ),
        "Results go to stdout, and progress and warnings to stderr. Every command takes:"
            .to_owned(),
    ];
    blocks.extend(table(
        root.get_arguments().filter(|arg| arg.is_global_set()),
    ));
    subcommands(&root, &mut blocks);
    blocks.push(EXIT_CODES.to_owned());
    blocks.join("\n\n") + "\n"
}

fn subcommands(parent: &Command, blocks: &mut Vec<String>) {
    for command in parent.get_subcommands() {
        let usage = command.clone().render_usage().to_string();
        let about = command.get_long_about().or(command.get_about());
        let about = about.map(ToString::to_string).unwrap_or_default();
        blocks.push(format!("## {}", command.get_bin_name().unwrap()));
        blocks.push(format!(
            "```text\n{}\n```",
            usage.trim_start_matches("Usage: ")
        ));
        blocks.extend(
            about
                .split("\n\n")
                .map(|text| format!("{}.", text.trim_end_matches('.'))),
        );
        let is_own = |arg: &&Arg| !arg.is_global_set() && arg.get_id() != "help";
        blocks.extend(table(command.get_arguments().filter(is_own)));
        blocks.extend(
            command
                .get_after_help()
                .map(|text| format!("```text\n{text}\n```")),
        );
        subcommands(command, blocks);
    }
}

fn table<'a>(args: impl Iterator<Item = &'a Arg>) -> Option<String> {
    let rows: String = args.filter(|arg| !arg.is_hide_set()).map(row).collect();
    (!rows.is_empty()).then(|| format!("| Argument | Meaning |\n|---|---|{rows}"))
}

fn row(arg: &Arg) -> String {
    let short = arg.get_long().and(arg.get_short());
    let short = short
        .map(|short| format!("`-{short}`, "))
        .unwrap_or_default();
    let help = arg.get_long_help().or(arg.get_help()).unwrap_or_default();
    let mut meaning = help.to_string().trim_end_matches('.').replace("\n\n", " ");
    if arg.get_action().takes_values() {
        let values = arg.get_possible_values();
        let values = Vec::from_iter(values.iter().map(|value| value.get_name()));
        if !values.is_empty() {
            meaning += &format!(". One of `{}`", values.join("`, `"));
        }
        if let [default] = arg.get_default_values() {
            meaning += &format!(". Default: `{}`", default.display());
        }
    }
    let cells = [format!("{short}`{arg}`"), meaning].map(|cell| cell.replace('|', "\\|"));
    format!("\n| {} |", cells.join(" | "))
}

#[test]
fn the_command_reference_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/commands.md");
    if std::env::var_os("SPEC_UPDATE_DOCS").is_some() {
        fs::write(&path, reference()).unwrap();
    }
    let written = fs::read_to_string(&path).unwrap_or_default();
    assert!(
        written.lines().eq(reference().lines()),
        "docs/commands.md is stale. Regenerate it with: {REGENERATE}"
    );
}
