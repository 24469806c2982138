import { hasWords, words } from '../core/text.js';
import { saysNotFound } from '../mcp/reply.js';
import { type Determination, twoReadings } from './form.js';

/** What a call asked about: the names of its tool and its parameters, and their plain values. */
export interface Asked {
  names: readonly string[];
  values: readonly string[];
}

/** The fixed words with which runtimes, shells and SDKs say that a part of the program is missing, by that part. */
const RUNTIME = Object.entries({
  module: /MODULE_NOT_FOUND|ModuleNotFound|No module named|Cannot find (?:module|package) '/,
  class: /(?:Class|ClassDef|Dll|Method)(?:Not)?Found(?:Exception|Error)/,
  command: /command not found|\b(?:ba|z|da)?sh: .{0,200}not found|\bspawn\w* \S+ ENOENT|executable file not found/,
  host: /\bENOTFOUND\b|no such host/,
  tool: /\b[Mm]ethod not found|\bUnknown tool\b/,
});

/** Things that a server may serve, but more often needs in order to serve anything. */
const PART =
  'module|package|library|command|executable|binary|driver|host|method|function|attribute|tool|handler|route|endpoint|' +
  'table|column|relation|database|schema|connection|config|configuration|credential|api[ _]key|token|variable';
const ITS_NAME = String.raw`(?: (?!record|row|entry|item)[^\s:]+)?`;
const MISSING_PART = new RegExp(
  String.raw`\b(?:no such|no|unknown|find(?: the| an?)?(?: \w+)??) (${PART})s?\b|\b(${PART})s?${ITS_NAME}[ _]?(?:(?:was|is|could) )?(?:not[ _]?(?:be )?found|does(?: not|n't) exist)|no such file or directory.{0,200}?\b(config|credential|setting)`,
  'i',
);

/**
 * Whether an error says that what was asked for does not exist. A server that lacks a module or a table says
 * "not found" too, of every call, and has then looked for nothing.
 */
export function notFound(message: string, actual: string, asked: Asked = { names: [], values: [] }): Determination {
  if (!saysNotFound(message)) return { met: false, actual };
  const said = message.slice(0, 2000);
  const [ofRuntime, wording = MISSING_PART] = RUNTIME.find(([, pattern]) => pattern.test(said)) ?? [];
  const match = wording.exec(said);
  if (!match) return { met: true, actual };
  const part = (ofRuntime ?? match[1] ?? match[2] ?? match[3] ?? '').toLowerCase();
  const names = (text: string) =>
    asked.values.some((value) => value !== message && words(value).join(' ').length > 2 && hasWords(text, value));
  const isTheTopic = asked.names.some((name) => [part, `${part}s`].some((noun) => hasWords(name, noun)));
  const withItsName = match[0] + (/^\W{0,4}\S*/.exec(said.slice(match.index + match[0].length))?.[0] ?? '');
  if (isTheTopic || names(withItsName)) return { met: true, actual };
  if (ofRuntime && !names(said))
    return { met: false, actual: `${actual}, which is about a ${part} of the server's own` };
  const advice = `The ${part} may be the server's own, and not what was asked for. Name what should be missing: Error mentions "…".`;
  return twoReadings(actual, advice);
}
