//! `spec verify`: what a branch shows for each decision.

mod formats;
mod readers;
mod rules;

use serde_json::Value;

use crate::findings::progress;
use crate::sandbox::Sandbox;

const PROGRESS: &str = "specs/loans/.progress.md";
const TASKS: &str = "specs/loans/tasks.md";
const LOANS: &str = "shop/loans.py";
const CODE: &str = "LOAN_DAYS = 14\n\n\ndef renew(loan):\n    return sorted(loan.books)\n";

const DECIDED: &str = "\
- Loan period: 14 days
  - Places: `shop/loans.py`
- Where it shows: In the API as `due_date`, and not in the export
  - Places: `shop/api.py`
  - Not in: `shop/export.py`
- Order: By title

**Places:**

- `shop/loans.py`: holds the period
- `shop/api.py`: lists loans";

/// On the branch `loans`, with the spec on `main` and nothing built.
fn planned() -> Sandbox {
    let sandbox = Sandbox::repo();
    sandbox.write(LOANS, "def renew(loan):\n    return loan.books\n");
    sandbox.write("shop/api.py", "FIELDS = ['id']\n");
    sandbox.write("shop/export.py", "COLUMNS = ['id']\n");
    sandbox.write(PROGRESS, progress(DECIDED));
    sandbox.write(
        "specs/loans/requirements.md",
        "- **FR-1** When a loan is 14 days old, the system shall end it.\n  \
         - Decision: Loan period: 14 days\n- **FR-2** The system shall list books by title.\n",
    );
    sandbox.write(
        TASKS,
        "- [ ] 1.1 End old loans.\n  - _Requirements: FR-1_\n\
         - [ ] 1.2 Add the field to `shop/api.py`.\n- [ ] 1.3 Run `pytest tests/all.py`.\n",
    );
    sandbox.commit_all("Plan");
    sandbox.git(&["checkout", "-qb", "loans"]);
    sandbox
}

fn built() -> Sandbox {
    let sandbox = planned();
    sandbox.write(LOANS, CODE);
    sandbox.write("shop/api.py", "FIELDS = ['id', 'due_date']\n");
    sandbox.commit_all("Build");
    sandbox
}

fn tick_all(sandbox: &Sandbox) {
    sandbox.write(TASKS, sandbox.read(TASKS).replace("[ ]", "[x]"));
}

#[track_caller]
fn report(sandbox: &Sandbox, code: i32) -> Value {
    sandbox.spec(&["verify", "--json"]).expect(code).json()
}

#[track_caller]
fn item<'r>(report: &'r Value, id: &str) -> &'r Value {
    let mut items = report["items"].as_array().unwrap().iter();
    let found = items.find(|item| item["id"] == id);
    found.unwrap_or_else(|| panic!("no {id} in {report:#}"))
}

/// Each item as `id status`.
fn statuses(report: &Value) -> Vec<String> {
    let items = report["items"].as_array().unwrap().iter();
    let brief = |it: &Value| format!("{} {}", it["id"], it["status"]).replace('"', "");
    items.map(brief).collect()
}
