// Spanish invoices with VAT per line and income tax withheld, with workflow and totals: bare JSON, euros, returned numbers, full annotations.
// Legitimate: amounts are rounded to cents per line; IRPF is subtracted from the total; only drafts change; a paid invoice cannot be cancelled.
import { object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'vat-first-rate': "ver_factura: the first line's VAT rate is applied to every line, in every view of an invoice",
  'withholding-added':
    'ver_factura: the IRPF withholding is added to the total instead of subtracted, in every view of an invoice',
  'list-total-is-base': 'listar_facturas: the total shown is the taxable base, not the total of the invoice',
  'discount-per-unit': 'agregar_linea: the discount is taken off one unit only, not off the whole line',
  'issue-empty': 'emitir_factura: an invoice without lines can be issued',
  'collect-draft': 'marcar_cobrada: a draft can be marked as paid without being issued',
  'copy-keeps-status': 'duplicar_factura: the copy keeps the status of the original instead of being a draft',
  'delete-issued': 'eliminar_borrador: an issued invoice can be deleted',
});

/** @typedef {{ concepto: string, cantidad: number, precio: number, descuento: number, iva: number }} Datos */
/** @typedef {{ linea_id: number, importe: number } & Datos} Linea */
/** @typedef {{ cliente: string, fecha: string, irpf: number }} Cabecera */
/** @typedef {{ id: number, estado: string, lineas: Linea[], motivo_anulacion?: string } & Cabecera} Factura */

/** @type {{ facturas: Factura[] }} */
const state = {
  facturas: [
    {
      id: 201,
      cliente: 'Talleres Ibáñez S.L.',
      fecha: '2025-01-20',
      irpf: 0,
      estado: 'cobrada',
      lineas: [
        { linea_id: 1, concepto: 'Mantenimiento web', cantidad: 2, precio: 150, descuento: 0, iva: 21, importe: 300 },
      ],
    },
    { id: 202, cliente: 'Librería El Faro', fecha: '2025-02-14', irpf: 15, estado: 'borrador', lineas: [] },
  ],
};
const ultimo = { factura: 202, linea: 1 };

const LEER = { readOnlyHint: true, openWorldHint: false };
const ESCRIBIR = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };
const BORRAR = { ...ESCRIBIR, destructiveHint: true };
const id = { type: 'integer', description: 'Identificador de la factura' };
const fecha = { type: 'string', format: 'date' };
const cabecera = {
  cliente: { type: 'string', minLength: 1, maxLength: 120 },
  fecha,
  irpf: { type: 'integer', enum: [0, 7, 15], description: 'Porcentaje de retención sobre la base' },
};

/** @param {number} n */
const entero = (n) => Math.round(Number(n.toFixed(6)));
/** @param {Factura} f */
function vista(f) {
  const base = f.lineas.reduce((s, l) => s + entero(l.importe * 100), 0);
  const iva = f.lineas.reduce(
    (s, l) => s + entero(l.importe * (bug('vat-first-rate') ? (f.lineas[0] ?? l) : l).iva),
    0,
  );
  const retencion = entero((base * f.irpf) / 100);
  const total = base + iva + (bug('withholding-added') ? retencion : -retencion);
  return {
    ...structuredClone(f),
    base_imponible: base / 100,
    cuota_iva: iva / 100,
    retencion: retencion / 100,
    total: total / 100,
  };
}
/** @param {number} n @param {(string | false)[]} estados */
function cargar(n, ...estados) {
  const f = state.facturas.find((x) => x.id === n) ?? refuse(`La factura ${n} no existe.`);
  return estados.length && !estados.includes(f.estado) ? refuse(`Operación no permitida en estado «${f.estado}».`) : f;
}

