import { printable } from '../../../core/text.js';
import { OBSTACLE } from '../../errors.js';
import { masked } from '../masking.js';

/** An error message, taken apart. */
export interface Message {
  text: string;
  /** The lines that say what happened, without those that only repeat what the test looked for. */
  said: string[];
  /** The last reason for which Playwright went on waiting. Earlier ones had passed by then. */
  obstacle?: string;
  /** The line that names the element waited for, if it was never found. */
  unresolved?: string;
  locator?: string;
  expected?: string;
  received?: string;
  /** The message's own lines for those two. */
  comparison: string[];
}

const MOST_CHARACTERS = 40_000;

const NOT_SAID = /^(Locator:|Expected\b.*:|[-+] |at |File "|>? ?\d* *\|)|^(\w+: )?(Locator|Page \w+) expected /;
const LOCATOR = [
  /^Locator: +(.+)$/m,
  /waiting for ((?:locator|getBy\w+|get_by_\w+)\(.*?)(?: to be \w+)?$/m,
  /strict mode violation: (.+?) resolved to/,
  /(?:selector|locator|element):? ["'`](.+?)["'`](?:\s|$)/im,
];

/** Reads a message of Playwright, in JavaScript or Python, or any other. `context` tells a status from a number. */
export function readMessage(raw: string, context: string): Message {
  const half = MOST_CHARACTERS / 2;
  const text = masked(printable(raw.length > MOST_CHARACTERS ? `${raw.slice(0, half)}\n${raw.slice(-half)}` : raw));
  const lines = text.split('\n').map((line) => line.trim().slice(0, 1000));
  const body = lines.join('\n');
  const logAt = lines.findIndex((line) => /^Call log:|^=+ logs =+/.test(line));
  const first = (...patterns: RegExp[]) => patterns.map((pattern) => pattern.exec(body)?.[1]).find(Boolean);
  const expected = first(/^Expected[\w ]*: +(.+)$/m, /(?:Locator|Page \w+) expected (.+)$/m, /\bassert .+ == (.+)$/m);
  const received = first(
    /^Received[\w ]*: +(.+)$/m,
    /unexpected value (".*")$(?![\s\S]*unexpected value)/m,
    /^Actual value: ([^{\n].*)$/m,
    /\bassert (.+) == .+$/m,
  );
  const isStatus = /status|response/i.test(text + context);
  const said = (logAt < 0 ? lines : lines.slice(0, logAt))
    .filter((line) => line && !NOT_SAID.test(line) && (isStatus || !/^Received: +"?\W?\d+"?$/.test(line)))
    // Python's `expect` appends the whole page, whose words are not the error's.
    .map((line) => line.replace(/(, )?'ariaSnapshot'.*/, ''));
  const isResolved = /resolved to (?!0 elements)/.test(body);
  return {
    text,
    said: isStatus && /^\d{3}$/.test(received ?? '') ? [...said, `Received: ${received}`] : said,
    obstacle: lines.findLast((line) => OBSTACLE.test(line))?.replace(/^- /, ''),
    unresolved: isResolved
      ? undefined
      : lines.find((line) => /waiting for (locator|selector|getBy|get_by)/.test(line))?.replace(/^- /, ''),
    locator: first(...LOCATOR),
    expected,
    received,
    comparison: [
      ...new Set([expected, received].flatMap((value) => lines.find((line) => value && line.endsWith(value)) ?? [])),
    ],
  };
}
