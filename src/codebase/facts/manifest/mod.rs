//! Reads manifests and CI files as what they are, into the names that probes look for.
//!
//! A reader knows a format and no product: which names mean what is for the probes to say.

mod automation;
mod scripted;
mod structured;
mod tree;
mod xml;

use std::sync::LazyLock;

use super::probes::Sign;
use crate::codebase::content::{Content, MAX_BYTES};
use crate::codebase::layout::Ecosystem::{self, *};
use crate::codebase::wildcard::{self, Index};
use crate::templates::plain_spaces;

/// No package has a longer name, and each part of a name costs a look-up.
const MAX_NAME_BYTES: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Runtime,
    /// Needed only to develop, test or build.
    Dev,
}

#[derive(Debug)]
pub struct Mention {
    pub sign: Sign,
    pub name: String,
    pub line: usize,
    pub scope: Scope,
    /// A package that is an entry of its own, and not a feature of one or a tool's settings.
    pub is_listed: bool,
}

#[derive(Debug, Default)]
pub struct Manifest {
    /// The path, for readers of formats in which a file's name matters.
    path: String,
    pub mentions: Vec<Mention>,
    pub members: Vec<(String, usize)>,
}

/// Where a file stops being valid. The parser's own words are left out, since they quote the file.
#[derive(Debug)]
pub struct Fault {
    pub line: usize,
    pub format: &'static str,
}

type Outcome = Result<(), Fault>;
type Reader = fn(&str, &mut Manifest) -> Outcome;

/// Patterns for paths, their reader, and the ecosystem that such a file belongs to.
const FORMATS: &[(&str, Reader, Option<Ecosystem>)] = &[
    ("Cargo.toml", structured::cargo, Some(Rust)),
    ("package.json", structured::npm, Some(Js)),
    ("deno.json", structured::deno, Some(Js)),
    ("pnpm-workspace.yaml", structured::pnpm_workspace, Some(Js)),
    ("pyproject.toml", structured::pyproject, Some(Python)),
    ("Pipfile", structured::pipfile, Some(Python)),
    (
        "environment.yml environment.yaml",
        structured::conda,
        Some(Python),
    ),
    (
        "*requirements*.txt *requirements*.in requirements/*.txt requirements/*.in",
        scripted::requirements,
        Some(Python),
    ),
    ("setup.py setup.cfg", scripted::setuptools, Some(Python)),
    ("go.mod go.work", scripted::go, Some(Go)),
    ("pom.xml", xml::maven, Some(Jvm)),
    (
        "build.gradle build.gradle.kts settings.gradle settings.gradle.kts",
        scripted::gradle,
        Some(Jvm),
    ),
    ("libs.versions.toml", structured::gradle_catalog, Some(Jvm)),
    ("build.sbt plugins.sbt", scripted::sbt, Some(Jvm)),
    ("Gemfile *.gemspec", scripted::bundler, Some(Ruby)),
    ("composer.json", structured::composer, Some(Php)),
    (
        "*.csproj *.fsproj *.vbproj Directory.Build.props packages.config",
        xml::msbuild,
        Some(Dotnet),
    ),
    ("mix.exs", scripted::mix, Some(Elixir)),
    (
        "Package.swift Podfile project.pbxproj",
        scripted::swift,
        Some(Swift),
    ),
    ("pubspec.yaml", structured::pubspec, Some(Dart)),
    (
        "CMakeLists.txt meson.build configure.ac",
        scripted::native,
        Some(C),
    ),
    ("conanfile.txt conanfile.py", scripted::conan, Some(C)),
    ("vcpkg.json", structured::vcpkg, Some(C)),
    (
        "Makefile GNUmakefile makefile justfile Justfile",
        automation::make,
        None,
    ),
    ("Taskfile.yml Taskfile.yaml", automation::taskfile, None),
    ("tox.ini", automation::tox, Some(Python)),
    ("Jenkinsfile", automation::jenkins, None),
    (".pre-commit-config.yaml", automation::pre_commit, None),
    ("*compose*.yml *compose*.yaml", automation::compose, None),
    (
        "workflows/*.yml workflows/*.yaml .gitlab-ci.yml .circleci/config.yml .travis.yml \
         azure-pipelines.yml bitbucket-pipelines.yml .drone.yml .woodpecker.yml .woodpecker/*.yml \
         .buildkite/*.yml lefthook.yml",
        automation::pipeline,
        None,
    ),
];