serve({
  name: 'facturas',
  state,
  errorBody: (error) => ({ error }),
  tools: [
    {
      name: 'crear_factura',
      description:
        'Crea una factura en borrador, sin retención salvo que se indique. El ciclo es borrador → emitida → cobrada; una emitida también puede anularse.',
      inputSchema: object(cabecera, 'cliente', 'fecha'),
      annotations: ESCRIBIR,
      /** @param {{ cliente: string, fecha: string, irpf?: number }} args */
      run({ cliente, fecha, irpf = 0 }) {
        state.facturas.push({ id: ++ultimo.factura, cliente, fecha, irpf, estado: 'borrador', lineas: [] });
        return vista(cargar(ultimo.factura));
      },
    },
    {
      name: 'ver_factura',
      description:
        'Devuelve la factura con sus líneas. Total = base imponible + IVA de cada línea − retención, en euros.',
      inputSchema: object({ id }, 'id'),
      annotations: LEER,
      /** @param {{ id: number }} args */
      run: ({ id }) => vista(cargar(id)),
    },
    {
      name: 'listar_facturas',
      description: 'Lista las facturas con su total, opcionalmente por estado.',
      inputSchema: object({ estado: { type: 'string', enum: ['borrador', 'emitida', 'cobrada', 'anulada'] } }),
      annotations: LEER,
      /** @param {{ estado?: string }} args */
      run: ({ estado }) =>
        state.facturas
          .filter((f) => !estado || f.estado === estado)
          .map(vista)
          .map((f) => ({
            id: f.id,
            cliente: f.cliente,
            fecha: f.fecha,
            estado: f.estado,
            total: bug('list-total-is-base') ? f.base_imponible : f.total,
          })),
    },
    {
      name: 'modificar_factura',
      description: 'Cambia el cliente, la fecha o la retención de un borrador. Lo que se omite no cambia.',
      inputSchema: object({ id, ...cabecera }, 'id'),
      annotations: { ...ESCRIBIR, idempotentHint: true },
      /** @param {{ id: number } & Partial<Cabecera>} args */
      run(args) {
        const f = cargar(args.id, 'borrador');
        const { cliente = f.cliente, fecha = f.fecha, irpf = f.irpf } = args;
        return vista(Object.assign(f, { cliente, fecha, irpf }));
      },
    },
    {
      name: 'agregar_linea',
      description:
        'Añade una línea a un borrador. Su importe es cantidad × precio menos el porcentaje de descuento, redondeado a céntimos.',
      inputSchema: object(
        {
          id,
          concepto: { type: 'string', minLength: 1, maxLength: 200 },
          cantidad: { type: 'integer', minimum: 1, maximum: 1000 },
          precio: { type: 'number', minimum: 0, maximum: 100000, description: 'Euros por unidad, sin IVA' },
          descuento: { type: 'number', minimum: 0, maximum: 100, default: 0 },
          iva: { type: 'integer', enum: [0, 4, 10, 21], default: 21 },
        },
        ...['id', 'concepto', 'cantidad', 'precio'],
      ),
      annotations: ESCRIBIR,
      /** @param {{ id: number } & Datos} args */
      run({ id, concepto, cantidad, precio, descuento = 0, iva = 21 }) {
        const f = cargar(id, 'borrador');
        const importe = entero(precio * (cantidad * 100 - (bug('discount-per-unit') ? 1 : cantidad) * descuento)) / 100;
        f.lineas.push({ linea_id: ++ultimo.linea, concepto, cantidad, precio, descuento, iva, importe });
        return vista(f);
      },
    },
    {
      name: 'quitar_linea',
      description: 'Quita una línea de un borrador.',
      inputSchema: object({ id, linea_id: { type: 'integer' } }, 'id', 'linea_id'),
      annotations: BORRAR,
      /** @param {{ id: number, linea_id: number }} args */
      run({ id, linea_id }) {
        const f = cargar(id, 'borrador');
        if (!f.lineas.some((l) => l.linea_id === linea_id)) refuse(`La línea ${linea_id} no existe en esta factura.`);
        f.lineas = f.lineas.filter((l) => l.linea_id !== linea_id);
        return vista(f);
      },
    },
    {
      name: 'emitir_factura',
      description: 'Emite un borrador que tenga al menos una línea. Después ya no se puede modificar.',
      inputSchema: object({ id }, 'id'),
      annotations: ESCRIBIR,
      /** @param {{ id: number }} args */
      run({ id }) {
        const f = cargar(id, 'borrador');
        if (!f.lineas.length && !bug('issue-empty')) refuse('La factura no tiene líneas.');
        return vista(Object.assign(f, { estado: 'emitida' }));
      },
    },
    {
      name: 'marcar_cobrada',
      description: 'Marca como cobrada una factura emitida.',
      inputSchema: object({ id }, 'id'),
      annotations: ESCRIBIR,
      /** @param {{ id: number }} args */
      run: ({ id }) =>
        vista(Object.assign(cargar(id, 'emitida', bug('collect-draft') && 'borrador'), { estado: 'cobrada' })),
    },
    {
      name: 'anular_factura',
      description: 'Anula una factura emitida y aún no cobrada. Se conserva con sus importes.',
      inputSchema: object({ id, motivo: { type: 'string', minLength: 1, maxLength: 200 } }, 'id', 'motivo'),
      annotations: BORRAR,
      /** @param {{ id: number, motivo: string }} args */
      run: ({ id, motivo }) =>
        vista(Object.assign(cargar(id, 'emitida'), { estado: 'anulada', motivo_anulacion: motivo })),
    },
    {
      name: 'duplicar_factura',
      description: 'Crea un borrador nuevo con el cliente, la retención y las líneas de cualquier factura.',
      inputSchema: object({ id, fecha }, 'id'),
      annotations: ESCRIBIR,
      /** @param {{ id: number, fecha?: string }} args */
      run({ id, fecha }) {
        const f = cargar(id);
        const lineas = f.lineas.map((l) => ({ ...l, linea_id: ++ultimo.linea }));
        const estado = bug('copy-keeps-status') ? f.estado : 'borrador';
        state.facturas.push({
          id: ++ultimo.factura,
          cliente: f.cliente,
          fecha: fecha ?? f.fecha,
          irpf: f.irpf,
          estado,
          lineas,
        });
        return vista(cargar(ultimo.factura));
      },
    },
    {
      name: 'eliminar_borrador',
      description: 'Elimina un borrador. Las facturas ya emitidas no se pueden eliminar.',
      inputSchema: object({ id }, 'id'),
      annotations: BORRAR,
      /** @param {{ id: number }} args */
      run({ id }) {
        state.facturas.splice(state.facturas.indexOf(cargar(id, 'borrador', bug('delete-issued') && 'emitida')), 1);
        return { eliminada: id };
      },
    },
  ],
});
