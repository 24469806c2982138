import { digest } from '../core/digest.js';
import { compact } from '../core/json.js';
import { VERSION } from '../core/version.js';
import { BY_HAND } from '../plan/derive.js';
import { testsIn } from '../plan/wiring.js';
import { CLIENT_WARNINGS } from '../results/analysis/clients.js';
import type { Driver } from './driver.js';
import type { Recorder } from './folder/recorder.js';
import type { Run } from './setup.js';

/** Emits the first events of a run: its start, or that it goes on. */
export function announceRun(run: Run, driver: Driver['name'], recorder: Recorder): void {
  const { plan, server, options, history, folder } = run;
  const { mode, execution_mode, generated_by } = plan.metadata;
  const server_name = generated_by === BY_HAND ? server.info.name : plan.metadata.server_name;
  const total_tests = testsIn(run).length;
  const isSubset = (options.only ?? options.resumeFrom) !== undefined && total_tests < testsIn(plan).length;
  const now = new Date().toISOString();
  if (folder?.journal) {
    recorder.emit({ type: 'run:resume', server_name, total_tests, finished_tests: history.finished.size });
    if (server.info.transport === 'stdio') {
      const reason = 'The run was resumed, so the server lost whatever it held in memory.';
      recorder.emit({ type: 'server:restart', restart: compact({ at: now, after_test: history.lastTest, reason }) });
    }
  } else {
    const metadata = compact({
      plan_file: run.planFile ?? '(in memory)',
      server_name,
      mode,
      started_at: now,
      execution_mode: options.executionMode ?? execution_mode,
      executed_by: `mcp-uat ${VERSION}`,
      resumed_from: options.resumeFrom,
      plan_tests: isSubset ? testsIn(plan).length : undefined,
      run_id: run.id,
      scope: options.scope,
      plan_digest: digest(plan.phases),
      server: server.info,
      driver,
      dry_run: options.dryRun || undefined,
    });
    recorder.emit({ type: 'run:start', metadata, total_tests, untested: plan.untested ?? [] });
  }
  // What planning left may be long gone, or on another server. The run that follows it lists what is there.
  // It also holds the tools that the server has now to the limits of the clients.
  const lasting = (plan.warnings ?? []).filter(
    ({ code }) => code !== 'left_by_planner' && !CLIENT_WARNINGS.includes(code),
  );
  for (const warning of [...lasting, ...(folder?.warnings ?? [])]) recorder.warn(warning);
}
