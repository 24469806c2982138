import { messageOf } from '../../core/errors.js';
import { decode, wrongId } from '../client/wire.js';
import { LineSplitter, TOO_LARGE } from '../stdio/lines.js';
import type { Fault } from '../types.js';

export type Fail = (id: number, fault: Fault) => void;

export const isEventStream = (response: Response) =>
  /text\/event-stream/i.test(response.headers.get('content-type') ?? '');

/**
 * Passes an event stream on, with each message checked and each answered request taken from `waiting`. `onEnd` hears
 * the id of the last whole event, from which the stream can be resumed. `from` is that id for a resumed stream.
 */
export function watchEvents(
  body: ReadableStream<Uint8Array>,
  waiting: Set<number>,
  fail: Fail,
  onEnd: (fault: Fault, lastEvent?: string) => void,
  from?: string,
): ReadableStream<Uint8Array> {
  const settle = (id: number, fault: Fault) => waiting.delete(id) && fail(id, fault);
  let misnumbered: Fault | undefined;
  const checked = (text: string) => {
    const decoded = decode(text, waiting);
    if (decoded.kind === 'malformed') settle(decoded.id, decoded.fault);
    if (decoded.kind !== 'message') return '';
    const [asked] = waiting;
    if (!('method' in decoded.message))
      misnumbered =
        waiting.delete(Number(decoded.message.id)) || asked === undefined
          ? undefined
          : wrongId(asked, decoded.message.id);
    return JSON.stringify(decoded.message);
  };
  return new ReadableStream({
    async start(out) {
      const write = (line: string) => out.enqueue(Buffer.from(`${line}\n`));
      let data: string[] = [];
      let isEndpoint = false;
      let eventId: string | undefined;
      let lastEvent = from;
      // The SDK would forget its place if this stream ended with no event.
      if (from) write(`id: ${from}\ndata: \n`);
      const onLine = (line: string) => {
        if (line.startsWith('id:')) eventId = line.replace(/^id: ?/, '');
        isEndpoint ||= /^event: ?endpoint$/.test(line);
        if (line.startsWith('data:')) return void data.push(line.slice(5));
        if (line === '' && (data.length > 0 || eventId)) {
          const text = data.join('\n').trim();
          write(`data: ${isEndpoint ? text : checked(text)}`);
          lastEvent = eventId || lastEvent;
          eventId = undefined;
          data = [];
          isEndpoint = false;
        }
        write(line);
      };
      const lines = new LineSplitter(onLine, () => {
        for (const id of [...waiting]) settle(id, TOO_LARGE);
      });
      try {
        for await (const chunk of body) lines.push(chunk);
        onEnd(misnumbered ?? { kind: 'crash', message: 'The server ended its stream without an answer.' }, lastEvent);
      } catch (thrown) {
        onEnd(
          { kind: 'crash', message: `The connection broke before the answer came: ${messageOf(thrown)}.` },
          lastEvent,
        );
      }
      out.close();
    },
  });
}
