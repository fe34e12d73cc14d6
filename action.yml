name: spec
description: Install spec, and check a pull request against the repository's specs.

inputs:
  check:
    description: Whether to run `spec check` on a pull request. With `false`, spec is only put on PATH.
    default: "true"
  wheels:
    description: A folder or page of wheels to install from, in place of this action's own release.
    default: ""

runs:
  using: composite
  steps:
    # A release's tag has wheels. Any other revision is built, once, and cached.
    - id: install
      name: Install spec from a wheel
      shell: bash
      env:
        WHEELS: ${{ inputs.wheels }}
        SOURCE: ${{ github.action_repository }}
        REVISION: ${{ github.action_ref }}
        GH_TOKEN: ${{ github.token }}
      run: |
        echo "$RUNNER_TEMP/spec/bin" >> "$GITHUB_PATH"
        if [ -z "$WHEELS" ] && [[ $REVISION == v[0-9]* ]] &&
          gh release download "$REVISION" --repo "$SOURCE" --pattern '*.whl' --dir "$RUNNER_TEMP/spec-wheels" --clobber
        then
          WHEELS=$RUNNER_TEMP/spec-wheels
        fi
        if [ -n "$WHEELS" ]; then
          python3 -m pip install --quiet --disable-pip-version-check --no-index --find-links "$WHEELS" \
            --upgrade --target "$RUNNER_TEMP/spec" spec-interview
        else
          cd "$GITHUB_ACTION_PATH"
          sum=$(find src templates Cargo.* -type f | sort | xargs cat | git hash-object --stdin)
          echo "key=spec-$RUNNER_OS-$RUNNER_ARCH-$sum" >> "$GITHUB_OUTPUT"
        fi

    - id: cache
      if: steps.install.outputs.key
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/spec
        key: ${{ steps.install.outputs.key }}

    - name: Build spec
      if: steps.install.outputs.key && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      # Away from the checkout, whose toolchain file and cargo settings are not meant for this.
      working-directory: ${{ runner.temp }}
      run: cargo install --locked --path "$GITHUB_ACTION_PATH" --root spec

    # Saved at once, since a job that fails on a finding saves nothing at its end.
    - if: steps.install.outputs.key && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/spec
        key: ${{ steps.install.outputs.key }}

    - name: Check the change against the specs
      if: inputs.check == 'true' && github.base_ref
      shell: bash
      run: spec check --base "origin/$GITHUB_BASE_REF" --format github
