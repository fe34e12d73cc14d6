//! Writes the choice of a model into the user's own settings, and leaves the rest as it is.

use std::fs;
use std::path::Path;

use toml::de::DeTable;

use crate::encoding;
use crate::error::{Error, Result};

/// Sets `name` under `[model]`. A link to the file stays a link.
pub fn remember_model(path: &Path, name: &str) -> Result<()> {
    let shown = path.display().to_string();
    let (text, encoding) = encoding::read(&shown, path)?.unwrap_or_default();
    let text = with_model(&text, name)
        .ok_or_else(|| Error::new(format!("cannot add a line to {shown}")))?;
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    let written = folder.and_then(|()| fs::write(path, encoding.encode(&text)));
    written.map_err(|cause| Error::io("write", path, &cause))
}

/// None for a file that it cannot edit safely, such as one with `model` as an inline table.
fn with_model(text: &str, name: &str) -> Option<String> {
    let (value, end) = (toml::Value::from(name), encoding::line_end(text));
    let spans = DeTable::parse(text).ok()?.into_inner();
    let model = spans.get("model");
    let mut edited = text.to_owned();
    match (model, model.and_then(|it| it.get_ref().get("name"))) {
        (_, Some(old)) => edited.replace_range(old.span(), &value.to_string()),
        (Some(table), None) => {
            let rest = text.get(table.span().start..)?;
            let at = table.span().start + rest.find(['\r', '\n']).unwrap_or(rest.len());
            let is_header = rest.starts_with('[');
            let key = if is_header { "name" } else { "model.name" };
            edited.insert_str(at, &format!("{end}{key} = {value}"));
        }
        (None, None) => {
            let gap = if text.is_empty() { "" } else { end };
            edited += &format!("{gap}[model]{end}name = {value}{end}");
        }
    }
    let read: toml::Table = toml::from_str(&edited).ok()?;
    (read.get("model")?.get("name") == Some(&value)).then_some(edited)
}

#[cfg(test)]
mod tests {
    use super::with_model;

    #[test]
    fn the_rest_of_the_file_stays() {
        for (before, after) in [
            ("", "[model]\nname = \"none\"\n"),
            ("[git] # mine", "[git] # mine\n[model]\nname = \"none\"\n"),
            (
                "[model] # a\r\nurl = ''\r\n",
                "[model] # a\r\nname = \"none\"\r\nurl = ''\r\n",
            ),
            ("[model]\nname = '' # b\n", "[model]\nname = \"none\" # b\n"),
            (
                "model.url = ''\n[git]\n",
                "model.url = ''\nmodel.name = \"none\"\n[git]\n",
            ),
        ] {
            assert_eq!(with_model(before, "none").as_deref(), Some(after));
        }
        assert_eq!(with_model("model = { url = '' }\n", "none"), None);
    }
}
