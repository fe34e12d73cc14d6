//! The files through which pre-commit and pip install `spec`.

#[test]
fn the_pre_commit_hook_installs_this_version() {
    let stub: toml::Table = include_str!("../../pyproject.toml").parse().unwrap();
    let pin = concat!(env!("CARGO_PKG_NAME"), "==", env!("CARGO_PKG_VERSION"));
    assert_eq!(stub["project"]["dependencies"][0].as_str(), Some(pin));
}
