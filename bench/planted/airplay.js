// A radio station's tracks and playlists: structured output, noun_verb names, opaque ids.
// Legitimate: a track may be on a playlist more than once; deleting a track takes it off every playlist.
import { object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'delete-first-play': 'track_delete: only the first play on each playlist is removed, and later ones dangle',
  'move-swaps': 'playlist_move: the two positions are swapped instead of the tracks between them shifting',
  'remove-all-plays': 'playlist_remove: every play of the track at that position is removed',
  'partial-add': 'playlist_add: when one id is unknown the call fails, but the tracks before it are added',
  'seconds-as-string': 'track_update: seconds is stored as a string, against the output schema',
  'query-regex':
    'track_search: the query is used as a regular expression, so special characters miss or match too much',
  'offset-skips': 'track_search: a nonzero offset skips one track too many',
  'rename-duplicate': 'playlist_rename: the name of another playlist is accepted',
});

/** @typedef {{ title: string, artist: string, seconds: number }} Tags */
/** @typedef {{ id: string } & Tags} Track */
/** @typedef {{ id: string, name: string, trackIds: string[] }} Playlist */

/** @type {{ tracks: Track[], playlists: Playlist[] }} */
const state = {
  tracks: [
    { id: 'trk_a1f0', title: 'Harbour Lights', artist: 'The Quays', seconds: 214 },
    { id: 'trk_a1f1', title: 'Slow Train (Live)', artist: 'Nina Voss', seconds: 305 },
    { id: 'trk_a1f2', title: 'Station Ident', artist: 'Radio Nine', seconds: 8 },
  ],
  playlists: [{ id: 'pl_a1f3', name: 'Breakfast', trackIds: ['trk_a1f2', 'trk_a1f0', 'trk_a1f1', 'trk_a1f2'] }],
};
let serial = 0xa1f3;

const READ = { readOnlyHint: true };
const WRITE = { readOnlyHint: false, destructiveHint: false };
const DESTROY = { readOnlyHint: false, destructiveHint: true };
const id = { type: 'string' };
const text = { type: 'string', minLength: 1, maxLength: 100 };
const position = { type: 'integer', minimum: 1, description: 'Counted from 1' };
const tags = { title: text, artist: text, seconds: { type: 'integer', minimum: 1, maximum: 7200 } };
const TRACK = object({ id, ...tags }, 'id', 'title', 'artist', 'seconds');
const LIST = object({ id, name: text, trackIds: { type: 'array', items: id } }, 'id', 'name', 'trackIds');
const DELETED = object({ deleted: id }, 'deleted');

/** @param {string} key */
const track = (key) => state.tracks.find((t) => t.id === key) ?? refuse(`Unknown track ${key}`);
/** @param {string} key */
const playlist = (key) => state.playlists.find((p) => p.id === key) ?? refuse(`Unknown playlist ${key}`);
/** @param {Playlist} p @param {number} n */
const at = (p, n) => p.trackIds[n - 1] ?? refuse(`The playlist has no position ${n}`);
/** @param {string} name @param {Playlist} [self] */
const checkName = (name, self) =>
  state.playlists.some((p) => p !== self && p.name === name) && refuse(`A playlist named ${name} exists`);
/** @param {string} value @param {string} query */
function matches(value, query) {
  if (!bug('query-regex')) return value.toLowerCase().includes(query.toLowerCase());
  try {
    return new RegExp(query, 'i').test(value);
  } catch (error) {
    return refuse(String(error));
  }
}

