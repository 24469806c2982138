import { expect, it } from 'vitest';
import { COMMANDS } from '../../src/cli/commands.js';
import { isRepeated, OPTIONS, spelled } from '../../src/cli/options/options.js';

const code = (text) => `\`${text.replaceAll('|', '\\|')}\``;
const row = (...cells) => `| ${cells.join(' | ')} |`;
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`.replace(/[*$]/g, '\\$&');

function rowOf([name, entry]) {
  const { help, off, value, short, kind, helpIn = {} } = entry;
  const flag = `--${help ? '' : 'no-'}${spelled(name, '-')}`;
  const usage = [short && `-${short},`, flag, Array.isArray(kind) ? kind.join('|') : value].filter(Boolean).join(' ');
  const commands = COMMANDS.filter(({ options }) => options.includes(name)).map((command) => command.name);
  const meanings = [help ?? off, ...Object.entries(helpIn).map(([command, text]) => `for ${code(command)}: ${text}`)];
  if (help && off) meanings.push(`${code(`--no-${name}`)}: ${off}`);
  return row(
    code(usage) + (isRepeated(entry) ? '…' : ''),
    commands.join(', ') || 'all',
    meanings.map(sentence).join(' '),
  );
}

it('has a page of the commands and options, which "npx vitest run test/cli/options-page.test.ts -u" writes', async () => {
  const titles = [...new Set(Object.values(OPTIONS).map(({ title }) => title))];
  const page = [
    '# Options',
    '',
    'Made from `src/cli/options/options.ts`. An option marked … can be repeated, and each can stand in the [settings file](cli.md#the-settings-file).',
    ...titles.flatMap((title) => [
      ...['', `## ${title}`, '', row('Option', 'Commands', 'Meaning'), row('---', '---', '---')],
      ...Object.entries(OPTIONS)
        .filter(([, entry]) => entry.title === title)
        .map(rowOf),
    ]),
  ];
  await expect(`${page.join('\n')}\n`).toMatchFileSnapshot('../../docs/reference/options.md');
});

it('has no option that no command takes', () => {
  const taken = new Set(COMMANDS.flatMap(({ options }) => options));
  expect(Object.keys(OPTIONS).filter((name) => !taken.has(name))).toEqual(['settings']);
});
