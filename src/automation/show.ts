import { InputError } from '../common/errors.ts';
import { countsOf, type Item, type ItemName } from '../lifecycle/item.ts';
import type { NetModel } from '../lifecycle/net.ts';
import { find, type Registry } from '../lifecycle/registry.ts';

const MAX_ITEMS_LISTED = 200;

export type ShowAnswer =
  | { models: { name: string; itemCount: number }[] }
  | { model: NetModel; itemCount: number; items: { item: string; marking: Record<string, number> }[] }
  | (Pick<Item, 'system' | 'item' | 'tokens' | 'origin'> & { derived: ItemName[] });

/** Shows every model, one model with its items, or one item. */
export function show(
  registries: Registry[],
  system: string | undefined,
  item: string | undefined,
): ShowAnswer {
  const systems = new Map(
    registries.flatMap((registry) => registry.nets.map(({ name, model }) => [name, { model, registry }])),
  );
  if (system === undefined) {
    if (item !== undefined) throw new InputError('An item needs its "system".');
    return {
      models: [...systems].map(([name, { registry }]) => ({ name, itemCount: registry.items(name).length })),
    };
  }
  const { model, registry } = find(systems, system, 'There is no model');
  if (item === undefined) {
    const all = registry.items(system);
    const items = all
      .slice(-MAX_ITEMS_LISTED)
      .map(({ item, tokens }) => ({ item, marking: Object.fromEntries(countsOf(tokens)) }));
    return { model, itemCount: all.length, items };
  }
  const found = registry.query({ system, item });
  if (!found) throw new InputError(`${system} has no item "${item}": it has not begun, or has ended.`);
  const derived = registry
    .derivedFrom(found)
    .slice(-MAX_ITEMS_LISTED)
    .map(({ system, item }) => ({ system, item }));
  return { system, item, tokens: found.tokens, origin: found.origin, derived };
}
