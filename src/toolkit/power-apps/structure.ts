import { uniqueBy } from '../../core/lists.js';
import { oneLine } from '../../core/text.js';
import type { Analysis, Control, ExportedApp, Link, Part } from './analysis.js';
import { type Call, literalIn, readFormula } from './formula.js';
import { SELECTOR_STRATEGY, selectorOf } from './selectors.js';

interface Placed {
  part: Part;
  /** From its parent outwards, without the screen. */
  above: Part[];
}

/** The formulas with which a control can always be used. */
const USABLE = { Visible: /^(true|Parent\.Visible)$/, DisplayMode: /^((DisplayMode\.)?Edit|Parent\.DisplayMode)$/ };
const LABELS = ['AccessibleLabel', 'Label', 'HintText', 'Placeholder', 'Tooltip'];
/** A name with a dot is an action of a connector or a flow, which may do anything. */
const WRITES = /^(SubmitForm|Patch|Remove|RemoveIf|Update|UpdateIf|Collect|Relate|Unrelate|SaveData|ClearData)$|\./;

/** Works out an exported app's controls, navigation and start screen from its formulas. */
export function analysisOf({ source, app, screens, dataSources, notes }: ExportedApp): Analysis {
  const names = new Set(screens.map(({ name }) => name));
  const read = screens.map((screen) => readScreen(screen, names));
  const navigation = read.flatMap(({ links }) => links);
  const start = startOf(app, names);
  const computed = navigation.filter(({ kind, to }) => kind === 'navigate' && to === undefined);
  const components = read.flatMap(({ controls }) => controls.filter(({ type }) => type === 'component'));
  return {
    screens: read.map(({ name, controls }) => ({ name, controls: controls.length, control_details: controls })),
    data_sources: [...new Set(dataSources.filter((one) => !one.is_sample).map((one) => one.service ?? one.name))],
    special_selectors: SELECTOR_STRATEGY,
    data_source_details: dataSources,
    navigation,
    start_screen: start,
    in_frame: true,
    source,
    notes: [
      ...notes,
      ...(start ? [] : ['App.StartScreen or App.OnStart chooses the first screen, or names one that is not here.']),
      ...computed.map(
        ({ from, control }) => `${control ?? from} navigates to a screen that is computed, or is not here.`,
      ),
      ...components.map(
        ({ name }) => `${name} is a component: the controls and the navigation inside it are not listed.`,
      ),
    ],
  };
}

function startOf(app: Part | undefined, screens: Set<string>): string | undefined {
  const { calls, names } = readFormula(app?.formulas.get('StartScreen'));
  const [named = ''] = names;
  if (names.size > 0) return calls.length === 0 && screens.has(named) ? named : undefined;
  const move = readFormula(app?.formulas.get('OnStart')).calls.findLast(({ name }) => name === 'Navigate');
  if (!move) return [...screens][0];
  return move.conditional ? undefined : move.subjects.find((name) => screens.has(name));
}

function readScreen(screen: Part, screens: Set<string>) {
  const placed = placedIn(screen, []);
  const byName = new Map(placed.map((one) => [one.part.name, one]));
  const galleries = placed
    .filter(({ part }) => part.type === 'gallery')
    .map(({ part }) => ({ name: part.name, uses: readFormula(part.formulas.get('Items')).names }));
  const controls = placed.map((one) => {
    const calls = [...new Set(callsOf(one, 'OnSelect', byName).map(({ name }) => name))];
    const filters = galleries.find(({ uses }) => uses.has(one.part.name))?.name;
    return { ...controlOf(one), calls: calls.length > 0 ? calls : undefined, filters };
  });
  const links = [{ part: screen, above: [] }, ...placed].flatMap((one) =>
    [...one.part.formulas]
      .filter(([, formula]) => /Navigate|Back|Select|SubmitForm/.test(formula))
      .flatMap(([trigger]) => {
        const control = one.part === screen ? undefined : one.part.name;
        const conditions = trigger === 'OnSelect' ? conditionsOf(one) : undefined;
        return linksIn(callsOf(one, trigger, byName), screens).map((link) => ({
          from: screen.name,
          control,
          trigger,
          ...link,
          ...(conditions && { conditional: true, conditions }),
        }));
      }),
  );
  return { name: screen.name, controls, links: uniqueBy(links, (link) => JSON.stringify(link)) };
}

