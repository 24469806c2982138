// A family's photo catalogue, held in memory: prose replies, paths chosen by the caller, no annotations.
// Legitimate: albums exist only as parts of paths; deleting moves a photo to the bin, where its path stays reserved.
import { enforce, object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'move-loses-stars': 'move_photo: the stars are reset to 0',
  'move-onto-itself': 'move_photo: moving a photo to its own path deletes it',
  'caption-html-escaped': 'edit_photo: &, < and > in the caption are stored as HTML entities',
  'min-stars-exclusive': 'list_photos: photos with exactly min_stars are left out',
  'search-first-word': 'search_captions: only captions that start with the text are found',
  'binned-still-shown': 'show_photo: a photo in the bin is still shown',
  'restore-all': 'restore_photo: every photo in the bin is restored',
  'six-stars': 'add_photo: up to 10 stars are accepted although 5 is the maximum',
});

/** @typedef {{ caption: string, stars: number }} Fields */
/** @typedef {{ path: string, deletedAt?: string } & Fields} Photo */

/** @type {{ photos: Photo[] }} */
const state = {
  photos: [
    { path: 'holidays/2023/beach.jpg', caption: 'Low tide at dusk', stars: 4 },
    { path: 'holidays/2024/hut.jpg', caption: 'The mountain hut', stars: 5 },
    { path: 'pets/cat.png', caption: 'Asleep in the sink', stars: 3 },
  ],
};

const path = {
  type: 'string',
  maxLength: 120,
  pattern: '^[A-Za-z0-9_-][A-Za-z0-9_.-]*(/[A-Za-z0-9_-][A-Za-z0-9_.-]*)*$',
  description: 'Album path and file name, such as trips/rome/forum.jpg',
};
const stars = { type: 'integer', minimum: 0, maximum: 5 };
const fields = { caption: { type: 'string', maxLength: 300, description: 'Plain text, kept as given' }, stars };

const live = () => state.photos.filter((p) => !p.deletedAt);
/** @param {string} path */
const load = (path, pool = live()) => pool.find((p) => p.path === path) ?? refuse(`I can't find a photo at ${path}.`);
/** @param {Photo} photo */
const line = (photo) => `${photo.path}, rated ${photo.stars} of 5${photo.caption && `: ${photo.caption}`}`;
/** @param {Photo[]} photos */
const listing = (photos) =>
  photos.length === 0 ? 'No photos found.' : [`${photos.length} photo(s):`, ...photos.map(line)].join('\n* ');

/** @param {string} path */
function requireFree(path) {
  const photo = state.photos.find((p) => p.path === path);
  if (photo) refuse(photo.deletedAt ? `${path} is reserved by a photo in the bin.` : `${path} already exists.`);
}

serve({
  name: 'albums',
  state,
  tools: [
    {
      name: 'add_photo',
      description: 'Catalogue a photo at a path that is not used, not even by a photo in the bin. 0 stars by default.',
      inputSchema: object({ path, ...fields }, 'path'),
      flaws: [bug('six-stars') && enforce('stars.maximum', 10)],
      /** @param {{ path: string } & Partial<Fields>} args */
      run({ path, caption = '', stars = 0 }) {
        requireFree(path);
        state.photos.push({ path, caption, stars });
        return `Added ${path} to the catalogue.`;
      },
    },
    {
      name: 'show_photo',
      description: 'Show the rating and caption of a photo. Photos in the bin are not found.',
      inputSchema: object({ path }, 'path'),
      /** @param {{ path: string }} args */
      run: ({ path }) => line(load(path, bug('binned-still-shown') ? state.photos : live())),
    },
    {
      name: 'list_photos',
      description: 'List photos, optionally only within an album and its sub-albums, or with at least min_stars.',
      inputSchema: object({ album: { ...path, description: 'Album, without a trailing slash' }, min_stars: stars }),
      /** @param {{ album?: string, min_stars?: number }} args */
      run({ album, min_stars = -1 }) {
        const least = bug('min-stars-exclusive') ? min_stars + 1 : min_stars;
        return listing(live().filter((p) => (!album || p.path.startsWith(`${album}/`)) && p.stars >= least));
      },
    },
    {
      name: 'search_captions',
      description: 'Find photos with the text anywhere in their caption, ignoring case. The bin is not searched.',
      inputSchema: object({ text: { type: 'string', minLength: 1, maxLength: 300 } }, 'text'),
      /** @param {{ text: string }} args */
      run({ text }) {
        const test = bug('search-first-word') ? 'startsWith' : 'includes';
        return listing(live().filter((p) => p.caption.toLowerCase()[test](text.toLowerCase())));
      },
    },
    {
      name: 'edit_photo',
      description: 'Set the caption, the stars or both. What is left out is kept.',
      inputSchema: object({ path, ...fields }, 'path'),
      /** @param {{ path: string } & Partial<Fields>} args */
      run({ path, caption, stars }) {
        const photo = load(path);
        if (bug('caption-html-escaped'))
          caption = caption?.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
        photo.caption = caption ?? photo.caption;
        photo.stars = stars ?? photo.stars;
        return `Updated ${path}.`;
      },
    },
    {
      name: 'move_photo',
      description: 'Move a photo to an unused path. Its caption and stars go with it.',
      inputSchema: object({ from: path, to: path }, 'from', 'to'),
      /** @param {{ from: string, to: string }} args */
      run({ from, to }) {
        const photo = load(from);
        if (from !== to || !bug('move-onto-itself')) requireFree(to);
        state.photos.push({ ...photo, path: to, stars: bug('move-loses-stars') ? 0 : photo.stars });
        state.photos = state.photos.filter((p) => p.path !== from);
        return `Moved ${from} to ${to}.`;
      },
    },
    {
      name: 'delete_photo',
      description: 'Move a photo to the bin. It can be brought back with restore_photo.',
      inputSchema: object({ path }, 'path'),
      /** @param {{ path: string }} args */
      run({ path }) {
        load(path).deletedAt = new Date().toISOString();
        return `Moved ${path} to the bin.`;
      },
    },
    {
      name: 'restore_photo',
      description: 'Bring one photo back from the bin.',
      inputSchema: object({ path }, 'path'),
      /** @param {{ path: string }} args */
      run({ path }) {
        const photo = state.photos.find((p) => p.path === path && p.deletedAt) ?? refuse(`${path} is not in the bin.`);
        for (const target of bug('restore-all') ? state.photos : [photo]) delete target.deletedAt;
        return `Restored ${path}.`;
      },
    },
  ],
});
