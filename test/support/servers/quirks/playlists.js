// A music library and its playlists.
import { refuse, serve } from '../../../../bench/planted/kit.js';
import {
  add,
  BOOL,
  DESTROY,
  drop,
  EDIT,
  finder,
  has,
  ID,
  int,
  NO,
  now,
  or,
  READ,
  str,
  sum,
  tool,
  WRITE,
} from './long-forms.js';

const lines = (rows, show, empty) => (rows.length ? rows.map((row) => `- ${show(row)}`).join('\n') : empty);
const state = {
  tracks: [
    { id: 'trk_1', title: 'Low Tide', artist: 'Marin', seconds: 214 },
    { id: 'trk_2', title: 'Paper Kites', artist: 'The Ferns', seconds: 187 },
  ],
  playlists: [{ id: 'pl_3', name: 'Sunday', tracks: ['trk_2', 'trk_1'], deletedAt: null }],
};
let serial = 3;
const track = finder(state.tracks, 'id', (k) => `I couldn't find track ${k}.`),
  any = finder(state.playlists, 'id', (k) => `I couldn't find playlist ${k}.`),
  live = (k) => {
    const p = any(k);
    return p.deletedAt ? refuse('That playlist has been deleted.') : p;
  };
const clock = (s) => `${Math.floor(s / 60)}:${String(s % 60).padStart(2, '0')}`,
  song = (t) => `"${t.title}" by ${t.artist}, ${clock(t.seconds)} (ID: ${t.id})`;
const head = (p) =>
  `"${p.name}" (ID: ${p.id}), ${p.tracks.length} tracks, ${clock(sum(p.tracks, (k) => track(k).seconds))}`;
serve({
  name: 'playlists',
  state,
  tools: [
    tool(
      'import_track',
      'Add a track to the library.',
      WRITE,
      { title: str(120), artist: str(80), seconds: int(1, 7200) },
      (a) => `Imported ${song(add(state.tracks, { id: `trk_${++serial}`, ...a }))}`,
    ),
    tool(
      'search_tracks',
      'Search by title or artist; no query lists the library.',
      READ,
      { 'query?': str(120) },
      ({ query = '' }) =>
        lines(
          state.tracks.filter((t) => has(t.title, query) || has(t.artist, query)),
          song,
          'No tracks match.',
        ),
    ),
    tool(
      'create_playlist',
      'Create a playlist, empty or as a copy of another.',
      WRITE,
      { name: str(80), 'copy_from?': { ...ID, description: 'ID of the playlist to copy' } },
      (a) => {
        const tracks = a.copy_from ? [...live(a.copy_from).tracks] : [];
        return `Created ${head(add(state.playlists, { id: `pl_${++serial}`, name: a.name, tracks, deletedAt: null }))}`;
      },
    ),
    tool('list_playlists', 'List playlists, or the deleted ones.', READ, { deleted: or(BOOL, false) }, (a) =>
      lines(
        state.playlists.filter((p) => !!p.deletedAt === a.deleted),
        head,
        'No playlists.',
      ),
    ),
    tool('get_playlist', 'Show a playlist in playing order.', READ, { playlist_id: ID }, (a) => {
      const p = live(a.playlist_id);
      return [head(p), ...p.tracks.map((k, i) => `${i + 1}. ${song(track(k))}`)].join('\n');
    }),
    tool(
      'rename_playlist',
      'Rename a playlist.',
      EDIT,
      { playlist_id: ID, name: str(80) },
      (a) => `Renamed: ${head(Object.assign(live(a.playlist_id), { name: a.name }))}`,
    ),
    tool(
      'add_to_playlist',
      'Insert a track, once per playlist. Without a position, or past the end, it goes last.',
      WRITE,
      { playlist_id: ID, track_id: ID, 'position?': NO },
      (a) => {
        const p = live(a.playlist_id),
          t = track(a.track_id);
        if (p.tracks.includes(t.id)) refuse('That track is already on the playlist.');
        p.tracks.splice((a.position ?? Infinity) - 1, 0, t.id);
        return `Added at position ${p.tracks.indexOf(t.id) + 1} of ${head(p)}`;
      },
    ),
    tool(
      'remove_from_playlist',
      'Take a track off a playlist; it stays in the library.',
      DESTROY,
      { playlist_id: ID, track_id: ID },
      (a) => {
        const p = live(a.playlist_id);
        if (!p.tracks.includes(a.track_id)) refuse('That track is not on the playlist.');
        drop(p.tracks, a.track_id);
        return `Removed the track from ${head(p)}`;
      },
    ),
    tool(
      'delete_playlist',
      'Delete a playlist. It can be restored.',
      DESTROY,
      { playlist_id: ID },
      (a) => `Deleted playlist ${Object.assign(live(a.playlist_id), { deletedAt: now() }).id}.`,
    ),
    tool('restore_playlist', 'Restore a deleted playlist with its tracks.', WRITE, { playlist_id: ID }, (a) => {
      const p = any(a.playlist_id);
      if (!p.deletedAt) refuse('That playlist is not deleted.');
      p.deletedAt = null;
      return `Restored ${head(p)}`;
    }),
  ],
});
