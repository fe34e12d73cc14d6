//! CI pipelines, task runners and container set-ups: the commands that they run, and the images
//! and ready-made steps that they use.

use super::tree::{self, Node};
use super::{Manifest, Outcome};
use crate::codebase::facts::imports::quoted;
use crate::codebase::facts::probes::Sign;

/// Words that only say how to start the program that follows.
const LAUNCHERS: &[&str] = &[
    "sudo",
    "env",
    "time",
    "if",
    "then",
    "do",
    "!",
    "exec",
    "xargs",
    "cross-env",
    "npx",
    "bunx",
    "uvx",
    "python",
    "python3",
    "php",
    "xvfb-run",
];

/// The same, when `run`, `exec` or `dlx` follows.
const MANAGERS: &[&str] = &[
    "bundle", "poetry", "uv", "pipenv", "pdm", "pipx", "coverage", "pnpm", "yarn", "npm",
];

/// The keys under which CI systems and task runners keep commands.
const COMMAND_KEYS: &[&str] = &[
    "run",
    "script",
    "before_script",
    "after_script",
    "command",
    "commands",
    "cmds",
    "cmd",
    "bash",
];

impl Manifest {
    /// Notes each command of a shell script that starts on `line`.
    fn shell(&mut self, script: &str, line: usize) {
        let mut continued = false;
        for (text, number) in script.lines().zip(line..) {
            let code = text.split(" #").next().unwrap_or_default().trim();
            let commands = code.split(['&', '|', ';']).skip(usize::from(continued));
            continued = code.ends_with('\\');
            if code.starts_with('#') || code.starts_with("echo ") {
                continue;
            }
            for command in commands {
                let words: Vec<_> = command.split_whitespace().collect();
                let words = without_launcher(&words);
                if let Some((program, arguments)) = words.split_first() {
                    let mut plain = vec![program.rsplit('/').next().unwrap_or_default()];
                    plain.extend(
                        arguments
                            .iter()
                            .filter(|it| !it.starts_with(['-', '+']))
                            .take(3),
                    );
                    self.mention(Sign::Run, &plain.join(" "), number);
                }
            }
        }
    }

    /// A script, or a list of them.
    pub(super) fn shell_in(&mut self, node: &Node) {
        let items = node.children.iter().filter(|it| it.key.is_empty());
        for script in items.chain([node]) {
            self.shell(&script.text, script.text_line);
        }
    }

    /// Notes `docker.io/library/postgres:16` as `postgres`.
    fn image(&mut self, node: &Node) {
        let name = node.text.rsplit('/').next().unwrap_or_default();
        let name = name.split([':', '@']).next().unwrap_or_default();
        self.mention(Sign::Image, name, node.text_line);
    }

    fn steps(&mut self, root: &Node) {
        root.descend(&mut |node| match node.key.as_str() {
            "uses" => {
                let action = node.text.split('@').next().unwrap_or_default();
                self.mention(Sign::Action, action, node.line);
            }
            "image" => self.image(node),
            "services" => node.children.iter().for_each(|it| self.image(it)),
            key if COMMAND_KEYS.contains(&key) => self.shell_in(node),
            _ => {}
        });
    }
}

fn without_launcher<'a>(mut words: &'a [&'a str]) -> &'a [&'a str] {
    loop {
        words = match words {
            [manager, "run" | "exec" | "dlx", rest @ ..] if MANAGERS.contains(manager) => rest,
            [word, rest @ ..]
                if LAUNCHERS.contains(word) || word.contains('=') || word.starts_with('-') =>
            {
                rest
            }
            _ => return words,
        }
    }
}

pub fn pipeline(text: &str, manifest: &mut Manifest) -> Outcome {
    // Any program may keep its own kind of file in a folder named `workflows`.
    if manifest.path.starts_with('.') || !manifest.path.contains("workflows/") {
        manifest.steps(&tree::yaml(text)?);
    }
    Ok(())
}

pub fn compose(text: &str, manifest: &mut Manifest) -> Outcome {
    if manifest
        .name()
        .split(['.', '-', '_'])
        .any(|it| it == "compose")
    {
        for image in tree::yaml(text)?.at("services.*.image") {
            manifest.image(image);
        }
    }
    Ok(())
}

pub fn pre_commit(text: &str, manifest: &mut Manifest) -> Outcome {
    for hook in tree::yaml(text)?.at("repos.*.hooks.*.id") {
        manifest.mention(Sign::Run, &hook.text, hook.line);
        manifest.mention(Sign::Action, &hook.text, hook.line);
    }
    Ok(())
}

pub fn taskfile(text: &str, manifest: &mut Manifest) -> Outcome {
    let root = tree::yaml(text)?;
    for task in root.at("tasks.*") {
        manifest.task("task", &task.key, task.line);
    }
    manifest.steps(&root);
    Ok(())
}

/// A Makefile or a justfile.
pub fn make(text: &str, manifest: &mut Manifest) -> Outcome {
    let is_just = manifest.name().eq_ignore_ascii_case("justfile");
    for (line, number) in text.lines().zip(1..) {
        if line.starts_with(['\t', ' ']) {
            manifest.shell(line.trim_start_matches(['\t', ' ', '@', '-']), number);
        } else if let Some((targets, rest)) = line.split_once(':')
            && !rest.starts_with('=')
            && !targets.starts_with('#')
        {
            let names = targets
                .split_whitespace()
                .map(|it| it.trim_start_matches('@'));
            if is_just {
                names
                    .take(1)
                    .for_each(|it| manifest.task("just", it, number));
            } else if !targets.contains('=') {
                names.for_each(|it| manifest.task("make", it, number));
            }
        }
    }
    Ok(())
}

pub fn tox(text: &str, manifest: &mut Manifest) -> Outcome {
    let mut in_commands = false;
    for (line, number) in text.lines().zip(1..).filter(|it| !it.0.trim().is_empty()) {
        let mut value = line;
        if !line.starts_with([' ', '\t']) {
            in_commands = line.starts_with("commands");
            value = line.split_once('=').unwrap_or_default().1;
        }
        if in_commands {
            manifest.shell(value, number);
        }
    }
    Ok(())
}

pub fn jenkins(text: &str, manifest: &mut Manifest) -> Outcome {
    for (line, number) in text.lines().zip(1..) {
        if let Some(script) = line.trim_start().strip_prefix("sh").and_then(quoted) {
            manifest.shell(script, number);
        }
    }
    Ok(())
}
