import { groupBy } from '../../core/lists.js';
import { folded, words } from '../../core/text.js';
import { isRequiredKey, type Operation, type Parameter, requiredOf } from '../operations.js';
import { about } from './parameters.js';
import { sentencesOf } from './sentences.js';
import { stemOf } from './verbs.js';

/** A guess that a parameter takes the key of what an operation creates. Words support a strong one. */
export interface Lead {
  creator: Operation;
  strong: boolean;
}

const KEY_WORDS =
  /^(ids?|uids?|uuids?|guid|keys?|slugs?|skus?|ref|handle|number|nr|nummer|no|names?|code|paths?|parent|source|target|from|to|old|new|confirm|src|dest|destination)$/;
const MOST_WEAK = 6;

/** Whether an operation may make a record. One that words say nothing of may, if it takes text. */
export function mayCreate({ guess, sounds, parameters, tool }: Operation): boolean {
  if (sounds === 'reads' || tool.annotations?.readOnlyHint === true) return false;
  return (
    guess === 'create' ||
    guess === 'put' ||
    guess === 'append' ||
    (guess === undefined && parameters.some(({ kind }) => kind === 'text'))
  );
}

/** Whether a parameter has the shape of a key. */
export function mayBeKey({ kind, item, format, sense, name }: Parameter): boolean {
  const isPlain =
    (format === 'date' && /^(date|day)$/.test(name)) ||
    kind === 'text' ||
    (kind === 'formatted' && format !== 'uri') ||
    (kind === 'number' && (item.type === 'integer' || sense === 'key'));
  return isPlain && (sense === undefined || ['key', 'path', 'folder', 'label'].includes(sense));
}

/** Whether the user has pointed an operation at a record. */
export const isAimed = ({ parameters }: Operation) =>
  parameters.some((each) => each.given !== undefined && mayBeKey(each));

export const isPlace = ({ sense }: Parameter) => sense === 'path' || sense === 'folder';

/** Which parameters may name which records. */
export class Leads {
  readonly #creators: Operation[];
  readonly #byNoun: Map<string, Operation[]>;
  readonly #byParameter: Map<string, Operation[]>;
  /** Each noun with a parameter that is all that one of its operations needs. */
  readonly #soleKeys: Set<string>;
  /** The create whose record a reader takes by this name, though that create does not. */
  readonly #givers = new Map<string, Operation>();
  readonly #known = new Map<Parameter, Lead[]>();

