//! Loads the probes, and indexes them by what they look for.

use std::fmt;
use std::marker::PhantomData;

use memchr::memmem::Finder;
use rustc_hash::FxHashMap;
use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};
use toml::Spanned;

use super::{LANGUAGE, is_command};
use crate::codebase::layout::Ecosystem;
use crate::codebase::wildcard::{self, Index};
use crate::error::{Result, nearest};
use crate::templates::Source;

/// What a probe can look for by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    /// A direct dependency.
    Package(Ecosystem),
    Import(Ecosystem),
    /// A container image.
    Image,
    /// A ready-made CI step or commit hook.
    Action,
    /// A command that CI or a task runs.
    Run,
    /// A task that a manifest defines, as `Makefile:test`.
    Task,
}

#[derive(Debug)]
pub struct Probe {
    pub topic: String,
    pub value: String,
    /// A development dependency is proof enough.
    pub dev: bool,
    /// Values of which one must be found too, values that must not, and values that prove this.
    pub with: Vec<String>,
    pub unless: Vec<String>,
    pub implied_by: Vec<String>,
}

/// A probe for files of some name, or for text in them.
#[derive(Debug)]
pub struct FileProbe {
    pub probe: usize,
    pattern: String,
    pub texts: Vec<Finder<'static>>,
}

#[derive(Debug, Default)]
pub struct Probes {
    pub all: Vec<Probe>,
    names: FxHashMap<Sign, Index<usize>>,
    files: Index<FileProbe>,
}

/// A probe as it is written.
#[derive(Default, serde::Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    expecting = "a probe, such as { npm = [\"name\"] }"
)]
struct Written {
    cargo: Vec<String>,
    npm: Vec<String>,
    pypi: Vec<String>,
    go: Vec<String>,
    maven: Vec<String>,
    gem: Vec<String>,
    composer: Vec<String>,
    nuget: Vec<String>,
    hex: Vec<String>,
    swift: Vec<String>,
    dart: Vec<String>,
    c: Vec<String>,
    import: FxHashMap<Ecosystem, Vec<String>>,
    image: Vec<String>,
    action: Vec<String>,
    run: Vec<String>,
    task: Vec<String>,
    file: Vec<String>,
    text: FxHashMap<String, Vec<String>>,
    dev: bool,
    with: Vec<String>,
    unless: Vec<String>,
    implied_by: Vec<String>,
}

/// Topics whose subjects are tools, which a project rightly lists as development dependencies.
const TOOL_TOPICS: [&str; 7] = [
    "package-manager",
    "test-framework",
    "lint",
    "ci",
    "deploy",
    "migrations",
    "workspace",
];

impl Probes {
    pub fn parse(mut sources: Vec<Source>) -> Result<Self> {
        sources.sort_by_key(|source| !source.is_built_in());
        let mut written: Vec<(Probe, Spanned<Written>, &Source)> = Vec::new();
        for source in &sources {
            let topics: Entries<Entries<Spanned<Written>>> = source.parse()?;
            for (topic, values) in topics.0 {
                for (value, mut body) in values.0 {
                    let probe = Probe::new(&topic, value, body.get_mut());
                    if !source.is_built_in() {
                        written
                            .retain(|(old, ..)| (&old.topic, &old.value) != (&topic, &probe.value));
                    }
                    written.push((probe, body, source));
                }
            }
        }
        let mut probes = Self::default();
        for (id, (probe, body, source)) in written.iter().enumerate() {
            if !source.is_built_in() {
                let known = written.iter().map(|(other, ..)| other.value.as_str());
                probe.check(known, source, body.span().start)?;
            }
            probes.index(id, body.get_ref());
        }
        probes.all = written.into_iter().map(|(probe, ..)| probe).collect();
        Ok(probes)
    }

    fn index(&mut self, probe: usize, written: &Written) {
        let packages = [
            (Ecosystem::Rust, &written.cargo),
            (Ecosystem::Js, &written.npm),
            (Ecosystem::Python, &written.pypi),
            (Ecosystem::Go, &written.go),
            (Ecosystem::Jvm, &written.maven),
            (Ecosystem::Ruby, &written.gem),
            (Ecosystem::Php, &written.composer),
            (Ecosystem::Dotnet, &written.nuget),
            (Ecosystem::Elixir, &written.hex),
            (Ecosystem::Swift, &written.swift),
            (Ecosystem::Dart, &written.dart),
            (Ecosystem::C, &written.c),
        ];
        let others = [
            (Sign::Image, &written.image),
            (Sign::Action, &written.action),
            (Sign::Run, &written.run),
            (Sign::Task, &written.task),
        ];
        let imports = written
            .import
            .iter()
            .map(|(it, names)| (Sign::Import(*it), names));
        let packages = packages.map(|(it, names)| (Sign::Package(it), names));
        for (sign, names) in packages.into_iter().chain(others).chain(imports) {
            for name in names {
                let index = self.names.entry(sign).or_default();
                index.insert(&sign.normalise(name), probe);
            }
        }
        let by_name = written.file.iter().map(|pattern| (pattern, &[][..]));
        let by_text = written.text.iter().flat_map(|(patterns, texts)| {
            patterns
                .split_whitespace()
                .map(move |it| (it, texts.as_slice()))
        });
        for (pattern, texts) in by_name
            .map(|(it, texts)| (it.as_str(), texts))
            .chain(by_text)
        {
            let file_probe = FileProbe {
                probe,
                pattern: pattern.to_owned(),
                texts: texts
                    .iter()
                    .map(|it| Finder::new(it).into_owned())
                    .collect(),
            };
            let name = pattern.rsplit('/').next().unwrap_or_default();
            self.files.insert(name, file_probe);
        }
    }

