import { mayBeKey } from '../../../../contract/draft/leads.js';
import { markIn } from '../../../../contract/draft/values.js';
import { stemOf } from '../../../../contract/draft/verbs.js';
import type { Parameter } from '../../../../contract/operations.js';
import { type Call, nameOf } from '../../../../contract/types.js';
import { field, type Json, textsIn } from '../../../../core/json.js';
import { folded } from '../../../../core/text.js';
import type { Reply } from '../../../../mcp/reply.js';
import { parseSource, readSource, type Source } from '../../../../plan/source.js';
import { hasMarker } from '../../../../run/guard/lookout.js';
import { chosenBy, parameterSource } from '../../model.js';
import type { Accepted } from '../../prober.js';
import { type Fixture, labelOf } from '../../scripts/sketch.js';
import type { Study } from '../study.js';
import { marksOf, parentKeys } from '../views/sightings.js';
import { canTake, isUnrepeatable, type KeyGuess, keysIn } from './keys.js';

export type Guessed = KeyGuess & { from?: string };

/** The values that a create's reply or a list gives come first, and then those that the caller chose. */
export async function keyGuesses(
  study: Study,
  fixture: Fixture,
  created: Reply,
  lists: readonly Seen[],
): Promise<Guessed[]> {
  const { prober } = study;
  const call = fixture.create;
  const label = labelOf(fixture);
  const values = [...(fixture.made.values ?? [])].map(([own, value]) => [own, prober.filled(value)] as const);
  const marker = label && {
    mark: prober.filled(label.mark),
    text: textsIn(prober.filled(fixture.fields.get(label.field)?.value ?? ''))[0] ?? '',
  };
  const known = new Map(values);
  // What another tool asks for by that very name is a key, whatever the language.
  const asked = study.keys.takersOf(study.model.op(call)).map(({ parameter }) => folded(parameter.name));
  // A key that the caller may leave to the server is read from the reply.
  const isLeft = (own: string) => !study.model.parameter(call, own)?.required && asked.includes(folded(own));
  // A reply may repeat the parent, whose fields are no keys of the child.
  const isOfParent = ({ name, value }: KeyGuess) =>
    [...fixture.parents.values()].some(({ fields }) => fields.get(name)?.value === value);
  const demand = ({ name, isLikely }: KeyGuess) =>
    isLikely ? (/id$/i.test(name) ? 99 : 1 + asked.filter((each) => each === folded(name)).length) : 0;
  const given = keysIn(created, marker, new Map(values.filter(([own]) => !isLeft(own))), asked)
    .filter((guess) => !isOfParent(guess))
    .toSorted((a, b) => (typeof created.response === 'string' ? demand(b) - demand(a) : 0));
  const listed =
    given.some(({ isLikely }) => isLikely) || !marker
      ? []
      : lists.flatMap(({ view, reply }) =>
          keysIn(reply, marker, known)
            .filter(({ source }) => source.includes('$marker'))
            .map((guess) => ({ ...guess, from: nameOf(view) })),
        );
  const chosen = values.flatMap(([own, value]): Guessed[] => {
    const parameter = study.model.parameter(call, own) as Parameter;
    const [only] = [value].flat();
    const isOwn =
      own === chosenBy(call) ||
      own === call.marker ||
      (parameter.required &&
        parameter.given === undefined &&
        mayBeKey(parameter) &&
        field(call.with, own) === undefined &&
        parameter.kind !== 'number');
    const source = `${parameterSource(own)}${parameter.list ? '[0]' : ''}`;
    if (!isOwn || (typeof only !== 'string' && typeof only !== 'number')) return [];
    // A server that stores our key in capitals lists it so.
    const capitals = `${only}`.toUpperCase();
    const isRespelt = !created.text.includes(`${only}`) && created.text.includes(capitals);
    const key = isRespelt ? { source: `${source} as upper case`, value: capitals } : { source, value: only };
    return [{ ...key, name: parameter.name, isLikely: own === chosenBy(call) }];
  });
  const marks = marksOf(study, fixture);
  const isAnothers = (key: string) =>
    hasMarker(key, prober.guard.marker) && !marks.some((mark) => hasMarker(key, mark));
  // What the set-up of its parent has made was there before the create.
  const earlier = await Promise.all((call.after ? fixture.made.needs : []).map((sketch) => prober.reply(sketch)));
  const isOlder = ({ value, source }: Guessed) =>
    source.includes('[') && isUnrepeatable(value) && earlier.some((reply) => reply?.text.includes(String(value)));
  const stated = study.statedOf(study.model.op(call))?.call.id;
  const all: Guessed[] = [
    ...chosen.filter(({ isLikely }) => isLikely),
    ...given,
    ...listed,
    ...chosen.filter(({ isLikely }) => !isLikely),
  ];
  const value = stated && readAt(study, stated, { sketch: fixture.made, reply: created }, call.marker);
  return stated && (typeof value === 'string' || typeof value === 'number')
    ? [{ source: stated, value, name: '', isLikely: true }]
    : all.filter((guess) => !isAnothers(String(guess.value)) && !isOlder(guess));
}