  constructor(operations: readonly Operation[]) {
    this.#creators = operations.filter((op) => mayCreate(op) && op.guess !== 'append');
    const index = (keysOf: (op: Operation) => string[]) => {
      const pairs = this.#creators.flatMap((op) => [...new Set(keysOf(op))].map((key) => ({ key, op })));
      return new Map([...groupBy(pairs, ({ key }) => key)].map(([key, own]) => [key, own.map(({ op }) => op)]));
    };
    this.#soleKeys = new Set(
      operations.map(
        ({ noun, parameters }) => `${noun} ${parameters.flatMap(({ required, name }) => (required ? name : []))}`,
      ),
    );
    this.#byNoun = index(({ noun }) => (noun === '' ? [] : [noun, noun.split(' ').at(-1) ?? '']));
    this.#findGivers(operations);
    this.#byParameter = index((op) =>
      op.parameters
        .filter(({ needed, name, refers }) => needed && !refers && !this.#named(name).length)
        .map(({ name }) => stemOf(folded(name))),
    );
  }

  /** The creators whose key a parameter may take, the likeliest first. */
  of(op: Operation, parameter: Parameter): Lead[] {
    if (parameter.makers) return parameter.makers.map((creator) => ({ creator, strong: true }));
    if (!this.#known.has(parameter)) {
      this.#known.set(parameter, []);
      // An API's path has named this record already, so a "name" beside it is a field.
      const named = parameter.sense === 'key' ? [] : op.parameters.flatMap(({ makers = [] }) => makers);
      const isOther = (creator: Operation) => creator !== op && !named.includes(creator);
      const strong = mayBeKey(parameter) ? this.#strong(op, parameter).filter(isOther) : [];
      const isUnnamed =
        !op.tool.http && !strong.some(({ guess }) => guess) && mayBeKey(parameter) && parameter.kind !== 'moment';
      const weak = isUnnamed
        ? this.#creators.filter((creator) => creator !== op && !strong.includes(creator)).slice(0, MOST_WEAK * 2)
        : [];
      this.#known.set(parameter, [
        ...strong.map((creator) => ({ creator, strong: true })),
        ...weak.map((creator) => ({ creator, strong: false })),
      ]);
    }
    return this.#known.get(parameter) ?? [];
  }

  strongly(op: Operation, parameter: Parameter): Operation[] {
    return this.of(op, parameter).flatMap(({ creator, strong }) => (strong ? creator : []));
  }

  /** The creators whose records an operation seems to be about, by its name. */
  about({ noun }: Operation): Operation[] {
    const stems = noun.split(' ');
    const exact = this.#byNoun.get(noun)?.filter((creator) => creator.noun === noun);
    return (
      (exact?.length
        ? exact
        : stems
            .toReversed()
            .map((stem) => this.#byNoun.get(stem))
            .find(Boolean)) ?? []
    );
  }

  /** A key that is named after no create belongs to the one that makes what its reader or its delete is about. */
  #findGivers(operations: readonly Operation[]): void {
    const sure = this.#creators.filter(({ guess }) => guess === 'create');
    const given = operations.flatMap((op) => {
      const [key, other] = requiredOf(op);
      if (!key || other || key.sense !== 'key' || (op.guess !== 'read' && op.guess !== 'delete')) return [];
      const gives = ({ parameters }: Operation) => !parameters.some(({ name }) => name === key.name);
      const own = sure.filter(({ noun }) => noun === op.noun);
      if (own.length > 0 || op.guess === 'delete') return [{ name: key.name, makers: own.filter(gives) }];
      const told = this.#creators.filter(
        ({ guess, tool }) =>
          !guess &&
          words(tool.description ?? '')
            .map(stemOf)
            .includes(op.noun),
      );
      return [{ name: key.name, makers: (told.length > 0 ? told : sure).filter(gives) }];
    });
    for (const [name, own] of groupBy(given, (each) => each.name)) {
      const [maker, rival] = new Set(own.flatMap(({ makers }) => makers));
      if (maker && !rival && this.#named(name).length === 0 && !KEY_WORDS.test(name)) this.#givers.set(name, maker);
    }
  }

  #named(name: string): Operation[] {
    const stems = words(name)
      .filter((word) => !KEY_WORDS.test(word))
      .map(stemOf);
    const all = this.#byNoun.get(stems.join(' ')) ?? this.#byNoun.get(stems.at(-1) ?? '') ?? [];
    const exact = all.filter(({ noun }) => noun === stems.join(' '));
    return exact.length > 0 ? exact : all;
  }

  /** The creators whose noun a description's first sentence has. */
  #mentioned(description: string | undefined, besides?: string): Set<Operation> {
    const stems = words(sentencesOf(description)[0] ?? '').map(stemOf);
    const all = stems.flatMap((stem) => (stem === besides ? [] : (this.#byNoun.get(stem) ?? [])));
    // Beside a tool that is named as the create, one with an unknown verb more likely acts on such a record.
    return new Set(all.filter(({ guess, noun }) => guess || !all.some((other) => other.guess && other.noun === noun)));
  }

  #strong(op: Operation, parameter: Parameter): Operation[] {
    const { name, sense } = parameter;
    const isMaker = mayCreate(op) && op.guess !== undefined && op.guess !== 'append';
    // A day is a key only where nothing else could be.
    const takesNoMore = (creator: Operation) =>
      op.parameters.every((each) => creator.parameters.some((own) => own.name === each.name));
    if (parameter.kind === 'moment') return isMaker || !parameter.required ? [] : this.about(op).filter(takesNoMore);
    const giver = this.#givers.get(name);
    if (giver && op !== giver) return [giver];
    const place = this.#places(op, parameter, isMaker);
    if (place) return place;
    // A record that joins two others is named by their keys.
    const twins = isMaker
      ? []
      : this.about(op).flatMap((creator) =>
          creator.parameters
            .filter((each) => each.name === name && creator !== op)
            .flatMap((each) => this.strongly(creator, each)),
        );
    if (twins.length > 0) return twins;
    const isBare = words(name).every((word) => KEY_WORDS.test(word));
    const named = this.#named(name).filter(
      (creator) => !(isMaker && creator.noun === op.noun && !words(name).includes('parent')),
    );
    // A text called "comment" is more likely one than the key of one.
    if (
      named.length > 0 &&
      (sense === 'key' ||
        parameter.kind !== 'text' ||
        !isMaker ||
        named[0]?.parameters.some(({ required }) => required))
    )
      return named;
    // Beside a key, a number that a create takes too is a field.
    if (parameter.kind === 'number' && !sense && op.parameters.some(isRequiredKey)) return [];
    const own = this.about(op);
    const needsMore = ({ guess, parameters }: Operation) =>
      guess || parameters.filter(({ required }) => required).length > 1;
    const hasSure = this.#creators.some(({ guess }) => guess);
    const choosers = (this.#byParameter.get(stemOf(folded(name))) ?? []).filter((each) => !hasSure || needsMore(each));
    const described =
      /\b(name|id|key|slug|identifier)s? of (?:the |an? )?(?:existing |parent |source |target )?(\w+)/i.exec(
        about(parameter),
      )?.[2];
    const [mentioned, another] = sense === 'key' ? this.#mentioned(about(parameter)) : [];
    const told = (
      this.#byNoun.get(stemOf(described?.toLowerCase() ?? '')) ?? (mentioned && !another ? [mentioned] : [])
    ).filter((creator) => !isMaker || creator.noun !== op.noun);
    // The bare id of "add_label" is that of the task which its description names.
    const isOwnKey = this.#soleKeys.has(`${op.noun} ${name}`);
    const [only, rival] = this.#mentioned(op.tool.description, op.noun);
    if (
      name === 'id' &&
      parameter.required &&
      !isOwnKey &&
      only &&
      !rival &&
      op.parameters.length > 1 &&
      op.guess !== 'update'
    )
      return [only];
    // Of two creates with one patterned parameter, the one that takes another key too takes this from the other.
    const takesKey = ({ parameters }: Operation) =>
      parameters.some((each) => each.required && each.sense === 'key' && each.name !== name);
    const hasPattern = ({ parameters }: Operation) =>
      parameters.some((each) => each.name === name && each.item.pattern === parameter.item.pattern);
    const sources =
      parameter.item.pattern && takesKey(op) ? choosers.filter((each) => hasPattern(each) && !takesKey(each)) : [];
    if (isMaker) return sense === 'label' ? [] : told.length > 0 ? told : sources;
    // Beside a tool that is named as the create, one with an unknown verb more likely takes the key than chooses it.
    const same = choosers.filter(
      (creator) => own.includes(creator) && (creator.guess || !own.some(({ guess }) => guess)),
    );
    if (same.length > 0) return sense === 'label' && !parameter.needed ? [] : same;
    if (isBare && own.length > 0 && (sense !== 'label' || parameter.needed)) return own;
    if (told.length > 0) return told;
    // In "remove_part(order_id, line_id)", the one key that the create of a part does not take is the part's.
    const isOnlyNew = ({ parameters }: Operation) =>
      op.parameters.every(
        (each) =>
          !each.required ||
          each.sense !== 'key' ||
          (each === parameter) !== parameters.some(({ name }) => name === each.name),
      );
    if (sense === 'key' && parameter.required && own.some(isOnlyNew)) return own.filter(isOnlyNew);
    // Two keys of one form that are named after nothing, as in "merge_contacts(keep_id, duplicate_id)", are two such records.
    const keys = op.parameters.filter(isRequiredKey);
    const isPair =
      keys.length === 2 &&
      keys.includes(parameter) &&
      keys.every((each) => each.kind === parameter.kind && this.#named(each.name).length === 0);
    if (isPair && own.length > 0) return own;
    const isOnly = choosers.length === 1 || (choosers.length > 0 && op.noun === '');
    if (isOnly && parameter.needed && (op.guess !== undefined || sense === 'key')) return choosers;
    const sure = this.#creators.filter(({ guess }) => guess);
    return isBare && op.noun === '' && (op.guess || parameter.required) && sure.length === 1 ? sure : [];
  }

  /** Files and folders are told apart by whether their create takes content, and not by their nouns. */
  #places(op: Operation, parameter: Parameter, isMaker: boolean): Operation[] | undefined {
    const isEnd =
      /^(from|to|source|src|destination|dest|target)$/.test(parameter.name) &&
      (op.guess === 'move' || op.guess === 'copy');
    if (!isPlace(parameter) && !isEnd) return undefined;
    const makers = this.#creators.filter((creator) => creator.guess && chosenPathOf(creator));
    if (makers.length === 0) return undefined;
    if (isMaker && parameter === chosenPathOf(op)) return [];
    const isOfFolders =
      parameter.sense === 'folder' ||
      /\b(dir|director|folder)/.test(op.noun) ||
      op.guess === 'list' ||
      op.guess === 'search';
    return makers.filter((creator) => makesFolders(creator) === isOfFolders);
  }
}

/** The path that a create chooses. */
export const chosenPathOf = ({ parameters, action }: Operation) =>
  // An action that adds to a list, such as the tags of a file, makes no file.
  action !== undefined && !parameters.some((each) => each.kind === 'text' && !each.list && !isPlace(each))
    ? undefined
    : (parameters.findLast(
        (parameter) => parameter.required && parameter.sense === 'path' && !isGivenFile(parameter),
      ) ??
      (parameters.filter(({ required }) => required).length === 1
        ? parameters.find((parameter) => parameter.required && isPlace(parameter) && !isGivenFile(parameter))
        : undefined));

export const makesFolders = (creator: Operation) =>
  !creator.parameters.some((parameter) => parameter.required && parameter.kind === 'text' && !isPlace(parameter));

/** The user's value for a path is the folder for new files, unless it names a file. */
export const isGivenFile = ({ given }: Parameter) => typeof given === 'string' && /[^/]\.[A-Za-z]\w*$/.test(given);