static BY_NAME: LazyLock<Index<(&str, Reader, Option<Ecosystem>)>> = LazyLock::new(|| {
    let mut index = Index::default();
    for (patterns, reader, ecosystem) in FORMATS {
        for pattern in patterns.split_whitespace() {
            let name = pattern.rsplit('/').next().unwrap_or_default();
            index.insert(name, (pattern, *reader, *ecosystem));
        }
    }
    index
});

fn format_of(path: &str) -> Option<(Reader, Option<Ecosystem>)> {
    let mut formats = BY_NAME.get(path.rsplit('/').next()?);
    let format = formats.find(|(pattern, ..)| wildcard::matches_path(pattern, path))?;
    Some((format.1, format.2))
}

pub fn reader(path: &str) -> Option<Reader> {
    Some(format_of(path)?.0)
}

pub fn ecosystem_of(path: &str) -> Option<Ecosystem> {
    format_of(path)?.1
}

/// The manifest, or a warning that says why it gave no facts.
pub fn read(reader: Reader, path: &str, content: &mut Content) -> Result<Manifest, String> {
    let bytes = content.first(MAX_BYTES);
    let parsed = parse(reader, path, bytes);
    let cause = match (parsed, bytes.len() >= MAX_BYTES - 3, content.failure) {
        (_, _, Some(failure)) => format!("{path}: cannot be read ({failure})"),
        (Ok(manifest), ..) => return Ok(manifest),
        (Err(_), true, _) => format!("{path}: larger than {} MiB", MAX_BYTES >> 20),
        (Err(Fault { line, format }), ..) => format!("{path}:{}: not valid {format}", line.max(1)),
    };
    Err(format!(
        "{cause}, so its dependencies and commands are left out"
    ))
}

pub fn parse(reader: Reader, path: &str, bytes: &[u8]) -> Result<Manifest, Fault> {
    let mut manifest = Manifest {
        path: path.to_owned(),
        ..Manifest::default()
    };
    let mut text = String::from_utf8_lossy(bytes);
    if !text.contains('\n') {
        text = text.replace('\r', "\n").into();
    }
    reader(&plain_spaces(&text), &mut manifest)?;
    // A script's lines are counted after decoding, so there may be more than the file has.
    let last = text.lines().count().max(1);
    for mention in &mut manifest.mentions {
        mention.line = mention.line.min(last);
    }
    Ok(manifest)
}

impl Manifest {
    fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    fn package(&mut self, ecosystem: Ecosystem, name: &str, line: usize, scope: Scope) {
        self.push(Sign::Package(ecosystem), name, line, scope, true);
    }

    /// A sign of a package's use that does not add a dependency.
    fn aspect(&mut self, ecosystem: Ecosystem, name: &str, line: usize, scope: Scope) {
        self.push(Sign::Package(ecosystem), name, line, scope, false);
    }

    fn mention(&mut self, sign: Sign, name: &str, line: usize) {
        self.push(sign, name, line, Scope::Runtime, false);
    }

    fn push(&mut self, sign: Sign, name: &str, line: usize, scope: Scope, is_listed: bool) {
        if (1..=MAX_NAME_BYTES).contains(&name.len()) {
            let (name, line) = (name.to_owned(), line.max(1));
            self.mentions.push(Mention {
                sign,
                name,
                line,
                scope,
                is_listed,
            });
        }
    }

    fn task(&mut self, runner: &str, name: &str, line: usize) {
        self.mention(Sign::Task, &format!("{runner} {name}"), line);
    }

    fn member(&mut self, path: &str, line: usize) {
        if !matches!(path, "" | "." | "./") && !path.starts_with('!') {
            self.members.push((path.to_owned(), line.max(1)));
        }
    }
}

impl Scope {
    fn dev_if(is_dev: bool) -> Self {
        if is_dev { Self::Dev } else { Self::Runtime }
    }

    /// The scope of a group of dependencies, by a name such as `dev` or `requirements-test.txt`.
    fn of_group(name: &str) -> Self {
        let starts = [
            "dev", "test", "lint", "doc", "typ", "bench", "example", "check", "local",
        ];
        let name = name.to_ascii_lowercase();
        let mut words = name.split(|c: char| !c.is_ascii_alphabetic());
        Self::dev_if(words.any(|word| {
            word == "ci" || (word != "docker" && starts.iter().any(|it| word.starts_with(it)))
        }))
    }
}

#[cfg(test)]
mod tests;
