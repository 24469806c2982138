// A garden log: Spanish, prose replies, readOnlyHint on the readers only.
// Legitimate: names may repeat; removing a plant removes its harvests.
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'day-early': 'sembrar: the sowing date is stored one day early',
  'id-reused': 'sembrar: the number comes from the count of plants, so it repeats after a removal',
  'notes-first-line': 'sembrar: only the first line of notas is kept',
  'stale-card': 'ver_planta: the description is cached and does not show later edits',
  'zone-ignored': 'listar_plantas: zona is ignored when texto is given too',
  'notes-appended': 'editar_planta: notas are appended to the old ones instead of replacing them',
  'unknown-removes-last': 'arrancar_planta: an unknown number removes the last plant',
  'negative-harvest': 'anotar_cosecha: the minimum of gramos is not enforced',
  'same-day-replaced': 'anotar_cosecha: a second harvest on one day replaces the first',
  'total-of-all': 'ver_cosechas: the total adds up the harvests of every plant',
});

/** @typedef {{ numero: number, nombre: string, zona: string, siembra: string, notas: string }} Planta */
/** @typedef {{ apunte: number, planta: number, fecha: string, gramos: number }} Cosecha */

/** @type {{ plantas: Planta[], cosechas: Cosecha[] }} */
const state = {
  plantas: [
    { numero: 1, nombre: 'Tomate de Barbastro', zona: 'invernadero', siembra: '2025-03-10', notas: 'De la abuela' },
    { numero: 2, nombre: 'Calabacín', zona: 'bancal', siembra: '2025-04-21', notas: '' },
    { numero: 3, nombre: 'Albahaca', zona: 'maceta', siembra: '2025-05-02', notas: 'Regar a diario' },
  ],
  cosechas: [{ apunte: 1, planta: 1, fecha: '2025-07-19', gramos: 850 }],
};
let ultimaPlanta = 3;
let ultimoApunte = 1;
/** @type {Map<number, string>} */
const fichas = new Map();

const numero = { type: 'integer', description: 'Número de la planta' };
const nombre = { type: 'string', minLength: 1, maxLength: 60 };
const zona = { type: 'string', enum: ['bancal', 'invernadero', 'maceta', 'semillero'] };
const fecha = { type: 'string', format: 'date', description: 'AAAA-MM-DD' };
const notas = { type: 'string', maxLength: 1000, description: 'Texto libre; puede ocupar varias líneas' };

/** @param {number} n */
const buscar = (n) => state.plantas.find((p) => p.numero === n) ?? refuse(`No hay ninguna planta con el número ${n}.`);

/** @param {Planta} p */
const describir = (p) =>
  `La planta n.º ${p.numero}, «${p.nombre}», está en la zona ${p.zona} y se sembró el ${p.siembra}.`;

