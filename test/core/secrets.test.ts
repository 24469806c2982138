import { join } from 'node:path';
import fc from 'fast-check';
import { Executor } from 'mcp-uat';
import { describe, expect, it } from 'vitest';
import { Redactor } from '../../src/core/secrets/redaction.js';
import { workspace } from '../support/cli.js';
import { faultyTarget, open, startFaulty } from '../support/faulty.js';
import { everythingIn } from '../support/files.js';
import { serve } from '../support/loopback.js';
import { messagesApi } from '../support/messages-api.js';
import { call, planOf } from '../support/plans.js';

/** Each spelling that a server may give it still holds the word in the middle. */
const SECRET = 'a/b"c é&Quokka77 +x';
const TELLTALE = /Quokka/i;

const echoing = planOf([
  call('echo', { token: '${TOKEN}', '${TOKEN}': 1 }, 'response.token equals "other"', { store: { COPY: 'token' } }),
  call('mirror', { nested: '{"token": "${TOKEN}"}' }, 'Output is empty'),
  call('refuse', { message: 'Bad token ${TOKEN}' }),
  call('say', { text: `${'x'.repeat(183)}\${TOKEN}` }, 'response equals "other"'),
  call(
    'say',
    { text: `https://127.0.0.1/?t=${encodeURIComponent(SECRET)}`.replace(TELLTALE, '${WORD}') },
    'Output is empty',
  ),
  call('crash', { stderr: 'Fatal: bad token ${TOKEN}' }),
]);

const command = (options = {}) => ['--', process.execPath, ...faultyTarget(options).args];

describe('a declared secret', () => {
  it('is in no file and on no stream, however the server echoes it', async () => {
    const { uat, write, cwd } = workspace();
    write(
      'plan.json',
      planOf(echoing.phases[0].tests.filter(({ parameters }) => !JSON.stringify(parameters).includes('WORD'))),
    );
    const { code, stdout, stderr } = await uat(
      ['run', 'plan.json', '--out', 'out', '--secret', 'TOKEN', ...command()],
      { TOKEN: SECRET },
    );
    const written = everythingIn(join(cwd, 'out'));
    expect(code).toBe(1);
    expect(written).toContain('Fatal: bad token [redacted]');
    expect(written + stdout + stderr).not.toMatch(TELLTALE);
  });

  it('is in no event, result or model request, and the server still gets it', async () => {
    const { server, calls } = await startFaulty();
    const api = await messagesApi();
    const events: unknown[] = [];
    const executor = new Executor({ model: api.model() }).on('event', (event) => events.push(event));
    const results = await executor.run(echoing, server, { secrets: { TOKEN: SECRET }, variables: { WORD: 'Quokka' } });
    expect(calls()[0].arguments).toMatchObject({ token: SECRET });
    expect(api.requests).toHaveLength(6);
    expect(JSON.stringify([events, results, api.requests])).not.toMatch(TELLTALE);
  });

  it("reaches the server's environment by name", async () => {
    const { uat, write, cwd } = workspace();
    write('plan.json', planOf([call('say', { text: 'unused' })]));
    const server = ['--', process.execPath, '-e', 'console.error("Got", process.env.TOKEN); process.exit(1)'];
    const { stderr } = await uat(
      ['run', 'plan.json', '--out', 'out', '--secret', 'TOKEN', '--env', 'TOKEN', ...server],
      { TOKEN: SECRET },
    );
    expect(stderr).toContain('Got [redacted]');
    expect(stderr + everythingIn(join(cwd, 'out'))).not.toMatch(TELLTALE);
  });

  it('is hidden in each spelling, whatever it is', () => {
    fc.assert(
      fc.property(fc.string({ unit: 'grapheme' }), fc.string({ unit: 'grapheme' }), (start, end) => {
        const secret = `${start}Quokka${end}`;
        const spellings = [
          secret,
          JSON.stringify(secret),
          JSON.stringify(JSON.stringify(secret)),
          encodeURIComponent(secret),
        ];
        expect(spellings.map(new Redactor([secret]).text).join()).not.toMatch(TELLTALE);
      }),
    );
  });
});

