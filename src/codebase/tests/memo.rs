use std::time::{Duration, SystemTime};

use super::*;

#[test]
fn an_answer_is_reused_only_while_no_file_changes() {
    let (folder, codebase) = project(&[]);
    git2::Repository::init(folder.path()).unwrap();
    let past = SystemTime::now() - Duration::from_secs(60);
    let write = |name: &str, text: &str, time| {
        let path = folder.path().join(name);
        fs::write(&path, text).unwrap();
        let file = fs::File::options().write(true).open(path).unwrap();
        file.set_modified(time).unwrap();
    };
    let mut runs = 0;
    let mut ask = |lists: &str| {
        let answer = Memo::new(lists).answer(&codebase.tree, "question", || {
            runs += 1;
            Ok::<_, ()>(runs)
        });
        answer.unwrap()
    };
    write("a.py", "one", past);
    assert_eq!([ask(""), ask(""), ask("")], [1, 2, 2]);
    write("a.py", "other", past);
    assert_eq!([ask(""), ask("")], [3, 3]);
    write("b.py", "", past);
    assert_eq!([ask(""), ask("a team's probe")], [4, 5]);
    write("b.py", "", SystemTime::now() + Duration::from_secs(60));
    assert_eq!([ask(""), ask("")], [6, 7]);
}

#[test]
fn a_survey_survives_being_stored() {
    let query = Query {
        facts: true,
        goal: Some("Add a cart".to_owned()),
        limit: 5,
        searches: vec![vec!["cart".to_owned()]],
        ..Query::default()
    };
    let survey = survey(&[("cart.py", "class Cart:\n    pass\n")], &query);
    assert!(survey.related[0].is_source);
    let stored = serde_json::to_string(&survey).unwrap();
    assert_eq!(serde_json::from_str::<Survey>(&stored).unwrap(), survey);
}
