//! Manifests in XML: Maven's and MSBuild's.

use roxmltree::{Document, Node};

use super::tree::LineIndex;
use super::{Fault, Manifest, Outcome, Scope};
use crate::codebase::layout::Ecosystem;

/// The parser recurses, so a file that nests deeper than any manifest is refused beforehand.
const MAX_DEPTH: usize = 100;

fn parse(text: &str) -> Result<Document<'_>, Fault> {
    let fault = |line| Fault {
        line,
        format: "XML",
    };
    let mut depth = 0_usize;
    for tag in text.split('<').skip(1) {
        let tag = tag.split('>').next().unwrap_or_default();
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !tag.starts_with(['!', '?']) && !tag.ends_with('/') {
            depth += 1;
        }
        if depth > MAX_DEPTH {
            return Err(fault(1));
        }
    }
    Document::parse(text).map_err(|cause| fault(cause.pos().row as usize))
}

fn child<'a>(node: Node<'a, '_>, name: &str) -> Option<Node<'a, 'a>> {
    node.children().find(|it| it.tag_name().name() == name)
}

fn text_of(node: Option<Node<'_, '_>>) -> String {
    let text = node.and_then(|node| node.text());
    text.unwrap_or_default().trim().to_owned()
}

pub fn maven(text: &str, manifest: &mut Manifest) -> Outcome {
    let lines = LineIndex::new(text);
    for node in parse(text)?.descendants() {
        let inside = |name| node.ancestors().any(|it| it.tag_name().name() == name);
        let is_dev = match node.tag_name().name() {
            "module" if inside("modules") => {
                manifest.member(&text_of(Some(node)), lines.line(node.range().start));
                continue;
            }
            // These only fix the versions of what may be used.
            "dependency" if inside("dependencyManagement") => continue,
            "dependency" => inside("plugin") || text_of(child(node, "scope")) == "test",
            "parent" => false,
            "plugin" => true,
            _ => continue,
        };
        if let Some(artifact) = child(node, "artifactId") {
            let group = text_of(child(node, "groupId"));
            let name = format!("{group}:{}", text_of(Some(artifact)));
            let line = lines.line(artifact.range().start);
            manifest.package(Ecosystem::Jvm, &name, line, Scope::dev_if(is_dev));
        }
    }
    Ok(())
}

pub fn msbuild(text: &str, manifest: &mut Manifest) -> Outcome {
    let lines = LineIndex::new(text);
    for node in parse(text)?.descendants() {
        let name = match node.tag_name().name() {
            "Project" => node.attribute("Sdk"),
            "PackageReference" | "FrameworkReference" => node.attribute("Include"),
            "package" => node.attribute("id"),
            _ => None,
        };
        if let Some(name) = name {
            let line = lines.line(node.range().start);
            manifest.package(Ecosystem::Dotnet, name, line, Scope::Runtime);
        }
    }
    Ok(())
}
