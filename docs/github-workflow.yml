name: Specs

on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: spec-${{ github.event.pull_request.number }}
  cancel-in-progress: true

env:
  # Where to build spec from, and the full hash of the commit to build.
  SPEC_REPOSITORY: https://github.com/OWNER/REPOSITORY
  SPEC_COMMIT: COMMIT
  BASE: origin/${{ github.base_ref }}

jobs:
  spec:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          # The comparison starts where the branch left its base.
          fetch-depth: 0
          # The branch itself, not a trial merge, so that annotations land on the right lines.
          ref: ${{ github.event.pull_request.head.sha }}
          persist-credentials: false

      - id: cache
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/spec
          key: spec-${{ runner.os }}-${{ env.SPEC_COMMIT }}

      - name: Install spec
        if: steps.cache.outputs.cache-hit != 'true'
        # Away from the checkout, whose toolchain file and cargo settings are not meant for this.
        working-directory: ${{ runner.temp }}
        run: cargo install --locked --git "$SPEC_REPOSITORY" --rev "$SPEC_COMMIT" spec-interview

      - name: Describe what changed in the specs
        run: |
          spec diff "$BASE" --format markdown > "$RUNNER_TEMP/specs.md"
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
          id=$(gh api --paginate "$issues/$NUMBER/comments" --jq '.[]
            | select(.user.type == "Bot" and (.body | startswith("<!-- spec diff -->")))
            | .id' | tail -n 1)
          if [ -n "$id" ]; then
            gh api --silent --method PATCH "$issues/comments/$id" --field "body=@$body"
          elif [ "$(spec diff "$BASE" --json | jq '.specs | length')" != 0 ]; then
            gh api --silent "$issues/$NUMBER/comments" --field "body=@$body"
          fi

      - name: Check the change against the specs
        if: ${{ !cancelled() }}
        run: spec check --base "$BASE" --format github