function placedIn(parent: Part, above: Part[]): Placed[] {
  return parent.children
    .filter(({ name }) => name !== '')
    .flatMap((part) => [{ part, above }, ...placedIn(part, [part, ...above])]);
}

function controlOf({ part, above }: Placed): Control {
  const { name, type, formulas } = part;
  const gallery = above.find((one) => one.type === 'gallery')?.name;
  const visible = [part, ...above].map((one) => one.formulas.get('Visible')?.trim() || 'true');
  const isDrawn = !['gallerytemplate', 'datafield', 'group'].includes(type) && !visible.includes('false');
  const card = above[0]?.type === 'datacard' && type !== 'label' ? above[0] : undefined;
  const labels = [...LABELS.map((property) => formulas.get(property)), card?.formulas.get('DataField')];
  return {
    name,
    type,
    text: literalIn(formulas.get('Text')),
    label: labels.map((formula) => literalIn(formula)).find(Boolean),
    parent: above[0]?.name,
    in_gallery: gallery !== undefined,
    gallery,
    shown: isDrawn ? (visible.every((formula) => formula === 'true') ? 'always' : 'sometimes') : 'never',
    conditions: conditionsOf({ part, above }),
    selector: selectorOf({ name, gallery }),
  };
}

/** The formulas, its own or those around it, that may hide or disable a control. */
function conditionsOf({ part, above }: Placed): string[] | undefined {
  const conditions = [part, ...above].flatMap(({ name, formulas }) =>
    Object.entries(USABLE).flatMap(([property, isSo]) => {
      const formula = formulas.get(property)?.trim();
      return formula && !isSo.test(formula) ? `${name} has ${property}: =${oneLine(formula)}` : [];
    }),
  );
  return conditions.length > 0 ? conditions : undefined;
}

/** The calls of a property, with those that it sets off through Select and SubmitForm. */
function callsOf(
  { part, above }: Placed,
  property: string,
  byName: Map<string, Placed>,
  seen = new Set<Part>(),
): Call[] {
  if (seen.has(part) || seen.size > 100) return [];
  seen.add(part);
  // An .msapp keeps a gallery's OnSelect on its template.
  const template = part.children.find(({ type }) => type === 'gallerytemplate');
  const formula = [template, part].map((one) => one?.formulas.get(property)).find((text) => text && text !== 'false');
  return readFormula(formula).calls.flatMap((call) => {
    const [subject = ''] = call.subjects;
    const target = byName.get(subject === 'Parent' ? (above[0]?.name ?? '') : subject);
    if (!target || !['Select', 'SubmitForm'].includes(call.name)) return [call];
    const submits = call.name === 'SubmitForm';
    const next = callsOf(target, submits ? 'OnSuccess' : 'OnSelect', byName, seen);
    return [call, ...next.map((one) => ({ ...one, conditional: one.conditional || call.conditional || submits }))];
  });
}

function linksIn(calls: Call[], screens: Set<string>): Omit<Link, 'from' | 'trigger'>[] {
  const changes_data = calls.some(({ name }) => WRITES.test(name));
  return calls.flatMap(({ name, subjects, conditional }): Omit<Link, 'from' | 'trigger'>[] => {
    if (name === 'Back') return [{ kind: 'back', conditional, changes_data }];
    if (name !== 'Navigate') return [];
    const targets = subjects.filter((subject) => screens.has(subject));
    return (targets.length > 0 ? targets : [undefined]).map((to) => ({
      kind: 'navigate',
      to,
      conditional,
      changes_data,
    }));
  });
}
