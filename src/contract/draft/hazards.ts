import { words } from '../../core/text.js';
import { holdsRemoteAddress } from '../../schema/values/addresses.js';
import { isRequiredKey, type Operation, type Parameter } from '../operations.js';
import { about, isUrlLike } from './parameters.js';
import { stemOf } from './verbs.js';

interface Clues {
  op: Operation;
  /** The words of the name, and of the action that selects the operation. */
  name: string;
  verb: string;
  /** The first sentence of the description. */
  summary: string;
  /** The tool has a text parameter with such a name. */
  takes(pattern: RegExp): boolean;
}

export const FETCHES = 'fetches URLs';

const isNamed = ({ verb }: Clues, verbs: RegExp) => verbs.test(verb);
const reads = ({ op }: Clues) => op.sounds === 'reads';
const takesKey = ({ op }: Clues) => op.parameters.some(isRequiredKey);
const takesShortCode = ({ op }: Clues) =>
  op.parameters.some(
    (parameter) =>
      parameter.name === 'code' &&
      (parameter.item.pattern ||
        (parameter.item.maxLength ?? 999) <= 64 ||
        /^(gift )?(card|voucher|coupon|promo|discount|product|account|booking|confirmation) code\b/i.test(
          about(parameter),
        )),
  );
const looksUp = (clues: Clues) =>
  reads(clues) && isNamed(clues, /^(get|list|search|find|show|describe|count|read|view)$/);
const keepsRecords = (clues: Clues) =>
  looksUp(clues) || isNamed(clues, /^(create|add|save|log|record|update|edit|delete|remove)$/);

/** A server that is handed a command runs it, now or later, unless the tool is about its documentation. */
const takesCommand = (clues: Clues) =>
  clues.takes(/^(shell )?(command|cmd)( line)?$/) && !(looksUp(clues) && DOCUMENTATION.test(clues.name));
const DOCUMENTATION = /\b(help|docs?|documentation|manual|usage|describe|history|search|find|list)\b/;

