// A Spanish to-do list with checklists: prose and Markdown tables, camelCase, returned numbers, some annotations.
// Legitimate: table cells escape | and show line breaks as <br>; completing twice is harmless; the list hides nothing by default.
import { enforce, object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'due-date-dropped': 'crearTarea: the due date is accepted but not stored',
  'complete-toggles': 'completarTarea: completing a completed task makes it pending again',
  'filters-or': 'listarTareas: with both estado and prioridad, tasks that match either are returned',
  'priority-not-saved': 'editarTarea: the reply shows the new priority but it is not saved',
  'step-off-by-one': 'marcarPaso: the step after the requested one is marked',
  'summary-counts-deleted': 'resumen: deleted tasks are still counted',
  'title-limit-short': 'editarTarea: titles above 50 characters are refused although the schema allows 100',
});

/** @typedef {{ titulo: string, notas: string, prioridad: string, vence?: string }} Campos */
/** @typedef {{ id: number, estado: string, pasos: { texto: string, hecho: boolean }[], deletedAt?: string } & Campos} Tarea */

/** @type {{ tareas: Tarea[] }} */
const state = {
  tareas: [
    {
      id: 11,
      titulo: 'Renovar el pasaporte',
      notas: 'Pedir cita previa',
      prioridad: 'alta',
      vence: '2025-06-02',
      estado: 'pendiente',
      pasos: [{ texto: 'Hacer fotos', hecho: true }],
    },
    { id: 12, titulo: 'Regar las plantas', notas: '', prioridad: 'baja', estado: 'completada', pasos: [] },
    { id: 13, titulo: 'Llamar al gestor', notas: '', prioridad: 'media', estado: 'pendiente', pasos: [] },
  ],
};
let ultimo = 13;

const id = { type: 'integer', minimum: 1, description: 'Número de la tarea' };
const prioridad = { type: 'string', enum: ['baja', 'media', 'alta'] };
const campos = {
  titulo: { type: 'string', minLength: 1, maxLength: 100 },
  notas: { type: 'string', maxLength: 1000 },
  prioridad,
  vence: { type: 'string', format: 'date', description: 'Fecha límite' },
};

const vivas = () => state.tareas.filter((t) => !t.deletedAt);
/** @param {number} n */
const cargar = (n) => vivas().find((t) => t.id === n) ?? refuse(`No existe la tarea ${n}.`);
/** @param {string} texto */
const celda = (texto) => texto.replaceAll('|', '\\|').replace(/\r\n|[\r\n]/g, '<br>');
/** @param {Tarea} t */
const ficha = (t) =>
  [
    `Tarea ${t.id}: ${t.titulo}`,
    `Estado: ${t.estado}`,
    `Prioridad: ${t.prioridad}`,
    `Vence: ${t.vence ?? 'sin fecha'}`,
    `Notas: ${t.notas}`,
    ...t.pasos.map((p, i) => `${i + 1}. [${p.hecho ? 'x' : ' '}] ${p.texto}`),
  ].join('\n');