    pub fn values(&self) -> impl Iterator<Item = (&str, &str)> {
        let named = self.all.iter().filter(|probe| !is_command(&probe.topic));
        named.map(|probe| (probe.topic.as_str(), probe.value.as_str()))
    }

    /// Reports the probes that look for `name`, or for a name that it lies below, as `@sentry/node` lies
    /// below `@sentry`.
    pub fn for_name(&self, sign: Sign, name: &str, mut found: impl FnMut(usize)) {
        let Some(index) = self.names.get(&sign) else {
            return;
        };
        let name = sign.normalise(name);
        index.get(&name).copied().for_each(&mut found);
        for (at, _) in name.bytes().enumerate().filter(|it| sign.nests_at(it.1)) {
            index
                .exactly(&name[..at])
                .iter()
                .copied()
                .for_each(&mut found);
        }
    }

    pub fn for_path<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a FileProbe> {
        let fitting = self.files.get(path.rsplit('/').next().unwrap_or_default());
        fitting.filter(|it| !it.pattern.contains('/') || wildcard::matches_path(&it.pattern, path))
    }
}

impl Sign {
    /// Registries treat these spellings as one.
    pub fn normalise(self, name: &str) -> std::borrow::Cow<'_, str> {
        match self {
            Self::Package(Ecosystem::Python) => name.to_lowercase().replace(['_', '.'], "-").into(),
            Self::Package(Ecosystem::Rust) => name.replace('_', "-").into(),
            Self::Package(Ecosystem::Jvm) => match name.match_indices(':').nth(1) {
                Some((version, _)) => name[..version].into(),
                None => name.into(),
            },
            Self::Package(_) | Self::Action | Self::Task => name.to_lowercase().into(),
            _ => name.into(),
        }
    }

    fn nests_at(self, byte: u8) -> bool {
        match self {
            Self::Run => byte == b' ',
            Self::Task => false,
            _ => matches!(byte, b'/' | b'.' | b':' | b'\\'),
        }
    }
}

impl Probe {
    fn new(topic: &str, value: String, written: &mut Written) -> Self {
        Self {
            dev: written.dev || TOOL_TOPICS.contains(&topic) || is_command(topic),
            topic: topic.to_owned(),
            value,
            with: std::mem::take(&mut written.with),
            unless: std::mem::take(&mut written.unless),
            implied_by: std::mem::take(&mut written.implied_by),
        }
    }

    fn check<'a>(
        &self,
        known: impl Iterator<Item = &'a str> + Clone,
        source: &Source,
        offset: usize,
    ) -> Result<()> {
        if self.topic == LANGUAGE {
            return Err(source
                .error(offset, "languages are not found by probes")
                .hint("Add the language's extensions in .spec/words/layout.toml."));
        }
        let mut named = self.with.iter().chain(&self.unless).chain(&self.implied_by);
        let Some(unknown) = named.find(|name| known.clone().all(|value| value != *name)) else {
            return Ok(());
        };
        let error = source.error(offset, format_args!("no probe finds `{unknown}`"));
        Err(match nearest(unknown, known) {
            Some(value) => error.hint(format!("Did you mean `{value}`?")),
            None => error,
        })
    }
}

/// A table's entries in the order written, without `format`. Flattening a struct would do the
/// same, but lose the line of each error.
struct Entries<T>(Vec<(String, T)>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Entries<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(EntriesVisitor(PhantomData))
    }
}

struct EntriesVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for EntriesVisitor<T> {
    type Value = Entries<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a table")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut entries = Vec::new();
        while let Some(key) = map.next_key::<String>()? {
            if key == "format" {
                map.next_value::<IgnoredAny>()?;
            } else {
                entries.push((key, map.next_value()?));
            }
        }
        Ok(Entries(entries))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::codebase::facts::TOPICS;
    use crate::templates::Templates;

    #[test]
    fn built_in_probes_are_consistent() {
        let probes = Probes::parse(Templates::default().folder("probes").unwrap()).unwrap();
        let source = Templates::default().file("words/layout.toml").unwrap();
        let known = probes.all.iter().map(|probe| probe.value.as_str());
        for probe in &probes.all {
            assert!(TOPICS.iter().any(|it| it.0 == probe.topic), "{probe:?}");
            assert_eq!(probe.check(known.clone(), &source, 0), Ok(()));
        }
        for (topic, _) in TOPICS.iter().filter(|it| it.0 != LANGUAGE) {
            assert!(probes.all.iter().any(|it| it.topic == *topic), "{topic}");
        }
    }
}
