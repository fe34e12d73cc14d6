//! What kind of file a path is, for those who read a file's earlier versions too.

use super::layout::Role;
use super::{Codebase, secrets};

impl Codebase {
    /// Told from the path alone. A file that may hold secrets is opaque.
    pub fn file_role(&self, path: &str) -> Role {
        let file = self.tree.file(path);
        match secrets::is_secret_file(file.name()) {
            true => Role::Opaque,
            false => file.role,
        }
    }
}
