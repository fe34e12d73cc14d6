//! The files that a spec names, gathered from its places, decisions and approaches.

use crate::codebase::Role;
use crate::document::{Place, StageRecord};

/// A place, with the part that it plays for the example that the change follows.
pub(super) struct Site {
    pub place: Place,
    pub role: Option<Role>,
}

fn role(name: &str) -> Option<Role> {
    serde_json::from_value(name.into()).ok()
}

/// Each file once. A later stage's line wins, and a file that a decision leaves out is no place
/// unless another decision needs it.
pub(super) fn gather(records: &[&StageRecord]) -> Vec<Site> {
    let mut sites: Vec<Site> = Vec::new();
    for entry in records.iter().flat_map(|record| &record.places) {
        let Some(place) = Place::parse(&entry.text) else {
            continue;
        };
        let role = entry.meta.get("role").and_then(role);
        match sites.iter_mut().find(|site| site.place.path == place.path) {
            Some(site) => (site.place, site.role) = (place, role.or(site.role)),
            None => sites.push(Site { place, role }),
        }
    }
    let decisions = || records.iter().flat_map(|record| &record.decisions);
    let needed: Vec<_> = decisions().flat_map(|made| made.places()).collect();
    let mut left_out: Vec<_> = decisions().flat_map(|made| made.left_out()).collect();
    left_out.retain(|path| !needed.contains(path));

    let approaches = records.iter().filter_map(|record| record.approach.as_ref());
    let of_tasks = approaches.flat_map(|approach| approach.tasks());
    let of_tasks = of_tasks.map(|task| (task.files, task.text));
    let of_decisions = decisions().map(|made| (made.places(), made.to_string()));
    for (paths, why) in of_tasks.chain(of_decisions) {
        for path in paths {
            if sites.iter().all(|site| site.place.path != path) {
                let place = Place {
                    path,
                    why: why.clone(),
                    ..Place::default()
                };
                sites.push(Site { place, role: None });
            }
        }
    }
    sites
        .retain(|site| site.role == Some(Role::Definition) || !left_out.contains(&site.place.path));
    sites
}
