//! Manifests that are lists or programs. They are never run: their declarations are read line by
//! line, with comments taken out.

use super::Scope::{self, Dev, Runtime};
use super::{Manifest, Outcome};
use crate::codebase::facts::imports::quoted;
use crate::codebase::layout::Ecosystem;

/// Each line's code without its indent, and its number. `comment` is `#` or `//`, and with the
/// latter `/* */` comments are left out too.
fn code_lines<'a>(text: &'a str, comment: &'a str) -> impl Iterator<Item = (&'a str, usize)> {
    let mut in_block = false;
    text.lines().zip(1..).filter_map(move |(line, number)| {
        let line = line.trim();
        if in_block || (comment == "//" && line.starts_with("/*")) {
            in_block = !line.contains("*/");
            return None;
        }
        let mut starts = line.match_indices(comment).map(|(at, _)| at);
        let end = starts.find(|at| *at == 0 || line[..*at].ends_with([' ', '\t']));
        Some((line[..end.unwrap_or(line.len())].trim_end(), number))
    })
}

fn strings(line: &str) -> impl Iterator<Item = &str> {
    line.split(['"', '\'']).skip(1).step_by(2)
}

fn first_word(line: &str) -> &str {
    let mut words = line.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.next().unwrap_or_default()
}

/// A Python requirement such as `celery[redis]>=5`. Each extra counts as `celery/redis`.
pub fn requirement(manifest: &mut Manifest, text: &str, line: usize, scope: Scope) {
    let text = text.trim();
    let end = text.find(|c: char| !c.is_alphanumeric() && !"-_.".contains(c));
    let (name, rest) = text.split_at(end.unwrap_or(text.len()));
    manifest.package(Ecosystem::Python, name, line, scope);
    if let Some((extras, _)) = rest.strip_prefix('[').and_then(|it| it.split_once(']')) {
        for extra in extras.split(',') {
            let name = format!("{name}/{}", extra.trim());
            manifest.aspect(Ecosystem::Python, &name, line, scope);
        }
    }
}

pub fn requirements(text: &str, manifest: &mut Manifest) -> Outcome {
    let scope = Scope::of_group(manifest.name());
    let lines: Vec<_> = text.lines().collect();
    for (line, number) in code_lines(text, "#").filter(|it| it.0.starts_with(char::is_alphanumeric))
    {
        // A compiled list says under each entry what asked for it: a package, or a file of ours.
        let is_indented = |line: &str| line.starts_with([' ', '\t']);
        let notes = lines[number..].iter();
        let notes = notes.take_while(|it| is_indented(it) && !is_indented(lines[number - 1]));
        let notes: String = notes.chain([&lines[number - 1]]).copied().collect();
        let is_direct = ["-r ", ".toml)", "setup.py)", "setup.cfg)"];
        if !notes.contains("# via") || is_direct.iter().any(|it| notes.contains(it)) {
            requirement(manifest, line, number, scope);
        }
    }
    Ok(())
}

pub fn setuptools(text: &str, manifest: &mut Manifest) -> Outcome {
    let is_script = manifest.name() == "setup.py";
    let mut scope = None;
    for (line, number) in code_lines(text, "#") {
        let is_assignment = line[first_word(line).len()..].trim_start().starts_with('=')
            && !line.contains("==")
            || line.contains("requires=");
        let key = line
            .split('=')
            .next()
            .unwrap_or_default()
            .to_ascii_lowercase();
        if is_assignment || (!is_script && line.starts_with('[')) {
            let is_optional = key.contains("extra") || key.contains("setup_");
            let is_dev = is_optional || Scope::of_group(&key) == Dev;
            scope = key.contains("require").then_some(Scope::dev_if(is_dev));
        }
        let Some(scope) = scope else { continue };
        if is_script {
            strings(line).for_each(|it| requirement(manifest, it, number, scope));
        } else if let Some((_, value)) = line.split_once('=').filter(|_| is_assignment) {
            requirement(manifest, value, number, scope);
        } else {
            requirement(manifest, line, number, scope);
        }
    }
    Ok(())
}

pub fn go(text: &str, manifest: &mut Manifest) -> Outcome {
    let mut block = "";
    for (line, number) in text
        .lines()
        .zip(1..)
        .filter(|it| !it.0.contains("// indirect"))
    {
        let code = line.split("//").next().unwrap_or_default();
        let (directive, argument) = match code.split_whitespace().collect::<Vec<_>>()[..] {
            [directive, "("] => {
                block = directive;
                continue;
            }
            [")"] => (std::mem::take(&mut block), ""),
            [argument, ..] if !block.is_empty() => (block, argument),
            [directive, argument, ..] => (directive, argument),
            _ => continue,
        };
        match directive {
            "require" => manifest.package(Ecosystem::Go, argument, number, Runtime),
            "tool" => manifest.package(Ecosystem::Go, argument, number, Dev),
            "use" => manifest.member(argument, number),
            _ => {}
        }
    }
    Ok(())
}

