import { expect, it } from 'vitest';
import { COMMANDS } from '../../src/cli/commands.js';
import { isRepeated, OPTIONS, spelled } from '../../src/cli/options/options.js';

const code = (text) => `\`${text.replaceAll('|', '\\|')}\``;
const row = (...cells) => `| ${cells.join(' | ')} |`;
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`.replace(/[*$]/g, '\\$&');

const commandsOf = (name) => COMMANDS.filter(({ options }) => options.includes(name)).map((command) => command.name);

/** A table that names the usual commands of its options once, and the exceptions beside each. */
function sectionOf(title) {
  const entries = Object.entries(OPTIONS).filter(([, entry]) => entry.title === title);
  const lists = entries.map(([name]) => commandsOf(name).join(', ') || 'all commands');
  const uses = (list) => lists.filter((other) => other === list).length;
  const [usual] = lists.toSorted((a, b) => uses(b) - uses(a));
  const lead = `For ${usual}${uses(usual) < lists.length ? ', unless noted' : ''}.`;
  const rows = entries.map((entry, i) => rowOf(entry, noteOn(lists[i], usual)));
  return ['', `## ${title}`, '', lead, '', row('Option', 'Meaning'), row('---', '---'), ...rows];
}

function noteOn(list, usual) {
  if (list === usual) return [];
  const [own, others] = [list.split(', '), usual.split(', ')];
  const [more, fewer] = [own.filter((name) => !others.includes(name)), others.filter((name) => !own.includes(name))];
  if (fewer.length === 0) return [`also for ${more.join(', ')}`];
  return [
    more.length === 0 && fewer.length < own.length
      ? `not for ${fewer.join(', ')}`
      : `${more.length > 0 ? '' : 'only '}for ${list}`,
  ];
}

function rowOf([name, entry], notes) {
  const { help, off, value, short, kind, helpIn = {} } = entry;
  const flag = `--${help ? '' : 'no-'}${spelled(name, '-')}`;
  const usage = [short && `-${short},`, flag, Array.isArray(kind) ? kind.join('|') : value].filter(Boolean).join(' ');
  const meanings = [help ?? off, ...Object.entries(helpIn).map(([command, text]) => `for ${code(command)}: ${text}`)];
  if (help && off) meanings.push(`${code(`--no-${name}`)}: ${off}`);
  return row(
    code(usage) + (isRepeated(entry) ? '…' : ''),
    [...meanings.map(sentence), ...notes.map((note) => `*${sentence(note)}*`)].join(' '),
  );
}

it('has a page of the commands and options, which "npx vitest run test/cli/options-page.test.ts -u" writes', async () => {
  const titles = [...new Set(Object.values(OPTIONS).map(({ title }) => title))];
  const page = [
    '# Options',
    '',
    'Made from `src/cli/options/options.ts`. An option marked … can be repeated, and each can stand in the [settings file](cli.md#the-settings-file).',
    ...titles.flatMap(sectionOf),
  ];
  await expect(`${page.join('\n')}\n`).toMatchFileSnapshot('../../docs/reference/options.md');
});

it('has no option that no command takes', () => {
  const taken = new Set(COMMANDS.flatMap(({ options }) => options));
  expect(Object.keys(OPTIONS).filter((name) => !taken.has(name))).toEqual(['settings']);
});
