// The one table of options. It gives the flags, their types, the settings file, its schema and the page of options.
import { TRACKER_NAMES } from '../../issues/trackers/trackers.js';
import { REVISIONS } from '../../mcp/protocol/revisions.js';
import { EXECUTION_MODES } from '../../plan/types.js';
import { REPORT_FORMATS } from '../../report/renderers.js';
import { REPORT_TEMPLATES } from '../../report/rendering.js';

export interface OptionEntry {
  /** The heading that it has in the help. */
  title: string;
  help?: string;
  /** The help of its `--no-` flag, where that is the one that people use. */
  off?: string;
  /** The help in the commands where it means something else. */
  helpIn?: Readonly<Record<string, string>>;
  /** What follows the flag. A switch has nothing. */
  value?: `<${string}>` | `[${string}]`;
  /** The kind of that value, if it is not text. A list and pairs can be repeated, and pairs are a mapping in the file. */
  kind?: 'list' | 'pairs' | 'json-pairs' | 'amount' | 'percentage' | { from: number } | readonly string[];
  short?: string;
  /** Its key in the settings file, where that is not its name. */
  key?: string;
  /** It means another thing for another command, so the settings file has it only under a command's name. */
  isLocal?: true;
}

function titled<const Entries extends Record<string, Omit<OptionEntry, 'title'>>>(title: string, entries: Entries) {
  const all = Object.entries(entries).map(([name, entry]) => [name, { ...entry, title }]);
  return Object.fromEntries(all) as { [Name in keyof Entries]: Entries[Name] & { title: string } };
}