pub fn gradle(text: &str, manifest: &mut Manifest) -> Outcome {
    for (line, number) in code_lines(text, "//") {
        let values: Vec<_> = strings(line).collect();
        let word = first_word(line);
        let name = match (word, values.as_slice()) {
            ("include", _) if manifest.name().starts_with("settings") => {
                for project in &values {
                    manifest.member(&project.trim_start_matches(':').replace(':', "/"), number);
                }
                continue;
            }
            ("include" | "exclude" | "group" | "force" | "mavenBom" | "dependency", _) => continue,
            ("id" | "apply", [plugin, ..]) => (*plugin).to_owned(),
            ("checkstyle" | "pmd" | "jacoco", []) => word.to_owned(),
            (_, [group, name, ..]) if line.contains("group") => format!("{group}:{name}"),
            (_, [name]) if line.contains("kotlin(") => {
                format!("org.jetbrains.kotlin:kotlin-{name}")
            }
            (_, [name, ..]) if name.contains(':') => (*name).to_owned(),
            _ => continue,
        };
        let is_dev = word.to_ascii_lowercase().contains("test") || word == "classpath";
        manifest.package(Ecosystem::Jvm, &name, number, Scope::dev_if(is_dev));
    }
    Ok(())
}

pub fn sbt(text: &str, manifest: &mut Manifest) -> Outcome {
    for (line, number) in code_lines(text, "//").filter(|it| it.0.contains('%')) {
        if let [group, name, ..] = strings(line).collect::<Vec<_>>()[..] {
            let scope = Scope::dev_if(line.contains("% Test") || line.contains("\"test\""));
            manifest.package(Ecosystem::Jvm, &format!("{group}:{name}"), number, scope);
        }
    }
    Ok(())
}

pub fn bundler(text: &str, manifest: &mut Manifest) -> Outcome {
    let is_dev = |groups: &str| Scope::of_group(groups) == Dev && !groups.contains("production");
    // For each open block, whether it is a development group.
    let mut blocks = Vec::new();
    for (line, number) in code_lines(text, "#") {
        let word = first_word(line);
        if word == "gem" || (line.contains(".add_") && line.contains("dependency")) {
            let in_dev = blocks.contains(&true)
                || line.contains("add_development")
                || line.split_once("group").is_some_and(|it| is_dev(it.1));
            let name = quoted(line).or_else(|| line.split(['<', '>']).nth(1));
            manifest.package(
                Ecosystem::Ruby,
                name.unwrap_or_default(),
                number,
                Scope::dev_if(in_dev),
            );
        } else if line.ends_with(" do")
            || line.ends_with('|')
            || matches!(word, "if" | "unless" | "case")
        {
            blocks.push(word == "group" && is_dev(line));
        } else if word == "end" {
            blocks.pop();
        }
    }
    Ok(())
}

pub fn mix(text: &str, manifest: &mut Manifest) -> Outcome {
    let lines: Vec<_> = code_lines(text, "#").collect();
    for (index, (line, number)) in lines.iter().enumerate() {
        let mut entries = line.split("{:").skip(1).peekable();
        while let Some(entry) = entries.next() {
            // The options may follow on later lines.
            let mut whole = entry.to_owned();
            for (next, _) in lines[index + 1..].iter().take(8) {
                if entries.peek().is_none() && !whole.contains('}') {
                    whole.push_str(next);
                }
            }
            let options = whole.split('}').next().unwrap_or_default();
            // A dependency has a version or a source, which other tuples lack.
            if !options.contains('"') {
                continue;
            }
            let scope = Scope::dev_if(options.contains("only:") && !options.contains(":prod"));
            manifest.package(Ecosystem::Elixir, first_word(entry), *number, scope);
        }
    }
    Ok(())
}

pub fn swift(text: &str, manifest: &mut Manifest) -> Outcome {
    let comment = if manifest.name() == "Podfile" {
        "#"
    } else {
        "//"
    };
    for (line, number) in code_lines(text, comment) {
        let name = if first_word(line) == "pod" {
            quoted(line)
        } else if line.contains("url:") || line.starts_with("repositoryURL") {
            let url = strings(line).find(|it| it.contains('/'));
            url.and_then(|url| url.trim_end_matches(".git").rsplit('/').next())
        } else {
            None
        };
        if let Some(name) = name {
            manifest.package(Ecosystem::Swift, name, number, Runtime);
        }
    }
    Ok(())
}

/// CMake, Meson and Autoconf.
pub fn native(text: &str, manifest: &mut Manifest) -> Outcome {
    // Each call that finds a library, and which of its arguments names it.
    const CALLS: [(&str, usize); 7] = [
        ("find_package(", 0),
        ("fetchcontent_declare(", 0),
        ("dependency(", 0),
        ("find_library(", 0),
        ("pkg_check_modules(", 1),
        ("ac_check_lib(", 0),
        ("ac_search_libs(", 1),
    ];
    let lines: Vec<_> = code_lines(text, "#").collect();
    for (index, (line, number)) in lines.iter().enumerate() {
        let line = line.to_ascii_lowercase().replace(" (", "(");
        for (call, position) in CALLS {
            let Some((_, arguments)) = line.split_once(call) else {
                continue;
            };
            let arguments = format!("{arguments} {}", lines.get(index + 1).map_or("", |it| it.0));
            let words = arguments.split(|c: char| !c.is_alphanumeric() && !"_-+".contains(c));
            let mut words =
                words.filter(|it| !matches!(*it, "" | "required" | "quiet" | "imported_target"));
            if let Some(name) = words.nth(position) {
                manifest.package(Ecosystem::C, name, *number, Runtime);
            }
        }
    }
    Ok(())
}

pub fn conan(text: &str, manifest: &mut Manifest) -> Outcome {
    for (line, number) in code_lines(text, "#") {
        for reference in strings(line).chain([line]) {
            if let Some((name, version)) = reference.split_once('/')
                && version.starts_with(|c: char| c.is_ascii_digit() || c == '[')
            {
                manifest.package(Ecosystem::C, name, number, Runtime);
            }
        }
    }
    Ok(())
}
