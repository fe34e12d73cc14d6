//! Text files as people save them: UTF-8 or UTF-16, with or without a byte order mark.

use std::fs;
use std::path::Path;

use crate::error::{Error, Result};

/// The largest spec, document, pack or configuration file that is read.
pub const MAX_FILE_BYTES: u64 = 4 << 20;

/// How a file's text was stored, so that it can be written back the same way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Encoding {
    unit: Unit,
    bom: bool,
    /// Whether lines end in a carriage return alone. Such a text is read as if they ended in LF.
    lone_cr: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Unit {
    #[default]
    Utf8,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    /// The encoding of `bytes`, and the bytes after the byte order mark.
    fn detect(bytes: &[u8]) -> (Self, &[u8]) {
        let (unit, bom, body) = match bytes {
            [0xEF, 0xBB, 0xBF, body @ ..] => (Unit::Utf8, true, body),
            [0xFF, 0xFE, body @ ..] => (Unit::Utf16Le, true, body),
            [0xFE, 0xFF, body @ ..] => (Unit::Utf16Be, true, body),
            [1..=127, 0, 1..=255, 0, ..] => (Unit::Utf16Le, false, bytes),
            [0, 1..=127, 0, 1..=255, ..] => (Unit::Utf16Be, false, bytes),
            _ => (Unit::Utf8, false, bytes),
        };
        (
            Self {
                unit,
                bom,
                lone_cr: false,
            },
            body,
        )
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let text = &text.replace('\n', if self.lone_cr { "\r" } else { "\n" });
        let bom = if self.bom { "\u{FEFF}" } else { "" };
        let units = || bom.encode_utf16().chain(text.encode_utf16());
        match self.unit {
            Unit::Utf8 => [bom, text].concat().into_bytes(),
            Unit::Utf16Le => units().flat_map(u16::to_le_bytes).collect(),
            Unit::Utf16Be => units().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

/// Whether `bytes` start as UTF-16 text does.
pub fn is_utf16(bytes: &[u8]) -> bool {
    Encoding::detect(bytes).0.unit != Unit::Utf8
}

/// The text of the file that messages call `name`. Nothing is guessed or replaced: encoding the
/// result gives `bytes` again.
pub fn decode(name: &str, bytes: &[u8]) -> Result<(String, Encoding)> {
    check_size(name, bytes.len() as u64)?;
    let (mut encoding, body) = Encoding::detect(bytes);
    let codec = match encoding.unit {
        Unit::Utf8 => encoding_rs::UTF_8,
        Unit::Utf16Le => encoding_rs::UTF_16LE,
        Unit::Utf16Be => encoding_rs::UTF_16BE,
    };
    let (mut text, damaged) = codec.decode_without_bom_handling(body);
    encoding.lone_cr = !text.contains('\n') && text.contains('\r');
    if encoding.lone_cr {
        text = text.replace('\r', "\n").into();
    }
    if damaged {
        let line = line_at(&text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
        let fault = format!("this line is not valid {}", codec.name());
        return Err(Error::at(name, line, fault).hint("Save the file as UTF-8."));
    }
    // Windows PowerShell's `>>` appends UTF-16 to any file, and those lines would read as nothing.
    if let Some(at) = text.find('\0') {
        let fault = "this line holds a NUL byte, as a binary file or a mix of encodings does";
        return Err(Error::at(name, line_at(&text, at), fault)
            .hint("Type the line again, and save the file as UTF-8."));
    }
    Ok((text.into_owned(), encoding))
}

/// Reads and decodes a file, or gives `None` where there is none.
pub fn read(name: &str, path: &Path) -> Result<Option<(String, Encoding)>> {
    use std::io::ErrorKind::{NotADirectory, NotFound};
    let failed = |cause| Error::io("read", Path::new(name), &cause);
    match fs::metadata(path) {
        Err(cause) if matches!(cause.kind(), NotFound | NotADirectory) => Ok(None),
        Err(cause) => Err(failed(cause)),
        // Opening a named pipe would wait for a writer.
        Ok(file) if !file.is_file() => {
            Err(Error::new(format!("{name} is not a regular file")).hint("Move it out of the way."))
        }
        Ok(file) => {
            check_size(name, file.len())?;
            decode(name, &fs::read(path).map_err(failed)?).map(Some)
        }
    }
}

pub fn check_size(name: &str, bytes: u64) -> Result<()> {
    if bytes <= MAX_FILE_BYTES {
        return Ok(());
    }
    Err(Error::new(format!(
        "{name} is larger than the limit of {} MiB",
        MAX_FILE_BYTES >> 20
    ))
    .hint("Move logs or pasted data out of it, into a file of their own."))
}

/// The line end that most lines of `text` have, which new lines should have too.
pub fn line_end(text: &str) -> &'static str {
    let is_crlf = text.matches("\r\n").count() * 2 > text.matches('\n').count();
    if is_crlf { "\r\n" } else { "\n" }
}

/// The line, counted from 1, that holds the byte at `offset`.
pub fn line_at(text: &str, offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.min(text.len())]).count() + 1
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn every_encoding_round_trips() {
        for unit in [Unit::Utf8, Unit::Utf16Le, Unit::Utf16Be] {
            for bom in [false, true] {
                let encoding = Encoding {
                    unit,
                    bom,
                    lone_cr: false,
                };
                let text = "# Größe 😀\r\n";
                assert_eq!(
                    decode("f", &encoding.encode(text)),
                    Ok((text.to_owned(), encoding))
                );
            }
        }
    }

    #[test]
    fn invalid_bytes_are_reported_with_their_line() {
        let error = decode("f", b"one\ncaf\xE9\n").unwrap_err();
        assert_eq!(error.message, "f:2: this line is not valid UTF-8");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_bytes_are_refused_or_written_back_unchanged(
            start in prop::sample::select(vec![&b""[..], b"\xEF\xBB\xBF", b"\xFF\xFE", b"\xFE\xFF", b"a\0b\0"]),
            rest in prop::collection::vec(prop_oneof![8 => 0..=32_u8, 1 => any::<u8>()], 0..12),
        ) {
            let bytes = [start, &rest].concat();
            if let Ok((text, encoding)) = decode("f", &bytes) {
                prop_assert_eq!(encoding.encode(&text), bytes);
            }
        }
    }
}
