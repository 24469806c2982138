// A podcast listening queue: structured JSON with output schemas, numeric ids, paging by cursor.
// Legitimate: titles are trimmed; a position past the end is clamped; archiving is soft and can be undone.
import { object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'cursor-skips': 'list_episodes: one episode is skipped between pages',
  'filter-after-page': 'list_episodes: the show filter is applied after paging, so matches go missing',
  'rewind-ignored': 'save_position: a position of 0 is ignored',
  'minutes-as-text': 'edit_episode: a new length is stored and returned as text, against the output schema',
  'edit-drops-star': 'edit_episode: starred is reset to false when it is left out',
  'stats-count-archived': 'queue_stats: archived episodes are counted',
  'unarchive-duplicates': 'unarchive_episode: the episode comes back twice',
  'accents-mangled': 'add_episode: characters outside ASCII in the title are garbled',
});

/** @typedef {{ title: string, show: string, minutes: number, starred: boolean }} Fields */
/** @typedef {{ id: number, position: number, deletedAt?: string } & Fields} Episode */

/** @type {{ episodes: Episode[] }} */
const state = {
  episodes: [
    { id: 41, title: 'Why bridges hum', show: 'Built Things', minutes: 38, starred: true, position: 12 },
    { id: 42, title: 'The salt road', show: 'Slow History', minutes: 64, starred: false, position: 0 },
    { id: 43, title: 'Lifts and ladders', show: 'Built Things', minutes: 41, starred: false, position: 41 },
  ],
};
let lastId = 43;

const READ = { readOnlyHint: true, openWorldHint: false };
const WRITE = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };
const integer = { type: 'integer' };
const id = { ...integer, description: 'Episode id' };
const fields = {
  title: { type: 'string', minLength: 1, maxLength: 150, pattern: '\\S' },
  show: { type: 'string', minLength: 1, maxLength: 80 },
  minutes: { type: 'integer', minimum: 1, maximum: 600, description: 'Length in minutes' },
  starred: { type: 'boolean' },
};
const episodeOut = object({ id, ...fields, position: integer }, 'id', 'position', ...Object.keys(fields));

const live = () => state.episodes.filter((e) => !e.deletedAt);
/** @param {number} id */
const load = (id) => live().find((e) => e.id === id) ?? refuse(`Episode ${id} is not in the queue.`);

serve({
  name: 'podcasts',
  state,
  tools: [
    {
      name: 'add_episode',
      description: 'Add an episode to the end of the queue. The title is trimmed.',
      inputSchema: object(fields, 'title', 'show', 'minutes'),
      outputSchema: episodeOut,
      annotations: WRITE,
      /** @param {Omit<Fields, 'starred'> & { starred?: boolean }} args */
      run({ title: given, show, minutes, starred = false }) {
        const title = bug('accents-mangled') ? Buffer.from(given.trim()).toString('latin1') : given.trim();
        const episode = { id: ++lastId, title, show, minutes, starred, position: 0 };
        state.episodes.push(episode);
        return { ...episode };
      },
    },
    {
      name: 'get_episode',
      description: 'Fetch one episode of the queue.',
      inputSchema: object({ id }, 'id'),
      outputSchema: episodeOut,
      annotations: READ,
      /** @param {{ id: number }} args */
      run: ({ id }) => ({ ...load(id) }),
    },
    {
      name: 'list_episodes',
      description: 'The queue, oldest first, optionally for one show. nextCursor is present if there are more.',
      inputSchema: object({
        show: fields.show,
        pageSize: { type: 'integer', minimum: 1, maximum: 100, default: 25 },
        cursor: { type: 'string', description: 'nextCursor of the previous page' },
      }),
      outputSchema: object(
        { episodes: { type: 'array', items: episodeOut }, nextCursor: { type: 'string' } },
        'episodes',
      ),
      annotations: READ,
      /** @param {{ show?: string, pageSize?: number, cursor?: string }} args */
      run({ show, pageSize = 25, cursor = 'after:0' }) {
        const after = Number(/^after:(\d+)$/.exec(cursor)?.[1] ?? refuse('That cursor is not valid.'));
        /** @param {Episode} episode */
        const matches = (episode) => !show || episode.show === show;
        const rest = live().filter((e) => e.id > after && (bug('filter-after-page') || matches(e)));
        const page = rest.slice(0, pageSize).filter(matches);
        const last = bug('cursor-skips') ? rest[pageSize] : page.at(-1);
        const more = last && rest.length > page.length && page.length === pageSize;
        return { episodes: page.map((e) => ({ ...e })), ...(more && { nextCursor: `after:${last.id}` }) };
      },
    },
    {
      name: 'edit_episode',
      description: 'Change the given fields only. The title is trimmed; the position is clamped to a shorter length.',
      inputSchema: object({ id, ...fields }, 'id'),
      outputSchema: episodeOut,
      annotations: { ...WRITE, idempotentHint: true },
      /** @param {{ id: number } & Partial<Fields>} args */
      run({ id, title, show, minutes, starred }) {
        const episode = load(id);
        episode.title = title?.trim() ?? episode.title;
        episode.show = show ?? episode.show;
        episode.starred = starred ?? (episode.starred && !bug('edit-drops-star'));
        if (minutes !== undefined) Object.assign(episode, { minutes: bug('minutes-as-text') ? `${minutes}` : minutes });
        episode.position = Math.min(episode.position, episode.minutes);
        return { ...episode };
      },
    },
    {
      name: 'save_position',
      description: 'Set how many minutes have been heard. 0 starts over; a value past the end is clamped to the end.',
      inputSchema: object({ id, position: { type: 'integer', minimum: 0, maximum: 600 } }, 'id', 'position'),
      outputSchema: episodeOut,
      annotations: { ...WRITE, idempotentHint: true },
      /** @param {{ id: number, position: number }} args */
      run({ id, position }) {
        const episode = load(id);
        if (position || !bug('rewind-ignored')) episode.position = Math.min(position, episode.minutes);
        return { ...episode };
      },
    },
    {
      name: 'archive_episode',
      description: 'Take an episode out of the queue. unarchive_episode brings it back.',
      inputSchema: object({ id }, 'id'),
      annotations: { ...WRITE, destructiveHint: true },
      /** @param {{ id: number }} args */
      run({ id }) {
        load(id).deletedAt = new Date().toISOString();
        return { id, archived: true };
      },
    },
    {
      name: 'unarchive_episode',
      description: 'Put an archived episode back in its old place in the queue.',
      inputSchema: object({ id }, 'id'),
      outputSchema: episodeOut,
      annotations: WRITE,
      /** @param {{ id: number }} args */
      run({ id }) {
        const episode = state.episodes.find((e) => e.id === id && e.deletedAt) ?? refuse(`${id} is not archived.`);
        delete episode.deletedAt;
        if (bug('unarchive-duplicates')) state.episodes.push({ ...episode });
        return { ...episode };
      },
    },
    {
      name: 'queue_stats',
      description: 'The number of episodes in the queue and their unheard minutes. Archived ones do not count.',
      inputSchema: object({}),
      outputSchema: object({ count: integer, minutesLeft: integer }, 'count', 'minutesLeft'),
      annotations: READ,
      run() {
        const pool = bug('stats-count-archived') ? state.episodes : live();
        return { count: pool.length, minutesLeft: pool.reduce((sum, e) => sum + (e.minutes - e.position), 0) };
      },
    },
  ],
});
