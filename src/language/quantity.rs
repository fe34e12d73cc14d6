//! A number with its unit, such as "14 days", and how it replaces another in a sentence.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::Words;

/// Whole words of digits, and whatever else has digits in it, so that `v2` and `1.5` are left alone.
static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"`[^`]*`|\w*[0-9](?:[.,]?\w)*").expect("a valid pattern"));

#[derive(Clone, Debug, PartialEq)]
pub struct Quantity {
    pub number: u64,
    /// The stems of the words after the number.
    unit: Vec<String>,
}

impl Quantity {
    /// The quantity of a text that has exactly one number.
    pub fn of(text: &str) -> Option<Self> {
        let mut numbers = NUMBER.find_iter(text).filter_map(|found| {
            let number = found.as_str().replace(',', "").parse().ok()?;
            Some((number, found.end()))
        });
        let (number, end) = numbers.next().filter(|_| numbers.next().is_none())?;
        let unit = Words::split(&text[end..]).words.into_iter();
        Some(Self {
            number,
            unit: unit.map(|word| word.stem).collect(),
        })
    }

    /// Whether it only puts another number in `other`'s place: "14 days" for "30 days, then gone".
    pub fn varies(&self, other: &Self) -> bool {
        other.unit.starts_with(&self.unit)
    }

    /// `text`, written for `old`, as it reads for this quantity. The numbers on either side of
    /// the old one move with it, since checks use them: "on day 29".
    pub fn replacing(&self, old: &Self, text: &str) -> String {
        let moved = |found: &Captures| {
            let digits = found[0].trim_end_matches(['s', 't', 'n', 'd', 'r', 'h']);
            let number = digits.replace(',', "").parse::<u64>().ok();
            let offset = number.and_then(|number| number.checked_signed_diff(old.number));
            let reach = i64::from(old.number > 2);
            let near = offset.filter(|offset| (-reach..=reach).contains(offset));
            match near.and_then(|offset| self.number.checked_add_signed(offset)) {
                Some(new) if digits.len() < found[0].len() => ordinal(new),
                Some(new) => new.to_string(),
                None => found[0].to_owned(),
            }
        };
        NUMBER.replace_all(text, moved).into_owned()
    }
}

fn ordinal(number: u64) -> String {
    let ending = match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    format!("{number}{ending}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typed_value_moves_the_numbers_beside_the_old_one() {
        let [old, new, other] = ["After 30 days", "14 days", "2 weeks"].map(Quantity::of);
        let (old, new) = (old.unwrap(), new.unwrap());
        assert!(new.varies(&old) && !other.unwrap().varies(&old));
        assert_eq!(
            new.replacing(
                &old,
                "Kept 30 days: there on day 29, a 404 on the 31st, `a30`."
            ),
            "Kept 14 days: there on day 13, a 404 on the 15th, `a30`."
        );
        assert_eq!(Quantity::of("5 tries in 10 minutes"), None);
    }
}
