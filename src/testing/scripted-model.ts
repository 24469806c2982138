import type { Model, ModelReply, ModelRequest } from '../claude/model.js';
import { throwIfInterrupted, UatError } from '../core/errors.js';
import { checkChoice, invalidOption } from '../core/options.js';
import { oneLine } from '../core/text.js';
import {
  asksForNote,
  isNote,
  makesPlannedCall,
  plannedCallIn,
  type ScriptedReply,
  type ScriptedTurn,
  says,
} from './turns.js';

/** How a scripted model deals with the requests that its script does not answer. */
export interface ScriptedModelOptions {
  /** `faithful`, the default, makes each planned call and uses up no turn. `scripted` leaves them to the script. */
  plannedCalls?: 'faithful' | 'scripted';
  /** Played for every request once the script has run out. Without it, such a request fails. */
  otherwise?: ScriptedTurn;
}

/** A model that plays a script. */
export interface ScriptedModel extends Model {
  /** Every request so far, in order. */
  readonly requests: readonly ModelRequest[];
  /** How many turns of the script have not been played. */
  readonly remaining: number;
}

/** A stand-in for `claude()` in tests. It plays `script` a turn for each request, and uses no network. */
export function scriptedModel(script: readonly ScriptedTurn[] = [], options: ScriptedModelOptions = {}): ScriptedModel {
  if (!Array.isArray(script)) throw invalidOption('script', script, "Pass a list of turns, such as [says('Done.')].");
  checkChoice('plannedCalls', options.plannedCalls, ['faithful', 'scripted']);
  const turns: ScriptedTurn[] = [...script];
  const requests: ModelRequest[] = [];

  function turnFor(request: ModelRequest): ScriptedTurn {
    if (asksForNote(request)) return (isNote(turns[0]) && turns.shift()) || says('Fine');
    if (options.plannedCalls !== 'scripted' && plannedCallIn(request)) return makesPlannedCall();
    const turn = turns.shift() ?? options.otherwise;
    if (turn) return turn;
    const asked = oneLine(JSON.stringify(request.messages.at(-1)?.content ?? []), 200);
    throw new UatError(
      'MODEL_UNAVAILABLE',
      `The script has run out: request ${requests.length} came after its ${script.length} turn(s). It says: ${asked}`,
      { suggestion: 'Add a turn to the script, or give scriptedModel() an "otherwise".' },
    );
  }

  return {
    requests,
    get remaining() {
      return turns.length;
    },
    async send(request, { signal } = {}) {
      throwIfInterrupted(signal, 'The request to the scripted model');
      const number = requests.push(structuredClone(request));
      let turn = turnFor(request);
      while (typeof turn === 'function') turn = await turn(request);
      return completed(turn, number);
    },
  };
}

function completed(reply: ScriptedReply, number: number): ModelReply {
  if (!Array.isArray(reply?.content)) {
    throw invalidOption(`The scripted reply to request ${number}`, reply, 'Use says(), callsTool() or { content }.');
  }
  const content = reply.content.map((block, i) =>
    block.type === 'tool_use' ? { id: `toolu_${number}_${i}`, ...block } : block,
  );
  const stop_reason = content.some((block) => block.type === 'tool_use') ? 'tool_use' : 'end_turn';
  return { model: 'scripted', stop_reason, usage: { input_tokens: 0, output_tokens: 0 }, ...reply, content };
}
