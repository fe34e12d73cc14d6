//! What the reviewer reads.

use super::*;

#[test]
fn what_needs_a_look_comes_first_in_every_format() {
    let sandbox = built();
    sandbox.replace(LOANS, "14", "3");
    sandbox.write("shop/extra.py", "# spec: loans FR-7\n");
    tick_all(&sandbox);
    for format in ["text", "markdown", "github"] {
        insta::assert_snapshot!(format, sandbox.spec(&["verify", "--format", format]));
    }
}

#[test]
fn text_from_the_diff_stays_text_and_secrets_are_masked() {
    let sandbox = built();
    let secret = "ghp_abcdefghijklmnopqrstuvwxyz0123456789";
    let line = format!("LOAN_DAYS = 3; x = '{secret}', '`` | <b> \\| \x1b[2J\r::error::'\n");
    sandbox.write(LOANS, line);
    sandbox.replace(PROGRESS, "By title", "By | title <img src=x> @ada");
    for format in ["text", "markdown", "github", "json"] {
        let output = sandbox
            .spec(&["verify", "--format", format])
            .expect(1)
            .stdout;
        assert!(
            !output.contains(secret) && !output.contains('\x1b'),
            "{output}"
        );
        assert!(!output.lines().any(|line| line.starts_with("::error::")));
        if format == "markdown" {
            let mut options = comrak::Options::default();
            options.extension.table = true;
            let html = comrak::markdown_to_html(&output, &options);
            assert!(
                html.contains("&lt;b&gt;") && html.contains("By | title &lt;img"),
                "{html}"
            );
            assert!(
                html.contains("::error::") && !html.contains("@ada"),
                "{html}"
            );
        }
    }
}

#[test]
fn a_pull_request_with_only_a_spec_gets_no_table() {
    let sandbox = planned();
    let output = sandbox.spec(&["verify", "--format", "markdown"]).expect(0);
    assert_eq!(
        output
            .says("nothing outside the specs")
            .stdout
            .lines()
            .count(),
        1
    );
    tick_all(&sandbox);
    let output = sandbox.spec(&["verify", "--format", "markdown"]);
    output.expect(1).says("| **no-evidence** | Task 1.1");
}