serve({
  name: 'airplay',
  state,
  rpcErrors: true,
  tools: [
    {
      name: 'track_create',
      description: 'Add a track to the library.',
      inputSchema: object(tags, 'title', 'artist', 'seconds'),
      outputSchema: TRACK,
      annotations: WRITE,
      /** @param {Tags} args */
      run({ title, artist, seconds }) {
        const t = { id: `trk_${(++serial).toString(16)}`, title, artist, seconds };
        state.tracks.push(t);
        return t;
      },
    },
    {
      name: 'track_search',
      description:
        'Find tracks whose title or artist contains the query text, ignoring case, oldest first. Without a query, lists all.',
      inputSchema: object({
        query: text,
        offset: { type: 'integer', minimum: 0, default: 0 },
        limit: { type: 'integer', minimum: 1, maximum: 100, default: 50 },
      }),
      outputSchema: object(
        { total: { type: 'integer' }, results: { type: 'array', items: TRACK } },
        'total',
        'results',
      ),
      annotations: READ,
      /** @param {{ query?: string, offset?: number, limit?: number }} args */
      run({ query = '', offset = 0, limit = 50 }) {
        const all = state.tracks.filter((t) => matches(t.title, query) || matches(t.artist, query));
        const start = offset && bug('offset-skips') ? offset + 1 : offset;
        return { total: all.length, results: all.slice(start, start + limit) };
      },
    },
    {
      name: 'track_update',
      description: 'Change the given fields of a track.',
      inputSchema: object({ trackId: id, ...tags }, 'trackId'),
      outputSchema: TRACK,
      annotations: DESTROY,
      /** @param {{ trackId: string } & Partial<Tags>} args */
      run({ trackId, title, artist, seconds }) {
        const t = track(trackId);
        return Object.assign(
          t,
          title && { title },
          artist && { artist },
          seconds && { seconds: bug('seconds-as-string') ? String(seconds) : seconds },
        );
      },
    },
    {
      name: 'track_delete',
      description: 'Delete a track from the library and take all its plays off every playlist.',
      inputSchema: object({ trackId: id }, 'trackId'),
      outputSchema: DELETED,
      annotations: DESTROY,
      /** @param {{ trackId: string }} args */
      run({ trackId }) {
        state.tracks.splice(state.tracks.indexOf(track(trackId)), 1);
        for (const p of state.playlists)
          p.trackIds = p.trackIds.filter((t, i, all) =>
            bug('delete-first-play') ? i !== all.indexOf(trackId) : t !== trackId,
          );
        return { deleted: trackId };
      },
    },
    {
      name: 'playlist_create',
      description: 'Create an empty playlist. Names are unique.',
      inputSchema: object({ name: text }, 'name'),
      outputSchema: LIST,
      annotations: WRITE,
      /** @param {{ name: string }} args */
      run({ name }) {
        checkName(name);
        const p = { id: `pl_${(++serial).toString(16)}`, name, trackIds: [] };
        state.playlists.push(p);
        return p;
      },
    },
    {
      name: 'playlist_get',
      description: 'Get a playlist with its track ids in playing order.',
      inputSchema: object({ playlistId: id }, 'playlistId'),
      outputSchema: LIST,
      annotations: READ,
      /** @param {{ playlistId: string }} args */
      run: ({ playlistId }) => playlist(playlistId),
    },
    {
      name: 'playlist_list',
      description: 'List all playlists.',
      inputSchema: object({}),
      outputSchema: object({ results: { type: 'array', items: LIST } }, 'results'),
      annotations: READ,
      run: () => ({ results: state.playlists }),
    },
    {
      name: 'playlist_rename',
      description: 'Rename a playlist. Names are unique.',
      inputSchema: object({ playlistId: id, name: text }, 'playlistId', 'name'),
      outputSchema: LIST,
      annotations: WRITE,
      /** @param {{ playlistId: string, name: string }} args */
      run({ playlistId, name }) {
        const p = playlist(playlistId);
        if (!bug('rename-duplicate')) checkName(name, p);
        return Object.assign(p, { name });
      },
    },
    {
      name: 'playlist_add',
      description: 'Append tracks to a playlist, all or none. A track may appear more than once.',
      inputSchema: object(
        { playlistId: id, trackIds: { type: 'array', items: id, minItems: 1, maxItems: 50 } },
        'playlistId',
        'trackIds',
      ),
      outputSchema: LIST,
      annotations: WRITE,
      /** @param {{ playlistId: string, trackIds: string[] }} args */
      run({ playlistId, trackIds }) {
        const p = playlist(playlistId);
        if (!bug('partial-add')) trackIds.forEach(track);
        for (const t of trackIds) p.trackIds.push(track(t).id);
        return p;
      },
    },
    {
      name: 'playlist_move',
      description: 'Move the play at one position to another. The plays in between shift by one.',
      inputSchema: object({ playlistId: id, from: position, to: position }, 'playlistId', 'from', 'to'),
      outputSchema: LIST,
      annotations: WRITE,
      /** @param {{ playlistId: string, from: number, to: number }} args */
      run({ playlistId, from, to }) {
        const p = playlist(playlistId);
        const [a, b] = [at(p, from), at(p, to)];
        if (bug('move-swaps')) [p.trackIds[from - 1], p.trackIds[to - 1]] = [b, a];
        else p.trackIds.splice(to - 1, 0, ...p.trackIds.splice(from - 1, 1));
        return p;
      },
    },
    {
      name: 'playlist_remove',
      description: 'Remove the one play at a position from a playlist.',
      inputSchema: object({ playlistId: id, position }, 'playlistId', 'position'),
      outputSchema: LIST,
      annotations: DESTROY,
      /** @param {{ playlistId: string, position: number }} args */
      run({ playlistId, position }) {
        const p = playlist(playlistId);
        const gone = at(p, position);
        p.trackIds = p.trackIds.filter((t, i) => (bug('remove-all-plays') ? t !== gone : i !== position - 1));
        return p;
      },
    },
    {
      name: 'playlist_delete',
      description: 'Delete a playlist. Its tracks stay in the library.',
      inputSchema: object({ playlistId: id }, 'playlistId'),
      outputSchema: DELETED,
      annotations: DESTROY,
      /** @param {{ playlistId: string }} args */
      run({ playlistId }) {
        state.playlists.splice(state.playlists.indexOf(playlist(playlistId)), 1);
        return { deleted: playlistId };
      },
    },
  ],
});
