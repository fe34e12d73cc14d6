name: Specs

on:
  pull_request:
  # A pull request can use a cache made on the default branch, but not another pull request's.
  push:
    branches: [main]

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: spec-${{ github.ref }}
  cancel-in-progress: true

env:
  BASE: origin/${{ github.base_ref }}

jobs:
  cache:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    steps:
      - uses: OWNER/REPOSITORY@COMMIT

  spec:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          # The comparison starts where the branch left its base.
          fetch-depth: 0
          # The branch itself, not a trial merge, so that annotations land on the right lines.
          ref: ${{ github.event.pull_request.head.sha }}
          persist-credentials: false

      # Where spec's own repository is, and the full hash of a commit or the tag of a release.
      - uses: OWNER/REPOSITORY@COMMIT
        with:
          check: false

      - name: Describe what changed in the specs, and what the code shows of them
        run: |
          spec diff "$BASE" --format markdown > "$RUNNER_TEMP/specs.md"
          { spec check --base "$BASE" --json || true; } | jq -r '.implements[]?' > "$RUNNER_TEMP/implemented"
          while read -r name; do
            echo
            spec verify "./$name" --base "$BASE" --format markdown ||
              [ $? = 1 ] || echo "A spec could not be verified. The log says why."
          done < "$RUNNER_TEMP/implemented" >> "$RUNNER_TEMP/specs.md"
          cat "$RUNNER_TEMP/specs.md" >> "$GITHUB_STEP_SUMMARY"

      - name: Post it as one comment
        if: github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          issues="repos/$GITHUB_REPOSITORY/issues"
          body="$RUNNER_TEMP/comment.md"
          { echo '<!-- spec diff -->'; cat "$RUNNER_TEMP/specs.md"; } > "$body"
          if [ "$(wc -c < "$body")" -gt 65000 ]; then
            printf '<!-- spec diff -->\nThe report on the specs is too long for a comment. See the summary of this run.\n' > "$body"
          fi
          id=$(gh api --paginate "$issues/$NUMBER/comments" --jq '.[]
            | select(.user.type == "Bot" and (.body | startswith("<!-- spec diff -->")))
            | .id' | tail -n 1)
          if [ -n "$id" ]; then
            gh api --silent --method PATCH "$issues/comments/$id" --field "body=@$body"
          elif [ -s "$RUNNER_TEMP/implemented" ] || [ "$(spec diff "$BASE" --json | jq '.specs | length')" != 0 ]; then
            gh api --silent "$issues/$NUMBER/comments" --field "body=@$body"
          fi

      - name: Check the change against the specs
        if: ${{ !cancelled() }}
        run: spec check --base "$BASE" --format github

      - name: Verify the change against its decisions
        if: ${{ !cancelled() }}
        run: |
          failed=0
          while read -r name; do
            spec verify "./$name" --base "$BASE" --format github && continue
            kind=$({ spec verify "./$name" --base "$BASE" --json || true; } | jq -r .error.kind)
            # A spec that has only a goal so far is no failure.
            [ "$kind" = nothing-to-verify ] || failed=1
          done < "$RUNNER_TEMP/implemented"
          exit $failed
