use crate::sandbox::Sandbox;

#[test]
fn init_writes_settings_once() {
    let sandbox = Sandbox::repo();
    sandbox.spec(&["init"]).expect(0).says("Wrote .specrc.toml");
    assert!(sandbox.read(".specrc.toml").contains("specs_dirs"));
    sandbox.write(".specrc.toml", "# ours\n");
    sandbox.spec(&["init"]).expect(0).says("exists already");
    assert_eq!(sandbox.read(".specrc.toml"), "# ours\n");
}
