import * as z from 'zod';
import { type Brief, Consultation, tagged } from '../claude/conversation.js';
import type { Model } from '../claude/model.js';
import { throwIfInterrupted } from '../core/errors.js';
import type { JsonObject } from '../core/json.js';
import { Redactor } from '../core/secrets/redaction.js';

/** A model to ask, if there is one. */
export interface Asking {
  model?: Model;
  signal?: AbortSignal;
}

/** Something that Claude is asked once, and answers by calling a tool. */
export interface Question<Answer> extends Pick<Brief, 'tier' | 'system'> {
  tool: readonly [name: string, description: string];
  answer: z.ZodType<Answer>;
}

/** Puts a question about some data. A model that fails or strays gives no answer, and one that keeps failing is left alone. */
export function asker<Answer>({ tool, answer, ...brief }: Question<Answer>, { model, signal }: Asking) {
  const [name, description] = tool;
  const tools = [{ name, description, input_schema: z.toJSONSchema(answer, { io: 'input' }) as JsonObject }];
  const consultation = model && new Consultation(model, new Redactor([]));
  return async (data: object, images: JsonObject[] = []): Promise<Answer | undefined> => {
    if (!consultation) return undefined;
    const text = tagged('data', data);
    const said = consultation.open({ ...brief, tools }, signal).say([...images, { type: 'text', text }]);
    const move = await said.catch(() => undefined);
    throwIfInterrupted(signal, 'Asking Claude');
    return answer.safeParse(move?.kind === 'call' && move.name === name ? move.input : undefined).data;
  };
}