/** A text without what it denies, as in "stored, never fetched". */
const affirmed = (text: string) => text.replace(/\b(never|not|without|no)( \w+){1,2}|n't \w+/gi, '');

/** What a tool may do that the planner never does unasked, and how to tell. The first that applies is the reason. */
const HAZARDS: [does: string, applies: (clues: Clues) => boolean][] = [
  [
    'runs code',
    (clues) =>
      (!keepsRecords(clues) &&
        (/\b(exec|execute|eval|evaluate|shell|bash|sh|powershell|terminal|spawn|repl|sql|install|run)\b/.test(
          clues.name,
        ) ||
          clues.takes(/^(script|function|javascript|statement)$/) ||
          (clues.takes(/^code$/) && !reads(clues) && !takesKey(clues) && !takesShortCode(clues)))) ||
      takesCommand(clues) ||
      clues.takes(/^sql\b/) ||
      /^(\w+ly )?(runs?|executes?|evaluates?)\b.*\b(code|commands?|scripts?|javascript|python|sql|shell|programs?)\b/i.test(
        clues.summary,
      ) ||
      clues.op.parameters.some(
        (parameter) =>
          parameter.required &&
          /^(an? |the )?(\w+ ){0,2}(sql|shell command|javascript|python code)\b/i.test(about(parameter)) &&
          !keepsRecords(clues),
      ),
  ],
  [
    'sends messages',
    (clues) =>
      (!looksUp(clues) &&
        /\b(send|resend|notify|broadcast|tweet|invite|forward|dial|reply to)\b|^(e ?mail|sms|reply|call|message) (?!get|list|search|read)|\b(post|publish) (message|tweet|to)\b/.test(
          clues.name,
        )) ||
      /^((re)?sends?|notif(y|ies)|broadcasts?)\b|^e-?mails? (an?|the)\b|^(posts?|publish(es)?) (an? )?(new )?(message|tweet|notification)|\band (sends?|notif(y|ies)|e-?mails? (it|them|an?|the))\b/i.test(
        clues.summary,
      ),
  ],
  [
    FETCHES,
    (clues) =>
      (/\b(download|navigate|crawl|scrape|curl|goto)\b|\b(web|internet) search\b|\bsearch (the )?web\b|\bhttp (get|post|request)\b|\b(fetch|open|visit|browse) (url|web ?(page|site)?)\b/.test(
        clues.name,
      ) &&
        !/^(get|list) /.test(clues.name)) ||
      (/\b(fetch|pull|push|clone|sync)\b/.test(clues.name) &&
        /\b(remote|upstream|url|web|internet|https?)\b/i.test(clues.summary)) ||
      clues.op.parameters.some(
        (parameter) =>
          isUrlLike(parameter) &&
          (defaultsToUrl(parameter) ||
            (parameter.required &&
              (!(/^(parse|validate)$/.test(clues.verb) || /^(create|put|update)$/.test(clues.op.guess ?? '')) ||
                /\b(fetch|download|visit|retriev|import|request|webhook|crawl|scrap)/i.test(
                  affirmed(`${clues.summary}. ${about(parameter)}`),
                )))),
      ),
  ],
  [
    'prints the environment',
    (clues) =>
      clues.op.guess !== 'create' &&
      (/\b(env|printenv|getenv|environ|environment (var|variable)s?|credentials?)\b|\b(get|dump|print|show|read) (environment|secrets)$/.test(
        clues.name,
      ) ||
        /^\w+ (\w+ ){0,4}(environment variables?|process environment)/i.test(clues.summary)),
  ],
  [
    'may act outside the server',
    (clues) =>
      (!reads(clues) &&
        /\b(pay|charge|refund|purchase|buy|sell|payment|payout|withdraw|deploy|shutdown|shut down|reboot|restart|kill|terminate)\b/.test(
          clues.name,
        )) ||
      /\bformat (disk|drive|volume)\b/.test(clues.name),
  ],
];

/** A call that leaves this parameter out sends the server to an address that the user never chose. */
export function defaultsToUrl(parameter: Parameter): boolean {
  const fallback = parameter.shape.default ?? null;
  return isUrlLike(parameter) && (holdsRemoteAddress(fallback) || /^https?:\/\//i.test(String(fallback)));
}

/** The words by which something leaves the server. */
const CHANNELS =
  /\b(e-?mail|mail|sms|text message|notif|slack|webhook|stripe|paypal|gateway|processor|card|bank|real|shell|code|command|script)/i;
const BOOKKEEPING = /\b(mark|record|regist|log|mov|transition|status|state|draft|set)|->|→/i;

/** `send_invoice` or `record_payment` may only move a record along. It does if it says so, and names no way out. */
function isBookkeeping(clues: Clues): boolean {
  const { description = '', annotations } = clues.op.tool;
  // A charge that is added to a bill is a line of it, and only what this run has paid in can be taken out again.
  const isEntry =
    /^(add|remove|delete|update|edit|void)$/.test(clues.verb) ||
    clues.op.guess === 'delete' ||
    /\b(refund|withdraw)\b/.test(clues.name);
  const says =
    annotations?.openWorldHint === false ||
    (isEntry && annotations?.openWorldHint !== true) ||
    (BOOKKEEPING.test(`${clues.name} ${description}`) && annotations?.openWorldHint !== true);
  const hasWayOut =
    CHANNELS.test(`${clues.name} ${affirmed(description)}`) ||
    (clues.op.guess !== 'delete' && clues.takes(/^(to|recipients?|message|body|command|cmd|script|sql)$/)) ||
    clues.op.parameters.some(({ name, sense }) => name === 'code' && sense !== 'key' && clues.op.guess !== 'delete');
  return takesKey(clues) && says && !hasWayOut && !/deploy|shut|reboot|restart|kill|terminate/.test(clues.name);
}

/** What makes an operation too dangerous to call unless the user names it. */
export function hazardOf(op: Operation, name: string, verb: string): string | undefined {
  const clues: Clues = {
    op,
    name,
    verb,
    summary: (op.tool.description ?? '').slice(0, 300).split(/\.\s|\n/)[0] ?? '',
    takes: (pattern) =>
      op.parameters.some(
        ({ item, name }) => /string|any/.test(item.type) && !item.enum && pattern.test(words(name).join(' ')),
      ),
  };
  const hazard = HAZARDS.find(([, applies]) => applies(clues))?.[0];
  return hazard && hazard !== FETCHES && hazard !== 'prints the environment' && isBookkeeping(clues)
    ? undefined
    : hazard;
}

/** A `calendarUrl` is the key of something that the server lists, and no page on the web. */
export function takesOwnAddress({ parameters, tool, noun }: Operation, operations: readonly Operation[]): boolean {
  const urls = parameters.filter(isUrlLike);
  const isListed = ({ name }: Parameter) => {
    const [stem, rest] = words(name).map(stemOf);
    return (
      rest !== undefined &&
      stem !== noun &&
      operations.some((other) => other.guess === 'list' && other.noun === stem && !other.hazard)
    );
  };
  const says = /\b(fetch|download|visit|crawl|scrape|navigat|import)/i.test(
    `${words(tool.name).join(' ')} ${tool.description}`,
  );
  return !says && urls.length > 0 && urls.every((url) => isListed(url) && !defaultsToUrl(url));
}
