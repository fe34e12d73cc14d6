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

const SETTINGS: [&str; 4] = [
    ".mcp.json",
    ".cursor/mcp.json",
    ".vscode/mcp.json",
    ".codex/config.toml",
];

#[test]
fn the_server_is_registered_for_each_agent_once() {
    let sandbox = Sandbox::repo();
    sandbox.spec(&["init", "--agents"]).expect(0).says("SKILL");
    let first = SETTINGS.map(|path| sandbox.read(path));
    let server = serde_json::json!({"type": "stdio", "command": "spec", "args": ["mcp"]});
    for (text, key) in first.iter().zip(["mcpServers", "mcpServers", "servers"]) {
        let settings: serde_json::Value = serde_json::from_str(text).unwrap();
        assert_eq!(settings, serde_json::json!({key: {"spec": server}}));
    }
    let codex: toml::Table = first[3].parse().unwrap();
    assert_eq!(codex["mcp_servers"]["spec"]["args"][0], "mcp".into());
    sandbox.spec(&["init", "--agents"]).expect(0);
    assert_eq!(SETTINGS.map(|path| sandbox.read(path)), first);
}

#[test]
fn registering_keeps_every_byte_of_the_settings() {
    let before = [
        r#"{"x": {"mcpServers": {}}, "mcpServers": {"db": {"url": "http://localhost/*"}}}"#,
        "{\r\n\t\"other\": [1, 2]\r\n}",
        "// Ours\n{\n    \"servers\": { /* none yet */\n    },\n}\n",
        "# Ours\nmodel = 'x'\n\n[mcp_servers.db]\ncommand = 'db' # local",
    ];
    let sandbox = Sandbox::repo();
    for (path, text) in SETTINGS.iter().zip(before) {
        sandbox.write(path, text);
    }
    sandbox.spec(&["init", "--agents"]).expect(0);
    for (path, old) in SETTINGS.iter().zip(before) {
        let new = sandbox.read(path);
        let same = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b);
        assert!(new.ends_with(&old[same.count()..]), "{new}");
    }
    assert!(!sandbox.read(SETTINGS[1]).replace("\r\n", "").contains('\n'));
    let again = sandbox.spec(&["init", "--agents"]).expect(0);
    assert_eq!(again.stdout.matches("has the server already").count(), 4);
}

#[test]
fn settings_that_cannot_take_the_server_are_left_and_the_others_set_up() {
    let broken = [
        (".mcp.json", "{\"mcpServers\": {"),
        (".cursor/mcp.json", "{\"mcpServers\": []}"),
        (".codex/config.toml", "mcp_servers = { db = {} }\n"),
    ];
    let sandbox = Sandbox::repo();
    for (path, text) in broken {
        sandbox.write(path, text);
    }
    let output = sandbox.spec(&["init", "--agents"]).expect(2);
    for (path, text) in broken {
        assert!(output.stderr.contains(path));
        assert_eq!(sandbox.read(path), text);
    }
    assert!(sandbox.read(".vscode/mcp.json").contains("\"spec\""));
}

#[test]
fn an_earlier_versions_skill_is_replaced() {
    let (sandbox, path) = (Sandbox::repo(), ".claude/skills/spec/SKILL.md");
    sandbox.write(path, include_str!("../../fixtures/released-skill.md"));
    sandbox.spec(&["init", "--skill"]).expect(0).says("Updated");
    assert!(sandbox.read(path).contains("--plan"));
}
