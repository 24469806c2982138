import { objectsAt, textAt, textOf } from '../../core/fields.js';
import { field, isObject, type Json, type JsonObject } from '../../core/json.js';
import type { ForeignRun, ForeignTest } from './foreign.js';

/** Cucumber JSON, as Cucumber, behave and pytest-bdd write it. It is `undefined` for other JSON. */
export function fromCucumber(document: Json): ForeignRun | undefined {
  if (!Array.isArray(document) || !document.every((feature) => field(feature, 'elements') ?? field(feature, 'keyword')))
    return undefined;
  const features = document.filter(isObject);
  const stamps = features.flatMap((feature) =>
    objectsAt(feature, 'elements').map((each) => textAt(each, 'start_timestamp')),
  );
  return {
    format: 'Cucumber JSON',
    tests: features.flatMap(scenariosIn),
    started_at: stamps.filter(Boolean).sort()[0],
  };
}

function scenariosIn(feature: JsonObject): ForeignTest[] {
  // behave has `location` for `uri`, and counts seconds where the others count nanoseconds.
  const location = textAt(feature, 'location');
  const [tool, unitMs] = location ? [location.replace(/:\d+$/, ''), 1000] : [textAt(feature, 'uri'), 1e-6];
  const elements = objectsAt(feature, 'elements');
  return elements.flatMap((scenario, i): ForeignTest | [] => {
    if (scenario.type === 'background') return [];
    // Cucumber for Java and Ruby reports a background's results apart, before each scenario.
    const background =
      elements[i - 1]?.type === 'background' ? objectsAt(elements[i - 1], 'steps').filter(({ result }) => result) : [];
    const steps = [
      ...objectsAt(scenario, 'before'),
      ...background,
      ...objectsAt(scenario, 'steps'),
      ...objectsAt(scenario, 'after'),
    ];
    const having = (statuses: RegExp) => steps.find(({ result }) => statuses.test(statusIn(result)));
    const [failed, missing] = [having(/^(failed|error|hook_error|ambiguous)$/), having(/^(undefined|pending)/)];
    const isDone = steps.length > 0 && steps.every(({ result }) => statusIn(result) === 'passed');
    const isBroken = failed !== undefined || (!missing && /^(failed|error|hook_error)$/.test(statusIn(scenario)));
    const status = isBroken ? 'fail' : missing ? 'error' : isDone ? 'pass' : 'skip';
    const named = (step: JsonObject | undefined) => `${textAt(step, 'keyword').trim()} ${textAt(step, 'name')}`.trim();
    const place = failed && (textAt(failed, 'location') || `${tool}:${failed.line ?? scenario.line}`);
    const attachments = steps
      .flatMap((step) => objectsAt(step, 'embeddings'))
      .flatMap((each) => {
        const mime_type = textAt(each, 'mime_type') || textAt(each.media, 'type');
        return /^(image|video)\//.test(mime_type)
          ? { name: textAt(each, 'name') || 'Attachment', mime_type, base64: textAt(each, 'data') }
          : [];
      });
    // behave gives a message as a list of lines.
    const lines = [field(failed?.result, 'error_message')].flat();
    const fault = `${lines.map(textOf).join('\n') || 'A step or a hook failed.'}${failed ? `\n\nIn the step: ${named(failed) || 'a hook'} (${place})` : ''}`;
    return {
      suite: textAt(feature, 'name') || tool,
      tool,
      name: textAt(scenario, 'name').trim() || '(unnamed)',
      status,
      duration_ms: Math.round(
        steps.reduce((sum, { result }) => sum + (Number(field(result, 'duration')) || 0), 0) * unitMs,
      ),
      error_details: isBroken ? fault : missing && `The step "${named(missing)}" is not implemented.`,
      skip_reason: status === 'skip' ? 'Not all of its steps ran.' : undefined,
      attachments: attachments.length > 0 ? attachments : undefined,
    };
  });
}

const statusIn = (holder: Json | undefined) => textAt(holder, 'status').trim().toLowerCase();
