use super::*;

const SHOP: &[(&str, &str)] = &[
    (
        "shop/models.py",
        "class Order(Model):\n    \"\"\"An order.\"\"\"\n    id = Auto()\n    total = Money()\n    gift_note = Text()\n\n\n\
         class Report(Model):\n    total = Count()\n",
    ),
    (
        "shop/api/serializers.py",
        "class OrderOut:\n    fields = ['total', 'gift_note']\n",
    ),
    ("shop/pages/Order.vue", "<p>{{ order.giftNote }}</p>\n"),
    ("shop/admin.py", "# The gift_note is left out.\n"),
    (
        "shop/charts.py",
        "def draw(report):\n    return report.total\n",
    ),
    (
        "shop/checkout.py",
        "def pay(order):\n    return wrap(order.gift_note)\n\n\ndef wrap(note):\n    return note\n",
    ),
    (
        "shop/mail.py",
        "def send(gift_note):\n    return gift_note\n",
    ),
    ("shop/migrations/0002_note.py", "add('gift_note')\n"),
    ("tests/test_order.py", "Order(gift_note='a')\n"),
    ("vendor/cards.py", "gift_note = 1\n"),
];

const TOOL: &[(&str, &str)] = &[
    (
        "src/cli.rs",
        "pub struct Opts {\n    /// Show hidden files\n    #[arg(long)]\n    pub hidden: bool,\n\n    \
         /// Do not honour gitignore files\n    #[arg(\n        long,\n    )]\n    pub no_ignore_vcs: bool,\n\n    \
         #[arg(long = \"ignore-file\")]\n    pub extra: Vec<String>,\n}\n",
    ),
    (
        "src/main.rs",
        "fn main() {\n    run(Config {\n        read_vcs: !opts.no_ignore_vcs,\n    })\n}\n",
    ),
    ("src/walk.rs", "fn walk() {\n    skip(config.read_vcs)\n}\n"),
    ("completions/tool.fish", "complete -l no-ignore-vcs\n"),
];

fn found(files: &[(&str, &str)], name: &str) -> Example {
    match project(files).1.like(name, None) {
        Like::Found(example) => example,
        other => panic!("{name}: {other:?}"),
    }
}

fn parts(example: &Example) -> Vec<String> {
    let spots = |part: &Part| {
        Vec::from_iter(
            part.spots
                .iter()
                .map(|it| format!("{} {it}", part.role.key())),
        )
    };
    example.parts.iter().flat_map(spots).collect()
}

fn names(list: &[Named]) -> Vec<&str> {
    list.iter().map(|it| it.name.as_str()).collect()
}

fn offered(files: &[(&str, &str)], goal: &str, kind: ExampleKind) -> Vec<String> {
    let candidates = project(files).1.candidates(goal, kind);
    candidates.into_iter().map(|it| it.name).collect()
}

#[test]
fn a_field_is_found_in_every_spelling_and_grouped_by_role() {
    let example = found(SHOP, "giftNote");
    assert_eq!(
        (example.name.as_str(), example.owner.as_deref()),
        ("gift_note", Some("Order"))
    );
    assert_eq!(
        parts(&example),
        [
            "definition shop/models.py:5",
            "code shop/checkout.py:2",
            "api shop/api/serializers.py:2",
            "page shop/pages/Order.vue:1",
            "migration shop/migrations/0002_note.py:1",
            "tests tests/test_order.py:1",
        ]
    );
    assert_eq!(names(&example.family), ["total", "id"]);
    assert_eq!(example.places(12).len(), 4);
    assert_eq!(found(SHOP, "./shop/models.py:5"), example);
}

#[test]
fn a_common_word_counts_only_beside_its_owner() {
    assert_eq!(
        parts(&found(SHOP, "Report.total")),
        ["definition shop/models.py:9", "code shop/charts.py:2"]
    );
}

#[test]
fn what_is_not_there_is_not_taken_for_something_else() {
    for name in ["Nope.gift_note", "shop/models.py:999", "0002"] {
        let like = project(SHOP).1.like(name, None);
        assert!(matches!(like, Like::Missing { .. }), "{name}: {like:?}");
    }
    assert!(found(SHOP, "gift_note").is_defined && !found(SHOP, "return").is_defined);
}

#[test]
fn a_name_may_follow_the_path_of_its_file() {
    for name in ["shop/checkout.py:wrap", "shop/checkout.py::wrap"] {
        let definition = found(SHOP, name).definition;
        assert_eq!(definition.to_string(), "shop/checkout.py:5");
    }
}

#[test]
fn a_function_has_callers() {
    assert_eq!(names(&found(SHOP, "wrap()").callers), ["pay"]);
}

#[test]
fn a_flag_is_followed_into_its_setting() {
    let example = found(TOOL, "--no-ignore-vcs");
    assert_eq!(
        parts(&example),
        [
            "definition src/cli.rs:10",
            "code src/main.rs:3",
            "code src/walk.rs:2",
            "completion completions/tool.fish:1"
        ]
    );
    assert_eq!(names(&example.options), ["--ignore-file"]);
}

#[test]
fn a_file_has_the_files_beside_it_as_its_family() {
    let files = [
        ("senders/slack.py", "class SlackSender(Sender):\n    pass\n"),
        ("senders/mail.py", "class MailSender(Sender):\n    pass\n"),
        ("senders/irc.py", "class IrcSender(Sender):\n    pass\n"),
        ("senders/__init__.py", "ALL = ['irc', 'mail', 'slack']\n"),
    ];
    let example = found(&files, "senders/slack.py");
    assert_eq!(
        parts(&example),
        [
            "definition senders/slack.py:1",
            "code senders/__init__.py:1"
        ]
    );
    assert_eq!(names(&example.family), ["irc", "mail"]);
    assert_eq!(
        offered(&files, "Add a sender for Signal", ExampleKind::Member).len(),
        3
    );
}

