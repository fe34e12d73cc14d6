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
    /// The first of them as written, which is "day" after 1 and "days" after 30.
    first_word: String,
}

impl Quantity {
    /// The quantity of a text that has exactly one number.
    pub fn of(text: &str) -> Option<Self> {
        let mut numbers = NUMBER.find_iter(text).filter_map(|found| {
            let number = whole(found.as_str())?;
            Some((number, found.end()))
        });
        let (number, end) = numbers.next().filter(|_| numbers.next().is_none())?;
        let unit = Words::split(&text[end..]).words.into_iter();
        Some(Self {
            number,
            first_word: text[end..]
                .strip_prefix(' ')
                .unwrap_or_default()
                .chars()
                .take_while(|it| it.is_alphabetic())
                .collect(),
            unit: unit.map(|word| word.stem).collect(),
        })
    }

    /// Whether it only puts another number in `other`'s place: "14 days" for "30 days, then gone".
    pub fn varies(&self, other: &Self) -> bool {
        other.unit.starts_with(&self.unit)
    }

    /// `text`, written for `old`, as it reads for this quantity. The numbers on either side of
    /// the old one move with it, since checks use them: "on day 29". None if one of them cannot.
    pub fn replacing(&self, old: &Self, text: &str) -> Option<String> {
        let mut fits = true;
        let moved = |found: &Captures| {
            let digits = found[0].trim_end_matches(['s', 't', 'n', 'd', 'r', 'h']);
            let offset = whole(digits).and_then(|number| number.checked_signed_diff(old.number));
            let reach = i64::from(old.number > 2);
            let Some(offset) = offset.filter(|offset| (-reach..=reach).contains(offset)) else {
                return found[0].to_owned();
            };
            let new = self.number.saturating_add_signed(offset);
            fits &= new > 0 || offset == 0;
            match digits.len() < found[0].len() {
                true => ordinal(new),
                false => new.to_string(),
            }
        };
        let text = NUMBER.replace_all(text, moved);
        let with_unit = |it: &Self| format!("{} {}", self.number, it.first_word);
        fits.then(
            || match self.first_word.is_empty() || old.first_word.is_empty() {
                true => text.into_owned(),
                false => text.replace(&with_unit(old), &with_unit(self)),
            },
        )
    }
}

/// A comma only ever parts thousands here, so that "1,5" is not 15.
fn whole(digits: &str) -> Option<u64> {
    let is_grouped = digits.split(',').skip(1).all(|group| group.len() == 3);
    is_grouped.then(|| digits.replace(',', "").parse().ok())?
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
            )
            .unwrap(),
            "Kept 14 days: there on day 13, a 404 on the 15th, `a30`."
        );
        let one = Quantity::of("1 day").unwrap();
        assert_eq!(one.replacing(&old, "For 30 days.").unwrap(), "For 1 day.");
        assert_eq!(one.replacing(&old, "On day 29."), None);
        assert_eq!(Quantity::of("1,5 days"), None);
        assert_eq!(Quantity::of("1,500 days").unwrap().number, 1500);
        assert_eq!(Quantity::of("5 tries in 10 minutes"), None);
    }
}
