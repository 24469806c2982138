import type { ModelReply, ModelRequest } from '../claude/model.js';
import { UatError } from '../core/errors.js';
import { type JsonObject, nodesOf } from '../core/json.js';
import { OBSERVE } from '../run/claude/driver.js';
import { GIVE_VERDICTS } from '../run/claude/verdicts.js';

/** What a scripted model answers. `stop_reason` follows from the content unless it is given, and usage is zero. */
export type ScriptedReply = Pick<ModelReply, 'content'> & Partial<ModelReply>;

/** A reply, or a function of the request that gives another turn or throws. */
export type ScriptedTurn = ScriptedReply | ((request: ModelRequest) => ScriptedTurn | Promise<ScriptedTurn>);

/** The judge's answer on one criterion. `met` and `unmet` count only with a `quote` that is in the evidence. */
export type ScriptedVerdict = { verdict: 'met' | 'unmet' | 'undecided'; reason: string; quote?: string };

const PLANNED_CALL = /^Test .*?^Tool: ([^\n]*)\nParameters:\n```json\n([^\n]*)\n```$/ms;

/** A turn that calls one tool. */
export function callsTool(name: string, input: JsonObject = {}): ScriptedReply {
  return { content: [{ type: 'tool_use', name, input }] };
}

/** A turn that answers in words. */
export function says(text: string): ScriptedReply {
  return { content: [{ type: 'text', text }] };
}

/** A turn that judges the criteria that no rule decided, in their order. */
export function givesVerdicts(...verdicts: ScriptedVerdict[]): ScriptedReply {
  return callsTool(GIVE_VERDICTS.name, {
    verdicts: verdicts.map(({ quote = '', ...rest }, i) => ({ criterion: i + 1, ...rest, quote })),
  });
}

const notes = new WeakSet<object>();

/** A turn that notes something about the reply to a planned call. It is played only at such a moment. */
export function observes(text: string): ScriptedReply {
  const reply = says(`Note: ${text}`);
  notes.add(reply);
  return reply;
}

export const isNote = (turn: ScriptedTurn | undefined) => turn !== undefined && notes.has(turn);

/** Whether a request of the Claude driver shows the reply to its call. */
export const asksForNote = ({ messages }: ModelRequest) =>
  nodesOf(messages.at(-1)?.content ?? []).some(({ value }) => value === OBSERVE);

/** A turn that fails as `claude()` does when it gets no reply. */
export function isUnavailable(message = 'The scripted model is unavailable.'): ScriptedTurn {
  return () => {
    throw new UatError('MODEL_UNAVAILABLE', message, { suggestion: 'Try again.', recoverable: true });
  };
}

/** A turn that makes the call that the executor asks for, with `changes` to its parameters. */
export function makesPlannedCall(changes: JsonObject = {}): ScriptedTurn {
  return (request) => {
    const call = plannedCallIn(request);
    if (call) return callsTool(call.name, { ...call.input, ...changes });
    throw new UatError('MODEL_UNAVAILABLE', 'The script makes a planned call, but the request asks for none.', {
      suggestion: "Look at the model's requests, and mend the order of the script.",
    });
  };
}

/** The call that a request of the Claude driver asks for. */
export function plannedCallIn({ tools, messages }: ModelRequest): { name: string; input: JsonObject } | undefined {
  const [, name, input] = PLANNED_CALL.exec(String(messages[0]?.content[0]?.text)) ?? [];
  // A server's reply, shown to the judge, may quote the same words.
  return name && input && tools.length === 1 && tools[0]?.name === name
    ? { name, input: JSON.parse(input) }
    : undefined;
}
