//! However a team's pack is damaged, an interview runs to its end or names the file and line.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::{PACK, PARCELS, sample};
use crate::sandbox::Output;

const KEYS: &str = "id stage name weight after when question label implies guards in_goal ask \
    means search aliases concern intents recommend also unless triggers requirement excludes task";

const VALUES: &str = r##"""¦" "¦"x"¦"a.b"¦"a b"¦"-->"¦"é：ü"¦"\u0000"¦"a\nb"¦"carrier"¦"post"¦"none"¦"goal"¦"design"¦"idea"¦"Other"¦"Carrier"¦"Chosen approach"¦"A -- B"¦"# *a* <b>"¦"("¦".*"¦"false"¦"not chose('tracking', 'none')"¦"{{ '' }}"¦"{{ file }}"¦"{{ 1 // 0 }}"¦"{{ files[9].a }}"¦"{% if"¦"{{ chose() }}"¦0¦1¦10¦-1¦true¦[]¦[""]¦["("]¦["carrier"]¦["tracking"]¦["goal.scope"]¦["parcel"]¦["bug"]¦{}¦{ carrier = "courier" }¦{ carrier = "post" }¦{ name = "", question = "" }¦[{ option = "link", because = "" }]"##;

#[derive(Clone, Debug)]
enum Damage {
    Delete,
    Repeat,
    /// Gives the line's key this value.
    Set(&'static str),
    Add(&'static str, &'static str),
    Insert(Index, String),
}

impl Damage {
    fn any() -> impl Strategy<Value = Self> {
        let keys = prop::sample::select(Vec::from_iter(KEYS.split(' ')));
        let values = prop::sample::select(Vec::from_iter(VALUES.split('¦')));
        prop_oneof![
            2 => Just(Self::Delete),
            1 => Just(Self::Repeat),
            12 => values.clone().prop_map(Self::Set),
            4 => (keys, values).prop_map(|(key, value)| Self::Add(key, value)),
            1 => (any::<Index>(), "(?s).{1,3}").prop_map(|(at, noise)| Self::Insert(at, noise)),
        ]
    }

    fn done_to(&self, line: &str) -> String {
        match self {
            Self::Delete => String::new(),
            Self::Repeat => format!("{line}\n{line}"),
            Self::Set(value) => (line.split_once(" = "))
                .map_or(line.to_owned(), |(key, _)| format!("{key} = {value}")),
            Self::Add(key, value) => format!("{line}\n{key} = {value}"),
            Self::Insert(at, noise) => {
                let (head, tail) =
                    line.split_at(line.floor_char_boundary(at.index(line.len() + 1)));
                [head, noise, tail].concat()
            }
        }
    }
}

/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` widen the search.
#[test]
fn a_damaged_pack_works_or_is_refused_with_its_line() {
    let mut config = Config {
        failure_persistence: None,
        ..Config::default()
    };
    if config.rng_seed == RngSeed::Random {
        (config.rng_seed, config.cases) = (RngSeed::Fixed(1), 48);
    }
    let sandbox = sample();
    let sound = sandbox.read(PACK);
    let damages = prop::collection::vec((any::<Index>(), Damage::any()), 1..3);
    let packs = damages.prop_map(|damages| {
        let mut lines = Vec::from_iter(sound.lines().map(str::to_owned));
        for (at, damage) in damages {
            let line = at.get_mut(&mut lines);
            *line = damage.done_to(line);
        }
        lines.join("\n")
    });
    let run = [&PARCELS[..], &["--yes", "--dry-run"]].concat();
    let outcome = TestRunner::new(config).run(&packs, |pack| {
        sandbox.write(PACK, pack);
        // A limit on processor time turns an endless interview into a failure.
        let limited = ["-c", "ulimit -t 10; exec spec \"$@\" >/dev/null", "sh"];
        let output = Output::of(sandbox.command("sh").args(limited).args(&run), "");
        let is_named = output.code == 2 && output.stderr.contains(&format!("{PACK}:"));
        prop_assert!(output.code == 0 || is_named, "{output}");
        Ok(())
    });
    outcome.unwrap();
}
