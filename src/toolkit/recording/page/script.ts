import { SECRET_FIELD } from '../../browser/gestures.js';
import { PROBE_SCRIPT } from '../../locators/probe.js';
import { ASSERTED_LENGTH, MOST_UPLOAD_BYTES } from '../format.js';
import { hovers } from './hovers.js';
import { keys } from './keys.js';
import { pointer } from './pointer.js';
import { reporter } from './reporter.js';
import { arrive, windows } from './windows.js';

/** The function through which a page reports, and the one that says whether a password can be read on the screen. */
export const [BINDING, SHOWS_SECRET] = ['__mcpUatReport', '__mcpUatShowsSecret'];

/** Runs in each recorded frame. Each part is embedded as text, so none may use an import. */
export const SCRIPT = `(() => {
  const report = (sighting) => void window.${BINDING}?.(sighting)?.catch(() => {});
  if (!window.${SHOWS_SECRET}) {
    const kit = (${reporter})(${PROBE_SCRIPT}, report, ${SECRET_FIELD});
    window.${SHOWS_SECRET} = kit.showsSecret;
    (${pointer})(kit, (${hovers})(kit), ${ASSERTED_LENGTH});
    (${keys})(kit, ${MOST_UPLOAD_BYTES});
    (${windows})(kit);
  }
  (${arrive})(report);
})()`;
