import type { JsonObject } from '../core/json.js';

export const CONTRACT_VERSION = 1;
export const CONTRACT_FILE = 'uat.contract.yaml';

export const TOOL_RULES = ['reads', 'never', 'unsure'] as const;
/** `reads`: it changes nothing. `never`: no call that we choose goes to it. `unsure`: as if unlisted, but nobody is asked again. */
export type ToolRule = (typeof TOOL_RULES)[number];

/** How a server is called, and what it promises. A plan is compiled from it. docs/reference/contract.md explains it. */
export interface Contract {
  contract?: number;
  /** The server's name. On another server, only the tools that are never to be called count. */
  server?: string;
  tools?: Record<string, ToolRule>;
  /** Optional booleans and enums that may be set although they are no fields, as `TOOL.PARAMETER`. */
  switches?: string[];
  /** A call that empties the server, which is made before each random sequence. */
  reset?: Call;
  resources?: Record<string, ContractResource>;
  /** The tools that belong to no resource. */
  calls?: Call[];
}

export const ROLES = ['create', 'read', 'list', 'update', 'actions', 'delete'] as const;
/** What a call does for a resource. */
export type Role = (typeof ROLES)[number];

/** One kind of record. Each role has one call, or several. */
export type ContractResource = Omit<Resource, Role | 'name'> & Partial<Record<Role, Call | Call[]>>;

/** A resource with a list for each role. */
export interface Resource extends Record<Role, Call[]> {
  name: string;
  /** What the key is called in a record. */
  key?: string;
  /** The fields that change by themselves. */
  volatile?: string[];
  /** `field` holds a record's state and `start` is the first. Each other entry is a call with its moves: `draft, sent -> void`. */
  states?: Record<string, string | string[]>;
  /** What holds for each record after each change, such as `total equals subtotal + tax`. */
  always?: string[];
  /** `states`, and each rule of `always`, that was only seen to hold. Breaking one is a question and no failure. */
  guessed?: string[];
  /** The words that promise a rule of `always`, or a call's line of `states`. */
  quotes?: Record<string, string>;
}

/** How one tool is called. A parameter goes by its path, such as `items[*].sku`. */
export interface Call {
  tool: string;
  /** The option that selects it, in a tool that does several things. */
  action?: string;
  /** What `states` and `after` call it, when one tool makes several moves. */
  name?: string;
  /** The parameter that takes the record's key. */
  key?: string;
  /** Arguments. In a text, `$new` is a fresh value, `$found` what `takes` gives, and `$RESOURCE` the key of such a record. */
  with?: JsonObject;
  /** The parameters whose value another call gives: its name, and a path or a pattern in its reply. */
  takes?: Record<string, { from: string; at: string }>;
  /** The calls that must come first. */
  after?: string[];
  /** Of a create: where the new record's key is, in the reply, in `parameters`, or in the reply of `id_from`. */
  id?: string;
  id_from?: string;
  /** Of a create: the parameter with the text that the record is known by. */
  marker?: string;
  /** Of a create or an update: the parameters that are fields, each as `PARAMETER` or `PARAMETER as FIELD`. */
  sets?: string[];
  /** Of a reader: where the record is in the reply, with `$key` for its key. Without it, the reply is read as text. */
  at?: string;
  /** Of a reader: the fields that it shows, each as `FIELD`, `FIELD as PATH`, `FIELD in PATH` or `FIELD after LABEL`. */
  shows?: string[];
  /** Of a list: the parameter that takes text to look for. */
  query?: string;
  /** The field that the query is matched with, if that is not the marker. */
  finds?: string;
  /** Of a list: each as `PARAMETER`, or with `is`, `from` or `until` and a field. */
  filters?: string[];
  paging?: Paging;
  /** Of a list: the parameter that names the field to sort by, and the one for the direction. */
  sort?: { by: string; order?: string };
  /** Of an action: what it does, to which field, and with which parameters. */
  effect?: Effect;
  /** The numbers that it moves, each as `stock of product_id -= quantity`. */
  amounts?: string[];
  /** The room in another record that it uses up: `seats of table_id`, or `capacity of bench_id by pots`. */
  fills?: string;
  /** Of an action: the call that it takes back. */
  undoes?: string;
  /** `true` or the words that promise it make a promise firm. `false` says that it is none. */
  promises?: Record<string, boolean | string>;
  /** A digest of the schemas that `sets`, `shows` and `filters` were drafted for. When they change, those are drafted again. */
  seen?: string;
}

/** The parameters that page a list. `next` is where a reply has the cursor, `total` the number of all records, `pages` that of pages, and `entry` a pattern that prose has once for each. */
export type Paging = Partial<
  Record<'size' | 'offset' | 'page' | 'cursor' | 'next' | 'total' | 'pages' | 'entry', string>
>;

export const EFFECTS = ['replaces', 'moves', 'copies'] as const;

export interface Effect {
  does: (typeof EFFECTS)[number];
  /** The parameter with the new text or the new key. */
  value: string;
  field?: string;
  /** The parameter with the text that is to be replaced. */
  old?: string;
}

/** The name of the operation that a call goes to. */
export const operationOf = ({ tool, action }: Pick<Call, 'tool' | 'action'>) =>
  action === undefined ? tool : `${tool} (${action})`;

export const nameOf = (call: Call) => call.name ?? operationOf(call);

export const callsOf = (resource: Resource) => ROLES.flatMap((role) => resource[role]);

/** The usual way to make a record, of a resource that is known to have one. */
export const createOf = ({ create }: Resource) => create[0] as Call;

export function resourceFrom(name: string, written: ContractResource = {}): Resource {
  const roles = ROLES.map((role) => [role, [written[role] ?? []].flat()]);
  return { ...written, ...(Object.fromEntries(roles) as Record<Role, Call[]>), name };
}

/** A contract leaves out an empty list or map, and so does what is made from it. */
export const unlessEmpty = <T extends object>(value: T) => (Object.keys(value).length > 0 ? value : undefined);

/** The tools that have this rule. */
export function toolsThat(rule: ToolRule, contract: Contract | undefined): string[] {
  return Object.entries(contract?.tools ?? {}).flatMap(([tool, own]) => (own === rule ? tool : []));
}

/** The flag that lists tools under `reads`. */
export const ACCEPT_READS = '--accept-reads';

/** Whether an untested tool needs only that flag. */
export const awaitsAcceptance = ({ fix }: { fix?: string }) => fix?.startsWith(`${ACCEPT_READS} `) === true;

/** What a contract says of the server with this name. One that is about another server permits nothing. */
export function contractFor(contract: Contract | undefined, server: string): Contract | undefined {
  if (contract?.server === undefined || contract.server === server) return contract;
  return { tools: Object.fromEntries(toolsThat('never', contract).map((tool) => [tool, 'never'])) };
}
