// A community seed bank, in Spanish: prose replies, returned lot codes.
// Legitimate: a lot with 0 grams stays on file; merging deletes the source lot and keeps the older harvest year.
import { object, plant, refuse, serve, skip } from './kit.js';

const bug = plant({
  'retiro-negativo': 'retirar_semillas: more can be withdrawn than the lot holds, leaving negative grams',
  'retiro-sin-apunte': 'retirar_semillas: a withdrawal that empties the lot is missing from the history',
  'division-no-resta': 'dividir_lote: the grams of the new lot are not taken from the original',
  'fusion-consigo': 'fusionar_lotes: merging a lot with itself is accepted and deletes it',
  'fusion-especies': 'fusionar_lotes: lots of different species are merged',
  'editar-por-especie': 'editar_lote: the new location is written to every lot of the same species',
  'orden-texto': 'listar_lotes: sorting by grams compares them as text',
  'gramos-decimales': 'ingresar_semillas: fractional grams are accepted though the schema says integer',
});

/** @typedef {{ especie: string, cosecha: number, ubicacion: string, gramos: number }} Datos */
/** @typedef {{ codigo: string, historial: string[] } & Datos} Lote */

/** @type {{ lotes: Lote[] }} */
const state = {
  lotes: [
    {
      codigo: 'LT-031',
      especie: 'Tomate rosa',
      cosecha: 2023,
      ubicacion: 'Nevera A',
      gramos: 85,
      historial: ['alta: +85 g'],
    },
    {
      codigo: 'LT-032',
      especie: 'Judía pinta',
      cosecha: 2024,
      ubicacion: 'Estante 2',
      gramos: 1200,
      historial: ['alta: +1200 g'],
    },
    {
      codigo: 'LT-033',
      especie: 'Tomate rosa',
      cosecha: 2024,
      ubicacion: 'Nevera B',
      gramos: 240,
      historial: ['alta: +240 g'],
    },
  ],
};
let serie = 33;

const LEER = { readOnlyHint: true };
const ESCRIBIR = { readOnlyHint: false, destructiveHint: false };
const BORRAR = { readOnlyHint: false, destructiveHint: true };
const codigo = { type: 'string', description: 'Código del lote, p. ej. LT-031' };
const texto = { type: 'string', minLength: 1, maxLength: 60 };
const gramos = { type: 'integer', minimum: 1, maximum: 50000 };
const cosecha = { type: 'integer', minimum: 1950, maximum: 2100, description: 'Año de cosecha' };

/** @param {string} c */
const lote = (c) => state.lotes.find((l) => l.codigo === c) ?? refuse(`No existe el lote ${c}.`);
/** @param {Lote} l */
const frase = (l) =>
  `Lote ${l.codigo}: «${l.especie}», cosecha de ${l.cosecha}, ${l.gramos} g, guardado en «${l.ubicacion}».`;
/** @param {Lote} l @param {string} motivo @param {number} g */
function mover(l, motivo, g) {
  l.gramos += g;
  l.historial.push(`${motivo}: ${g >= 0 ? '+' : ''}${g} g`);
}
/** @param {Datos} datos */
function alta({ especie, cosecha, ubicacion, gramos }) {
  const l = { codigo: `LT-${String(++serie).padStart(3, '0')}`, especie, cosecha, ubicacion, gramos: 0, historial: [] };
  mover(l, 'alta', gramos);
  state.lotes.push(l);
  return `Registrado. ${frase(l)}`;
}

