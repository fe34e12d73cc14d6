//! Files in the git directory that only save time, and can be deleted at any moment.

use std::fs;
use std::io::{self, Write};

use super::Repo;

impl Repo {
    /// What was last remembered under `name`, or nothing.
    pub fn recall(&self, name: &str) -> String {
        fs::read_to_string(self.git_dir().join("spec").join(name)).unwrap_or_default()
    }

    /// In one step, since a part would read as the whole.
    pub fn remember(&self, name: &str, text: &str) {
        let store = || -> io::Result<()> {
            let folder = self.git_dir().join("spec");
            fs::create_dir_all(&folder)?;
            let mut file = tempfile::NamedTempFile::new_in(&folder)?;
            file.write_all(text.as_bytes())?;
            file.persist(folder.join(name))?;
            Ok(())
        };
        // Without it the next run is only slower.
        let _ = store();
    }
}
