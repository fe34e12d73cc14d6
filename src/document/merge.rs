//! Documents that we write, and people then edit.

/// Whether a document carries our header.
pub fn is_generated(text: &str) -> bool {
    text.contains("<!-- spec v")
}

/// The `Topic: answer` items of a document that are not ours.
pub fn written_lines(text: &str) -> Vec<super::Decision> {
    let blocks = super::outline::parse("", text).unwrap_or_default();
    let items = blocks
        .iter()
        .flat_map(|block| &block.items)
        .filter(|item| item.comments.is_empty());
    items
        .map(super::read::decision)
        .filter(|line| !line.topic.is_empty() && !line.answer.is_empty())
        .collect()
}
