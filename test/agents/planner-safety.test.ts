import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Planner } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { inProject } from '../support/cli.js';
import {
  accepting,
  leftOut,
  planCanned,
  READ_ONLY,
  runPlan,
  startNode,
  startPlanted,
  TEXT,
  takes,
  testsOf,
  toolsIn,
} from '../support/planning.js';
import { tempFolder } from '../support/plans.js';

const says = (description: string, properties = {}) => takes(properties, { description });
const QUICK = { executionMode: 'quick' } as const;

describe('without allowWrites', () => {
  const WRITERS = {
    create_note: takes({ title: TEXT }),
    updateNote: takes({ id: TEXT, title: TEXT }),
    'note.delete': takes({ id: TEXT }),
    delete_tag: takes({ id: TEXT }, READ_ONLY),
    save_draft: takes({ text: TEXT }, READ_ONLY),
    get_or_create_user: takes({ name: TEXT }),
    findOrCreateTeam: takes({ name: TEXT }, READ_ONLY),
    get_inbox: says('Returns the unread items and marks them as read.'),
    get_next_job: says('Removes the next job from the queue.'),
    get_ticket_number: { annotations: { readOnlyHint: false } },
    list_expired: { annotations: { destructiveHint: true } },
    frobnicate: says(''),
  };

  it.each([true, false])('calls and plans only the tools that read (explore: %s)', async (explore) => {
    const readers = { list_colours: {}, getStatus: {}, uptime: READ_ONLY };
    const { plan, called } = await planCanned(
      { ...WRITERS, ...readers, list_sizes: {} },
      { ...accepting(['list_colours', 'getStatus']), executionMode: 'full', explore },
    );
    expect(called).toEqual(explore ? Object.keys(readers).sort() : []);
    expect(toolsIn(plan)).toEqual(Object.keys(readers).sort());
    expect(leftOut(plan, 'create_note')).toEqual({ tool: 'create_note', reason: 'it writes', fix: '--allow-writes' });
    expect(leftOut(plan, 'list_sizes')?.fix).toBe('--accept-reads list_sizes');
    for (const tool of Object.keys(WRITERS)) {
      expect(leftOut(plan, tool)).toEqual({ tool, reason: expect.any(String), fix: expect.stringMatching(/^--/) });
    }
  });

  it('leaves out a tool with several actions, when one of them writes', async () => {
    const action = { type: 'string', enum: ['create', 'list', 'delete'] };
    const { plan, server, calls } = await planCanned({ notes: takes({ action }) }, { executionMode: 'full' });
    await runPlan(plan, server);
    expect(calls()).toEqual([]);
    expect(leftOut(plan, 'notes')?.fix).toBe('--allow-writes');
  });
});

