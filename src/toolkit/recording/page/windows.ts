import type { Sighting } from '../format.js';
import type { Reporter } from './reporter.js';

/** The parts of the Navigation API that are used. */
type Navigation = EventTarget & { currentEntry: { index: number } | null; entries(): { url: string }[] };
type NavigateEvent = Event & {
  userInitiated: boolean;
  sourceElement?: Element | null;
  destination: { url: string; sameDocument: boolean };
};

/** Reports the answers to dialogs, and where the page takes itself. It does not hear of an address that was typed. */
export function windows({ send }: Reporter): void {
  const [nativeAlert, nativeConfirm, nativePrompt] = [alert.bind(window), confirm.bind(window), prompt.bind(window)];
  window.alert = (message) => {
    nativeAlert(message);
    send({ kind: 'dialog', accept: true });
  };
  window.confirm = (message) => {
    const accept = nativeConfirm(message);
    send({ kind: 'dialog', accept });
    return accept;
  };
  window.prompt = (message, suggested) => {
    const text = nativePrompt(message, suggested);
    send({ kind: 'dialog', accept: text !== null, text: text ?? undefined });
    return text;
  };

  if (window !== top) return;
  const { navigation } = window as unknown as { navigation?: Navigation };
  let [shown, byPage] = [location.href, false];
  // A page that moves through its history looks just like the browser's own buttons.
  let sought: string | undefined;
  const go = history.go.bind(history);
  history.go = (steps = 0) => {
    sought = navigation?.entries()[(navigation.currentEntry?.index ?? 0) + Number(steps)]?.url;
    if (sought) send({ kind: 'leaving', url: sought });
    go(steps);
  };
  history.back = () => history.go(-1);
  history.forward = () => history.go(1);
  navigation?.addEventListener('navigate', (event) => {
    const { userInitiated, sourceElement, destination } = event as NavigateEvent;
    byPage = !userInitiated || sourceElement !== null || destination.url === sought;
    sought = undefined;
    if (byPage && !destination.sameDocument) send({ kind: 'leaving', url: destination.url });
  });
  navigation?.addEventListener('currententrychange', () => {
    if (shown !== location.href) send({ kind: 'arrived', url: location.href, byPage, sameDocument: true });
    shown = location.href;
  });
}

/** Reports a new document in a tab. A window that was opened blank keeps its listeners, so this stands apart. */
export function arrive(report: (sighting: Sighting) => void): void {
  if (window !== top) return;
  const [entry] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  const byPage = document.referrer !== '' && (entry?.type ?? 'navigate') === 'navigate';
  const at = performance.timeOrigin + performance.now();
  report({ kind: 'arrived', url: location.href, byPage, status: entry?.responseStatus, at });
}