describe('what a connection is given', () => {
  it.each(['API_TOKEN=Quokka77', 'WORKSPACE=Quokka-77', 'DATABASE_URL=postgres://me:Quokka77@127.0.0.1/db'])(
    'is not shown when the server repeats --env %s',
    async (given) => {
      const { uat } = workspace();
      const print = `console.error("Bad setting", process.env.${given.split('=')[0]}); process.exit(1)`;
      const { stderr } = await uat(['test', '--env', given, '--', process.execPath, '-e', print]);
      expect(stderr).toContain('Bad setting');
      expect(stderr).not.toMatch(TELLTALE);
    },
  );

  it('is not shown when the server repeats a header, or the credentials and query of its URL', async () => {
    const { uat } = workspace();
    const { url } = await serve((request, response) => {
      response.writeHead(401).end(`${request.url} ${request.headers['x-tenant']} ${request.headers.authorization}`);
    });
    const address = `${url.replace('//', '//me:Quokka11@')}/?key=Quokka22`;
    const { code, stderr } = await uat(['test', '--url', address, '--header', 'X-Tenant: Quokka33']);
    expect(code).toBe(3);
    expect(stderr).toContain('credentials were refused');
    expect(stderr).not.toMatch(TELLTALE);
    expect(stderr).not.toContain(Buffer.from('me:Quokka11').toString('base64').slice(0, 12));
  });
});

it('a plan cannot read the environment', async () => {
  const { uat, write } = workspace();
  write('plan.json', planOf([call('say', { text: '${TOKEN} ${env.TOKEN} ${process.env.TOKEN}' })]));
  const { code, stdout, stderr } = await uat(['run', 'plan.json', ...command()], { TOKEN: SECRET });
  expect(code).toBe(2);
  expect(stdout + stderr).not.toMatch(TELLTALE);
});

describe('a secret in disguise', () => {
  const secret = 'Zq9"Hun\\ter/a&\nKx7Tail';
  const { text } = new Redactor([secret]);
  const escaped = (inner) => JSON.stringify(inner).slice(1, -1);

  it.each([
    escaped(secret).replace('/', '\\/').replace('&', '\\u0026'),
    escaped(escaped(escaped(secret))),
    escaped(secret).replace('Z', '\\u005A').replace('&', '%26'),
    secret.toUpperCase(),
    secret.toLowerCase(),
    secret.replace('&', '&amp;').replace('"', '&quot;').replace('/', '&#x2F;').replace('\n', '&#10;'),
    secret.replace('&', '&amp;amp;').replace('"', '\\u0026#34;'),
    secret.replace('"', '""').replace('&', '\\x26').replace('\n', '\\012'),
    Buffer.from(secret).toString('hex'),
  ])('is hidden as %j', (spelling) => {
    expect(text(`<${spelling}>`)).toBe('<[redacted]>');
  });

  it.each(['', 'u:', 'usr:'])('is hidden in Base64 after %j', (before) => {
    expect(text(Buffer.from(`${before}${secret}!`).toString('base64'))).toMatch(/^.{0,6}\[redacted\].{0,4}$/);
  });

  it('is hidden on either side of a cut', () => {
    expect(text('a Zq9\\"Hun\\… and …Kx7Tail, but not …Kx7Tale')).toBe(
      'a [redacted]… and …[redacted], but not …Kx7Tale',
    );
  });

  it('is hidden when the server quotes only its start', () => {
    const hide = new Redactor(['Quokka77Wombat88']).text;
    expect(hide('Quokka... Quokka7**** Quokka77Wom, but not Quokka or Quokka7')).toBe(
      '[redacted]... [redacted]**** [redacted], but not Quokka or Quokka7',
    );
  });

  it('is hidden only as a word of its own when it is short', () => {
    expect(new Redactor(['cat', '42']).text('cat=42\\ncat%20cat, concatenate 1420 cat_id')).toBe(
      '[redacted]=[redacted]\\n[redacted]%20[redacted], concatenate 1420 cat_id',
    );
  });

  it('leaves a flood of backslashes as it is', () => {
    const flood = `Zq9"${'\\'.repeat(200_000)}`;
    expect(text(flood)).toBe(flood);
  });

  it.each(['connection', 'run'])('is hidden where stderr is cut, when the %s knows it', async (who) => {
    const TOKEN = 'sk-live-0123456789-Quokka';
    const server = await open(faultyTarget(), { secrets: who === 'connection' ? [TOKEN] : [] });
    const plan = planOf([call('crash', { stderr: `\${TOKEN}${'.'.repeat(3985)}` })]);
    const results = await new Executor().run(plan, server, { [who === 'run' ? 'secrets' : 'variables']: { TOKEN } });
    expect(results.phases[0].tests[0].stderr).toContain('[redacted]...');
    expect(JSON.stringify(results)).not.toMatch(TELLTALE);
  });

  it('is hidden when it is a number given as --env', async () => {
    const print = 'console.error("Bad setting", process.env.API_PIN); process.exit(1)';
    const { stderr } = await workspace().uat([
      'test',
      '--env',
      'API_PIN=73915284',
      '--',
      process.execPath,
      '-e',
      print,
    ]);
    expect(stderr).toContain('Bad setting [redacted]');
  });
});
