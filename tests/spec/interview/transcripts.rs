//! Whole interviews, as a user reads them.

use regex::Regex;

use super::Shop;

/// Without what a change to the ranking or to any byte of the file would change.
fn steady(text: &str) -> String {
    let rules = [
        (r"(Closest code|Related code): .*", "$1: [places]"),
        (r"(Committed .* as )[0-9a-f]{7}", "$1[commit]"),
        (r"\d+ files\b", "[count] files"),
    ];
    rules
        .into_iter()
        .fold(text.to_owned(), |text, (pattern, with)| {
            Regex::new(pattern)
                .unwrap()
                .replace_all(&text, with)
                .into_owned()
        })
}

#[test]
fn a_user_with_views_of_their_own() {
    let shop = Shop::new();
    let output = shop.talk(&[
        "a - both kinds of attack were seen",
        "keep them in memory, and don't touch billing",
        "yes",
        "Guessing should be slow",
        "a",
        "a",
        "Support blocks addresses by hand",
        "other",
        "B, with a log line",
        "a",
        "Retention: 90 days",
        "yes",
    ]);
    let transcript = steady(&format!("{output}\n\n{}", shop.file()));
    insta::assert_snapshot!("own_views", transcript);
}

#[test]
fn a_user_in_doubt() {
    let shop = Shop::new();
    let output = shop.talk(&[
        "z",
        "no",
        "b",
        "oops, go back",
        "c",
        "not sure",
        "idk",
        "a",
        "skip",
        "that's all",
        "stop",
    ]);
    let transcript = steady(&format!("{output}\n\n{}", shop.spec(&["show"])));
    insta::assert_snapshot!("in_doubt", transcript);
}
