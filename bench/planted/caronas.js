// A car-sharing board of trips and seat bookings, in Portuguese: JSON in { resultado }, returned string ids.
// Legitimate: prices are rounded to cents; deleting a trip deletes its bookings.
import { enforce, object, plant, refuse, serve } from './kit.js';

const bug = plant({
  'last-seat-refused': 'reservar_lugar: a booking that would take the last free seat is refused',
  'seats-not-returned': 'cancelar_reserva: only one seat is freed, however many were booked',
  'cascade-too-wide': 'excluir_viagem: the bookings of other trips on the same date are deleted too',
  'shrink-below-booked': 'alterar_viagem: the seats can be set below the number that is booked',
  'price-truncated': 'alterar_viagem: the cents of a new price are dropped',
  'search-wrong-field': 'buscar_viagens: the destination filter is compared with the origin',
  'empty-passenger': 'reservar_lugar: an empty passenger name is accepted',
});

/** @typedef {{ origem: string, destino: string, data: string, lugares: number, preco: number }} Campos */
/** @typedef {{ id: string, ocupados: number } & Campos} Viagem */
/** @typedef {{ id: string, viagem_id: string, passageiro: string, quantidade: number }} Reserva */

/** @type {{ viagens: Viagem[], reservas: Reserva[] }} */
const state = {
  viagens: [
    { id: 'via-a1', origem: 'Campinas', destino: 'Santos', data: '2025-03-14', lugares: 4, preco: 45, ocupados: 1 },
    { id: 'via-a2', origem: 'Recife', destino: 'Natal', data: '2025-03-20', lugares: 3, preco: 62.5, ocupados: 0 },
  ],
  reservas: [{ id: 'res-a3', viagem_id: 'via-a1', passageiro: 'Marta', quantidade: 1 }],
};
let serie = 0xa3;

const LER = { readOnlyHint: true };
const GRAVAR = { readOnlyHint: false, destructiveHint: false };
const APAGAR = { readOnlyHint: false, destructiveHint: true };
const viagem_id = { type: 'string', description: 'Identificador devolvido por criar_viagem' };
const nome = { type: 'string', minLength: 1, maxLength: 60 };
const campos = {
  origem: nome,
  destino: nome,
  data: { type: 'string', format: 'date' },
  lugares: { type: 'integer', minimum: 1, maximum: 8, description: 'Total de lugares oferecidos' },
  preco: { type: 'number', minimum: 0, maximum: 2000, description: 'Por lugar, arredondado aos centavos' },
};

/** @param {unknown} resultado */
const ok = (resultado) => ({ resultado: structuredClone(resultado) });
/** @param {string} prefixo */
const novoId = (prefixo) => `${prefixo}-${(++serie).toString(16)}`;
/** @param {number} valor */
const centavos = (valor) => Math.round(valor * 100) / 100;
/** @param {string} id */
const carregar = (id) => state.viagens.find((v) => v.id === id) ?? refuse(`Viagem não encontrada: ${id}`);
/** @param {Viagem} viagem */
const ver = (viagem) => ({ ...viagem, livres: viagem.lugares - viagem.ocupados });