#[test]
fn the_first_candidate_belongs_to_the_goals_subject() {
    assert_eq!(
        offered(SHOP, "Give an order a delivery date", ExampleKind::Field)[0],
        "gift_note"
    );
    assert_eq!(
        offered(SHOP, "Paying twice fails", ExampleKind::Function)[0],
        "pay"
    );
    assert_eq!(
        offered(TOOL, "Honour gitignore outside git", ExampleKind::Flag)[0],
        "--no-ignore-vcs"
    );
    let generic = [(
        "a.ts",
        "export const useStore = <T>(\n  a: T\n): T => {\n  return a\n}\n",
    )];
    assert_eq!(
        offered(&generic, "useStore fails", ExampleKind::Function),
        ["useStore"]
    );
    assert!(offered(&[], "Anything", ExampleKind::Field).is_empty());
}

#[test]
fn fields_and_flags_are_recognised_in_many_languages() {
    for (path, text, name) in [
        (
            "a.go",
            "type Order struct {\n\tPaidAt time.Time `db:\"x\"`\n}\n",
            "PaidAt",
        ),
        (
            "a.php",
            "class Order\n{\n    #[Column]\n    private ?Date $paidAt = null;\n}\n",
            "paidAt",
        ),
        (
            "A.java",
            "public class Order {\n    private Instant paidAt;\n}\n",
            "paidAt",
        ),
        (
            "a.cs",
            "public class Order\n{\n    public DateTime PaidAt { get; set; }\n}\n",
            "PaidAt",
        ),
        (
            "a.ts",
            "export interface Order {\n  paidAt?: Date\n}\n",
            "paidAt",
        ),
        (
            "a.py",
            "class Order:\n    def __init__(self):\n        self.paid_at = 1\n",
            "paid_at",
        ),
        (
            "a.sql",
            "CREATE TABLE IF NOT EXISTS orders (\n  paid_at DATE,\n  UNIQUE (a)\n);\n",
            "paid_at",
        ),
        (
            "a.rb",
            "  create_table \"orders\" do |t|\n    t.datetime \"paid_at\"\n  end\n",
            "paid_at",
        ),
    ] {
        assert_eq!(
            offered(&[(path, text)], "orders", ExampleKind::Field),
            [name],
            "{path}"
        );
    }
    for (path, text) in [
        (
            "a.py",
            "parser.add_argument(\n    '-d',\n    '--dry-run',\n)\nrun(['git', '--force'])\n",
        ),
        ("a.js", "program.option('-d, --dry-run <n>', 'Try it')\n"),
        (
            "a.go",
            "cmd.Flags().BoolVar(&dry, \"dry-run\", false, \"\")\n",
        ),
        ("a.php", "  $this->addOption(\n    'dry-run',\n  );\n"),
    ] {
        assert_eq!(
            offered(&[(path, text)], "dry", ExampleKind::Flag),
            ["--dry-run"],
            "{path}"
        );
    }
}

#[test]
fn each_kind_of_example_is_found_where_its_framework_keeps_it() {
    let files = [
        (
            "db/schema.rb",
            "# This file is auto-generated.\n  create_table \"stories\" do |t|\n    t.text \"short_title\"\n  end\n",
        ),
        (
            "app/stories_controller.rb",
            "class StoriesController\n  def story_params\n  end\n\n  def hide\n  end\nend\n",
        ),
        (
            "config/options.go",
            "func load() {\n\tsize = os.Getenv(\"MAX_UPLOAD_SIZE\")\n}\n",
        ),
        ("plugins/cors/index.ts", "export const cors = () => {}\n"),
        ("plugins/etag/index.ts", "export const etag = () => {}\n"),
        ("plugins/csrf/index.ts", "export const csrf = () => {}\n"),
        ("plugins/gzip/index.ts", "export const gzip = () => {}\n"),
    ];
    for (goal, kind, name) in [
        ("Give a story a warning", ExampleKind::Field, "short_title"),
        ("Let moderators lock a story", ExampleKind::Action, "hide"),
        (
            "Limit the size of a comment",
            ExampleKind::Setting,
            "MAX_UPLOAD_SIZE",
        ),
        ("Add a plugin for timeouts", ExampleKind::Member, "cors"),
    ] {
        assert_eq!(offered(&files, goal, kind)[0], name);
    }
}

#[test]
fn a_missing_name_gets_the_nearest_and_a_common_one_is_refused() {
    let nearest = vec!["gift_note".to_owned()];
    assert_eq!(
        project(SHOP).1.like("gift_noet", None),
        Like::Missing { nearest }
    );
    let paths: Vec<_> = (0..100).map(|n| format!("src/m{n}.py")).collect();
    let files: Vec<_> = paths.iter().map(|it| (it.as_str(), "log(1)\n")).collect();
    assert_eq!(
        project(&files).1.like("log", None),
        Like::TooCommon { files: 100 }
    );
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn no_text_breaks_the_search_for_an_example(
        text in "(class |def |self\\.|ab|é|--|impl|option\\(|password|[ \n:=({'\"#]){0,40}",
        name in "(ab|é|[-.:/ 1]){0,4}",
    ) {
        let (_folder, codebase) = project(&[("ab.py", &text)]);
        if let Like::Found(example) = codebase.like(&name, None) {
            prop_assert!(example.definition.line as usize <= text.lines().count().max(1));
        }
        let read = codebase.reader().read("ab.py").unwrap();
        prop_assert_eq!(read.matches('\n').count(), text.matches('\n').count());
    }
}
