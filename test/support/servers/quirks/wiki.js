// A team wiki with a trash.
import { refuse, serve } from '../../../../bench/planted/kit.js';
import { add, BOOL, by, DESTROY, finder, has, NO, now, or, READ, str, tool, WRITE } from './long-forms.js';

const memo = (maxLength) => ({ type: 'string', maxLength });
const state = {
  pages: [
    { path: 'handbook/leave', title: 'Leave policy', body: 'Ask two weeks ahead.', revision: 3, deletedAt: null },
    { path: 'office', title: 'The office', body: 'Doors open at eight.', revision: 1, deletedAt: null },
  ],
};
const path = {
  type: 'string',
  pattern: '^[a-z0-9_-]+(/[a-z0-9_-]+)*$',
  maxLength: 120,
  description: 'For example handbook/travel. Slashes are only a naming convention.',
};
const any = finder(state.pages, 'path', (k) => `No page at ${k}`);
const live = (k) => {
  const p = any(k);
  return p.deletedAt ? refuse(`${k} is in the trash`) : p;
};
const free = (k) =>
  state.pages.some((p) => p.path === k) ? refuse(`${k} is already taken by a live or trashed page`) : k;
const brief = ({ body, ...p }) => p;
serve({
  name: 'wiki',
  state,
  tools: [
    tool(
      'page_create',
      'Create a page. Paths of trashed pages stay reserved.',
      WRITE,
      { path, title: str(120), body: or(memo(20000), '') },
      (a) => ({
        page: add(state.pages, { path: free(a.path), title: a.title, body: a.body, revision: 1, deletedAt: null }),
      }),
    ),
    tool('page_read', 'Read a live page.', READ, { path }, (a) => ({ page: live(a.path) })),
    tool(
      'page_edit',
      'Replace title or body. The revision goes up only if something changes. Refused if expected_revision is given and is not the current one.',
      DESTROY,
      { path, 'title?': str(120), 'body?': memo(20000), 'expected_revision?': NO },
      ({ path, expected_revision, ...c }) => {
        const p = live(path);
        if (expected_revision && expected_revision !== p.revision)
          refuse(`Conflict: the page is at revision ${p.revision}`);
        if (Object.keys(c).some((k) => c[k] !== p[k])) Object.assign(p, c, { revision: p.revision + 1 });
        return { page: p };
      },
    ),
    tool(
      'page_list',
      'List live pages by path, or the trash.',
      READ,
      { 'prefix?': memo(120), trashed: or(BOOL, false) },
      (a) => ({
        pages: state.pages
          .filter((p) => !!p.deletedAt === a.trashed && p.path.startsWith(a.prefix ?? ''))
          .sort(by('path'))
          .map(brief),
      }),
    ),
    tool(
      'page_search',
      'Find live pages whose title or body contains the text, ignoring case.',
      READ,
      { text: str(200) },
      (a) => ({
        hits: state.pages.filter((p) => !p.deletedAt && (has(p.title, a.text) || has(p.body, a.text))).map(brief),
      }),
    ),
    tool('page_move', 'Move one page to a free path.', DESTROY, { path, new_path: path }, (a) => ({
      page: Object.assign(live(a.path), { path: free(a.new_path) }),
    })),
    tool(
      'page_copy',
      'Copy a page to a free path. The copy starts at revision 1.',
      WRITE,
      { path, new_path: path },
      (a) => ({ page: add(state.pages, { ...live(a.path), path: free(a.new_path), revision: 1 }) }),
    ),
    tool('page_delete', 'Move a page to the trash.', DESTROY, { path }, (a) => ({
      trashed: Object.assign(live(a.path), { deletedAt: now() }).path,
    })),
    tool('page_restore', 'Bring a page back from the trash.', WRITE, { path }, (a) => {
      const p = any(a.path);
      if (!p.deletedAt) refuse('That page is not in the trash');
      p.deletedAt = null;
      return { page: p };
    }),
  ],
});
