//! Manifests in JSON, TOML and YAML.

use rustc_hash::FxHashSet;

use super::Scope::{self, Dev, Runtime};
use super::scripted::requirement;
use super::tree::{self, Node};
use super::{Manifest, Outcome};
use crate::codebase::layout::Ecosystem;

impl Manifest {
    /// Takes the keys of the tables at `paths` for packages.
    fn keys(&mut self, ecosystem: Ecosystem, root: &Node, paths: &[(&str, Scope)]) {
        for (path, scope) in paths {
            for entry in root.at(path).into_iter().flat_map(|it| &it.children) {
                self.package(ecosystem, &entry.key, entry.line, *scope);
            }
        }
    }

    fn scripts(&mut self, runner: &str, root: &Node, path: &str) {
        for script in root.at(path) {
            // What `npm init` writes is no test.
            if !script.text.contains("no test specified") {
                self.task(runner, &script.key, script.line);
            }
            self.shell_in(script);
        }
    }

    fn members_at(&mut self, root: &Node, path: &str) {
        for member in root.at(path) {
            self.member(&member.text, member.text_line);
        }
    }
}

pub fn cargo(text: &str, manifest: &mut Manifest) -> Outcome {
    let root = tree::toml(text)?;
    let owners = [vec![&root], root.at("target.*"), root.at("workspace")].concat();
    for table in owners.into_iter().flat_map(|owner| &owner.children) {
        if !table.key.ends_with("dependencies") {
            continue;
        }
        let scope = Scope::dev_if(table.key != "dependencies");
        for entry in &table.children {
            let name = entry.text_of("package").unwrap_or(&entry.key);
            if entry.text_of("path").is_none() {
                manifest.package(Ecosystem::Rust, name, entry.line, scope);
            }
            for feature in entry.at("features.*") {
                let name = format!("{name}/{}", feature.text);
                manifest.aspect(Ecosystem::Rust, &name, feature.line, scope);
            }
        }
    }
    // A feature of this package may switch on one of a dependency: `postgres = ["sqlx/postgres"]`.
    let needed = manifest.mentions.iter().filter(|it| it.scope == Runtime);
    let needed: FxHashSet<_> = needed.map(|it| it.name.clone()).collect();
    for feature in root.at("features.*.*") {
        let name = feature.text.replace('?', "");
        if name.split_once('/').is_some_and(|it| needed.contains(it.0)) {
            manifest.aspect(Ecosystem::Rust, &name, feature.line, Runtime);
        }
    }
    manifest.members_at(&root, "workspace.members.*");
    Ok(())
}

pub fn npm(text: &str, manifest: &mut Manifest) -> Outcome {
    let mut root = tree::json(text)?;
    for table in root
        .children
        .iter_mut()
        .filter(|it| it.key.ends_with("ependencies"))
    {
        table
            .children
            .retain(|it| !it.text.starts_with("workspace:"));
    }
    let tables = [
        ("dependencies", Runtime),
        ("optionalDependencies", Runtime),
        ("peerDependencies", Dev),
        ("devDependencies", Dev),
    ];
    manifest.keys(Ecosystem::Js, &root, &tables);
    manifest.scripts("npm", &root, "scripts.*");
    manifest.members_at(&root, "workspaces.*");
    manifest.members_at(&root, "workspaces.packages.*");
    Ok(())
}

pub fn deno(text: &str, manifest: &mut Manifest) -> Outcome {
    // Deno allows comments here, so a file that is not JSON need not be broken.
    let root = tree::json(text).unwrap_or_default();
    manifest.keys(Ecosystem::Js, &root, &[("imports", Runtime)]);
    manifest.scripts("deno", &root, "tasks.*");
    manifest.members_at(&root, "workspace.*");
    Ok(())
}

pub fn pnpm_workspace(text: &str, manifest: &mut Manifest) -> Outcome {
    manifest.members_at(&tree::yaml(text)?, "packages.*");
    Ok(())
}

pub fn pyproject(text: &str, manifest: &mut Manifest) -> Outcome {
    let root = tree::toml(text)?;
    let lists = [
        ("project.dependencies", Runtime),
        ("project.optional-dependencies.*", Runtime),
        ("build-system.requires", Dev),
        ("dependency-groups.*", Dev),
        ("tool.uv.dev-dependencies", Dev),
        ("tool.pdm.dev-dependencies.*", Dev),
        ("tool.hatch.envs.*.dependencies", Dev),
    ];
    for (path, scope) in lists {
        for list in root.at(path) {
            let scope = Scope::dev_if(scope == Dev || Scope::of_group(&list.key) == Dev);
            for item in &list.children {
                requirement(manifest, &item.text, item.line, scope);
            }
        }
    }
    let tables = [
        ("tool.poetry.dependencies", Runtime),
        ("tool.poetry.dev-dependencies", Dev),
        ("tool.poetry.group.*.dependencies", Dev),
    ];
    manifest.keys(Ecosystem::Python, &root, &tables);
    for tool in root.at("tool.*") {
        manifest.aspect(Ecosystem::Python, &tool.key, tool.line, Dev);
    }
    manifest.members_at(&root, "tool.uv.workspace.members.*");
    Ok(())
}

pub fn pipfile(text: &str, manifest: &mut Manifest) -> Outcome {
    let tables = [("packages", Runtime), ("dev-packages", Dev)];
    manifest.keys(Ecosystem::Python, &tree::toml(text)?, &tables);
    Ok(())
}

pub fn conda(text: &str, manifest: &mut Manifest) -> Outcome {
    let root = tree::yaml(text)?;
    for item in [root.at("dependencies.*"), root.at("dependencies.*.pip.*")].concat() {
        requirement(manifest, &item.text, item.line, Runtime);
    }
    Ok(())
}

pub fn gradle_catalog(text: &str, manifest: &mut Manifest) -> Outcome {
    let root = tree::toml(text)?;
    for entry in [root.at("libraries.*"), root.at("plugins.*")].concat() {
        let parts = entry.text_of("group").zip(entry.text_of("name"));
        let whole = entry.text_of("module").or(entry.text_of("id"));
        let name = match parts {
            Some((group, name)) => format!("{group}:{name}"),
            None => whole.unwrap_or(&entry.text).to_owned(),
        };
        let scope = Scope::dev_if(name.contains("test"));
        manifest.package(Ecosystem::Jvm, &name, entry.line, scope);
    }
    Ok(())
}

pub fn composer(text: &str, manifest: &mut Manifest) -> Outcome {
    let root = tree::json(text)?;
    let tables = [("require", Runtime), ("require-dev", Dev)];
    manifest.keys(Ecosystem::Php, &root, &tables);
    manifest.scripts("composer", &root, "scripts.*");
    Ok(())
}

pub fn pubspec(text: &str, manifest: &mut Manifest) -> Outcome {
    let root = tree::yaml(text)?;
    let tables = [("dependencies", Runtime), ("dev_dependencies", Dev)];
    manifest.keys(Ecosystem::Dart, &root, &tables);
    manifest.members_at(&root, "workspace.*");
    Ok(())
}

pub fn vcpkg(text: &str, manifest: &mut Manifest) -> Outcome {
    for item in tree::json(text)?.at("dependencies.*") {
        let name = item.at("name").first().copied().unwrap_or(item);
        manifest.package(Ecosystem::C, &name.text, name.line, Runtime);
    }
    Ok(())
}
