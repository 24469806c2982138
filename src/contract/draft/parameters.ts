import { formatPath } from '../../core/path.js';
import { words } from '../../core/text.js';
import type { Shape } from '../../schema/types.js';
import { impliedFormat } from '../../schema/values/implied.js';
import type { Operation, Parameter, Sense } from '../operations.js';
import { takesMarker } from './values.js';

const DEEPEST = 4;
const MOST_PARAMETERS = 80;

/** What a name suggests, with the kinds of value that it applies to. The first that fits decides. */
const SENSES: [Sense, RegExp, RegExp][] = [
  ['cursor', /cursor|(page|next|continuation) token|^(after|next|starting after)$/, /text|formatted/],
  [
    'size',
    /^(limit|take|top|count|max|size|anzahl|limite)$|(page size|per page|max (results|items|count|entries)|num results)$/,
    /number/,
  ],
  ['offset', /^(offset|skip|start (index|at))$/, /number/],
  ['page', /^(page|seite|pagina)( (number|no|num|index))?$/, /number/],
  ['head', /^(head|max lines|line count|lines)$/, /number/],
  ['tail', /^tail$/, /number/],
  ['sort', /^(sort|order|sort (by|field|key)|order by)$/, /choice/],
  ['order', /^((sort )?(order|dir|direction)|desc|descending|asc|ascending|reverse)$/, /choice|flag/],
  ['revision', /\b(revision|rev|etag|if match)$|^(base|expected) version$/, /./],
  [
    'control',
    /\b(dry ?run|preview|force|overwrite|recursive|cascade|confirm(ed|ation)?|verbose|pretty|notify|send|silent|upsert|append|replace|merge|ttl|expire|expiry|timeout|idempotency|permanent(ly)?|hard|purge|backup|encoding|retry|chunk)\b|^(all|nx|xx|mode|format|fields|(include|exclude|show|return|response|output|create|allow|skip|clear|auto|no|if) .*)$/,
    /^(?!text)/,
  ],
  ['control', /^(encoding|format|fields|idempotency key|mode|request id)$/, /text/],
  ['secret', /\b(password|passphrase|secret|pin|api key|token)$/, /./],
  ['folder', /\b(dir|directory|folder|cwd|root)( path)?s?$/, /text|formatted/],
  ['path', /\b(paths?|file ?names?|files?)$/, /text|formatted/],
  ['key', /\b(ids?|uids?|uuids?|guid|keys?|slugs?|skus?|ref|handle|number|nr|nummer|no)$/, /text|formatted|number/],
  ['old', /^(old|find|search|original|previous)( (text|string|str|content|value))?$/, /text/],
  ['query', /^(q|query|term|keywords?|pattern|filter|such\w*|consulta|recherche|busqueda)$|\b(query|search)\b/, /text/],
  ['state', /^(new )?(status|state|estado|statut|zustand)$/, /choice|text/],
  ['low', /\b(min|minimum|from|since|after|start|starts|begin|in|arrive|von|desde)\b/, /number|moment/],
  ['high', /\b(max|maximum|to|until|before|end|ends|out|depart|due|bis|hasta|capacity|total)\b/, /number|moment/],
  ['label', /\b(title|name|subject|label|titel|titulo|título|nombre|nom|titre|betreff)$/, /text/],
  [
    'long',
    /\b(body|contents?|text|description|notes?|comment|message|summary|details?|value|data|memo|inhalt|beschreibung|contenido|contenu)$/,
    /text/,
  ],
];

