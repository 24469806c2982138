// JSON text, PascalCase, caller-chosen slugs and integer track ids, a batch tool. Only an empty playlist is deleted unasked.
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'duplicate-overwrites': 'CreatePlaylist overwrites a playlist whose slug is taken',
  'slug-unchecked': 'CreatePlaylist does not enforce the pattern of the slug',
  'private-ignored': 'UpdatePlaylist ignores isPublic: false',
  'update-drops-tracks': 'UpdatePlaylist empties the playlist',
  'batch-drops-last': 'AddTracks does not store the last of several tracks',
  'artist-as-title': 'AddTracks stores the title as the artist',
  'duration-unbounded': 'AddTracks does not enforce the longest duration',
  'remove-first-track': 'RemoveTrack removes the first track, whichever was asked for',
  'tracks-outlive-playlist': 'the tracks of a deleted playlist return when its slug is used again',
  'skip-ignored': 'ListPlaylists ignores skip',
});

/**
 * @typedef {{ slug: string, name: string, blurb: string, isPublic: boolean }} Playlist
 * @typedef {{ title: string, artist: string, durationSec?: number }} Song
 * @typedef {Song & { trackId: number, playlist: string }} Track
 */

/** @type {{ playlists: Playlist[], tracks: Track[] }} */
const state = {
  playlists: [
    { slug: 'morning-run', name: 'Morning run', blurb: 'Fast ones', isPublic: true },
    { slug: 'late-desk', name: 'Late desk', blurb: '', isPublic: false },
  ],
  tracks: [
    { trackId: 71, playlist: 'morning-run', title: 'Gravel', artist: 'The Pacers', durationSec: 201 },
    { trackId: 72, playlist: 'late-desk', title: 'Lamp Oil', artist: 'Mira Holt', durationSec: 344 },
  ],
};
let lastTrack = 72;

const playlist = { type: 'string', description: 'Slug of the playlist' };
const slug = { type: 'string', pattern: '^[a-z0-9][a-z0-9-]*$', maxLength: 60, description: 'A unique id you choose' };
const label = { type: 'string', minLength: 1, maxLength: 100 };
const fields = { name: label, blurb: { type: 'string', maxLength: 280 }, isPublic: { type: 'boolean' } };
const durationSec = { type: 'integer', minimum: 1, maximum: 7200 };
const song = object({ title: label, artist: label, durationSec }, 'title', 'artist');

/** @param {string} slug */
const find = (slug) => state.playlists.find((list) => list.slug === slug) ?? refuse(`unknown playlist '${slug}'`);

/** @param {string} slug */
const tracksOf = (slug) => state.tracks.filter((track) => track.playlist === slug);

/** @param {string} slug */
function clear(slug) {
  state.tracks = state.tracks.filter((track) => track.playlist !== slug);
}

serve({
  name: 'Mixtape',
  state,
  errorBody: (reason) => ({ status: 'failed', reason }),
  tools: [
    {
      name: 'CreatePlaylist',
      description: 'Creates an empty playlist. Fails if the slug is taken.',
      inputSchema: object({ slug, ...fields }, 'slug', 'name'),
      annotations: { destructiveHint: false },
      flaws: [bug('slug-unchecked') && skip('slug.pattern')],
      /** @param {Partial<Playlist> & { slug: string, name: string }} args */
      run({ slug, name, blurb = '', isPublic = false }) {
        const others = state.playlists.filter((list) => list.slug !== slug);
        if (others.length < state.playlists.length && !bug('duplicate-overwrites')) refuse(`slug '${slug}' is taken`);
        state.playlists = [...others, { slug, name, blurb, isPublic }];
        return { status: 'created', slug };
      },
    },
    {
      name: 'GetPlaylist',
      description: 'Gets a playlist and its tracks.',
      inputSchema: object({ playlist }, 'playlist'),
      annotations: { readOnlyHint: true },
      /** @param {{ playlist: string }} args */
      run: ({ playlist }) => ({ ...find(playlist), tracks: tracksOf(playlist) }),
    },
    {
      name: 'ListPlaylists',
      description: 'Lists playlists by slug, alphabetically.',
      inputSchema: object({
        skip: { type: 'integer', minimum: 0, description: 'How many to pass over' },
        take: { type: 'integer', minimum: 1, description: 'How many to return; all by default' },
      }),
      annotations: { readOnlyHint: true },
      /** @param {{ skip?: number, take?: number }} args */
      run: ({ skip = 0, take }) =>
        state.playlists
          .map(({ slug, name }) => ({ slug, name, trackCount: tracksOf(slug).length }))
          .sort((a, b) => a.slug.localeCompare(b.slug))
          .slice(bug('skip-ignored') ? 0 : skip)
          .slice(0, take),
    },
    {
      name: 'UpdatePlaylist',
      description: 'Changes the given details of a playlist, and nothing else.',
      inputSchema: object({ playlist, ...fields }, 'playlist'),
      /** @param {Partial<Playlist> & { playlist: string }} args */
      run(args) {
        const list = find(args.playlist);
        const { name = list.name, blurb = list.blurb, isPublic = list.isPublic } = args;
        Object.assign(list, { name, blurb, isPublic: isPublic || (bug('private-ignored') && list.isPublic) });
        if (bug('update-drops-tracks')) clear(list.slug);
        return { status: 'updated', slug: list.slug };
      },
    },
    {
      name: 'AddTracks',
      description: 'Appends tracks to a playlist. The same song may appear more than once.',
      inputSchema: object(
        { playlist, tracks: { type: 'array', items: song, minItems: 1, maxItems: 20 } },
        'playlist',
        'tracks',
      ),
      annotations: { destructiveHint: false },
      flaws: [bug('duration-unbounded') && skip('tracks.durationSec.maximum')],
      /** @param {{ playlist: string, tracks: Song[] }} args */
      run({ playlist, tracks }) {
        find(playlist);
        const added = tracks.map(({ title, artist, durationSec }) => ({
          trackId: ++lastTrack,
          playlist,
          title,
          artist: bug('artist-as-title') ? title : artist,
          durationSec,
        }));
        state.tracks.push(...(bug('batch-drops-last') && added.length > 1 ? added.slice(0, -1) : added));
        return { status: 'added', trackIds: added.map(({ trackId }) => trackId) };
      },
    },
    {
      name: 'RemoveTrack',
      description: 'Removes one track from a playlist.',
      inputSchema: object({ playlist, trackId: { type: 'integer' } }, 'playlist', 'trackId'),
      annotations: { destructiveHint: true },
      /** @param {{ playlist: string, trackId: number }} args */
      run({ playlist, trackId }) {
        const tracks = tracksOf(find(playlist).slug);
        const asked = tracks.find((track) => track.trackId === trackId) ?? refuse(`unknown track ${trackId}`);
        const doomed = bug('remove-first-track') ? tracks[0] : asked;
        state.tracks = state.tracks.filter((track) => track !== doomed);
        return { status: 'removed' };
      },
    },
    {
      name: 'DeletePlaylist',
      description: 'Deletes a playlist. One that still has tracks needs force, which deletes them too.',
      inputSchema: object({ playlist, force: { type: 'boolean', default: false } }, 'playlist'),
      annotations: { destructiveHint: true },
      /** @param {{ playlist: string, force?: boolean }} args */
      run({ playlist, force }) {
        const doomed = find(playlist);
        if (!force && tracksOf(playlist).length > 0) refuse('playlist is not empty; set force to true');
        state.playlists = state.playlists.filter((list) => list !== doomed);
        if (!bug('tracks-outlive-playlist')) clear(playlist);
        return { status: 'deleted' };
      },
    },
  ],
});