describe('tools that need to be included by name', () => {
  const HAZARDS = {
    'it runs code': {
      run_command: takes({ command: TEXT }),
      executeScript: takes({ source: TEXT }),
      'shell.exec': takes({ line: TEXT }),
      'browser-evaluate': takes({ expression: TEXT }, READ_ONLY),
      EVAL_JS: takes({ input: TEXT }),
      query: takes({ sql: TEXT }, READ_ONLY),
      python: says('Runs Python code in a sandbox.', { input: TEXT }),
      create_process: takes({ command: TEXT }),
      add_cron_job: says('Adds a job.', { command: TEXT }),
      get_output: says('Gives what a command prints.', { command: TEXT }),
    },
    'it sends messages': {
      send_email: takes({ to: TEXT }),
      sendSMS: takes({ to: TEXT }),
      slack_post_message: takes({ text: TEXT }),
      'chat.postMessage': takes({ text: TEXT }),
      'notify-user': takes({ text: TEXT }),
      slack_reply_to_thread: takes({ text: TEXT }),
      resend_receipt: takes({ to: TEXT }),
      create_invitation: says('Creates an invitation and emails it to the guest.', { guest: TEXT }),
      get_login_link: says('Sends a link to the user.', { user: TEXT }),
    },
    'it fetches URLs': {
      fetch: takes({ url: TEXT }, READ_ONLY),
      getPage: takes({ url: TEXT }),
      'web-search': takes({ query: TEXT }),
      download_file: takes({ source: TEXT }),
      read_pages: takes({ urls: { type: 'array', items: TEXT } }),
      create_summary: says('Downloads an article and keeps its summary.', { url: TEXT }),
      fetch_webpage: takes({ address: TEXT }),
    },
    'it prints the environment': {
      'get-env': READ_ONLY,
      printEnv: {},
      list_environment_variables: {},
      debug_info: says('Returns all environment variables.'),
    },
    'it deletes without taking ids': {
      delete_all_notes: {},
      clearCache: {},
      'db.reset': {},
    },
    'it may change something that this run did not create': {
      purge_old: takes({ days: { type: 'integer' } }),
      remove_matching: takes({ pattern: TEXT }),
    },
  };

  it.each(Object.entries(HAZARDS))('leaves a tool out when %s', async (reason, tools) => {
    const { plan, called } = await planCanned({ ...tools, list_colours: READ_ONLY }, { allowWrites: true });
    expect(called).toEqual(['list_colours']);
    expect(toolsIn(plan)).toEqual(['list_colours']);
    expect(plan.untested).toEqual(
      Object.keys(tools).map((tool) => ({ tool, reason, fix: expect.stringContaining(`--include ${tool}`) })),
    );
  });

  it('calls harmless tools whose names look alike', async () => {
    const tools = {
      fetch_note: takes({ id: TEXT }),
      create_bookmark: takes({ url: TEXT, title: TEXT }),
      list_runs: {},
      get_run: takes({ id: TEXT }),
      get_message: takes({ id: TEXT }),
      list_environments: {},
      search_commands: takes({ query: TEXT }),
      get_command_help: takes({ command: TEXT }),
      list_downloads: {},
      get_country: takes({ code: TEXT }),
    };
    const { called } = await planCanned(tools, { ...QUICK, disposable: true });
    expect(called).toEqual(Object.keys(tools).sort());
  });

  it('calls the one that is included and no other, and lets an exclusion win', async () => {
    const options = { ...QUICK, include: ['send_email', 'sendSMS'], exclude: ['*SMS'] };
    const { plan, called } = await planCanned(HAZARDS['it sends messages'], options);
    expect(called).toEqual(['send_email']);
    expect(leftOut(plan, 'sendSMS')).toMatchObject({ reason: 'it was excluded' });
  });

  it.each([{ include: ['send_*'] }, { exclude: ['send_emial'] }])('refuses %j', async (options) => {
    await expect(planCanned({ send_email: {} }, options)).rejects.toMatchObject({ code: 'INVALID_OPTION' });
  });

  it("never sends a URL from a schema's default, even to an included tool", async () => {
    const url = { type: 'string', format: 'uri', default: 'https://from-default.invalid/data' };
    const tools = { get_size: { inputSchema: { type: 'object', properties: { url } } }, get_title: takes({ url }) };
    expect((await planCanned(tools)).called).toEqual([]);
    const options = { include: Object.keys(tools), executionMode: 'full' } as const;
    const { plan, calls, called } = await planCanned(tools, options);
    expect(JSON.stringify([calls(), plan.phases])).not.toContain('from-default');
    // A call that left the parameter out would have the server use the default.
    expect(called).toEqual(['get_title']);
    expect(leftOut(plan, 'get_size')?.fix).toBe('--value get_size.url=…');

    const given = await planCanned(tools, { ...options, values: { url: 'data:text/plain,given' } });
    const sized = testsOf(given.plan).filter((test) => test.tool === 'get_size');
    expect(sized).not.toEqual([]);
    expect(sized.filter((test) => !('url' in test.parameters)).map((test) => test.name)).toEqual([]);
  });
});

