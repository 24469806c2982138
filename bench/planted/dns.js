// DNS zones and records under names that the caller chooses: Markdown tables, annotations.
// Legitimate: names are lower-cased; a CNAME stands alone; a zone with records needs force; cells are escaped.
import { isIPv4, isIPv6 } from 'node:net';
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'zone-case-duplicate': 'zone_create: a zone that exists is created a second time when its name has capitals',
  'suffix-delete': 'zone_delete: zones whose names end with the given name are deleted too',
  'default-ttl-ignored': "record_add: a record without a ttl gets 3600 instead of the zone's default",
  'txt-lowercased': 'record_add: TXT values are lower-cased',
  'cname-coexists': 'record_add: a CNAME is accepted on a name that has other records',
  'ttl-unchecked': 'record_update: a ttl below the minimum is accepted',
  'delete-all-types': 'record_delete: records of other types with the same name go too',
  'count-stale': 'zone_list: the records column does not go down when a record is deleted',
});

/** @typedef {{ zone: string, default_ttl: number, comment: string }} Zone */
/** @typedef {{ zone: string, name: string, type: string }} Key */
/** @typedef {{ key: string, value: string, ttl: number } & Key} Entry */

/** @type {{ zones: Zone[], records: Entry[] }} */
const state = {
  zones: [
    { zone: 'corp.example', default_ttl: 3600, comment: 'Managed by IT' },
    { zone: 'shop.test', default_ttl: 300, comment: '' },
  ],
  records: [
    { key: 'corp.example/@/A', zone: 'corp.example', name: '@', type: 'A', value: '192.0.2.10', ttl: 3600 },
    { key: 'shop.test/www/CNAME', zone: 'shop.test', name: 'www', type: 'CNAME', value: 'corp.example', ttl: 300 },
  ],
};
/** @type {Entry[]} */
const stillCounted = [];

const LABELS = '[A-Za-z0-9_][A-Za-z0-9_-]*(\\.[A-Za-z0-9_][A-Za-z0-9_-]*)*';
const ZONE = ['zone', 'default_ttl', 'records', 'comment'];
const RECORD = ['name', 'type', 'value', 'ttl'];
const zone = { type: 'string', pattern: `^${LABELS}$`, maxLength: 120, description: 'Zone name, e.g. example.org' };
const name = { type: 'string', pattern: `^(@|${LABELS})$`, maxLength: 63, description: 'Relative name; @ is the apex' };
const type = { type: 'string', enum: ['TXT', 'A', 'AAAA', 'CNAME'] };
const ttl = { type: 'integer', minimum: 30, maximum: 86400, description: 'Seconds' };
const comment = { type: 'string', maxLength: 100 };
const value = {
  type: 'string',
  minLength: 1,
  maxLength: 255,
  description: 'TXT: any text, kept as is. A: IPv4 address. AAAA: IPv6 address. CNAME: host name.',
};

/** @param {string[]} columns @param {Record<string, unknown>[]} rows */
function markdown(columns, rows) {
  /** @param {unknown[]} cells */
  const line = (cells) =>
    `| ${cells
      .map((c) =>
        String(c)
          .replace(/[\\|]/g, '\\$&')
          .replace(/\r\n?|\n/g, '<br>'),
      )
      .join(' | ')} |`;
  return [line(columns), line(columns.map(() => ':--')), ...rows.map((r) => line(columns.map((c) => r[c])))].join('\n');
}

/** @param {Zone[]} zones */
function zoneTable(zones) {
  const all = [...state.records, ...stillCounted];
  const rows = zones.map((z) => ({ ...z, records: all.filter((r) => r.zone === z.zone).length }));
  return markdown(ZONE, rows);
}

/** @param {string} zone */
const getZone = (zone) =>
  state.zones.find((z) => z.zone === zone.toLowerCase()) ?? refuse(`zone ${zone} does not exist`);

/** @param {Key} key */
function atName({ zone, name }) {
  const owner = getZone(zone).zone;
  return state.records.filter((r) => r.zone === owner && r.name === name.toLowerCase());
}

/** @param {Key} key */
const getRecord = (key) =>
  atName(key).find((r) => r.type === key.type) ?? refuse(`${key.type} record ${key.name} does not exist`);

/** @param {string} type @param {string} value */
function checkValue(type, value) {
  if (type === 'A' && !isIPv4(value)) refuse('an A record needs an IPv4 address');
  if (type === 'AAAA' && !isIPv6(value)) refuse('an AAAA record needs an IPv6 address');
  if (type === 'CNAME' && !new RegExp(`^${LABELS}\\.?$`).test(value)) refuse('a CNAME record needs a host name');
}