serve({
  name: 'tareas',
  state,
  tools: [
    {
      name: 'crearTarea',
      description: 'Crea una tarea pendiente. La prioridad es media si no se indica.',
      inputSchema: object(campos, 'titulo'),
      /** @param {{ titulo: string } & Partial<Campos>} args */
      run({ titulo, notas = '', prioridad = 'media', vence }) {
        state.tareas.push({
          id: ++ultimo,
          titulo,
          notas,
          prioridad,
          vence: bug('due-date-dropped') ? undefined : vence,
          estado: 'pendiente',
          pasos: [],
        });
        return `¡Listo! He creado la tarea ${ultimo}, «${titulo}».`;
      },
    },
    {
      name: 'verTarea',
      description: 'Muestra una tarea con sus pasos.',
      inputSchema: object({ id }, 'id'),
      annotations: { readOnlyHint: true },
      /** @param {{ id: number }} args */
      run: ({ id }) => ficha(cargar(id)),
    },
    {
      name: 'listarTareas',
      description: 'Tabla de las tareas que cumplen todos los filtros indicados.',
      inputSchema: object({ estado: { type: 'string', enum: ['pendiente', 'completada'] }, prioridad }),
      annotations: { readOnlyHint: true },
      /** @param {{ estado?: string, prioridad?: string }} args */
      run({ estado, prioridad }) {
        const filas = vivas()
          .filter((t) =>
            bug('filters-or') && estado && prioridad
              ? t.estado === estado || t.prioridad === prioridad
              : (!estado || t.estado === estado) && (!prioridad || t.prioridad === prioridad),
          )
          .map((t) => `| ${t.id} | ${celda(t.titulo)} | ${t.estado} | ${t.prioridad} | ${t.vence ?? '—'} |`);
        return filas.length
          ? ['| ID | Título | Estado | Prioridad | Vence |', '|---|---|---|---|---|', ...filas].join('\n')
          : 'No hay tareas.';
      },
    },
    {
      name: 'editarTarea',
      description: 'Cambia los campos indicados y deja el resto igual.',
      inputSchema: object({ id, ...campos }, 'id'),
      flaws: [bug('title-limit-short') && enforce('titulo.maxLength', 50)],
      /** @param {{ id: number } & Partial<Campos>} args */
      run(args) {
        const t = cargar(args.id);
        const { titulo = t.titulo, notas = t.notas, vence = t.vence, prioridad = t.prioridad } = args;
        Object.assign(t, { titulo, notas, vence }, bug('priority-not-saved') ? {} : { prioridad });
        return `Cambios guardados.\n${ficha({ ...t, prioridad })}`;
      },
    },
    {
      name: 'completarTarea',
      description: 'Marca una tarea como completada. Si ya lo estaba, no cambia nada.',
      inputSchema: object({ id }, 'id'),
      /** @param {{ id: number }} args */
      run({ id }) {
        const t = cargar(id);
        t.estado = bug('complete-toggles') && t.estado === 'completada' ? 'pendiente' : 'completada';
        return `Tarea ${id} completada.`;
      },
    },
    {
      name: 'reabrirTarea',
      description: 'Vuelve a dejar pendiente una tarea.',
      inputSchema: object({ id }, 'id'),
      /** @param {{ id: number }} args */
      run({ id }) {
        cargar(id).estado = 'pendiente';
        return `La tarea ${id} está pendiente.`;
      },
    },
    {
      name: 'agregarPaso',
      description: 'Añade un paso al final de la lista de comprobación de una tarea.',
      inputSchema: object({ id, texto: { type: 'string', minLength: 1, maxLength: 200 } }, 'id', 'texto'),
      /** @param {{ id: number, texto: string }} args */
      run: ({ id, texto }) => `Paso ${cargar(id).pasos.push({ texto, hecho: false })} añadido a la tarea ${id}.`,
    },
    {
      name: 'marcarPaso',
      description: 'Marca o desmarca un paso. El primero es el 1.',
      inputSchema: object(
        { id, paso: { type: 'integer', minimum: 1 }, hecho: { type: 'boolean', default: true } },
        'id',
        'paso',
      ),
      /** @param {{ id: number, paso: number, hecho?: boolean }} args */
      run({ id, paso, hecho = true }) {
        (
          cargar(id).pasos[bug('step-off-by-one') ? paso : paso - 1] ?? refuse(`La tarea ${id} no tiene paso ${paso}.`)
        ).hecho = hecho;
        return `Paso ${paso} ${hecho ? 'marcado' : 'desmarcado'}.`;
      },
    },
    {
      name: 'eliminarTarea',
      description: 'Elimina una tarea.',
      inputSchema: object({ id }, 'id'),
      annotations: { destructiveHint: true },
      /** @param {{ id: number }} args */
      run({ id }) {
        cargar(id).deletedAt = new Date().toISOString();
        return `Tarea ${id} eliminada.`;
      },
    },
    {
      name: 'resumen',
      description: 'Cuántas tareas hay, pendientes y completadas.',
      inputSchema: object({}),
      run() {
        const todas = bug('summary-counts-deleted') ? state.tareas : vivas();
        const hechas = todas.filter((t) => t.estado === 'completada').length;
        return `Tienes ${todas.length} tareas: ${todas.length - hechas} pendientes y ${hechas} completadas.`;
      },
    },
  ],
});