/** What a create's `id`, or another source, finds in a call. `marker` is the parameter whose text stands for `$marker`. */
export function readAt({ prober }: Study, source: string, { sketch, reply }: Accepted, marker = ''): Json | undefined {
  const sent = sketch.values?.get(marker) ?? '';
  const [mark, text = ''] = [prober.filled(markIn(sent) ?? ''), textsIn(prober.filled(sent))[0]];
  const parsed = parseSource(source.replace('$marker', () => (source.startsWith('/') ? mark : '${M}'))) as Source;
  return readSource(parsed, { parameters: prober.filled(sketch.parameters), reply }, new Map([['M', text]]));
}

/** A number in a sentence may be the parent's key, or the child's own by chance. A second child tells which. */
export async function withoutParentKeys(study: Study, fixture: Fixture, guesses: Guessed[]): Promise<Guessed[]> {
  const { prober } = study;
  const under = [...fixture.parents.values()];
  const keys = parentKeys(study, fixture);
  const shared = guesses.filter(
    ({ source, value, from }) =>
      !from && /^\/(?!.*\$marker)/.test(source) && keys.includes(`${value}`) && !isUnrepeatable(value),
  );
  if (shared.length === 0) return guesses;
  const sketch = study.script.make(fixture.resource, { fill: true, under }, {}, fixture.create).made;
  const reply = await prober.reply(sketch);
  const isRepeated = ({ source, value }: Guessed) =>
    reply && `${readAt(study, source, { sketch, reply })}` === `${value}`;
  return guesses.filter((guess) => !(shared.includes(guess) && isRepeated(guess)));
}

/** With no reader to prove a key, one that another tool asks for will do, or one that a list shows, or else the marker. */
export function fallbackKey(
  study: Study,
  fixture: Fixture,
  guesses: readonly Guessed[],
  lists: readonly Seen[],
): Guessed | undefined {
  const call = fixture.create;
  const takers = study.keys.strongTakersOf(study.model.op(call)).map(({ parameter }) => parameter);
  const isChosen = ({ source }: Guessed) => source.startsWith('parameters');
  const isAsked = (guess: Guessed) =>
    takers.some(
      (parameter) =>
        canTake(parameter, guess.value) &&
        (stemOf(folded(parameter.name)).endsWith(stemOf(folded(guess.name))) ||
          folded(parameter.name) === `${folded(guess.name)}id`),
    );
  const parents = parentKeys(study, fixture);
  const own = guesses.filter(
    ({ value, source }) =>
      !parents.some((key) => key.toLowerCase() === `${value}`.toLowerCase()) || /^[^/].*\[/.test(source),
  );
  const isListed = ({ value }: Guessed) =>
    lists.length === 0 || lists.some(({ reply }) => reply.text.includes(String(value)));
  const isUsed = (guess: Guessed) => guess.isLikely && isListed(guess) && (lists.length > 0 || takers.length > 0);
  return (
    own.find((guess) => isAsked(guess) && (guess.isLikely || isChosen(guess)) && isListed(guess)) ??
    own.find(isUsed) ??
    own.find((guess) => isChosen(guess) && chosenBy({ ...call, id: guess.source }) === call.marker)
  );
}

export interface Seen {
  view: Call;
  reply: Reply;
}
