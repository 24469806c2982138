import { EventEmitter } from 'eventemitter3';

/** Listener signatures by event name, for a union of events tagged with `type`. */
export type Listeners<E extends { type: string }> = { [T in E['type']]: (event: Extract<E, { type: T }>) => void } & {
  /** Every event, whatever its type. */
  event: (event: E) => void;
};

/** Sends an event to its own listeners and to those of `event`. One that throws or rejects stops nothing. */
export function announce<E extends { type: string }>(
  emitter: EventEmitter<Listeners<E>>,
  event: E,
  onListenerError: (thrown: unknown) => void = () => undefined,
): void {
  const untyped = emitter as unknown as EventEmitter<string>;
  for (const name of [event.type, 'event']) {
    for (const listener of untyped.listeners(name)) {
      // `emit` would stop at the first listener that throws, so each is called alone, and `once` is honoured here.
      untyped.removeListener(name, listener, undefined, true);
      try {
        const returned: unknown = listener.call(emitter, event);
        if (returned instanceof Promise) returned.catch(onListenerError);
      } catch (thrown) {
        onListenerError(thrown);
      }
    }
  }
}

export { EventEmitter };
