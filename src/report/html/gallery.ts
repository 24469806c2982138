import { oneLine } from '../../core/text.js';
import type { Attachment } from '../../results/types.js';
import type { RenderOptions } from '../rendering.js';
import { code, more } from './parts.js';
import { type Content, Html, html } from './template.js';

/** SVG is not among them, since it is a document that can hold scripts and links. */
const SAFE_TYPES = /^(image\/(png|jpe?g|gif|webp|avif)|video\/(webm|mp4))$/;
/** Characters of base64 in one page. */
const BUDGET = 24_000_000;
const MOST_ATTACHMENTS = 12;

/** Shows the attachments of one page, until their budget is spent. It reads no file. */
export function gallery({ images = true, videos = false }: RenderOptions): (attachments: Attachment[]) => Content {
  let left = BUDGET;
  const show = ({ name, mime_type, base64, path }: Attachment): Html => {
    const [label, type] = [oneLine(name), mime_type.toLowerCase()];
    const isVideo = type.startsWith('video/');
    const absent = (why: string) => html`<p class="absent">${label} ${why}${path && html`: ${code(path, 1000)}`}</p>`;
    if (!base64) return absent(path ? 'is in a file' : 'was not kept');
    if (!SAFE_TYPES.test(type)) return absent(`is left out, since ${oneLine(type, 60)} is not shown`);
    if (!(isVideo ? videos : images)) return absent(`is left out, since ${isVideo ? 'videos' : 'images'} are off`);
    if (base64.length > left) return absent('is left out, to keep this page small');
    const data = base64.replace(/\s/g, '');
    if (/[^A-Za-z\d+/]/.test(data.replace(/==?$/, ''))) return absent('is left out, since it is not base64');
    left -= data.length;
    const source = new Html(`data:${type};base64,${data}`);
    const media = isVideo
      ? html`<video controls preload="metadata" aria-label="${label}" src="${source}"></video>`
      : html`<details><summary title="Enlarge or shrink"><img loading="lazy" alt="${label}" src="${source}"></summary></details>`;
    return html`<figure>${media}<figcaption>${label}</figcaption></figure>`;
  };
  return (attachments) =>
    attachments.length > 0 &&
    html`<div class="gallery">${attachments.slice(0, MOST_ATTACHMENTS).map(show)}${more(attachments.length - MOST_ATTACHMENTS)}</div>`;
}
