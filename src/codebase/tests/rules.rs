use super::*;

#[test]
fn only_the_rules_that_bear_on_the_change_are_quoted() {
    let (_folder, codebase) = project(&[
        (
            "AGENTS.md",
            "# Rules\n\n- Use four spaces.\n- Refunds must be\n  idempotent.\n- Never import from `web/`.\n",
        ),
        ("CLAUDE.md", "Refunds must be idempotent.\n"),
        (
            "billing/AGENTS.md",
            "Amounts are always whole cents.\n\nThis folder is old.\n",
        ),
        ("web/AGENTS.md", "Refunds must have a button.\n"),
        (
            "CONTRIBUTING.md",
            "Do not edit `pay.py` without a review.\n",
        ),
        (
            "docs/adr/0001-a.md",
            "# Refunds\n\n## Status\n\nSuperseded\n\nRefunds must be manual.\n",
        ),
        (
            ".kiro/steering/a.md",
            "---\nfileMatchPattern: \"billing/**\"\n---\nAlways log the caller.\n",
        ),
        (
            ".kiro/steering/b.md",
            "---\nfileMatchPattern: \"*.tsx\"\n---\nRefunds must be red.\n",
        ),
    ]);
    let passages = codebase.rules("Allow a partial refund", &["billing/pay.py".to_owned()]);
    let mut found: Vec<_> = passages
        .iter()
        .map(|it| format!("{}:{} {}", it.path, it.line, it.text))
        .collect();
    found.sort();
    assert_eq!(
        found,
        [
            ".kiro/steering/a.md:4 Always log the caller.",
            "AGENTS.md:4 Refunds must be idempotent.",
            "CONTRIBUTING.md:1 Do not edit `pay.py` without a review.",
            "billing/AGENTS.md:1 Amounts are always whole cents.",
        ]
    );
    assert_eq!(codebase.rules("Speed up the start", &[]), []);
}
