//! However an editor saves a file, it means the same, and is written back the same way.

use std::fs;

use super::{PACK, PARCELS, assert_only_adds_lines, record, sample, shown};
use crate::commits::FILE;
use crate::sandbox::Sandbox;

type Save = fn(&str) -> Vec<u8>;
type Retype = fn(&str) -> String;

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

fn each_line(text: &str, change: impl Fn(usize, &str) -> String) -> String {
    let lines = text.lines().enumerate();
    lines.map(|(at, line)| change(at, line) + "\n").collect()
}

const ENCODINGS: [(&str, Save); 6] = [
    ("CRLF", |text| text.replace('\n', "\r\n").into()),
    ("CR", |text| text.replace('\n', "\r").into()),
    ("BOM", |text| format!("\u{FEFF}{text}").into()),
    ("Notepad's Unicode", |text| {
        utf16(
            &format!("\u{FEFF}{}", text.replace('\n', "\r\n")),
            u16::to_le_bytes,
        )
    }),
    ("UTF-16BE", |text| {
        utf16(&format!("\u{FEFF}{text}"), u16::to_be_bytes)
    }),
    ("UTF-16LE without a BOM", |text| {
        utf16(text, u16::to_le_bytes)
    }),
];

const SPACING: [(&str, Retype); 5] = [
    ("mixed line ends", |text| {
        each_line(text, |at, line| format!("{line}{}", ["", "\r"][at % 2]))
    }),
    ("trailing spaces", |text| text.replace('\n', "  \n")),
    ("non-breaking spaces", |text| text.replace(' ', "\u{A0}")),
    ("no final newline", |text| text.trim_end().to_owned()),
    ("tabs", |text| {
        (text.replace("\n  ", "\n\t").replace("\n- ", "\n-\t")).replace(" = ", "\t=\t")
    }),
];

const MARKDOWN: [(&str, Retype); 9] = [
    ("headings in capitals", |text| {
        each_line(text, |_, line| match line.starts_with('#') {
            true => line.to_uppercase(),
            false => line.to_owned(),
        })
    }),
    ("no space in headings", |text| text.replace("## ", "##")),
    ("no blank lines", |text| text.replace("\n\n", "\n")),
    ("loose lists", |text| text.replace("\n- ", "\n\n- ")),
    ("other bullets", |text| {
        text.replace("\n- ", "\n* ").replace("\n  - ", "\n  + ")
    }),
    ("wide bullets", |text| {
        text.replace("\n- ", "\n-   ")
            .replace("\n  - ", "\n    -   ")
    }),
    ("front matter", |text| {
        format!("---\nspec: limit\n---\n{text}")
    }),
    ("headings for labels", |text| {
        each_line(text, |_, line| match line.strip_suffix(":**") {
            Some(label) => label.replace("**", "#### "),
            None => line.to_owned(),
        })
    }),
    ("wrapped as Prettier's --prose-wrap does", |text| {
        (text.replace(" <!--", "\n  <!--")).replace(" and per ", " and\n  per ")
    }),
];

fn every_form(text: &str) -> impl Iterator<Item = (&'static str, Vec<u8>)> {
    let spaced = SPACING.map(|(name, retype)| (name, retype(text).into()));
    (ENCODINGS.map(|(name, save)| (name, save(text))).into_iter()).chain(spaced)
}

fn bytes(sandbox: &Sandbox, path: &str) -> Vec<u8> {
    fs::read(sandbox.root.join(path)).unwrap()
}

#[test]
fn a_file_of_format_1_still_reads_the_same() {
    insta::assert_snapshot!(format!("{:#}", shown(&sample())));
}

#[test]
fn a_spec_and_its_documents_are_written_back_in_their_own_encoding() {
    let sandbox = sample();
    let stage = ["interview", "limit", "--stage", "requirements", "--yes"];
    sandbox.spec(&stage).expect(0);
    let files = [FILE, "specs/limit/requirements.md"];
    let before = files.map(|path| sandbox.read(path));
    record(&sandbox, "Owner: Zoë").expect(0);
    let after = files.map(|path| sandbox.read(path));
    assert!(before[0] != after[0] && before[1] != after[1]);

    for (name, save) in ENCODINGS {
        for (path, text) in files.iter().zip(&before) {
            sandbox.write(path, save(text));
        }
        record(&sandbox, "Owner: Zoë").expect(0);
        for (path, text) in files.iter().zip(&after) {
            assert!(bytes(&sandbox, path) == save(text), "{path} in {name}");
        }
    }
}