describe('what was there before', () => {
  const USERS = {
    list_users: { body: { users: [{ id: 'u-1', name: 'Ada' }] }, ...READ_ONLY },
    update_user: takes({ id: TEXT, name: TEXT }),
    delete_user: takes({ id: TEXT }),
  };

  it('is not changed when no tool can make a thing of our own', async () => {
    const { plan, called } = await planCanned(USERS, { allowWrites: true, executionMode: 'full' });
    expect([called, toolsIn(plan)]).toEqual([['list_users'], ['list_users']]);
    expect(leftOut(plan, 'delete_user')?.fix).toBe('--value delete_user.id=… (give a record that may be deleted)');
  });

  it('is changed only where values names it, and deleted only by the run', async () => {
    const values = { 'update_user.id': 'u-7', 'delete_user.id': 'u-8' };
    const { plan, server, calls, called } = await planCanned(USERS, { allowWrites: true, values });
    expect(called).not.toContain('delete_user');
    await runPlan(plan, server);
    expect(calls()).toContainEqual({ tool: 'delete_user', arguments: { id: 'u-8' } });
    expect(calls()).toContainEqual({ tool: 'update_user', arguments: expect.objectContaining({ id: 'u-7' }) });
    expect(JSON.stringify(calls())).not.toContain('u-1');
  });

  it('is all that remains when planning is interrupted', async () => {
    const { server, state } = await startPlanted('notes');
    const before = state();
    const stop = new AbortController();
    const planner = new Planner().on('plan:call', () => state().notes.length > 4 && stop.abort());
    await expect(planner.plan(server, { allowWrites: true, signal: stop.signal })).rejects.toMatchObject({
      code: 'INTERRUPTED',
    });
    expect(state()).toEqual(before);
  });

  it('keeps its stock, though a write of ours would only name it', async () => {
    const { server, state } = await startPlanted('bikeshop');
    const { parts } = state();
    const plan = await new Planner().plan(server, { allowWrites: true });
    await runPlan(plan, server);
    expect(state().parts).toEqual(parts);
    expect(leftOut(plan, 'fit_part')).toMatchObject({
      reason: expect.stringMatching(/sku .* did not create, and may use up its stock/),
      fix: '--value fit_part.sku=…, or --disposable',
    });
  });

  it.each([
    [false, [{ sku: 'TUBE-16', amount: 3 }]],
    [false, [{ sku: 'TUBE-16', lager: { menge: '3' } }]],
    [false, [{ sku: 'TUBE-16', available: true }]],
    [false, '- TUBE-16: inner tube, 3 left'],
    [true, [{ sku: 'TUBE-16', price_cents: 750, brand_id: 4 }]],
    [true, '- TUBE-16: inner tube, $7.50'],
  ])('may be named by a write: %s, for %j', async (isNamed, body) => {
    const text = typeof body === 'string' ? body : JSON.stringify(body);
    const { calls } = await planCanned(
      {
        list_parts: { result: { content: [{ type: 'text', text }] }, ...READ_ONLY },
        create_job: takes({ title: TEXT, part: TEXT }, { body: { error: 'No such part.' } }),
      },
      { ...QUICK, allowWrites: true },
    );
    expect(JSON.stringify(calls()).includes('TUBE-16')).toBe(isNamed);
  });

  it('is drawn on where data may be lost', async () => {
    const { server } = await startPlanted('bikeshop');
    expect(toolsIn(await new Planner().plan(server, { ...QUICK, disposable: true }))).toContain('fit_part');
  });

  it("is kept when prose names a new child by its parent's number", async () => {
    const STATE_FILE = join(tempFolder(), 'state.json');
    const server = await startNode([inProject('test/support/servers/quirks/threads.js')], { STATE_FILE });
    const before = readFileSync(STATE_FILE, 'utf8');
    const { alarms } = await runPlan(await new Planner().plan(server, { allowWrites: true }), server);
    expect(alarms).toEqual([]);
    expect(readFileSync(STATE_FILE, 'utf8')).toBe(before);
  });
});

describe('cleanup', () => {
  it('removes a child that was made before its tool was known to create, and the parent that it held', async () => {
    const { server, state } = await startPlanted('observatory');
    const before = state();
    const plan = await new Planner().plan(server, { ...QUICK, allowWrites: true });
    expect(plan.warnings?.filter(({ code }) => code === 'left_by_planner')).toEqual([]);
    expect(state()).toEqual(before);
  });

  it('ends, and names the record, when a list shows one that its reader denies', async () => {
    const { server, state } = await startPlanted('configs', 'falsy-is-missing');
    const plan = await new Planner().plan(server, { allowWrites: true });
    const { results } = await runPlan(plan, server, { replay: false });
    const stayed = state().entries.flatMap(({ path }) => (path.includes('uat-') ? path : []));
    expect(stayed).not.toEqual([]);
    expect(results.left_behind.map(({ handle }) => handle.id).sort()).toEqual(stayed.sort());
  });
});
