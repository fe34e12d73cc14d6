//! Random replies never wedge an interview, and the drivers agree on what they mean.
//!
//! `SPEC_TEST_SEEDS=200 cargo test --test spec interview::random` tries many more.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::{Shop, Step, lines};

const REPLIES: &[&str] = &[
    "a",
    "a",
    "b",
    "b",
    "c",
    "c",
    "d",
    "other",
    "z",
    "1",
    "2",
    "3",
    "5",
    "8",
    "11",
    "99",
    "yes",
    "no",
    "no",
    "",
    "?",
    "back",
    "back",
    "back",
    "skip",
    "done",
    "not sure",
    "not sure",
    "you decide",
    "look into redis",
    "research",
    "b - it is simpler",
    "yes, but log it",
    "per tenant",
    "somewhere fast",
    "really slow",
    "security is critical",
    "we need GraphQL",
    "maybe redis or postgres",
    "keep them in memory",
    "by ip, and fail closed",
    "don't touch billing",
    "no new dependencies",
    "email the admin",
    "not about limits",
    "not about mail",
    "this is a bug",
    "not a bug",
    "A and B",
    "Counter store: b",
    "Retention: 90 days",
    "Framework: Flask",
    "cache",
    "approach",
    "drop it",
    "\"back\"",
    "<!-- x --> `",
    "每个账户",
];

/// From any prompt, this many assumptions are enough to reach the end.
const WAY_OUT: usize = 20;

fn replies(seed: u64) -> Vec<&'static str> {
    let mut bytes = [0; 32];
    bytes[..8].copy_from_slice(&seed.to_le_bytes());
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &bytes);
    let mut below = |limit: usize| random.next_u32() as usize % limit;
    (0..6 + below(30))
        .map(|_| REPLIES[below(REPLIES.len())])
        .collect()
}

#[track_caller]
fn assert_well_formed(step: &Step) {
    let options = step.0["prompt"]["options"].as_array().unwrap();
    assert!(!step.prompt("text").is_empty(), "{step:?}");
    assert!(
        options
            .iter()
            .skip(1)
            .all(|option| option["recommended"] == false),
        "{step:?}"
    );
    match step.labels()[..] {
        [] => assert_eq!(step.prompt("kind"), "text"),
        ref labels => assert!(
            (2..=4).contains(&labels.len()) && labels.ends_with(&["Other"]),
            "{step:?}"
        ),
    }
}

fn check(seed: u64) {
    let (piped, stepped) = (Shop::new(), Shop::new());
    let mut given = Vec::new();
    let mut done = false;
    // After Other any words are an answer, so the way out also has a plain one.
    let way_out = ["you decide", "done"].into_iter().cycle().take(WAY_OUT);
    for reply in replies(seed).into_iter().chain(way_out) {
        given.push(reply);
        let step = stepped.reply(reply);
        done = step.0["status"] == "done";
        if done {
            break;
        }
        assert_well_formed(&step);
    }
    assert!(done, "seed {seed} never ends: {given:?}");
    let transcript = piped.start(&[], &lines(&given)).expect(0);
    assert_eq!(piped.file(), stepped.file(), "seed {seed}\n{transcript}");
    assert_eq!(
        piped.commits(),
        stepped.commits(),
        "seed {seed}\n{transcript}"
    );
    assert!(
        piped.is_clean() && !piped.file().contains("spec waiting"),
        "seed {seed}\n{transcript}"
    );
}

#[test]
fn any_replies_reach_the_end_and_give_one_file_through_both_drivers() {
    let seeds = std::env::var("SPEC_TEST_SEEDS").map_or(3, |count| count.parse().unwrap());
    (0..seeds).for_each(check);
}
