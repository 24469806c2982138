import type { Knowledge } from './knowledge.js';
import type { Resource } from './model/types.js';

const orders = new WeakMap<Knowledge, Resource[]>();

/** The resources that may be made, each after those that it can belong to. Cleanup goes the other way. */
export function creationOrder(knowledge: Knowledge): Resource[] {
  const known = orders.get(knowledge);
  if (known) return known;
  const made = new Set(
    knowledge.operations.flatMap((op) => (op.role === 'create' && op.resource ? [op.resource] : [])),
  );
  const order: Resource[] = [];
  const entered = new Set<Resource>();
  const visit = (resource: Resource) => {
    if (entered.has(resource) || !made.has(resource)) return;
    entered.add(resource);
    const refs = resource.creators.flatMap((op) => op.slots.filter((slot) => slot.ref));
    // An optional reference yields when it points back at something that requires this one.
    const requires = (other: Resource) =>
      other.creators.some((op) => op.slots.some((slot) => slot.required && slot.ref === resource));
    for (const { ref, required } of refs) if (ref && (required || !requires(ref))) visit(ref);
    order.push(resource);
  };
  for (const resource of [...made].sort((a, b) => Number(b.place === 'directory') - Number(a.place === 'directory')))
    visit(resource);
  orders.set(knowledge, order);
  return order;
}
