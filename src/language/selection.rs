//! Reads which items of a numbered list a reply picks: `1,3`, `2-4`, `all but 2`.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

/// Numbers and ranges, after an optional "all but", and before the end or the user's own words.
static PICKS: LazyLock<Regex> = LazyLock::new(|| {
    let range = r"[0-9]+(?: *(?:-|–|to) *[0-9]+)?";
    let numbers = format!(r"{range}(?:(?: *[,;&+] *| +)(?:and +)?{range})*");
    let pattern = format!(
        r"(?is)^(?:(?<but>(?:(?:all|everything),? +(?:but|except(?: for)?)|not) +)?(?<numbers>{numbers})(?:,? +(?:but not|except) +(?<less>{numbers}))?|(?<all>all|everything)(?: of them)?|none(?: of (?:them|these))?)(?:[ .!]*$|(?: *[,;.:+] +| +- +)(?<rest>.+)| +(?<linked>(?:and|plus|because|but) .+))"
    );
    Regex::new(&pattern).expect("a valid pattern")
});

static RANGE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)([0-9]+)(?: *(?:-|–|to) *([0-9]+))?").expect("a valid pattern")
});

#[derive(Clone, Debug, PartialEq)]
pub enum Selection {
    /// The items' positions from 0, in order, and the words that came after the numbers.
    Of(Vec<usize>, Option<String>),
    /// It has a number that no item has.
    OutOfRange,
}

/// None if a number is not from 1 to `count`.
fn positions(numbers: &str, count: usize) -> Option<BTreeSet<usize>> {
    let mut named = BTreeSet::new();
    for range in RANGE.captures_iter(numbers) {
        let end = |group| range.get(group)?.as_str().parse::<usize>().ok();
        let last = if range.get(2).is_some() { 2 } else { 1 };
        let ends = end(1).zip(end(last));
        let (from, to) = ends.filter(|&(from, to)| from >= 1 && from <= to && to <= count)?;
        named.extend(from - 1..to);
    }
    Some(named)
}

impl Selection {
    /// None for a reply that does not open with a selection. `count` is the number of items.
    pub fn read(typed: &str, count: usize) -> Option<Self> {
        let parts = PICKS.captures(typed.trim())?;
        let positions = |group| positions(parts.name(group).map_or("", |it| it.as_str()), count);
        let (Some(named), Some(less)) = (positions("numbers"), positions("less")) else {
            return Some(Self::OutOfRange);
        };
        let is_inverted = parts.name("but").or(parts.name("all")).is_some();
        let picked =
            (0..count).filter(|at| named.contains(at) != is_inverted && !less.contains(at));
        let rest = parts.name("rest").or(parts.name("linked"));
        let rest = rest.map(|rest| {
            rest.as_str()
                .trim()
                .trim_start_matches("because ")
                .to_owned()
        });
        Some(Self::Of(picked.collect(), rest))
    }

    /// What the words after the numbers add to the list, if they open as "and" does.
    pub fn addition(rest: &str) -> Option<&str> {
        let mut links = ["and also ", "and ", "plus ", "also "].iter();
        links.find_map(|link| rest.strip_prefix(link))
    }

    /// Whether words that are no selection still seem to name an item by its number.
    pub fn is_hinted_at(words: &str, count: usize) -> bool {
        let mut numbers = words.split([' ', ',']).filter_map(|it| it.parse().ok());
        numbers.any(|number: usize| (1..=count).contains(&number))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_ranges_and_exceptions_pick_items() {
        let of = |at: &[usize], rest: Option<&str>| {
            Some(Selection::Of(at.to_vec(), rest.map(str::to_owned)))
        };
        for (typed, read) in [
            ("1,3", of(&[0, 2], None)),
            ("3 and 1.", of(&[0, 2], None)),
            ("2-4", of(&[1, 2, 3], None)),
            ("All but 2", of(&[0, 2, 3], None)),
            ("all", of(&[0, 1, 2, 3], None)),
            ("none", of(&[], None)),
            (
                "1 2, and the page size",
                of(&[0, 1], Some("and the page size")),
            ),
            ("1-3 but not 2", of(&[0, 2], None)),
            ("not 2", of(&[0, 2, 3], None)),
            ("1 but only for staff", of(&[0], Some("but only for staff"))),
            ("5", Some(Selection::OutOfRange)),
            ("3-1", Some(Selection::OutOfRange)),
            ("1-99999999999999999999999", Some(Selection::OutOfRange)),
            ("2 days at most", None),
            ("all callers keep working", None),
        ] {
            assert_eq!(Selection::read(typed, 4), read, "{typed}");
        }
    }
}