serve({
  name: 'huerto',
  state,
  errorBody: (mensaje) => `No se ha podido hacer. ${mensaje}`,
  tools: [
    {
      name: 'sembrar',
      description: 'Apunta una planta nueva en el cuaderno y le da un número único.',
      inputSchema: object({ nombre, zona, siembra: fecha, notas }, 'nombre', 'zona', 'siembra'),
      /** @param {{ nombre: string, zona: string, siembra: string, notas?: string }} args */
      run({ nombre, zona, siembra, notas = '' }) {
        const numero = bug('id-reused') ? state.plantas.length + 1 : ++ultimaPlanta;
        const planta = { numero, nombre, zona, siembra, notas };
        if (bug('day-early')) planta.siembra = new Date(`${siembra}T00:00+01:00`).toISOString().slice(0, 10);
        if (bug('notes-first-line')) planta.notas = notas.replace(/\n.*/s, '');
        state.plantas.push(planta);
        return `¡Hecho! He apuntado «${nombre}» como planta n.º ${numero}.`;
      },
    },
    {
      name: 'ver_planta',
      description: 'Cuenta dónde está una planta, cuándo se sembró y qué notas tiene.',
      inputSchema: object({ numero }, 'numero'),
      annotations: { readOnlyHint: true },
      /** @param {{ numero: number }} args */
      run({ numero }) {
        const planta = buscar(numero);
        const ficha = `${describir(planta)} ${planta.notas ? `Notas: ${planta.notas}` : 'No tiene notas.'}`;
        if (bug('stale-card') && !fichas.has(numero)) fichas.set(numero, ficha);
        return fichas.get(numero) ?? ficha;
      },
    },
    {
      name: 'listar_plantas',
      description: 'Enumera las plantas del huerto. Si se dan los dos filtros, deben cumplirse ambos.',
      inputSchema: object({
        zona,
        texto: { type: 'string', description: 'Parte del nombre, sin distinguir mayúsculas' },
      }),
      annotations: { readOnlyHint: true },
      /** @param {{ zona?: string, texto?: string }} args */
      run({ zona, texto = '' }) {
        const plantas = state.plantas
          .filter((p) => !zona || p.zona === zona || (bug('zone-ignored') && texto !== ''))
          .filter((p) => p.nombre.toLowerCase().includes(texto.toLowerCase()));
        if (plantas.length === 0) return 'No hay plantas que mostrar.';
        return [
          plantas.length === 1 ? 'Hay 1 planta.' : `Hay ${plantas.length} plantas.`,
          ...plantas.map(describir),
        ].join('\n');
      },
    },
    {
      name: 'editar_planta',
      description: 'Sustituye el nombre, la zona o las notas de una planta. Lo que no se indique queda igual.',
      inputSchema: object({ numero, nombre, zona, notas }, 'numero'),
      /** @param {{ numero: number, nombre?: string, zona?: string, notas?: string }} args */
      run({ numero, nombre, zona, notas }) {
        const planta = buscar(numero);
        if (nombre !== undefined) planta.nombre = nombre;
        if (zona !== undefined) planta.zona = zona;
        if (notas !== undefined) planta.notas = bug('notes-appended') ? planta.notas + notas : notas;
        return `He guardado los cambios de la planta n.º ${numero}.`;
      },
    },
    {
      name: 'arrancar_planta',
      description: 'Borra del cuaderno una planta y sus cosechas. No se puede deshacer.',
      inputSchema: object({ numero }, 'numero'),
      /** @param {{ numero: number }} args */
      run({ numero }) {
        if (!bug('unknown-removes-last')) buscar(numero);
        const posicion = state.plantas.findIndex((p) => p.numero === numero);
        state.plantas.splice(posicion, 1);
        state.cosechas = state.cosechas.filter((c) => c.planta !== numero);
        return `He borrado la planta n.º ${numero} del cuaderno.`;
      },
    },
    {
      name: 'anotar_cosecha',
      description: 'Añade una cosecha a una planta. Puede haber varias el mismo día.',
      inputSchema: object(
        { numero, fecha, gramos: { type: 'integer', minimum: 1, maximum: 100000 } },
        'numero',
        'fecha',
        'gramos',
      ),
      flaws: [bug('negative-harvest') && skip('gramos.minimum')],
      /** @param {{ numero: number, fecha: string, gramos: number }} args */
      run({ numero, fecha, gramos }) {
        const planta = buscar(numero);
        if (bug('same-day-replaced'))
          state.cosechas = state.cosechas.filter((c) => c.planta !== numero || c.fecha !== fecha);
        state.cosechas.push({ apunte: ++ultimoApunte, planta: numero, fecha, gramos });
        return `Anotados ${gramos} g de «${planta.nombre}» el ${fecha}.`;
      },
    },
    {
      name: 'ver_cosechas',
      description: 'Muestra las cosechas de una planta y cuánto ha dado en total.',
      inputSchema: object({ numero }, 'numero'),
      annotations: { readOnlyHint: true },
      /** @param {{ numero: number }} args */
      run({ numero }) {
        const planta = buscar(numero);
        const suyas = state.cosechas.filter((c) => c.planta === numero);
        if (suyas.length === 0) return `«${planta.nombre}» todavía no ha dado nada.`;
        const total = (bug('total-of-all') ? state.cosechas : suyas).reduce((suma, c) => suma + c.gramos, 0);
        const detalle = suyas.map((c) => `${c.gramos} g el ${c.fecha}`).join(', ');
        return `«${planta.nombre}» ha dado ${detalle}. En total, ${total} g.`;
      },
    },
  ],
});
