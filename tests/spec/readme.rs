//! The README's interview is real, and the manual's links lead somewhere.

use std::fs;
use std::path::Path;

use crate::sandbox::Sandbox;

const README: &str = include_str!("../../README.md");

fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn the_recorded_interview_is_what_the_binary_says() {
    let recorded = README.split("```console\n$ ").nth(1).unwrap();
    let (command, shown) = recorded
        .split("```")
        .next()
        .unwrap()
        .split_once('\n')
        .unwrap();
    let command = shlex::split(command).unwrap();
    let arguments: Vec<_> = command[1..].iter().map(String::as_str).collect();
    let replies = shown.lines().filter_map(|line| line.strip_prefix("> "));
    let replies: String = replies.flat_map(|reply| [reply, "\n"]).collect();

    let said = words(
        &Sandbox::fixture("shop")
            .spec_with(&arguments, &replies)
            .expect(0)
            .stdout,
    );
    let mut rest = said.as_str();
    for passage in shown.split("...").map(words) {
        let found = rest.split_once(&passage);
        rest = found
            .unwrap_or_else(|| panic!("no {passage:?} in {rest:?}"))
            .1;
    }
}

#[test]
fn every_link_to_a_file_leads_to_one() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    for page in docs.chain([root.join("README.md")]) {
        for event in pulldown_cmark::Parser::new(&fs::read_to_string(&page).unwrap()) {
            if let pulldown_cmark::Event::Start(pulldown_cmark::Tag::Link { dest_url, .. }) = event
                && !dest_url.contains("://")
            {
                let file = dest_url.split('#').next().unwrap();
                assert!(
                    page.with_file_name(".").join(file).exists(),
                    "{page:?} links to {dest_url}"
                );
            }
        }
    }
}