serve({
  name: 'dns-zones',
  state,
  errorBody: (message) => `> **Failed:** ${message}`,
  tools: [
    {
      name: 'zone_create',
      description: 'Create an empty zone. Zone and record names are case-insensitive and stored in lower case.',
      inputSchema: object({ zone, default_ttl: { ...ttl, default: 3600 }, comment }, 'zone'),
      annotations: { destructiveHint: false },
      /** @param {{ zone: string } & Partial<Zone>} args */
      run({ zone, default_ttl = 3600, comment = '' }) {
        const created = { zone: zone.toLowerCase(), default_ttl, comment };
        const wanted = bug('zone-case-duplicate') ? zone : created.zone;
        if (state.zones.some((z) => z.zone === wanted)) refuse(`zone ${created.zone} already exists`);
        state.zones.push(created);
        return `### Zone created\n\n${zoneTable([created])}`;
      },
    },
    {
      name: 'zone_list',
      description: 'All zones, with the number of records in each.',
      inputSchema: object({}),
      annotations: { readOnlyHint: true },
      run: () => `### Zones\n\n${zoneTable(state.zones)}`,
    },
    {
      name: 'zone_update',
      description: "Set a zone's comment or default TTL. Existing records keep their TTL.",
      inputSchema: object({ zone, default_ttl: ttl, comment }, 'zone'),
      annotations: { destructiveHint: false, idempotentHint: true },
      /** @param {{ zone: string } & Partial<Zone>} args */
      run({ zone, default_ttl, comment }) {
        const found = getZone(zone);
        found.default_ttl = default_ttl ?? found.default_ttl;
        found.comment = comment ?? found.comment;
        return `### Zone updated\n\n${zoneTable([found])}`;
      },
    },
    {
      name: 'zone_delete',
      description: 'Delete one zone; other zones, subzones included, stay. With records in it, force is required.',
      inputSchema: object({ zone, force: { type: 'boolean', description: 'Delete its records too' } }, 'zone'),
      annotations: { destructiveHint: true },
      /** @param {{ zone: string, force?: boolean }} args */
      run({ zone, force }) {
        const target = getZone(zone).zone;
        if (!force && state.records.some((r) => r.zone === target)) refuse(`zone ${target} is not empty; use force`);
        /** @param {{ zone: string }} row */
        const stays = (row) => (bug('suffix-delete') ? !row.zone.endsWith(target) : row.zone !== target);
        state.zones = state.zones.filter(stays);
        state.records = state.records.filter(stays);
        return `Zone \`${target}\` deleted.`;
      },
    },
    {
      name: 'record_add',
      description: "Add a record, one per name and type. A CNAME cannot share its name. ttl defaults to the zone's.",
      inputSchema: object({ zone, name, type, value, ttl }, 'zone', 'name', 'type', 'value'),
      annotations: { destructiveHint: false },
      /** @param {Key & { value: string, ttl?: number }} args */
      run(args) {
        const { zone, default_ttl } = getZone(args.zone);
        const { type, value, ttl = bug('default-ttl-ignored') ? 3600 : default_ttl } = args;
        const name = args.name.toLowerCase();
        checkValue(type, value);
        for (const other of atName(args)) {
          if (other.type === type) refuse(`${type} record ${name} already exists`);
          const clash = other.type === 'CNAME' || (type === 'CNAME' && !bug('cname-coexists'));
          if (clash) refuse(`a CNAME cannot share the name ${name} with another record`);
        }
        const record = { key: `${zone}/${name}/${type}`, zone, name, type, value, ttl };
        if (bug('txt-lowercased') && type === 'TXT') record.value = value.toLowerCase();
        state.records.push(record);
        return `### Record added to ${zone}\n\n${markdown(RECORD, [record])}`;
      },
    },
    {
      name: 'record_list',
      description: 'Records of a zone, optionally of one type.',
      inputSchema: object({ zone, type }, 'zone'),
      annotations: { readOnlyHint: true },
      /** @param {{ zone: string, type?: string }} args */
      run({ zone, type }) {
        const owner = getZone(zone).zone;
        const rows = state.records.filter((r) => r.zone === owner && (!type || r.type === type));
        return `### Records in ${owner}\n\n${markdown(RECORD, rows)}`;
      },
    },
    {
      name: 'record_update',
      description: 'Set the value or TTL of the record with this name and type.',
      inputSchema: object({ zone, name, type, value, ttl }, 'zone', 'name', 'type'),
      annotations: { destructiveHint: false, idempotentHint: true },
      flaws: [bug('ttl-unchecked') && skip('ttl.minimum')],
      /** @param {Key & { value?: string, ttl?: number }} args */
      run(args) {
        const record = getRecord(args);
        const { value = record.value, ttl = record.ttl } = args;
        checkValue(record.type, value);
        return `### Record updated\n\n${markdown(RECORD, [Object.assign(record, { value, ttl })])}`;
      },
    },
    {
      name: 'record_delete',
      description: 'Delete the one record with this name and type.',
      inputSchema: object({ zone, name, type }, 'zone', 'name', 'type'),
      annotations: { destructiveHint: true },
      /** @param {Key} args */
      run(args) {
        const record = getRecord(args);
        const doomed = bug('delete-all-types') ? atName(args) : [record];
        state.records = state.records.filter((r) => !doomed.includes(r));
        if (bug('count-stale')) stillCounted.push(record);
        return `${record.type} record \`${record.name}\` deleted from \`${record.zone}\`.`;
      },
    },
  ],
});