// biome-ignore format: a table, with an option to a line
export const OPTIONS = {
  ...titled('The server', {
    env: { value: '<K=V>', kind: 'pairs', help: "a variable for the server's environment; K alone passes on yours" },
    url: { value: '<url>', help: 'reach the server over HTTP, at this address' },
    openapi: { value: '<file>', help: 'test the HTTP API at --url from this document, a file or a URL' },
    header: { value: '<header>', kind: 'pairs', key: 'headers', help: 'an HTTP header, as "Name: value"' },
    config: { value: '<file>', help: 'take the server from .mcp.json or a file like it' },
    server: { value: '<name>', kind: 'list', help: 'which server of --config; test and run take all by default' },
    timeout: { value: '<ms>', kind: { from: 1 }, help: 'the milliseconds to wait for each reply (default: 30000)' },
    revision: { value: '<date>', kind: REVISIONS, help: 'the revision of MCP to speak' },
    concurrency: { value: '<number>', kind: { from: 1 }, help: 'how many servers of --config to test at once (default: 4)' },
    deadline: { value: '<ms>', kind: { from: 1 }, help: 'how long each of them may take (default: 1800000)' },
  }),
  ...titled('OAuth', {
    clientId: { value: '<id>', help: 'an OAuth client (secret: UAT_CLIENT_SECRET; key: UAT_CLIENT_KEY)' },
    oauthIssuer: { value: '<url>', help: "the only authorisation server that may get the client's secret" },
    oauthScope: { value: '<scopes>', help: 'scopes to ask for, besides those that the server names' },
    callbackPort: { value: '<port>', kind: { from: 1 }, help: 'where the browser comes back to (default: a free port)' },
    browser: { off: "only print the page's address" },
  }),
  ...titled('Permissions', {
    acceptReads: { value: '<tools>', kind: 'list', help: 'these tools only read; it is saved in the contract' },
    allowWrites: { help: 'also create records, and change and delete those', helpIn: { run: 'make the records that tests are "given", and delete those' } },
    include: { value: '<tool>', kind: 'list', help: 'call this tool, whatever it does' },
    disposable: { help: "the server's data may be lost, so any tool may be called" },
    exclude: { value: '<tool>', kind: 'list', help: 'no generated test and no model calls this tool; * is a wildcard' },
    contract: { value: '<file>', help: "what you say about the server's tools (default: uat.contract.yaml)" },
  }),
  ...titled('Planning', {
    executionMode: { value: '<mode>', kind: EXECUTION_MODES, help: 'how much to test; standard by default', helpIn: { run: 'leave out the tests of higher modes' } },
    value: { value: '<PARAMETER=VALUE>', kind: 'json-pairs', key: 'values', help: 'a value that cannot be guessed; also TOOL.PARAMETER=VALUE' },
    seed: { value: '<number>', kind: { from: 0 }, help: 'the same seed gives the same tests' },
    explore: { off: 'plan from the tool list alone, calling no tool' },
    maxCalls: { value: '<number>', kind: { from: 0 }, help: 'the most calls to make while exploring' },
    update: { value: '[file]', isLocal: true, help: "renew this plan's tests of new and changed tools, keeping your own" },
    saveContract: { help: 'also write the drafted contract to its file, keeping your edits' },
    fromRecording: { value: '<file>', isLocal: true, help: "write a UI plan from the toolkit's recording, with no server" },
  }),
  ...titled('Running', {
    only: { value: '<id>', kind: 'list', help: 'run just this test, phase or finding, with its set-up and cleanup' },
    resumeFrom: { value: '<phase>', help: 'start at this phase, such as P03' },
    resume: { help: 'go on with the run that stopped in --out' },
    watch: { help: 'start the server and run again on each change, what failed first' },
    replay: { off: 'do not try failures again and shrink them, which takes up to a minute' },
    dryRun: { help: 'show what would be sent, and call no tool', helpIn: { 'issues sync': 'list what is waiting, and send nothing' } },
  }),
  ...titled('Output', {
    out: { value: '<dir>', help: 'where to write results and reports (default: a new folder in .uat)', helpIn: { 'issues sync': "the run's --out folder, in place of [dir] (default: .uat)" } },
    output: { value: '<file>', short: 'o', isLocal: true, help: 'where to save the report (default: stdout)', helpIn: { plan: 'where to save the plan, .yaml or .json (default: stdout)' } },
    format: { value: '<format>', kind: REPORT_FORMATS, help: 'the report to print; table by default', helpIn: { report: 'by default the ending of --output decides, else table' } },
    save: { value: '<file>', isLocal: true, help: 'add the call to this short plan, with criteria to edit' },
  }),
  ...titled('Variables', {
    var: { value: '<NAME=VALUE>', kind: 'json-pairs', key: 'variables', help: 'a value for ${NAME}; JSON keeps its type' },
    secret: { value: '<NAME>', kind: 'list', key: 'secrets', help: 'a variable read from the environment and shown nowhere' },
  }),
  ...titled('Claude', {
    claude: { help: 'use Claude (needs ANTHROPIC_API_KEY)' },
    model: { value: '<id>', help: 'use Claude, with this model' },
    budget: { value: '<dollars>', kind: 'amount', help: 'stop asking Claude once this much is spent' },
    charter: { value: '<text>', kind: 'list', help: 'what Claude is to explore; by default the requirements, or each resource' },
    driver: { value: '<driver>', kind: ['claude', 'direct'], help: "who makes every call; by default Claude makes those of a person's tests" },
  }),
  ...titled('Issues', {
    tracker: { value: '<tracker>', kind: TRACKER_NAMES, help: 'where to file issues (token: GITHUB_TOKEN, GITEA_TOKEN)' },
    repo: { value: '<OWNER/NAME>', help: 'the repository on GitHub or Gitea' },
    trackerUrl: { value: '<url>', help: 'the address of Gitea, or of GitHub Enterprise' },
    maxNewIssues: { value: '<number>', kind: { from: 0 }, help: 'the rest share a summary issue (default: 10, no cap if local)' },
    closeFixed: { help: 'close a remote issue when its tests pass' },
    scope: { value: '<name>', help: 'keep these issues apart from others, as for staging' },
    issues: { off: 'file none; the results keep the drafts' },
    all: { isLocal: true, help: 'file every open local issue, also one not meant for this tracker' },
  }),
  ...titled('Report', {
    verbose: { help: 'print each test, the phases and the coverage matrix too' },
    template: { value: '<template>', kind: REPORT_TEMPLATES, help: 'how much the reports show' },
    compare: { value: '<results>', help: 'an earlier run, to show new and fixed findings, and changed tools' },
    history: { value: '<dir>', help: 'a folder of earlier runs, to show trends and flaky tests' },
    merge: { isLocal: true, help: 'merge all the runs in a folder, in place of taking the newest' },
    minCoverage: { value: '<percent>', kind: 'percentage', help: 'no PASS unless this share of the tools is tested' },
    requirements: { value: '<file>', kind: 'list', help: 'report on each requirement in it; Claude also plans from it', helpIn: { plan: 'a README, stories or criteria for Claude to plan from' } },
    requireCovered: { help: 'no PASS while a requirement is untested' },
    clients: { value: '<names>', kind: 'list', help: 'no PASS if these clients refuse or cut something, such as vscode,cursor' },
    knownFailures: { value: '<file>', help: 'failures that do not change the verdict' },
  }),
  ...titled('Serving', {
    root: { value: '<dir>', help: 'read and write files only under this folder (default: the current one)' },
    browserPath: { value: '<file>', help: 'the Chromium or Chrome to use (or set UAT_BROWSER_PATH)' },
    idleTimeout: { value: '<ms>', kind: { from: 1 }, help: 'close a browser that is not used for this long (default: 300000)' },
  }),
  ...titled('Settings', {
    settings: { value: '<file>', help: 'read options from this file (default: uat.config.yaml)', off: 'read no settings file' },
  }),
} satisfies Record<string, OptionEntry>;

export type OptionName = keyof typeof OPTIONS;

type ValueOf<Entry> = Entry extends { kind: 'list' | 'pairs' | 'json-pairs' }
  ? string[]
  : Entry extends { kind: readonly (infer Choice)[] }
    ? Choice
    : Entry extends { kind: unknown }
      ? number
      : Entry extends { value: `<${string}>` }
        ? string | (Entry extends { off: string } ? false : never)
        : boolean | (Entry extends { value: string } ? string : never);

/** Every flag of every command, as parsed. */
export type Flags = { -readonly [Name in OptionName]?: ValueOf<(typeof OPTIONS)[Name]> };

/** `dryRun` as `dry-run` or `dry_run`. */
export const spelled = (name: OptionName, joint: '-' | '_') =>
  name.replace(/[A-Z]/g, (letter) => joint + letter.toLowerCase());

export const isRepeated = ({ kind }: OptionEntry) => kind === 'list' || kind === 'pairs' || kind === 'json-pairs';

/** The option as a command has it. */
export function optionIn(command: string, name: OptionName): OptionEntry {
  const entry: OptionEntry = OPTIONS[name];
  return { ...entry, help: entry.helpIn?.[command] ?? entry.help };
}
