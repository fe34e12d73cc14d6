//! Imports run down the table of modules in `docs/architecture.md`, and never up.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    let all = entries.flat_map(|path| {
        if path.is_dir() {
            sources(&path)
        } else {
            vec![path]
        }
    });
    all.filter(|path| path.extension().is_some_and(|it| it == "rs"))
        .collect()
}

#[test]
fn no_module_imports_one_above_it() {
    let page = include_str!("../../docs/architecture.md");
    let table = page.split("\n## ").next().unwrap().lines();
    let rows: Vec<_> = table
        .filter_map(|line| line.strip_prefix("| ")?.split(" |").next())
        .collect();
    let rank = |module: &str| {
        rows.iter()
            .position(|row| row.contains(&format!("`{module}`")))
    };
    let import = Regex::new(r"\bcrate::([a-z_]+)::").unwrap();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut faults = Vec::new();
    for path in sources(&root) {
        let first = path.strip_prefix(&root).unwrap().iter().next().unwrap();
        let module = first.to_str().unwrap().trim_end_matches(".rs");
        let Some(own) = rank(module) else {
            faults.extend(
                (!["lib", "main"].contains(&module))
                    .then(|| format!("{module} is not in the table")),
            );
            continue;
        };
        let text = fs::read_to_string(&path).unwrap();
        let code = text
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"));
        for used in code.flat_map(|line| import.captures_iter(line)) {
            if rank(&used[1]).is_some_and(|other| other < own) {
                faults.push(format!("{} imports {}", path.display(), &used[1]));
            }
        }
    }
    faults.dedup();
    assert_eq!(faults, Vec::<String>::new());
}
