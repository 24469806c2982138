import type { BrowserContext } from 'playwright-core';

export interface DialogAnswer {
  accept: boolean;
  text?: string;
}

/** Answers a context's alerts, confirms and prompts, and remembers what they said. */
export class Dialogs {
  /** The message of the last dialog since `expect`. */
  shown: string | undefined;
  #answer: DialogAnswer | undefined;

  constructor(context: BrowserContext) {
    context.on('dialog', (dialog) => {
      if (dialog.type() !== 'beforeunload') this.shown = dialog.message();
      // A question that nobody expected is not agreed to.
      const accept = !/confirm|prompt/.test(dialog.type()) || this.#answer?.accept;
      (accept ? dialog.accept(this.#answer?.text) : dialog.dismiss()).catch(() => undefined);
    });
  }

  expect(answer: DialogAnswer | undefined): void {
    this.#answer = answer;
    this.shown = undefined;
  }
}
