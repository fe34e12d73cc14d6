//! Recognises the lines that declare a command-line flag.

/// The long flag that a line declares, without its dashes. `above` is what leads up to the line,
/// and `calls` are the functions that take a flag's bare name.
pub fn declared<'l>(code: &'l str, above: &str, calls: &[String]) -> Option<&'l str> {
    let (before, strings) = code.split_at(code.find(['"', '\''])?);
    // The call may have opened on one of the two lines above.
    let mut lines = above.lines().rev().take(2).filter(|_| before.is_empty());
    let call = lines
        .find(|it| it.trim_end().ends_with('('))
        .unwrap_or(before);
    let rest = if calls.iter().any(|it| call.contains(it)) {
        strings[1..].trim_start_matches('-')
    } else {
        let call = call.to_ascii_lowercase();
        let declares = ["option", "argument", "flag", ".on("]
            .iter()
            .any(|it| call.contains(it));
        let (short, rest) = strings.split_once("--").filter(|_| declares)?;
        Some(rest).filter(|_| short.len() <= 8)?
    };
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    let (name, after) = rest.split_at(rest.find(|c| !is_name(c))?);
    let is_whole = ["\"", "'", "=", "/", " <", " ["]
        .iter()
        .any(|it| after.starts_with(it));
    (is_whole && name.len() > 1 && name.starts_with(|c: char| c.is_ascii_lowercase()))
        .then_some(name)
}

/// The flag that attributes such as clap's `#[arg(long)]` make of a field.
pub fn derived(above: &str, field: &str) -> Option<String> {
    let marks = ["#[arg(", "#[clap(", "#[structopt("];
    let attribute = &above[marks.iter().find_map(|mark| above.find(mark))?..];
    let mut settings = attribute.split([',', '(', ')']).map(str::trim);
    let long = settings.find(|it| *it == "long" || it.starts_with("long = "))?;
    let name = long.split('"').nth(1).unwrap_or(field);
    Some(format!("--{}", name.replace('_', "-")))
}
