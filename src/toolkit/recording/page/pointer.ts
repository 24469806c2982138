import type { Hovers } from './hovers.js';
import type { Reporter, Subject } from './reporter.js';

/** The pointer's button is down. A menu may open, and its button vanish, so the element is described at once. */
interface Press {
  element: Element;
  subject: Subject;
  event: PointerEvent;
  position: { x: number; y: number };
  /** Where everything was. */
  boxes: Map<Element, DOMRect>;
  selected: string;
  /** The browser carries the element, and the page hears no more of the pointer. */
  isCarried?: boolean;
}

/** Reports clicks, drags, and the assertions that Alt+click makes. */
export function pointer(kit: Reporter, hovers: Hovers, assertedLength: number): void {
  const { on, about, act, unrecorded, isSecret, isToggle, state } = kit;
  const CLICKABLE =
    'a[href], button, input, select, textarea, label, summary, [onclick], [draggable=true], [role=button], [role=link], [role=tab], [role=option], [role^=menuitem], [role=checkbox], [role=radio], [role=switch], [role=treeitem]';
  const LEAST_DRAG_PX = 8;
  let down: Press | undefined;
  let hasDragged = false;

  function meant(target: Element): Element {
    const drawing = target.closest('svg');
    const isIcon = drawing && drawing.getBoundingClientRect().width <= 48;
    return target.closest(CLICKABLE) ?? ((isIcon && drawing.parentElement) || target);
  }
  function pointIn(element: Element, { clientX, clientY }: MouseEvent) {
    const { x, y } = element.getBoundingClientRect();
    return { x: Math.round(clientX - x - element.clientLeft), y: Math.round(clientY - y - element.clientTop) };
  }
  function hasStayed(element: Element, { boxes }: Press): boolean {
    const [was, is] = [boxes.get(element), element.getBoundingClientRect()];
    return was !== undefined && Math.hypot(was.x - is.x, was.y - is.y) < 2;
  }

  function click(event: MouseEvent, element: Element, press?: Press) {
    const control = element instanceof HTMLLabelElement ? element.control : undefined;
    if (control) {
      state.echoes = true;
      setTimeout(() => (state.echoes = false));
    }
    state.clicked = undefined;
    if ((control ?? element).matches('select, option, html, [type=file], [type=range], [type=color]')) return;
    // The click has already toggled a box, but not yet the box of a label.
    const willBe = isToggle(control) ? control.type === 'radio' || !control.checked : undefined;
    const checked = isToggle(element) ? element.checked : willBe;
    const modifiers = (['Control', 'Meta', 'Shift'] as const).filter((key) => event.getModifierState(key));
    state.clicked = press?.subject ?? about(element);
    act(state.clicked, {
      type: 'click',
      checked,
      button: ([undefined, 'middle', 'right'] as const)[event.button],
      clicks: event.detail > 1 && checked === undefined ? Math.min(event.detail, 3) : undefined,
      modifiers: modifiers.length > 0 ? modifiers : undefined,
      position: element.matches('canvas, svg') ? press?.position : undefined,
    });
  }

  /** The target is something that stood still: what follows the pointer, or makes way for it, is elsewhere in playback. */
  function drag(press: Press, event: MouseEvent) {
    const target = (press.element.getRootNode() as Document)
      .elementsFromPoint?.(event.clientX, event.clientY)
      .filter((one) => Math.min(one.getBoundingClientRect().width, one.getBoundingClientRect().height) >= LEAST_DRAG_PX)
      .find((one) => hasStayed(one, press) && (one === press.element || !press.element.contains(one)));
    if (!target) return unrecorded('A drag to a place that has moved, or is in another frame');
    const { field: _, fallbacks: __, ...to } = about(target);
    act(press.subject, { type: 'drag', position: press.position, to: { ...to, position: pointIn(target, event) } });
  }

  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click'] as const) {
    on(type, (event, target) => {
      if (!event.altKey || !event.isTrusted) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      if (type !== 'pointerup') return;
      const isField = target.matches('input, textarea, select');
      const { value, innerText, textContent } = target as HTMLInputElement;
      const text = (isField ? value : (innerText ?? textContent)).replace(/\s+/g, ' ').trim().slice(0, assertedLength);
      const checked = isToggle(target) ? target.checked : undefined;
      hovers.leadTo(target);
      act(about(target), { type: 'assert', value: isSecret(target) || isToggle(target) ? undefined : text, checked });
      target.animate({ outline: ['3px solid #17753a', '3px solid transparent'] }, 600);
    });
  }

  on('pointerdown', (event, target) => {
    if (!event.isTrusted) return;
    [state.echoes, hasDragged, down] = [false, false, undefined];
    const isScrollbar =
      target.scrollHeight > target.clientHeight && target.clientWidth > 0 && event.offsetX > target.clientWidth;
    if (isScrollbar || target.matches('html')) return;
    const element = meant(target);
    hovers.leadTo(element);
    const boxes = new Map([...hovers.shown()].map((one) => [one, one.getBoundingClientRect()]));
    down = {
      element,
      subject: about(element),
      event,
      position: pointIn(element, event),
      boxes,
      selected: `${getSelection()}`,
    };
  });

  on('pointerup', (event, target) => {
    const press = down;
    if (!press || !event.isTrusted) return;
    const { element } = press;
    const isFar = Math.hypot(event.screenX - press.event.screenX, event.screenY - press.event.screenY) >= LEAST_DRAG_PX;
    const isUnsteadyClick = element.matches(CLICKABLE) && element.contains(target) && hasStayed(element, press);
    if (isFar && !isUnsteadyClick) {
      [down, hasDragged] = [undefined, true];
      const selects = !['', press.selected].includes(`${getSelection()}`) && hasStayed(element, press);
      if (!element.matches('input, textarea, select') && !selects) drag(press, event);
    }
    // No click comes when the element has gone in the meantime.
    setTimeout(() => {
      hasDragged = false;
      if (down !== press) return;
      down = undefined;
      click(event, element, press);
    });
  });

  for (const type of ['click', 'auxclick'] as const) {
    on(type, (event, target) => {
      if (!event.isTrusted || state.echoes || hasDragged) return;
      const press = event.detail > 0 ? down : undefined;
      down = undefined;
      click(event, press?.element ?? meant(target), press);
    });
  }

  on('dragstart', () => {
    if (down) down.isCarried = true;
  });
  on('dragend', (event) => {
    // Some lists move an item while it is carried over them, and take no drop.
    if (down?.isCarried && !hasStayed(down.element, down)) drag(down, event);
    down = undefined;
  });
  on('drop', (event) => {
    if (down?.isCarried) drag(down, event);
    else unrecorded('Dropping something from outside the page or its frame');
    down = undefined;
  });
}
