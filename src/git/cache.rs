//! Files in the git directory that only save time, and can be deleted at any moment.

use std::fs;
use std::hash::BuildHasher;
use std::io::{self, Write};

use super::Repo;

impl Repo {
    /// What was last remembered under `name`, or nothing if that is lost or damaged.
    pub fn recall(&self, name: &str) -> String {
        let path = self.git_dir.join("spec").join(name);
        // Opening a named pipe would wait for a writer.
        let stored = path
            .is_file()
            .then(|| fs::read_to_string(path).ok())
            .flatten();
        match stored.as_ref().and_then(|stored| stored.split_once('\n')) {
            Some((sum, text)) if sum == checksum(text) => text.to_owned(),
            _ => String::new(),
        }
    }

    /// In one step, so that another run reads the old text or the new.
    pub fn remember(&self, name: &str, text: &str) {
        let store = || -> io::Result<()> {
            let folder = self.git_dir.join("spec");
            fs::create_dir_all(&folder)?;
            let mut file = tempfile::NamedTempFile::new_in(&folder)?;
            write!(file, "{}\n{text}", checksum(text))?;
            file.persist(folder.join(name))?;
            Ok(())
        };
        // Without it the next run is only slower.
        let _ = store();
    }
}

fn checksum(text: &str) -> String {
    format!("{:016x}", rustc_hash::FxBuildHasher.hash_one(text))
}
