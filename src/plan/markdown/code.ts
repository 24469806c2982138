import { type AnyNode, type CallExpression, type Program, parse } from 'acorn';
import { field, isObject, type Json, type JsonObject } from '../../core/json.js';
import { asText, tryParseJson } from '../../core/json-text.js';
import { limits } from '../../core/limits.js';
import { oneLine } from '../../core/text.js';
import { REQUESTS } from '../../mcp/requests.js';
import type { Line } from './lines.js';

/** A call that code makes. The code itself is never run. */
export interface CodeCall {
  at: Line;
  tool: string;
  parameters: JsonObject;
  /** The names that the code gives its reply, or a part of that, each with its source. */
  names: Record<string, string>;
  /** It stands in a `try`, so it may be meant to fail. */
  isTried: boolean;
}

export interface Code {
  calls: CodeCall[];
  /** The first statement that is neither a call, a plain value nor printing. */
  unrun?: Line;
  /** The names whose values only running the code would give. */
  computed: string[];
  /** Why its calls cannot be sent. */
  obstacle?: { at: Line; why: string };
}

const CLIENT = /^(call|use|invoke)_?(mcp_?)?tool$/i;
const CONSTANTS: Record<string, Json> = { True: true, False: false, None: null };
const SOUNDS_LIKE_CALL =
  /(?<![\w.])(?:[\w.]{0,80}(?:call|use)_?(?:mcp_?)?tool|[\w.]{1,80}\.request|\w{1,80}_\w{1,80})\(/i;

class Obstacle extends Error {
  at = 0;
}

/** Reads the calls in JavaScript, or in Python as far as it looks the same. `tools` are those that the test names. */
export function readCode(lines: readonly Line[], tools: readonly string[], anyName = false): Code {
  const text = lines.map((line) => line.text).join('\n');
  const lineAt = (offset: number) => lines[text.slice(0, offset).split('\n').length - 1] as Line;
  const code: Code = { calls: [], computed: [] };
  const values = new Map<string, Json>();
  const typed = ({ start, end }: AnyNode) => text.slice(start, end);
  const refuse = (node: Pick<AnyNode, 'start'>, why: string): never => {
    throw Object.assign(new Obstacle(why), { at: node.start });
  };

  function jsonOf(node: AnyNode): Json {
    const source = typed(node);
    if (/^\$\{[^{}]+\}$/.test(source)) return source;
    if (/^<[A-Z][A-Z\d_]*>$/.test(source)) return `\${${source.slice(1, -1)}}`;
    if (node.type === 'Literal' && !node.regex && !node.bigint)
      return typeof node.value === 'number' ? (tryParseJson(source) ?? node.value) : (node.value as Json);
    if (node.type === 'UnaryExpression' && /^-[\d.]+$/.test(source)) return tryParseJson(source) ?? Number(source);
    if (node.type === 'ArrayExpression')
      return node.elements.map((item) => jsonOf(item ?? refuse(node, 'A list has a gap')));
    if (node.type === 'ObjectExpression') return Object.fromEntries(node.properties.map(entryOf));
    if (node.type === 'TemplateLiteral')
      return node.quasis
        .map(({ value }, i) => `${value.cooked}${node.expressions[i] ? asText(jsonOf(node.expressions[i])) : ''}`)
        .join('');
    if (node.type === 'Identifier' && (values.has(source) || Object.hasOwn(CONSTANTS, source)))
      return values.get(source) ?? field(CONSTANTS, source) ?? null;
    const [, root = ''] = /^([A-Za-z_]\w*)(?:\.(?!length$)\w+|\[\d+\])*$/.exec(source) ?? [];
    const isVariable = root !== '' && root !== 'undefined' && !values.has(root) && !code.computed.includes(root);
    return isVariable ? `\${${source}}` : refuse(node, `Only running the code would give ${oneLine(source, 60)}`);
  }

  function entryOf(node: AnyNode): [string, Json] {
    if (node.type === 'AssignmentExpression' && node.left.type === 'Identifier')
      return [node.left.name, jsonOf(node.right)];
    if (node.type !== 'Property' || node.computed)
      return refuse(node, `${oneLine(typed(node), 60)} is not a named argument`);
    return [node.key.type === 'Identifier' ? node.key.name : asText(jsonOf(node.key)), jsonOf(node.value)];
  }

  const nameOf = ({ callee }: CallExpression) => /[\w$]+$/.exec(typed(callee))?.[0] ?? '';
  function isCall(node: AnyNode): node is CallExpression {
    if (node.type !== 'CallExpression') return false;
    const name = nameOf(node);
    const isNamed = node.arguments.every(({ type }) => type === 'AssignmentExpression' || type === 'ObjectExpression');
    const isOwn = new RegExp(`(?:function|def|const) ${name.replaceAll('$', '')}\\b`).test(text);
    const soundsLikeTool = node.callee.type === 'Identifier' && !isOwn && (anyName || (isNamed && name.includes('_')));
    return (
      CLIENT.test(name) || tools.includes(name) || (name === 'request' && /method/.test(typed(node))) || soundsLikeTool
    );
  }

  function sent(node: CallExpression): Pick<CodeCall, 'tool' | 'parameters'> {
    const name = nameOf(node);
    const isClient = CLIENT.test(name) || name === 'request';
    const [first] = node.arguments;
    const given = isClient && first?.type === 'Literal' ? jsonOf(first) : undefined;
    const rest = node.arguments.slice(given === undefined ? 0 : 1);
    const isWhole = rest.length === 1 && rest[0]?.type !== 'AssignmentExpression';
    const all = isWhole ? jsonOf(rest[0] as AnyNode) : Object.fromEntries(rest.map(entryOf));
    const method = name === 'request' ? field(all, 'method') : undefined;
    const inner = method === undefined ? all : (field(all, 'params') ?? {});
    const pick = (...keys: string[]) => keys.map((key) => field(inner, key)).find((value) => value !== undefined);
    const [tool, parameters] = REQUESTS.some((request) => request === method)
      ? [method, inner]
      : !isClient || (given !== undefined && (isWhole || pick('arguments') === undefined))
        ? [given ?? name, all]
        : [
            given ?? pick('name', 'tool_name', 'toolName', 'tool'),
            pick('arguments', 'args', 'parameters', 'params') ?? {},
          ];
    if (typeof tool !== 'string' || tool.includes('${')) return refuse(node, 'This call does not say its tool by name');
    return isObject(parameters) ? { tool, parameters } : refuse(node, `The arguments of ${tool} have no names`);
  }

  const callIn = (node: unknown): AnyNode | undefined => {
    if (typeof node !== 'object' || node === null) return undefined;
    return isCall(node as AnyNode) ? (node as AnyNode) : Object.values(node).map(callIn).find(Boolean);
  };

  function assign(name: string | undefined, written: AnyNode, isTried: boolean): void {
    const node = written.type === 'AwaitExpression' ? written.argument : written;
    if (isCall(node)) {
      code.calls.push({ at: lineAt(node.start), ...sent(node), names: name ? { [name]: 'response' } : {}, isTried });
      return;
    }
    const [, root = '', path] = /^(\w+)((?:\.(?!length$)\w+|\[\d+\])+)$/.exec(typed(node)) ?? [];
    const { names } = code.calls.findLast((call) => field(call.names, root) !== undefined) ?? {};
    if (name && names) names[name] = `${names[root]}${path}`;
    else if (name && /^(Literal|TemplateLiteral|ObjectExpression|ArrayExpression)$/.test(node.type) && !callIn(node)) {
      try {
        values.set(name, jsonOf(node));
      } catch {
        passOver(node, name);
      }
    } else passOver(node, name);
  }

  function passOver(node: AnyNode, name?: string): void {
    const inner = callIn(node);
    if (inner) refuse(inner, 'This call is inside a loop, a condition or a function');
    // What it assigns to, or calls a method of, may have changed.
    const changed = [...typed(node).matchAll(/(\w+)(?:[.[][\w.[\]]*)?(?: [-+]?= |\+\+|\.push\()/g)].map(
      ([, each]) => each ?? '',
    );
    for (const each of [...changed, name ?? '']) values.delete(each);
    code.computed.push(...changed, ...(name ? [name] : []));
    if (!/^(console\.\w+|print)\(/.test(typed(node))) code.unrun ??= lineAt(node.start);
  }

  function run(node: AnyNode, isTried: boolean): void {
    const expression = node.type === 'ExpressionStatement' ? node.expression : undefined;
    if (node.type === 'TryStatement' && !callIn([node.handler, node.finalizer]))
      for (const each of node.block.body) run(each, true);
    else if (node.type === 'VariableDeclaration')
      for (const { id, init } of node.declarations)
        assign(id.type === 'Identifier' ? id.name : undefined, init ?? id, isTried);
    else if (
      expression?.type === 'AssignmentExpression' &&
      expression.left.type === 'Identifier' &&
      expression.operator === '='
    )
      assign(expression.left.name, expression.right, isTried);
    else if (expression) assign(undefined, expression, isTried);
    else passOver(node);
  }

  try {
    const program = parsed(text);
    if (typeof program !== 'number') for (const statement of program.body) run(statement, false);
    else if (anyName || SOUNDS_LIKE_CALL.test(text) || tools.some((tool) => text.includes(`${tool}(`)))
      refuse({ start: program }, 'This is not JavaScript, nor a call such as tool(name="value")');
    return code;
  } catch (thrown) {
    if (!(thrown instanceof Obstacle || thrown instanceof RangeError)) throw thrown;
    return { ...code, obstacle: { at: lineAt(thrown instanceof Obstacle ? thrown.at : 0), why: thrown.message } };
  }
}

/** The program, or where it breaks. What only a plan or Python allows is masked where it stops the parser, at its own length. */
function parsed(text: string): Program | number {
  let masked = text;
  for (let tries = 0; ; tries++) {
    try {
      return parse(masked, {
        ecmaVersion: 'latest',
        allowAwaitOutsideFunction: true,
        allowReturnOutsideFunction: true,
      });
    } catch (thrown) {
      const stop = Number(Reflect.get(Object(thrown), 'pos') ?? 0);
      const odd = [...masked.matchAll(/\$\{[^{}\n]+\}|<[A-Z][A-Z\d_]*>|(?<=^|\s)#.*/gm)].find(
        ({ index, 0: piece }) => index <= stop && stop < index + piece.length,
      );
      if (!odd || tries > limits.problems) return stop;
      const mask = (odd[0].startsWith('#') ? ' ' : '_').repeat(odd[0].length);
      masked = masked.slice(0, odd.index) + mask + masked.slice(odd.index + mask.length);
    }
  }
}
