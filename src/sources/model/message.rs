//! The text of a request: titled sections, filtered for secrets and shortened until they fit.
//!
//! Everything that leaves the machine is a [`Reading`], or has passed [`Message::add`].

use super::look::Reading;
use crate::codebase::redact;

const CUT: &str = " [cut for room]";

/// The room for each unit of weight, below which too little is left to plan from.
const MIN_SHARE: usize = 8;

/// How much of the room a block keeps, beside the others, when not everything fits.
#[derive(Clone, Copy)]
pub enum Weight {
    Advice = 1,
    Useful = 4,
    Vital = 12,
}

#[derive(Clone)]
struct Section {
    title: &'static str,
    weight: Weight,
    blocks: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Message {
    sections: Vec<Section>,
    /// The last line, which is never cut.
    budget: String,
}

impl Message {
    /// Filters before anything is cut, since half of a secret is no longer known for one.
    pub fn add(
        &mut self,
        title: &'static str,
        weight: Weight,
        blocks: impl IntoIterator<Item = String>,
    ) {
        let blocks = blocks
            .into_iter()
            .map(|it| redact(it.trim_end()).into_owned());
        let blocks = blocks.filter(|it| !it.is_empty()).collect();
        self.sections.push(Section {
            title,
            weight,
            blocks,
        });
    }

    pub fn close(&mut self, budget: String) {
        self.budget = budget;
    }

    /// The text in at most `bytes`. The oldest readings go first, and then the longest blocks are cut.
    pub fn within(mut self, bytes: usize, readings: &[Reading]) -> Option<String> {
        let mut size = self.text(usize::MAX).len();
        size += readings.iter().map(|it| it.text.len() + 1).sum::<usize>();
        let mut gone = Vec::new();
        for reading in readings.iter().take_while(|it| !it.is_fresh) {
            if size > bytes {
                gone.push(reading.look.title());
                size = size.saturating_sub(reading.text.len());
            }
        }
        self.sections.push(Section {
            title: "What you read",
            weight: Weight::Useful,
            blocks: readings[gone.len()..]
                .iter()
                .map(|it| it.text.clone())
                .collect(),
        });
        self.add(
            "Read earlier, and no longer shown",
            Weight::Advice,
            [gone.join("\n")],
        );
        let shares: Vec<_> = (MIN_SHARE..=bytes.min(1 << 20)).collect();
        let fitting = shares.partition_point(|&share| self.text(share).len() <= bytes);
        let text = self.text(*shares[..fitting].last()?);
        (text.len() <= bytes).then_some(text)
    }

    fn text(&self, share: usize) -> String {
        let mut text = String::new();
        for section in self.sections.iter().filter(|it| !it.blocks.is_empty()) {
            text += &format!("## {}\n", section.title);
            for block in &section.blocks {
                text += &shortened(block, share.saturating_mul(section.weight as usize));
                text.push('\n');
            }
            text.push('\n');
        }
        text + "## Budget\n" + &self.budget
    }
}

fn shortened(block: &str, bytes: usize) -> String {
    match block.len() <= bytes.saturating_add(CUT.len()) {
        true => block.to_owned(),
        false => format!("{}{CUT}", &block[..block.floor_char_boundary(bytes)]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn advice_is_cut_before_what_is_vital() {
        let mut message = Message::default();
        message.add("Goal", Weight::Vital, ["é".repeat(150)]);
        message.add("Checklist", Weight::Advice, ["ü".repeat(5000)]);
        let text = message.clone().within(500, &[]).unwrap();
        assert!((490..=500).contains(&text.len()), "{text}");
        assert!(text.contains(&"é".repeat(150)) && text.contains(CUT));
        assert_eq!(message.within(100, &[]), None);
    }
}
