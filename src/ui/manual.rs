//! Completion scripts and the man page, made from the command definitions.

use std::io::{self, Write};

use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use super::Ui;
use crate::error::{Error, Result};

impl Ui {
    pub fn completions(&self, shell: Shell, mut command: Command) -> Result<()> {
        // Not straight to stdout: the generator panics on a closed pipe.
        let mut script = Vec::new();
        let name = command.get_name().to_owned();
        clap_complete::generate(shell, &mut command, name, &mut script);
        self.print_plain(&String::from_utf8_lossy(&script))
    }

    /// One page for all commands, so that there is one file to install and to search.
    pub fn man_page(&self, command: Command) -> Result<()> {
        let page = man_page(command)
            .map_err(|cause| Error::new(format!("cannot make the man page: {cause}")))?;
        self.print_plain(&String::from_utf8_lossy(&page))
    }
}

fn man_page(command: Command) -> io::Result<Vec<u8>> {
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let mut page = Vec::new();
    let man = Man::new(command.clone());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_description_section(&mut page)?;
    examples(&command, &mut page)?;
    man.render_options_section(&mut page)?;
    subcommands(&command, &mut page)?;
    Ok(page)
}

fn subcommands(parent: &Command, page: &mut Vec<u8>) -> io::Result<()> {
    for command in parent
        .get_subcommands()
        .filter(|command| !command.is_hide_set())
    {
        let is_listed_above = |arg: &clap::Arg| arg.is_global_set() || arg.get_id() == "help";
        let man = Man::new(command.clone().mut_args(|arg| {
            let hidden = arg.is_hide_set() || is_listed_above(&arg);
            arg.hide(hidden)
        }));
        let mut sections = Vec::new();
        man.render_synopsis_section(&mut sections)?;
        man.render_description_section(&mut sections)?;
        man.render_options_section(&mut sections)?;
        let title = command.get_bin_name().unwrap_or_default().to_uppercase();
        Roff::new()
            .control("SH", [title.as_str()])
            .to_writer(page)?;
        // The sections of a page of its own become paragraphs of this one.
        for line in String::from_utf8_lossy(&sections).lines() {
            writeln!(
                page,
                "{}",
                if line.starts_with(".SH") { ".PP" } else { line }
            )?;
        }
        examples(command, page)?;
        subcommands(command, page)?;
    }
    Ok(())
}

fn examples(command: &Command, page: &mut Vec<u8>) -> io::Result<()> {
    let text = command.get_after_help().map(ToString::to_string);
    let mut roff = Roff::new();
    roff.control("PP", []).control("nf", []);
    for line in text.unwrap_or_default().lines() {
        roff.text([roman(line)]);
    }
    roff.control("fi", []).to_writer(page)
}
