// RFC 6570 for text values. The SDK's own class cannot be loaded without the SDK, and matches by backtracking.

interface Expression {
  operator: string;
  names: string[];
}

export function templateVariables(template: string): string[] {
  return [...new Set(partsOf(template).flatMap((part) => (typeof part === 'string' ? [] : part.names)))];
}

/** The variables of a query, which a URI is complete without. */
export function optionalVariables(template: string): string[] {
  return partsOf(template).flatMap((part) => (typeof part !== 'string' && isQuery(part) ? part.names : []));
}

/** `write` gives a variable's text, encoded with the function that it is passed, or nothing to leave it out. */
export function expandTemplate(
  template: string,
  write: (name: string, encode: (text: string) => string) => string | undefined,
): string {
  const expand = ({ operator, names }: Expression) => {
    const encode = (text: string) =>
      (/[+#]/.test(operator) ? encodeURI : encodeURIComponent)(Buffer.from(text).toString());
    const values = names.flatMap((name) => {
      const value = write(name, encode);
      return value === undefined ? [] : /[?&;]/.test(operator) ? `${name}=${value}` : value;
    });
    const separator = /[./;]/.test(operator) ? operator : /[?&]/.test(operator) ? '&' : ',';
    return values.length === 0 ? '' : operator.replace('+', '') + values.join(separator);
  };
  return partsOf(template)
    .map((part) => (typeof part === 'string' ? part : expand(part)))
    .join('');
}

/** Whether some values would expand the template to this URI. */
export function fitsTemplate(template: string, uri: string): boolean {
  let reached = new Set([0]);
  for (const part of partsOf(template)) {
    const next = new Set<number>();
    if (typeof part === 'string') {
      for (const at of reached) if (uri.startsWith(part, at)) next.add(at + part.length);
    } else {
      const lead = part.operator.replace('+', '');
      const spansSlashes = /[+#/?&]/.test(part.operator);
      for (let at = 0, inside = false; at <= uri.length; at++) {
        if (inside || (reached.has(at) && isQuery(part))) next.add(at);
        inside ||= reached.has(at) && uri.startsWith(lead, at);
        if (uri[at] === '/' && !spansSlashes) inside = false;
      }
    }
    if (next.size === 0) return false;
    reached = next;
  }
  return reached.has(uri.length);
}

const isQuery = ({ operator }: Expression) => operator === '?' || operator === '&';

function partsOf(template: string): (string | Expression)[] {
  return template.split(/\{([^{}]+)\}/).map((piece, i) => {
    if (i % 2 === 0) return piece;
    const operator = /^[+#./;?&]/.exec(piece)?.[0] ?? '';
    const names = piece.slice(operator.length).split(',');
    return { operator, names: names.map((name) => name.trim().replace(/\*$|:\d+$/, '')) };
  });
}
