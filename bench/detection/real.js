import { CORRECT_CASES, isAlarmOn } from './correct-cases.js';
import { failsSilently } from './history.js';
import { KNOWN_DEFECTS } from './known-defects.js';
import { brief, describeTest, printList, printTable, share, sum } from './print.js';
import { runReal } from './real-run.js';
import { REAL_SERVERS } from './real-servers.js';
import { choose, reasonOf } from './trial.js';

/** @import { Target } from './print.js' */
/** @import { Finding, RealRun, Step } from './real-run.js' */
/** @typedef {Map<string, RealRun>} Runs */

/** @param {import('./trial.js').Selection} selection @returns {Promise<Target[]>} */
export async function measureReal({ server, verbose }) {
  const names = choose(Object.keys(REAL_SERVERS), server);
  /** @type {Runs} */
  const runs = new Map();
  for (const [name, real] of Object.entries(REAL_SERVERS).filter(([name]) => names.includes(name))) {
    try {
      const lacking = real.lacks?.();
      if (lacking) console.log(`\nSKIPPED ${name}: it needs ${lacking}.`);
      else runs.set(name, await runReal(name, real, verbose));
    } catch (thrown) {
      console.log(`\nNOT MEASURED ${name}: ${reasonOf(thrown)}`);
    }
  }
  const targets = [
    { met: runs.size === names.length, text: `real servers measured: ${runs.size}/${names.length}, all` },
    reportHappyPaths(runs),
    reportDefects(runs, names),
    reportCorrectCases(runs, names),
  ];
  printList('Failures and errors that match no known defect', [...runs].flatMap(unexplained));
  return targets;
}

/** @param {Runs} runs @returns {Target} */
function reportHappyPaths(runs) {
  const rows = [...runs].map(([name, { plan, steps }]) => {
    const listed = plan.tool_inventory.map((tool) => tool.name);
    const offered = listed.filter((tool) => !REAL_SERVERS[name]?.exclude?.includes(tool));
    const allowed = offered.filter((tool) => !plan.untested?.some((entry) => entry.tool === tool && !entry.blocked));
    const working = steps
      .filter(({ test }) => test.mode === 'happy_path' && test.status === 'pass')
      .flatMap(({ calls }) => calls.filter((call) => call.ok && !failsSilently(call)));
    const passing = allowed.filter((tool) => working.some((call) => call.tool === tool));
    return { name, tests: steps.length, listed, offered, allowed, passing };
  });
  /** @param {typeof rows} some @param {'listed' | 'offered' | 'allowed' | 'passing'} field */
  const count = (some, field) => sum(some, (row) => row[field].length);
  /** @param {typeof rows} some */
  const cells = (some) => [
    sum(some, (row) => row.tests),
    count(some, 'listed'),
    share(count(some, 'passing'), count(some, 'allowed')),
    share(count(some, 'passing'), count(some, 'offered')),
  ];
  printTable('Real servers: tools with a passing happy path (full mode, disposable, no values given)', [
    ['server', 'tests', 'tools listed', 'of those it may call', 'of all not excluded'],
    ...rows.map((row) => [row.name, ...cells([row])]),
    ['total', ...cells(rows)],
  ]);
  /** @param {'offered' | 'allowed'} all @param {'allowed' | 'passing'} kept */
  const dropped = (all, kept) =>
    rows.flatMap((row) => {
      const tools = row[all].filter((tool) => !row[kept].includes(tool));
      return tools.length > 0 ? [`${row.name}: ${tools.join(', ')}`] : [];
    });
  printList('No passing happy path', dropped('allowed', 'passing'));
  printList('Left out by the planner as not allowed', dropped('offered', 'allowed'));
  const [passing, allowed] = [count(rows, 'passing'), count(rows, 'allowed')];
  return {
    met: allowed > 0 && passing >= 0.85 * allowed,
    text: `happy paths of the tools that it may call: ${share(passing, allowed)}, at least 85%`,
  };
}

/** @param {Runs} runs @param {string[]} names @returns {Target} */
function reportDefects(runs, names) {
  const rows = KNOWN_DEFECTS.filter(({ server }) => names.includes(server)).map(({ server, defect, shows }) => {
    const { findings = [], steps = [] } = runs.get(server) ?? {};
    return { server, defect, first: findings.find((finding) => finding.level !== 'error' && shows(finding, steps)) };
  });
  const reported = rows.filter((row) => row.first).length;
  printTable('Known defects (model-labelled)', [
    ['server', 'defect', 'reported as'],
    ...rows.map(({ server, defect, first }) => [server, defect, first ? tag(first) : '-']),
    ['total', '', `${reported}/${rows.length}`],
  ]);
  const wanted = Math.ceil(rows.length / 2);
  return { met: reported >= wanted, text: `known defects reported: ${reported}/${rows.length}, at least ${wanted}` };
}

/** @param {Runs} runs @param {string[]} names @returns {Target} */
function reportCorrectCases(runs, names) {
  const rows = CORRECT_CASES.filter(({ server }) => names.includes(server)).map((correct) => {
    const { steps = [], findings = [] } = runs.get(correct.server) ?? {};
    const exercised = steps.some(({ test, calls }) => calls.some((call) => correct.exercises(call, test)));
    const alarms = findings.filter((finding) => isAlarmOn(correct, finding));
    return { ...correct, exercised, raised: alarms };
  });
  const exercised = rows.filter((row) => row.exercised).length;
  const alarmed = rows.filter((row) => row.raised.length > 0).length;
  printTable('Correct behaviours that look like defects (model-labelled)', [
    ['server', 'behaviour', 'exercised', 'alarms'],
    ...rows.map((row) => [row.server, row.behaviour, row.exercised ? 'yes' : 'no', row.raised.length]),
    ['total', '', `${exercised}/${rows.length}`, sum(rows, (row) => row.raised.length)],
  ]);
  printList(
    'Alarms on correct behaviour',
    rows.flatMap(({ server, raised }) => raised.map((alarm) => `${server}: ${tag(alarm)}: ${brief(alarm.message)}`)),
  );
  return {
    met: alarmed === 0,
    text: `correct cases with an alarm: ${alarmed}/${rows.length} (${exercised} exercised), none`,
  };
}

/** @param {[string, RealRun]} entry */
function unexplained([name, { findings, steps }]) {
  return findings.flatMap((finding) => {
    const { level, test } = finding;
    if (level === 'warning' || !test || isKnown(name, finding, steps)) return [];
    return [`${name}: ${describeTest(test)}`];
  });
}

/** @param {string} name @param {Finding} finding @param {Step[]} steps */
function isKnown(name, finding, steps) {
  return (
    finding.level !== 'error' && KNOWN_DEFECTS.some(({ server, shows }) => server === name && shows(finding, steps))
  );
}

/** @param {Finding} finding */
const tag = ({ level, kind, test }) => `${level === 'fail' ? 'failure' : level} ${kind} ${test?.id ?? ''}`.trim();
