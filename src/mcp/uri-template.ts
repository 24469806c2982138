import { parseTemplate } from 'url-template';

const EXPRESSION = /(\{[^{}]+\})/g;
const QUERY = /\{[?&][^{}]*\}/g;

/** RFC 6570. Only the expressions are encoded, since a server looks for its own literal text. */
export function expandTemplate(template: string, read: (name: string) => string | undefined): string {
  const values = new Proxy({}, { get: (_, name) => read(String(name).trim()) });
  // A value that is cut to a prefix could lose part of a variable of the plan.
  return template.replace(EXPRESSION, (expression) => parseTemplate(expression.replace(/:\d+/g, '')).expand(values));
}

export function templateVariables(template: string): string[] {
  const names = new Set<string>();
  expandTemplate(template, (name) => void names.add(name));
  return [...names];
}

/** Those outside the query, which a URI is complete without. */
export const requiredVariables = (template: string) => templateVariables(template.replace(QUERY, ''));

/**
 * Whether some values would expand the template to this URI. A template comes from the server, and the libraries that
 * match one either backtrack without end or write to the names in it, `__proto__` included.
 */
export function fitsTemplate(template: string, uri: string): boolean {
  let reached = new Set([0]);
  for (const [i, part] of template.split(EXPRESSION).entries()) {
    const next = new Set<number>();
    if (i % 2 === 0) {
      for (const at of reached) if (uri.startsWith(part, at)) next.add(at + part.length);
    } else {
      const lead = /^\{([#./;?&])/.exec(part)?.[1] ?? '';
      const [isQuery, spansSlashes] = [/^\{[?&]/.test(part), /^\{[+#/?&]/.test(part)];
      for (let at = 0, inside = false; at <= uri.length; at++) {
        if (inside || (reached.has(at) && isQuery)) next.add(at);
        inside ||= reached.has(at) && uri.startsWith(lead, at);
        if (uri[at] === '/' && !spansSlashes) inside = false;
      }
    }
    if (next.size === 0) return false;
    reached = next;
  }
  return reached.has(uri.length);
}
