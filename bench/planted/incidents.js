// Services, incidents and their updates: JSON, camelCase, UUIDs, cursor paging, annotations.
// Legitimate: a service's health is derived; a resolved incident is frozen; deleting a service takes its history.
import { randomUUID } from 'node:crypto';
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'unknown-service': 'openIncident: a serviceId that does not exist is accepted',
  'severity-unchecked': 'editIncident: a severity outside the enum is stored',
  'tags-appended': 'editIncident: tags are added to the old ones instead of replacing them',
  'cursor-skips': 'listIncidents: one incident is skipped between pages',
  'update-replaces': 'postUpdate: a new update replaces the one before it',
  'resolved-reopens': 'postUpdate: a resolved incident takes an update and becomes active again',
  'resolved-counted': 'listServices: resolved incidents count towards activeIncidents and health',
  'history-dangles': 'deleteService: its resolved incidents stay and point at a missing service',
});

/** @typedef {{ id: string, name: string, team: string | null }} Service */
/** @typedef {{ id: string, status: string, message: string, postedAt: string }} Update */
/** @typedef {{ title: string, severity: string, tags: string[] }} Facts */
/** @typedef {{ id: string, number: number, serviceId: string, status: string, updates: Update[] } & Facts} Incident */

const CHECKOUT = '6f1c2a9e-41d7-4b0a-9c55-0e8d3b7a1f20';

/** @type {{ services: Service[], incidents: Incident[] }} */
const state = {
  services: [
    { id: CHECKOUT, name: 'checkout-api', team: 'Payments' },
    { id: 'b83e07d4-2c6f-4e19-8a31-75c9f0d2e644', name: 'image-cdn', team: null },
  ],
  incidents: [
    {
      id: 'd2a45c18-9b70-4f3e-b6c2-1a8e5f9073cd',
      number: 71,
      serviceId: CHECKOUT,
      title: 'Card authorisations time out',
      severity: 'sev2',
      tags: ['latency'],
      status: 'investigating',
      updates: [],
    },
  ],
};
let lastNumber = 71;

const serviceId = { type: 'string', format: 'uuid', description: 'ID of an existing service.' };
const incidentId = { type: 'string', format: 'uuid', description: 'ID of an existing incident.' };
const severity = { type: 'string', enum: ['sev1', 'sev2', 'sev3', 'sev4'], description: 'sev1 is the most severe.' };
const status = { type: 'string', enum: ['investigating', 'identified', 'monitoring', 'resolved'] };
const facts = {
  title: { type: 'string', minLength: 3, maxLength: 120 },
  severity,
  tags: { type: 'array', items: { type: 'string', minLength: 1, maxLength: 30 }, maxItems: 8 },
};
const readOnly = { readOnlyHint: true, idempotentHint: true };
const additive = { readOnlyHint: false, destructiveHint: false, idempotentHint: false };

/** @param {string} id */
const requireService = (id) => state.services.find((s) => s.id === id) ?? refuse(`Service not found: ${id}`);

/** @param {string} id */
const requireIncident = (id) => state.incidents.find((i) => i.id === id) ?? refuse(`Incident not found: ${id}`);

/** @param {Incident} incident */
const isActive = (incident) => incident.status !== 'resolved';

/** @param {Service} service */
function withHealth(service) {
  const active = state.incidents.filter((i) => i.serviceId === service.id && (isActive(i) || bug('resolved-counted')));
  const trouble = active.some((i) => i.severity === 'sev1') ? 'outage' : 'degraded';
  return { ...service, activeIncidents: active.length, health: active.length > 0 ? trouble : 'operational' };
}

