//! `templates/` is embedded whole, so a new or changed file there must rebuild the binary.

fn main() {
    println!("cargo::rerun-if-changed=templates");
}