serve({
  name: 'semillas',
  state,
  tools: [
    {
      name: 'registrar_lote',
      description: 'Registra un lote de semillas y devuelve su código.',
      inputSchema: object(
        { especie: texto, cosecha, ubicacion: texto, gramos },
        'especie',
        'cosecha',
        'ubicacion',
        'gramos',
      ),
      annotations: ESCRIBIR,
      run: alta,
    },
    {
      name: 'ver_lote',
      description: 'Muestra los datos de un lote.',
      inputSchema: object({ codigo }, 'codigo'),
      annotations: LEER,
      /** @param {{ codigo: string }} args */
      run: ({ codigo }) => frase(lote(codigo)),
    },
    {
      name: 'listar_lotes',
      description:
        'Lista los lotes, también los agotados, por orden de alta o de menos a más gramos. El filtro busca parte del nombre de la especie sin distinguir mayúsculas.',
      inputSchema: object({ especie: texto, orden: { type: 'string', enum: ['alta', 'gramos'], default: 'alta' } }),
      annotations: LEER,
      /** @param {{ especie?: string, orden?: string }} args */
      run({ especie = '', orden }) {
        const lotes = state.lotes.filter((l) => l.especie.toLowerCase().includes(especie.toLowerCase()));
        if (orden === 'gramos')
          lotes.sort((a, b) => (bug('orden-texto') ? `${a.gramos}`.localeCompare(`${b.gramos}`) : a.gramos - b.gramos));
        return [`Hay ${lotes.length} lote(s).`, ...lotes.map(frase)].join('\n');
      },
    },
    {
      name: 'editar_lote',
      description: 'Cambia la ubicación o el año de cosecha de un lote. Lo que no se indica no cambia.',
      inputSchema: object({ codigo, ubicacion: texto, cosecha }, 'codigo'),
      annotations: BORRAR,
      /** @param {{ codigo: string } & Partial<Datos>} args */
      run({ codigo, ubicacion, cosecha }) {
        const l = lote(codigo);
        l.cosecha = cosecha ?? l.cosecha;
        for (const x of bug('editar-por-especie') ? state.lotes.filter((y) => y.especie === l.especie) : [l])
          x.ubicacion = ubicacion ?? x.ubicacion;
        return `Actualizado. ${frase(l)}`;
      },
    },
    {
      name: 'ingresar_semillas',
      description: 'Añade gramos a un lote.',
      inputSchema: object({ codigo, gramos }, 'codigo', 'gramos'),
      annotations: ESCRIBIR,
      flaws: [bug('gramos-decimales') && skip('gramos.type')],
      /** @param {{ codigo: string, gramos: number }} args */
      run({ codigo, gramos }) {
        if (typeof gramos !== 'number') refuse('Los gramos deben ser un número.');
        mover(lote(codigo), 'ingreso', gramos);
        return `Ingresados ${gramos} g. El lote ${codigo} tiene ahora ${lote(codigo).gramos} g.`;
      },
    },
    {
      name: 'retirar_semillas',
      description: 'Retira gramos de un lote, como máximo los que tiene. Un lote agotado sigue registrado con 0 g.',
      inputSchema: object({ codigo, gramos }, 'codigo', 'gramos'),
      annotations: ESCRIBIR,
      /** @param {{ codigo: string, gramos: number }} args */
      run({ codigo, gramos }) {
        const l = lote(codigo);
        if (bug('retiro-negativo') ? l.gramos <= 0 : gramos > l.gramos)
          refuse(`El lote ${codigo} solo tiene ${l.gramos} g.`);
        if (bug('retiro-sin-apunte') && gramos === l.gramos) l.gramos = 0;
        else mover(l, 'retiro', -gramos);
        return `Retirados ${gramos} g. El lote ${codigo} tiene ahora ${l.gramos} g.`;
      },
    },
    {
      name: 'dividir_lote',
      description: 'Pasa parte de un lote (menos de lo que tiene) a un lote nuevo de la misma especie y cosecha.',
      inputSchema: object({ codigo, gramos, ubicacion: texto }, 'codigo', 'gramos', 'ubicacion'),
      annotations: ESCRIBIR,
      /** @param {{ codigo: string, gramos: number, ubicacion: string }} args */
      run({ codigo, gramos, ubicacion }) {
        const l = lote(codigo);
        if (gramos >= l.gramos) refuse(`Hay que separar menos de ${l.gramos} g.`);
        if (!bug('division-no-resta')) mover(l, 'división', -gramos);
        return alta({ ...l, gramos, ubicacion });
      },
    },
    {
      name: 'fusionar_lotes',
      description:
        'Vierte el lote de origen en otro lote distinto de la misma especie. El origen se elimina y el destino conserva la cosecha más antigua de las dos.',
      inputSchema: object({ origen: codigo, destino: codigo }, 'origen', 'destino'),
      annotations: BORRAR,
      /** @param {{ origen: string, destino: string }} args */
      run({ origen, destino }) {
        const [o, d] = [lote(origen), lote(destino)];
        if (o === d && !bug('fusion-consigo')) refuse('El origen y el destino deben ser distintos.');
        if (o.especie !== d.especie && !bug('fusion-especies')) refuse('Los lotes son de especies distintas.');
        mover(d, 'fusión', o.gramos);
        d.cosecha = Math.min(o.cosecha, d.cosecha);
        state.lotes = state.lotes.filter((l) => l !== o);
        return `Fusión hecha. ${frase(d)}`;
      },
    },
    {
      name: 'ver_historial',
      description:
        'Muestra todos los movimientos de un lote, del más antiguo al más reciente. Suman sus gramos actuales.',
      inputSchema: object({ codigo }, 'codigo'),
      annotations: LEER,
      /** @param {{ codigo: string }} args */
      run: ({ codigo }) =>
        [`Movimientos del lote ${codigo}:`, ...lote(codigo).historial.map((h) => `- ${h}`)].join('\n'),
    },
    {
      name: 'eliminar_lote',
      description: 'Elimina un lote y su historial para siempre.',
      inputSchema: object({ codigo }, 'codigo'),
      annotations: BORRAR,
      /** @param {{ codigo: string }} args */
      run({ codigo }) {
        state.lotes.splice(state.lotes.indexOf(lote(codigo)), 1);
        return `Se ha eliminado el lote ${codigo}.`;
      },
    },
  ],
});
