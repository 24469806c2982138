# Copy this to .github/workflows/uat.yml in your server's repository. It expects mcp-uat among your devDependencies,
# a plan in uat/plan.yaml, and `node server.js` to start the server.
name: Acceptance tests

on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: "17 3 * * *"

permissions: {}

jobs:
  # A pull request's code gets no token that can write, and its run says nothing about the issues of main.
  gate:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
    steps:
      - &checkout
        uses: actions/checkout@v5
        with:
          persist-credentials: false
      - &node
        uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: npm ci
      - name: Run the plan
        run: >
          npx --no -- mcp-uat run uat/plan.yaml --out uat-run --format junit --no-issues
          -- node server.js > junit.xml
      - &summary
        name: Write the step summary
        if: ${{ !cancelled() && hashFiles('uat-run/report.md') != '' }}
        run: cat uat-run/report.md >> "$GITHUB_STEP_SUMMARY"
      - &upload
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v5
        with:
          name: uat-run
          path: |
            uat-run
            junit.xml

  issues:
    if: github.event_name != 'pull_request' && github.ref == 'refs/heads/main'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    # Two runs at once could both file a new failure.
    concurrency: uat-issues
    permissions:
      contents: read
      issues: write
      # These two are for code scanning. A private repository needs GitHub Code Security, or else drop the last two steps.
      security-events: write
      actions: read
    steps:
      - *checkout
      - *node
      - run: npm ci
      - name: Run the plan, and file and close issues
        run: >
          npx --no -- mcp-uat run uat/plan.yaml --out uat-run --format junit --tracker github --close-fixed
          -- node server.js > junit.xml
        env:
          GITHUB_TOKEN: ${{ github.token }}
      - *summary
      - *upload
      # Exit code 1 is a FAIL. A run that could not tell is not uploaded, since it would close the alerts that it missed.
      - name: Write the findings as SARIF
        id: sarif
        if: ${{ !cancelled() && hashFiles('uat-run/results.json') != '' }}
        run: npx --no -- mcp-uat report uat-run -o uat.sarif || [ $? -eq 1 ]
      - if: ${{ !cancelled() && steps.sarif.outcome == 'success' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: uat.sarif
          category: mcp-uat
