import { readFileSync, writeFileSync } from 'node:fs';
import { Executor, Planner, Reporter } from 'mcp-uat';
import { expect, it } from 'vitest';
import { BIN, inProject, workspace } from '../support/cli.js';
import { open } from '../support/faulty.js';
import { msapp } from '../support/power-apps.js';
import { describeWith, programPath } from '../support/programs.js';
import { exampleApp } from '../support/recording.js';

const SPECIFIED = `start_recording stop_recording playback_recording capture_page_state generate_feature_file
  generate_step_definitions refactor_scenario generate_resilient_locator heal_locator validate_locator generate_test_data
  generate_boundary_values generate_html_report analyze_failures generate_executive_summary analyze_power_apps
  generate_power_apps_tests analyze_failure suggest_improvements`.split(/\s+/);

describeWith('chromium', 'our own planner and executor', () => {
  it('reach all 19 specified tools of our own toolkit, and find no failure', { timeout: 400_000 }, async () => {
    const { cwd, write } = workspace();
    const url = `${(await exampleApp()).url}/login`;
    write('results.json', readFileSync(inProject('test/fixtures/playwright.json'), 'utf8'));
    write(
      'login.feature',
      'Feature: Sign in\n  Scenario: It opens\n    Given I open "/"\n    Then I should see "Sign in"\n',
    );
    const actions = [
      { type: 'navigate', value: url },
      { type: 'assert', selector: 'h1', value: 'Sign in' },
    ];
    write('login.json', {
      format_version: 1,
      id: 'login',
      started_at: '2026-01-01T00:00:00Z',
      duration_ms: 1,
      actions,
    });
    write('state.json', { cookies: [], origins: [] });
    writeFileSync(`${cwd}/orders.msapp`, msapp());
    const env = { UAT_BROWSER_PATH: programPath('chromium') };
    const server = await open({ command: process.execPath, args: [BIN, 'toolkit', '--root', cwd], env });

    // Only what no schema can say: where the app and the files are.
    const values = {
      url,
      page_url: url,
      base_url: url,
      'analyze_power_apps.app_url': 'orders.msapp',
      'generate_step_definitions.feature_file': 'login.feature',
      'refactor_scenario.feature_file': 'login.feature',
      'suggest_improvements.test_file': 'login.feature',
      'generate_feature_file.source_data': 'login.json',
      test_results: 'results.json',
      storage_state: 'state.json',
    };
    const plan = await new Planner().plan(server, {
      allowWrites: true,
      include: SPECIFIED,
      exclude: ['ui_*', 'recording_to_*'],
      values,
      // No tool shows a recording while it is being made.
      contract: { resources: { recording: { create: { tool: 'start_recording', promises: { readable: false } } } } },
    });
    const report = await new Reporter().report(await new Executor().run(plan, server));
    const tested = report.coverage.tools.filter((tool) => tool.tested).map(({ name }) => name);
    expect(
      { verdict: report.verdict, missed: SPECIFIED.filter((name) => !tested.includes(name)) },
      await report.render('table'),
    ).toEqual({ verdict: 'PASS', missed: [] });
  });
});
