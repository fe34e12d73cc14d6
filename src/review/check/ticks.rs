//! Which tasks a branch has ticked, though it may also have renumbered, reworded or removed some.

use std::collections::{HashMap, HashSet, VecDeque};

use crate::review::item::{Item, Kind};
use crate::review::read::Spec;

/// Two texts with one id that share less than this are two tasks.
const MIN_LIKENESS: f64 = 0.6;

struct Task<'s> {
    path: &'s str,
    item: &'s Item,
    /// Without its box.
    text: String,
}

/// The file and line of each ticked task that was open or absent `before`.
pub fn newly_ticked(before: &Spec, now: &Spec) -> HashSet<(String, usize)> {
    let (mut old, mut new) = (tasks(before), tasks(now));
    let mut ticked = Vec::new();
    // Plans repeat both titles and numbers, so each old task stands for one new task at most.
    for (by_id, by_text) in [(true, true), (false, true), (true, false)] {
        let key = |task: &Task| {
            let id = by_id.then(|| task.item.name.clone());
            (id, by_text.then(|| task.text.clone()))
        };
        let mut waiting: HashMap<_, VecDeque<Task>> = HashMap::new();
        for task in old {
            waiting.entry(key(&task)).or_default().push_back(task);
        }
        for task in std::mem::take(&mut new) {
            let is_same = |it: &Task| strsim::sorensen_dice(&it.text, &task.text) >= MIN_LIKENESS;
            let fitting = waiting.get_mut(&key(&task));
            let fitting = fitting.filter(|it| by_text || it.front().is_some_and(is_same));
            match fitting.and_then(VecDeque::pop_front) {
                Some(earlier) if earlier.item.done => {}
                Some(_) => ticked.push(task),
                None => new.push(task),
            }
        }
        old = waiting.into_values().flatten().collect();
        old.sort_by_key(|task| (task.path, task.item.line));
    }
    let ticked = ticked.into_iter().chain(new).filter(|it| it.item.done);
    ticked
        .map(|task| (task.path.to_owned(), task.item.line))
        .collect()
}

fn tasks(spec: &Spec) -> Vec<Task<'_>> {
    let mut tasks = Vec::new();
    for document in &spec.documents {
        for item in document.items.iter().filter(|it| it.kind == Kind::Task) {
            let whole = item.text();
            let text = whole.trim_start_matches("[x]").trim_start_matches("[ ]");
            tasks.push(Task {
                path: &document.path,
                item,
                text: text.to_owned(),
            });
        }
    }
    tasks
}
