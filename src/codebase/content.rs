//! Reads of a file only as much as is asked for.

use std::fs;
use std::io::Read;
use std::path::PathBuf;

use super::layout::Role;
use crate::encoding;

/// Imports and banners are looked for within this many bytes.
pub const HEAD_BYTES: usize = 8 << 10;

/// No file is read further than this.
pub const MAX_BYTES: usize = 1 << 20;

/// One file's text, read on demand into a buffer that the next file uses again. A file that is
/// binary or cannot be read has no text.
#[derive(Default)]
pub struct Content {
    state: State,
    bytes: Vec<u8>,
    /// How many bytes of `bytes` are this file's. The rest spares clearing the buffer.
    filled: usize,
    /// Why the file could not be read.
    pub failure: Option<std::io::ErrorKind>,
}

#[derive(Default)]
enum State {
    Unopened(PathBuf),
    Open(fs::File),
    #[default]
    Ended,
}

impl Content {
    pub fn of(bytes: &[u8]) -> Self {
        let mut content = Self {
            bytes: bytes.to_vec(),
            filled: bytes.len(),
            ..Self::default()
        };
        if memchr::memchr(0, bytes).is_some() {
            // There is no file left to read, so this cannot fail.
            let _ = content.transcode();
        }
        content
    }

    pub fn open(&mut self, path: PathBuf, role: Role) {
        self.filled = 0;
        self.failure = None;
        self.state = match role {
            Role::Opaque => State::Ended,
            _ => State::Unopened(path),
        };
    }

    pub fn head(&mut self) -> &[u8] {
        self.first(HEAD_BYTES)
    }

    /// The first `limit` bytes, as UTF-8 if the file is UTF-16.
    pub fn first(&mut self, limit: usize) -> &[u8] {
        if let Err(cause) = self.advance(limit) {
            self.failure = Some(cause.kind());
            self.state = State::Ended;
            self.filled = 0;
        }
        let text = &self.bytes[..self.filled.min(limit)];
        text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(text)
    }

    fn advance(&mut self, limit: usize) -> std::io::Result<()> {
        if let State::Unopened(path) = &self.state {
            self.state = State::Open(fs::File::open(path)?);
            self.fill(HEAD_BYTES)?;
            if memchr::memchr(0, &self.bytes[..self.filled]).is_some() {
                return self.transcode();
            }
        }
        self.fill(limit)
    }

    fn fill(&mut self, limit: usize) -> std::io::Result<()> {
        while let State::Open(file) = &mut self.state
            && self.filled < limit
        {
            if self.filled == self.bytes.len() {
                self.bytes.resize((self.filled * 2).max(HEAD_BYTES), 0);
            }
            let end = limit.min(self.bytes.len());
            match file.read(&mut self.bytes[self.filled..end])? {
                0 => self.state = State::Ended,
                count => self.filled += count,
            }
        }
        Ok(())
    }

    /// A file with zero bytes is UTF-16, or else binary.
    fn transcode(&mut self) -> std::io::Result<()> {
        let mut text = String::new();
        if encoding::is_utf16(&self.bytes[..self.filled]) {
            self.fill(MAX_BYTES)?;
            if let Ok((decoded, _)) = encoding::decode("", &self.bytes[..self.filled]) {
                text = decoded;
            }
        }
        self.state = State::Ended;
        self.filled = if text.contains('\0') { 0 } else { text.len() };
        self.bytes = text.into_bytes();
        Ok(())
    }
}
