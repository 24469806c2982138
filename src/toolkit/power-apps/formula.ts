/** A use of a function in Power Fx. */
export interface Call {
  /** With its namespace, as in `Office365Outlook.SendEmail`. */
  name: string;
  /** The names in its first argument. */
  subjects: string[];
  /** Whether it is in a branch, or its first argument is itself a call. */
  conditional: boolean;
}

const TOKEN = /\/\/[^\n]*|\/\*[\s\S]*?(?:\*\/|$)|"[^"]*"?|(?:'[^']*')+|[\p{L}_][\p{L}\p{N}_]*|&&|\|\||[(),;.]/gu;
const BRANCHING = new Set(['If', 'Switch', 'IfError', 'ForAll', 'And', 'Or', 'Coalesce']);

/** The calls and the names in a formula. Strings and comments hold neither. */
export function readFormula(formula = ''): { calls: Call[]; names: Set<string> } {
  const calls: Call[] = [];
  const names = new Set<string>();
  const open: { call: Call; pastFirst: boolean; inBranch: boolean }[] = [];
  let [name, previous, guarded] = ['', '', false];
  for (const [token] of formula.matchAll(TOKEN)) {
    if (/^\/[/*]/.test(token)) continue;
    const inner = open.at(-1);
    if (token === '(') {
      const inBranch = !!inner && (inner.inBranch || (inner.pastFirst && BRANCHING.has(inner.call.name)));
      const call = { name, subjects: [], conditional: inBranch || guarded };
      if (inner && !inner.pastFirst && name) inner.call.conditional = true;
      if (name) calls.push(call);
      open.push({ call, pastFirst: false, inBranch });
    } else if (token === ')') {
      const closed = open.pop();
      const outer = open.at(-1);
      if (closed && outer && !outer.pastFirst) outer.call.subjects.push(...closed.call.subjects.slice(0, 100));
    } else if (token === ',' && inner) {
      // The branches of Navigate(If(a, B, C)) belong to the first argument of Navigate.
      inner.pastFirst = true;
    } else if (token === ';') guarded = false;
    else if (['&&', '||', 'And', 'Or'].includes(token)) guarded = true;

    if (/^['\p{L}_]/u.test(token)) {
      const word = token.startsWith("'") ? token.slice(1, -1).replaceAll("''", "'") : token;
      name = previous === '.' ? `${name}.${word}` : word;
      if (previous !== '.') names.add(word);
      const owner = inner?.pastFirst ? open.at(-2) : inner;
      if (previous !== '.' && owner && !owner.pastFirst) owner.call.subjects.push(word);
    } else if (token !== '.') name = '';
    previous = token;
  }
  return { calls, names };
}

/** The text of a formula that is one string and nothing else. */
export function literalIn(formula = ''): string | undefined {
  const text = formula.trim();
  const inside = text.slice(1, -1);
  const isString = text.length > 2 && text.startsWith('"') && text.endsWith('"');
  return isString && !inside.replaceAll('""', '').includes('"') ? inside.replaceAll('""', '"') : undefined;
}
