# A `files` filter would skip a commit that only deletes a spec or only changes code, so the
# hooks always run. `verbose` shows warnings, which do not fail the hook.
- id: spec-check
  name: spec check
  description: Check the staged change against the specs. Builds spec with cargo.
  entry: spec check --staged
  language: rust
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0

- id: spec-check-wheel
  name: spec check
  description: Check the staged change against the specs. Installs spec from a wheel, without Rust.
  entry: spec check --staged
  language: python
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0

- id: spec-check-system
  name: spec check
  description: Check the staged change against the specs, with the spec that is on PATH.
  entry: spec check --staged
  language: system
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