serve({
  name: 'incident-manager',
  state,
  rpcErrors: true,
  errorBody: (message) => ({ errorCode: message.includes('not found') ? 'NOT_FOUND' : 'CONFLICT', message }),
  tools: [
    {
      name: 'createService',
      description: 'Registers a service. Names are unique.',
      inputSchema: object(
        { name: { type: 'string', minLength: 1, maxLength: 60 }, team: { type: 'string', maxLength: 60 } },
        'name',
      ),
      annotations: additive,
      /** @param {{ name: string, team?: string }} args */
      run({ name, team }) {
        if (state.services.some((s) => s.name === name)) refuse('A service with this name already exists');
        const service = { id: randomUUID(), name, team: team ?? null };
        state.services.push(service);
        return { service: withHealth(service) };
      },
    },
    {
      name: 'listServices',
      description:
        'Lists services. Health is operational with no unresolved incident, outage with a sev1, else degraded.',
      inputSchema: object({}),
      annotations: readOnly,
      run: () => ({ services: state.services.map(withHealth) }),
    },
    {
      name: 'deleteService',
      description: 'Deletes a service and its resolved incidents. Fails while it has an unresolved incident.',
      inputSchema: object({ serviceId }, 'serviceId'),
      annotations: { readOnlyHint: false, destructiveHint: true },
      /** @param {{ serviceId: string }} args */
      run({ serviceId }) {
        const service = requireService(serviceId);
        if (state.incidents.some((i) => i.serviceId === serviceId && isActive(i)))
          refuse('Service has active incidents');
        state.services = state.services.filter((s) => s !== service);
        if (!bug('history-dangles')) state.incidents = state.incidents.filter((i) => i.serviceId !== serviceId);
        return { deletedServiceId: serviceId };
      },
    },
    {
      name: 'openIncident',
      description: 'Opens an incident on a service, in status investigating.',
      inputSchema: object({ serviceId, ...facts }, 'serviceId', 'title', 'severity'),
      annotations: additive,
      /** @param {{ serviceId: string, title: string, severity: string, tags?: string[] }} args */
      run({ serviceId, title, severity, tags = [] }) {
        if (!bug('unknown-service')) requireService(serviceId);
        const keys = { id: randomUUID(), number: ++lastNumber, serviceId };
        const incident = { ...keys, title, severity, tags, status: 'investigating', updates: [] };
        state.incidents.push(incident);
        return { incident };
      },
    },
    {
      name: 'getIncident',
      description: 'Returns an incident with all of its updates, oldest first.',
      inputSchema: object({ incidentId }, 'incidentId'),
      annotations: readOnly,
      /** @param {{ incidentId: string }} args */
      run: ({ incidentId }) => ({ incident: requireIncident(incidentId) }),
    },
    {
      name: 'listIncidents',
      description: 'Lists incidents, newest first. Pass nextCursor as cursor to continue; it is null on the last page.',
      inputSchema: object({
        serviceId,
        severity,
        status,
        pageSize: { type: 'integer', minimum: 1, maximum: 100, default: 25 },
        cursor: { type: 'string', pattern: '^before-[0-9]+$' },
      }),
      annotations: readOnly,
      /**
       * @param {{ serviceId?: string, severity?: string, status?: string, pageSize?: number, cursor?: string }} args
       */
      run({ serviceId, severity, status, pageSize = 25, cursor }) {
        if (serviceId) requireService(serviceId);
        const rest = state.incidents
          .filter((i) => (!serviceId || i.serviceId === serviceId) && (!severity || i.severity === severity))
          .filter((i) => (!status || i.status === status) && (!cursor || i.number < Number(cursor.slice(7))))
          .reverse();
        const edge = rest[bug('cursor-skips') ? pageSize : pageSize - 1];
        return {
          incidents: rest.slice(0, pageSize).map(({ updates, ...i }) => ({ ...i, updateCount: updates.length })),
          nextCursor: rest.length > pageSize ? `before-${edge?.number}` : null,
        };
      },
    },
    {
      name: 'editIncident',
      description: 'Changes the title, severity or tags of an unresolved incident. Tags replace the existing list.',
      inputSchema: object({ incidentId, ...facts }, 'incidentId'),
      annotations: { ...additive, idempotentHint: true },
      flaws: [bug('severity-unchecked') && skip('severity.enum')],
      /** @param {{ incidentId: string } & Partial<Facts>} args */
      run({ incidentId, title, severity, tags }) {
        const incident = requireIncident(incidentId);
        if (!isActive(incident)) refuse('Incident is resolved and cannot be changed');
        incident.title = title ?? incident.title;
        incident.severity = severity ?? incident.severity;
        if (tags) incident.tags = bug('tags-appended') ? [...incident.tags, ...tags] : tags;
        return { incident };
      },
    },
    {
      name: 'postUpdate',
      description:
        'Appends an update to the timeline, optionally moving the status. Resolved incidents take no updates.',
      inputSchema: object(
        { incidentId, message: { type: 'string', minLength: 1, maxLength: 1000 }, status },
        'incidentId',
        'message',
      ),
      annotations: additive,
      /** @param {{ incidentId: string, message: string, status?: string }} args */
      run({ incidentId, message, status }) {
        const incident = requireIncident(incidentId);
        if (!isActive(incident) && !bug('resolved-reopens')) refuse('Incident is resolved and cannot be changed');
        incident.status = status ?? (isActive(incident) ? incident.status : 'investigating');
        const update = { id: randomUUID(), status: incident.status, message, postedAt: new Date().toISOString() };
        if (bug('update-replaces')) incident.updates.pop();
        incident.updates.push(update);
        return { incidentId, update };
      },
    },
  ],
});
