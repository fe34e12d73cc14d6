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

#[test]
fn the_skill_is_installed_for_each_agent_and_an_edit_is_kept() {
    let (claude, codex) = (
        ".claude/skills/spec/SKILL.md",
        ".agents/skills/spec/SKILL.md",
    );
    let sandbox = Sandbox::repo();
    sandbox.spec(&["init", "--skill"]).expect(0).says(codex);
    let skill = sandbox.read(claude);
    assert_eq!(skill, sandbox.read(codex));
    let front =
        &yaml_rust2::YamlLoader::load_from_str(skill.split("---\n").nth(1).unwrap()).unwrap()[0];
    assert_eq!(front["name"].as_str(), Some("spec"));
    assert!(front["description"].as_str().unwrap().len() <= 1024);

    sandbox.write(claude, "ours\n");
    sandbox.write(codex, skill.replace('\n', "\r\n"));
    let again = sandbox.spec(&["init", "--skill"]).expect(0);
    again.says("left as it is").says("up to date");
    assert_eq!(sandbox.read(claude), "ours\n");
}
