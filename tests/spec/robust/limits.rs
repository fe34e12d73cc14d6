//! The limits of `docs/limits.md`: input at one is taken, and input past it is refused by name.

use super::{PACK, record, sample, shown};
use crate::commits::{FILE, START, project};

const MIB: usize = 1 << 20;
const REPLY: usize = 64 << 10;

/// `text` with a section of one long line, to be `size` bytes in all.
fn padded(text: &str, size: usize) -> String {
    let head = format!("{text}\n## Log\n\n");
    format!("{head}{}\n", "x".repeat(size - head.len() - 1))
}

#[test]
fn a_file_past_the_limit_is_not_even_read() {
    let sandbox = sample();
    for path in [FILE, PACK, ".specrc.toml"] {
        // A sparse file: reading it would take more memory than there is.
        let file = std::fs::File::create(sandbox.root.join(path)).unwrap();
        file.set_len(1 << 40).unwrap();
        record(&sandbox, "Owner: Ada")
            .expect(2)
            .says(&format!("{path} is larger than the limit of 4 MiB"))
            .says("hint:");
    }
}

#[test]
fn a_file_at_the_limit_is_read_and_never_written_past_it() {
    let sandbox = sample();
    let (read, full) = (shown(&sandbox), padded(&sandbox.read(FILE), 4 * MIB));
    sandbox.write(FILE, &full);
    assert_eq!(shown(&sandbox), read);
    record(&sandbox, "Owner: Ada")
        .expect(2)
        .says("limit of 4 MiB");
    assert!(sandbox.read(FILE) == full);
}

#[test]
fn deep_nesting_is_refused_with_its_line() {
    let sandbox = sample();
    for (unit, most) in [("> ", 63), ("- ", 32)] {
        sandbox.write(FILE, format!("# A\n\n{}x\n", unit.repeat(most)));
        shown(&sandbox);
        for levels in [most + 1, 500_000] {
            sandbox.write(FILE, format!("# A\n\n{}x\n", unit.repeat(levels)));
            let message = format!("{FILE}:3: nested deeper than the limit of 64 levels");
            sandbox.spec(&["show", "limit"]).expect(2).says(&message);
        }
    }
}

#[test]
fn deeply_nested_settings_and_packs_are_refused() {
    let sandbox = sample();
    let pack = sandbox.read(PACK);
    let (open, close) = ("(".repeat(100_000), ")".repeat(100_000));
    for (path, text) in [
        (
            PACK,
            pack.replace("{{ subject }}", &format!("{{{{ {open}1{close} }}}}")),
        ),
        (PACK, format!("format = 1\na = {}", "[".repeat(100_000))),
        (".specrc.toml", format!("a = {}", "{ a = ".repeat(100_000))),
        (".specrc.toml", format!("{}a = 1", "a.".repeat(100_000))),
    ] {
        sandbox.write(path, text);
        record(&sandbox, "Owner: Ada")
            .expect(2)
            .says(&format!("{path}:"));
    }
}

#[test]
fn a_reply_at_the_limit_is_stored_whole_and_a_longer_one_is_refused() {
    let sandbox = project();
    sandbox.spec(&START).expect(3);
    let (before, longest) = (sandbox.read(FILE), "wxyz".repeat(REPLY / 4));
    let longer = format!("{longest}!");
    for refused in [
        sandbox.spec_with(&START, &format!("{longer}\n")),
        sandbox.spec_with(&START, &"é".repeat(8 * MIB)),
        sandbox.spec(&["interview", "limit", "--json", "--reply", &longer]),
        sandbox.spec(&["interview", "other", "--goal", &longer]),
        record(&sandbox, &format!("Owner: {longer}")),
    ] {
        refused.expect(2).says("longer than the limit of 64 KiB");
    }
    assert_eq!(sandbox.read(FILE), before);

    sandbox
        .spec_with(&START, &format!("{longest}\r\n"))
        .expect(3);
    assert!(shown(&sandbox)["stages"][0]["decisions"][0]["answer"] == longest);
}

#[test]
fn many_specs_are_listed_in_order_around_one_that_is_broken() {
    let sandbox = project();
    let names = Vec::from_iter((0..300).map(|number| format!("s{number:03}")));
    for name in &names {
        sandbox.write(
            &format!("specs/{name}/.progress.md"),
            format!("## Goal\n\n{name}\n"),
        );
    }
    sandbox.write("specs/s100-broken/.progress.md", "<<<<<<< ours\n");
    let list = sandbox
        .spec(&["list", "--json"])
        .expect(0)
        .says("s100-broken/.progress.md:1")
        .json();
    let goals = list["specs"]
        .as_array()
        .unwrap()
        .iter()
        .map(|spec| spec["goal"].as_str().unwrap());
    assert_eq!(Vec::from_iter(goals), names);
}