#[test]
fn a_retyped_spec_reads_the_same_and_keeps_every_line() {
    let sandbox = sample();
    let (plain, read) = (sandbox.read(FILE), shown(&sandbox));
    record(&sandbox, "Owner: Ada").expect(0);
    let continued = shown(&sandbox);

    for (name, retype) in SPACING.into_iter().chain(MARKDOWN) {
        let text = retype(&plain);
        assert_ne!(text, plain, "{name}");
        sandbox.write(FILE, &text);
        assert_eq!(shown(&sandbox), read, "{name}");
        record(&sandbox, "Owner: Ada").expect(0);
        assert_eq!(shown(&sandbox), continued, "{name}");
        let but_the_marker = text
            .split_inclusive('\n')
            .filter(|line| !line.contains("v1"));
        assert_only_adds_lines(&String::from_iter(but_the_marker), &sandbox.read(FILE));
    }
}

#[test]
fn a_retyped_document_is_still_ours_to_update() {
    let sandbox = sample();
    let stage = ["interview", "limit", "--stage", "requirements", "--yes"];
    sandbox.spec(&stage).expect(0);
    let path = "specs/limit/requirements.md";
    let (progress, plain) = (sandbox.read(FILE), sandbox.read(path));
    let findings = sandbox.findings(&[]);
    let said = record(&sandbox, "Owner: Ada").expect(0).to_string();

    for (name, retype) in SPACING {
        sandbox.write(FILE, &progress);
        sandbox.write(path, retype(&plain));
        assert_eq!(sandbox.findings(&[]), findings, "{name}");
        assert_eq!(sandbox.changes(&["HEAD"]), [""; 0], "{name}");
        assert_eq!(record(&sandbox, "Owner: Ada").to_string(), said, "{name}");
    }
}

#[test]
fn the_waiting_prompt_survives_any_save() {
    let sandbox = sample();
    let look = [&PARCELS[..], &["--json"]].concat();
    let prompt = sandbox.spec(&look).expect(0).json()["prompt"].take();
    let path = "specs/parcels/.progress.md";
    let reply = [
        "--reply",
        "A",
        "--expect",
        prompt["token"].as_str().unwrap(),
    ];
    for (name, saved) in every_form(&sandbox.read(path)) {
        sandbox.write(path, saved);
        let step = sandbox.spec(&[&look[..], &reply].concat()).json();
        assert_eq!(step["read_as"], "option", "{name}: {step}");
    }
}

#[test]
fn settings_mean_the_same_however_they_are_saved() {
    let sandbox = sample();
    sandbox.git(&["mv", "specs", "pläne"]);
    let settings = "specs_dirs = [\n  \"pläne\",\n]\n\n[check]\nopen-question = \"error\" # ours\n";
    for (name, saved) in every_form(settings) {
        sandbox.write(".specrc.toml", saved);
        let output = sandbox.spec(&["check"]);
        assert_eq!(
            (output.code, output.stderr.contains(".specrc")),
            (1, false),
            "{name}: {output}"
        );
        output.says("error[open-question]");
    }
}

#[test]
fn a_pack_means_the_same_however_it_is_saved() {
    let sandbox = sample();
    let run = [&PARCELS[..], &["--yes", "--dry-run"]].concat();
    let plain = sandbox
        .spec(&run)
        .expect(0)
        .says("Carrier: The post")
        .stdout;
    for (name, saved) in every_form(&sandbox.read(PACK)) {
        sandbox.write(PACK, saved);
        assert_eq!(sandbox.spec(&run).expect(0).stdout, plain, "{name}");
    }
}

#[test]
fn what_cannot_be_decoded_is_named_with_its_line_and_left_alone() {
    let sandbox = sample();
    let appended = [b"# A\n", &utf16("# B\r\n", u16::to_le_bytes)[..]].concat();
    for path in [FILE, PACK, ".specrc.toml"] {
        for (content, cause) in [
            (&b"# A\n# caf\xE9\n"[..], "this line is not valid UTF-8"),
            (&appended, "this line holds a NUL byte"),
        ] {
            sandbox.write(path, content);
            record(&sandbox, "Owner: Ada")
                .expect(2)
                .says(&format!("{path}:2: {cause}"))
                .says("as UTF-8");
            assert_eq!(bytes(&sandbox, path), content);
        }
    }
}
