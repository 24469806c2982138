import type { Reporter, Subject } from './reporter.js';

/** Reports typing, choices in lists, keys and chosen files. */
export function keys(
  { on, about, act, send, unrecorded, isSecret, isToggle, state }: Reporter,
  mostBytes: number,
): void {
  const ACTIVATED_BY_KEY =
    'a[href], button, summary, input:is([type=button], [type=submit], [type=reset], [type=checkbox], [type=radio], [type=file])';
  const isEditable = (element: Element) =>
    (element.matches('input, textarea') && !element.matches(ACTIVATED_BY_KEY)) ||
    (element as HTMLElement).isContentEditable;
  const keyName = (key: string) => (key === ' ' ? 'Space' : key);
  let typing: { element: Element; subject: Subject } | undefined;

  // A script may open the file chooser for a field that is in no page, whose events never reach the window.
  const openers = new WeakMap<Element, Subject | undefined>();
  for (const method of ['click', 'showPicker'] as const) {
    const native = HTMLInputElement.prototype[method];
    HTMLInputElement.prototype[method] = function (this: HTMLInputElement) {
      if (this.type === 'file' && !openers.has(this))
        this.addEventListener('input', () => !this.isConnected && upload(this));
      openers.set(this, state.clicked);
      native.call(this);
    };
  }

  function upload(field: HTMLInputElement) {
    const files = [...(field.files ?? [])];
    if (field.webkitdirectory || files.some(({ size }) => size > mostBytes))
      return unrecorded(`Choosing a folder, or a file of more than ${mostBytes >> 20} MiB`);
    const ids = files.map((file) => {
      const [id, reader] = [String(Math.random()), new FileReader()];
      reader.onload = () =>
        send({ kind: 'file', id, name: file.name, base64: String(reader.result).split(',').pop() ?? '' });
      reader.readAsDataURL(file);
      return id;
    });
    act(openers.get(field) ?? about(field), { type: 'upload', files: ids });
  }

  on('pointerdown', () => (typing = undefined));
  on('paste', (event) => event.clipboardData?.files.length && unrecorded('Pasting a file'));
  on('input', (event, element) => {
    if (element instanceof HTMLInputElement && element.type === 'file') return upload(element);
    const { width, height } = element.getBoundingClientRect();
    if (isToggle(element) || (!event.isTrusted && width === 0)) return;
    // A code editor takes keys through a speck of a field, which never holds the whole text.
    if (
      element.matches('textarea') &&
      (width < 12 ||
        height < 4 ||
        (element.parentElement?.clientHeight === 0 && getComputedStyle(element.parentElement).overflow === 'hidden'))
    )
      return unrecorded('Typing in an editor that keeps its text out of its field');
    if (typing?.element !== element) typing = { element, subject: about(element) };
    if (element instanceof HTMLSelectElement) {
      const options = [...element.selectedOptions].map(({ label }) => label);
      act(typing.subject, { type: 'input', method: 'select', value: element.value, options });
    } else if (isEditable(element)) {
      const { value, innerText } = element as HTMLInputElement;
      const text = element.matches('input, textarea') ? value : innerText;
      act(typing.subject, { type: 'input', value: text }, { secret: isSecret(element) });
    }
  });

  on('keyup', () => (state.echoes = false));
  on('keydown', (event, element) => {
    if (!event.isTrusted) return;
    const { key, altKey } = event;
    const held = (['Control', 'Meta', 'Alt'] as const).filter((name) => event.getModifierState(name));
    const commands = event.ctrlKey || event.metaKey;
    const isNoKey = /^(Control|Meta|Alt|AltGraph|Shift|CapsLock|Dead|Unidentified|Process)$/.test(key);
    // The browser's own shortcuts show as what they lead to.
    const isBrowsers =
      /^(F5|F11|F12)$/.test(key) || (altKey && key.startsWith('Arrow')) || (commands && /^([lnrtw]|Tab)$/i.test(key));
    if (event.isComposing || isNoKey || isBrowsers) return;
    [state.echoes, state.clicked] = [false, undefined];
    // What a key does to a field or a button is recorded as that input or click.
    if (isEditable(element) || element.matches('select')) {
      const isNewLine = key === 'Enter' && held.length === 0 && element.matches('textarea, select');
      const picks = /^Arrow(Up|Down)$/.test(key) && element.matches('[role=combobox], [aria-autocomplete]');
      const isShortcut = commands && !altKey && /^[bd-uw]$/i.test(key);
      // A mask or a tag field takes the key for itself, and then no input follows. That shows once it has had the event.
      if (isNewLine || !(/^(Enter|Escape|Tab)$/.test(key) || picks || isShortcut))
        return addEventListener('keydown', () => event.defaultPrevented && takenKey(key, element), { once: true });
    } else if (
      element.matches(ACTIVATED_BY_KEY) &&
      (/^( |Enter)$/.test(key) || (isToggle(element) && /^Arrow/.test(key)))
    )
      return;
    const shift = event.shiftKey && key.length > 1 ? ['Shift'] : [];
    const action = { type: 'input', method: 'press', key: [...held, ...shift, keyName(key)].join('+') } as const;
    const stray = key.length === 1 && held.length === 0;
    [typing, state.echoes] = [undefined, key === 'Enter'];
    if (element.matches('body, html'))
      send({ kind: 'action', action: { ...action, selector: '', timestamp: '' }, stray });
    else act(about(element), action, { stray });
  });

  function takenKey(key: string, field: Element) {
    typing = undefined;
    if (isSecret(field))
      act(about(field), { type: 'input', value: (field as HTMLInputElement).value }, { secret: true });
    else act(about(field), { type: 'input', method: 'press', key: keyName(key) });
  }
}
