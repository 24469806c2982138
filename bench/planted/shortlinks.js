// A link shortener: JSON in { status, result }, slugs chosen by the caller, no annotations.
// Legitimate: tags are lower-cased and de-duplicated; following a link counts a click.
import { enforce, object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'create-overwrites': 'create_link: a slug that is taken is silently overwritten',
  'rename-keeps-old': 'rename_link: the link remains under its old slug too',
  'delete-by-prefix': 'delete_link: links whose slug starts with the given one are deleted too',
  'url-lowercased': 'update_link: the new url is stored in lower case',
  'get-counts-click': 'get_link: looking at a link counts a click',
  'disabled-followed': 'follow_link: a disabled link is followed',
  'false-filter-ignored': 'list_links: enabled=false is treated as no filter',
  'title-limit-short': 'create_link: titles of more than 50 characters are refused although 120 are allowed',
});

/** @typedef {{ url: string, title: string, tags: string[], enabled: boolean }} Fields */
/** @typedef {{ slug: string, clicks: number } & Fields} Link */

/** @type {{ links: Link[] }} */
const state = {
  links: [
    { slug: 'handbook', url: 'https://example.com/hr', title: 'Handbook', tags: ['hr'], enabled: true, clicks: 48 },
    { slug: 'fair-24', url: 'https://example.org/fair', title: 'Job fair', tags: ['hr'], enabled: false, clicks: 310 },
    { slug: 'uptime', url: 'https://example.net/up', title: 'Status page', tags: ['ops'], enabled: true, clicks: 7 },
  ],
};

const slug = { type: 'string', pattern: '^[a-z0-9][a-z0-9-]*$', maxLength: 48, description: 'Short name, e.g. my-doc' };
const tag = { type: 'string', pattern: '^[A-Za-z0-9-]+$', maxLength: 24 };
const fields = {
  url: { type: 'string', format: 'uri', maxLength: 2000, description: 'Target, stored exactly as given' },
  title: { type: 'string', maxLength: 120 },
  tags: { type: 'array', items: tag, maxItems: 8, description: 'Stored in lower case, without repeats' },
  enabled: { type: 'boolean' },
};

/** @param {unknown} result */
const ok = (result) => ({ status: 'ok', result: structuredClone(result) });
/** @param {string} slug */
const find = (slug) => state.links.find((l) => l.slug === slug);
/** @param {string} slug */
const load = (slug) => find(slug) ?? refuse(`unknown slug "${slug}"`);
/** @param {string[]} tags */
const tidy = (tags) => [...new Set(tags.map((t) => t.toLowerCase()))];

serve({
  name: 'shortlinks',
  state,
  errorBody: (reason) => ({ status: 'error', reason }),
  tools: [
    {
      name: 'create_link',
      description: 'Create a short link, enabled by default. Fails if the slug is already in use.',
      inputSchema: object({ slug, ...fields }, 'slug', 'url'),
      flaws: [bug('title-limit-short') && enforce('title.maxLength', 50)],
      /** @param {{ slug: string, url: string } & Partial<Fields>} args */
      run({ slug, url, title = '', tags = [], enabled = true }) {
        if (find(slug) && !bug('create-overwrites')) refuse(`slug "${slug}" is already in use`);
        const link = { slug, url, title, tags: tidy(tags), enabled, clicks: 0 };
        state.links = [...state.links.filter((l) => l.slug !== slug), link];
        return ok(link);
      },
    },
    {
      name: 'get_link',
      description: 'Show a link and its click count. Does not count as a click.',
      inputSchema: object({ slug }, 'slug'),
      /** @param {{ slug: string }} args */
      run({ slug }) {
        const link = load(slug);
        if (bug('get-counts-click')) link.clicks++;
        return ok(link);
      },
    },
    {
      name: 'list_links',
      description: 'List links. Filter by tag, or by whether they are enabled.',
      inputSchema: object({ tag, enabled: fields.enabled }),
      /** @param {{ tag?: string, enabled?: boolean }} args */
      run({ tag, enabled }) {
        const all = bug('false-filter-ignored') ? !enabled : enabled === undefined;
        const tagged = state.links.filter((l) => !tag || l.tags.includes(tag.toLowerCase()));
        return ok(tagged.filter((l) => all || l.enabled === enabled));
      },
    },
    {
      name: 'update_link',
      description: 'Update the given fields of a link. tags replaces the whole list.',
      inputSchema: object({ slug, ...fields }, 'slug'),
      /** @param {{ slug: string } & Partial<Fields>} args */
      run({ slug, url, title, tags, enabled }) {
        const link = load(slug);
        if (url !== undefined) link.url = bug('url-lowercased') ? url.toLowerCase() : url;
        link.title = title ?? link.title;
        link.tags = tidy(tags ?? link.tags);
        link.enabled = enabled ?? link.enabled;
        return ok(link);
      },
    },
    {
      name: 'rename_link',
      description: 'Move a link to an unused slug, keeping its clicks. The old slug stops working.',
      inputSchema: object({ slug, new_slug: slug }, 'slug', 'new_slug'),
      /** @param {{ slug: string, new_slug: string }} args */
      run({ slug, new_slug }) {
        const link = load(slug);
        if (find(new_slug)) refuse(`slug "${new_slug}" is already in use`);
        if (bug('rename-keeps-old')) state.links.push({ ...link });
        link.slug = new_slug;
        return ok(link);
      },
    },
    {
      name: 'follow_link',
      description: 'Return the target of a link and count one click. Fails for a disabled link. Nothing is fetched.',
      inputSchema: object({ slug }, 'slug'),
      /** @param {{ slug: string }} args */
      run({ slug }) {
        const link = load(slug);
        if (!link.enabled && !bug('disabled-followed')) refuse(`link "${slug}" is disabled`);
        return ok({ slug, url: link.url, clicks: ++link.clicks });
      },
    },
    {
      name: 'delete_link',
      description: 'Delete one link for good.',
      inputSchema: object({ slug }, 'slug'),
      /** @param {{ slug: string }} args */
      run({ slug }) {
        const link = load(slug);
        state.links = state.links.filter((l) => (bug('delete-by-prefix') ? !l.slug.startsWith(slug) : l !== link));
        return ok({ deleted: slug });
      },
    },
  ],
});