/** "ID of the invoice", or "Sprint key". */
const DESCRIBED_AS_KEY = /^(the )?(\w+ )?(id|uuid|key|slug|identifier)( of | \(|[.,]|$)/i;

/** Text whose meaning a server is likely to check, whatever the schema says. */
const MEANINGFUL =
  /\b(phone|mobile|colou?r|currency|country|language|lang|locale|zip|postal|postcode|isbn|version|semver|mime|content type|regex|glob|cron|expression|json|base64|unit|time|iban|symbol|ticker)$/;

/** The values that a tool takes. Objects and lists of objects are opened, so that each of their fields is one. */
export function parametersOf(input: Shape): Parameter[] {
  const visit = (owner: Shape, at: Parameter['path'], required: boolean): Parameter[] =>
    [...owner.properties].flatMap(([name, shape]) => {
      const [path, needed] = [[...at, name], owner.required.includes(name)];
      const inner = shape.type === 'array' ? shape.items : shape;
      if (inner?.type === 'object' && inner.properties.size > 0 && path.length < DEEPEST && (shape.minItems ?? 0) < 2)
        return visit(inner, inner === shape ? path : [...path, 0], required && needed);
      const item =
        shape.type === 'array' && inner && inner.type !== 'array' && (shape.minItems ?? 0) < 2 && shape.maxItems !== 0
          ? inner
          : shape;
      const label = formatPath('', path).replaceAll('[0]', '[*]');
      return describe({
        name,
        path,
        label,
        shape,
        item,
        list: item !== shape,
        required: required && needed,
        needed,
        kind: 'other',
      });
    });
  const all = visit(input, [], true);
  return all.filter((parameter, i) => parameter.required || i < MOST_PARAMETERS);
}

function describe(parameter: Parameter): Parameter {
  const { name, item } = parameter;
  const spaced = words(name).join(' ');
  const format = /connection (string|ur[li])$|\bdsn$/.test(spaced) ? 'uri' : impliedFormat(item, name);
  const kind = kindOf(item, format, spaced);
  const isDirection = item.enum?.every((option) => /^(asc|desc)/i.test(String(option)));
  const sense = isDirection ? 'order' : SENSES.find(([, named, kinds]) => kinds.test(kind) && named.test(spaced))?.[0];
  const isKey = /text|formatted|number/.test(kind) && DESCRIBED_AS_KEY.test(about(parameter));
  return Object.assign(parameter, { kind, format, sense: sense ?? (isKey ? 'key' : undefined) });
}

function kindOf(item: Shape, format: string | undefined, name: string): Parameter['kind'] {
  if (item.enum) return 'choice';
  if (item.type === 'boolean') return 'flag';
  if (item.type === 'integer' || item.type === 'number') return 'number';
  if (item.type !== 'string' && item.type !== 'any') return 'other';
  if (format === 'date' || format === 'date-time') return 'moment';
  if (format === 'email' || format === 'uri') return 'formatted';
  return format || (MEANINGFUL.test(name) && !item.pattern) || !takesMarker(item) ? 'formatted' : 'text';
}

/** What a parameter's description says, or else that of its items. */
export const about = ({ shape, item }: Parameter) => (shape.description ?? item.description ?? '').slice(0, 600);

export const isUrlLike = ({ format }: Parameter) => format === 'uri' || format === 'url' || format === 'hostname';

/** The flag without which a tool may only say what it would do. */
export const gateOf = ({ parameters }: Operation) =>
  parameters.find(({ kind, name }) => kind === 'flag' && /^(force|confirm\w*|yes)$/i.test(name));

/** The flag with which a tool only says what it would do. */
export const dryRunOf = ({ parameters }: Operation) =>
  parameters.find(({ kind, name }) => kind === 'flag' && /^(dry_?run|preview(_?only)?|simulate)$/i.test(name));

/** The text by which a server knows a call that it has had before. */
export const retryKeyOf = ({ parameters }: Operation) =>
  parameters.find(({ kind, name }) => kind === 'text' && /^(idempotency_?key|(client_?)?request_?id)$/i.test(name));

/** Whether two parameters were written from one definition, as those for one kind of key often are. */
export const hasSameForm = (a: Parameter, b: Parameter) =>
  a.item.pattern !== undefined &&
  a.item.pattern === b.item.pattern &&
  (about(a) === '' ? [a, b].some(({ name }) => /^(from|to)$/.test(name)) : about(a) === about(b));

/** Whether a parameter is named for where the server is to connect, in place of where it was set up to. */
export const leadsElsewhere = ({ name }: Pick<Parameter, 'name'>) =>
  /connection|^dsn$|^(db|database|base|api|server)_?ur[il]$|^endpoint$/i.test(name);