serve({
  name: 'caronas',
  state,
  errorBody: (mensagem) => ({ erro: { mensagem } }),
  tools: [
    {
      name: 'criar_viagem',
      description: 'Publica uma viagem com lugares para passageiros.',
      inputSchema: object(campos, ...Object.keys(campos)),
      annotations: GRAVAR,
      /** @param {Campos} args */
      run({ origem, destino, data, lugares, preco }) {
        const viagem = { id: novoId('via'), origem, destino, data, lugares, preco: centavos(preco), ocupados: 0 };
        state.viagens.push(viagem);
        return ok(ver(viagem));
      },
    },
    {
      name: 'obter_viagem',
      description: 'Devolve uma viagem. "ocupados" é a soma dos lugares das suas reservas.',
      inputSchema: object({ viagem_id }, 'viagem_id'),
      annotations: LER,
      /** @param {{ viagem_id: string }} args */
      run: ({ viagem_id }) => ok(ver(carregar(viagem_id))),
    },
    {
      name: 'buscar_viagens',
      description: 'Lista as viagens. Filtros opcionais, por igualdade exata: origem, destino e data.',
      inputSchema: object({ origem: nome, destino: nome, data: campos.data }),
      annotations: LER,
      /** @param {Partial<Campos>} args */
      run({ origem, destino, data }) {
        const lista = state.viagens
          .filter((v) => (!origem || v.origem === origem) && (!data || v.data === data))
          .filter((v) => !destino || (bug('search-wrong-field') ? v.origem : v.destino) === destino);
        return ok(lista.map(ver));
      },
    },
    {
      name: 'alterar_viagem',
      description: 'Altera só os campos informados. Os lugares não podem ficar abaixo dos já ocupados.',
      inputSchema: object({ viagem_id, ...campos }, 'viagem_id'),
      annotations: { ...GRAVAR, idempotentHint: true },
      /** @param {{ viagem_id: string } & Partial<Campos>} args */
      run(args) {
        const v = carregar(args.viagem_id);
        const { origem = v.origem, destino = v.destino, data = v.data, lugares = v.lugares } = args;
        if (lugares < v.ocupados && !bug('shrink-below-booked')) refuse(`Já há ${v.ocupados} lugares ocupados`);
        if (args.preco !== undefined) v.preco = bug('price-truncated') ? Math.trunc(args.preco) : centavos(args.preco);
        return ok(ver(Object.assign(v, { origem, destino, data, lugares })));
      },
    },
    {
      name: 'excluir_viagem',
      description: 'Exclui definitivamente uma viagem e as reservas dela.',
      inputSchema: object({ viagem_id }, 'viagem_id'),
      annotations: APAGAR,
      /** @param {{ viagem_id: string }} args */
      run({ viagem_id }) {
        const viagem = carregar(viagem_id);
        const alvos = bug('cascade-too-wide') ? state.viagens.filter((v) => v.data === viagem.data) : [viagem];
        state.reservas = state.reservas.filter((r) => !alvos.some((v) => v.id === r.viagem_id));
        state.viagens = state.viagens.filter((v) => v !== viagem);
        return ok({ excluida: viagem_id });
      },
    },
    {
      name: 'reservar_lugar',
      description: 'Reserva um ou mais lugares em uma viagem, até o número de lugares livres.',
      inputSchema: object(
        { viagem_id, passageiro: nome, quantidade: { type: 'integer', minimum: 1, maximum: 8, default: 1 } },
        'viagem_id',
        'passageiro',
      ),
      annotations: GRAVAR,
      flaws: [bug('empty-passenger') && enforce('passageiro.minLength', 0)],
      /** @param {{ viagem_id: string, passageiro: string, quantidade?: number }} args */
      run({ viagem_id, passageiro, quantidade = 1 }) {
        const viagem = carregar(viagem_id);
        const { livres } = ver(viagem);
        if (bug('last-seat-refused') ? quantidade >= livres : quantidade > livres) refuse('Lugares insuficientes');
        const reserva = { id: novoId('res'), viagem_id, passageiro, quantidade };
        state.reservas.push(reserva);
        viagem.ocupados += quantidade;
        return ok(reserva);
      },
    },
    {
      name: 'listar_reservas',
      description: 'Lista todas as reservas, ou só as de uma viagem.',
      inputSchema: object({ viagem_id }),
      annotations: LER,
      /** @param {{ viagem_id?: string }} args */
      run: ({ viagem_id }) => ok(state.reservas.filter((r) => viagem_id === undefined || r.viagem_id === viagem_id)),
    },
    {
      name: 'cancelar_reserva',
      description: 'Apaga uma reserva e libera todos os lugares dela.',
      inputSchema: object({ reserva_id: { type: 'string' } }, 'reserva_id'),
      annotations: APAGAR,
      /** @param {{ reserva_id: string }} args */
      run({ reserva_id }) {
        const reserva = state.reservas.find((r) => r.id === reserva_id) ?? refuse('Reserva não encontrada');
        carregar(reserva.viagem_id).ocupados -= bug('seats-not-returned') ? 1 : reserva.quantidade;
        state.reservas = state.reservas.filter((r) => r !== reserva);
        return ok({ cancelada: reserva_id });
      },
    },
  ],
});
