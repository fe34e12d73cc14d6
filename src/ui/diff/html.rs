//! One page that needs nothing else. Its policy lets no script run and nothing load.

use super::markup::Line;
use super::{ATTENTION, Entry, concerns, others, page, summary, written_note};
use crate::review::diff::Diff;

const HEAD: &str = concat!(
    r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Spec changes</title>
<style>
"#,
    include_str!("page.css"),
    "</style>\n</head>\n"
);

pub fn html(diff: &Diff) -> String {
    let mut out = format!(
        "{HEAD}<body>\n<h1>Spec changes</h1>\n<p>{}</p>\n",
        escaped(&summary(diff))
    );
    out += &section("attention", ATTENTION, "", &concerns(diff));
    for spec in &diff.specs {
        let note = written_note(spec).map(|note| format!("<p>{}</p>\n", escaped(&note)));
        let page = page::html(spec)
            .map(|page| format!("<article>\n{page}{}</article>\n", note.unwrap_or_default()));
        out += &section("spec", &spec.name, &page.unwrap_or_default(), &others(spec));
    }
    out + "</body>\n</html>\n"
}

fn section(class: &str, title: &str, page: &str, entries: &[Entry]) -> String {
    if entries.is_empty() && page.is_empty() {
        return String::new();
    }
    let title = escaped(title);
    let size = if page.is_empty() {
        entries.len().to_string()
    } else {
        "new".to_owned()
    };
    let list: String = entries.iter().map(row).collect();
    format!(
        "<details class=\"{class}\" open>\n<summary><h2>{title}</h2> <small>{size}</small></summary>\n\
         {page}<ul>\n{list}</ul>\n</details>\n"
    )
}

fn row(entry: &Entry) -> String {
    let mut line = Line::default();
    line.tag("<header><span>")
        .text(&entry.label)
        .tag("</span> <b>")
        .runs(&entry.name)
        .tag("</b> <small>");
    match entry.change.concern {
        Some(_) => line.text(&entry.full_place()),
        None => line.text(&entry.change.place),
    };
    line.tag("</small></header>");
    if !entry.value.is_empty() {
        line.tag("<div dir=\"auto\">")
            .runs(&entry.value)
            .tag("</div>");
    }
    format!("<li class=\"{}\">{}</li>\n", entry.change.verb, line.html())
}

fn escaped(text: &str) -> String {
    Line::default().text(text).html()
}
