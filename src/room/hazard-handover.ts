import { appendTo } from '../common/collections.ts';
import { type Sensors, type Site, windLimitsOf } from '../config/site.ts';
import type { SensorOptions } from '../drivers/options.ts';
import type { Quantity } from '../drivers/sample.ts';
import { isExpected, mayGive, sourceOf } from '../drivers/sources.ts';
import type { RoomContext } from './context.ts';
import {
  HAZARD_QUANTITIES,
  type HazardEvent,
  type HazardState,
  hazardClass,
  hazardIdPrefix,
  isEngaged,
  type Phase,
  windHazardName,
} from './hazard-class.ts';

/** When several objects follow one input, an heir takes the state that comes first here. */
const CAUTIOUS_FIRST: Phase[] = ['on', 'lost', 'holding', 'unknown', 'off'];

/** A hazard object that a site file calls for. */
interface Wanted {
  options: SensorOptions;
  quantity: Quantity;
  source: string;
  /** The source and the hazard's name. */
  input: string;
}

interface Saved extends HazardState {
  id: string;
  input: string;
  leftMs: number | undefined;
}

/**
 * Hazard objects are named after their room and sensor, so this hands each state to whichever sensor reads its
 * input in `site`. Call it before any sensor of `site` is built. `previous` is the site that has been running.
 */
export function handOverHazards(
  site: Site,
  previous: Site | undefined,
  { store, objects }: Pick<RoomContext, 'store' | 'objects'>,
): void {
  const saved = savedIn(store);
  if (saved.length === 0) return;
  const wanted = wantedBy(site);
  const running = previous && wantedBy(previous);
  const inputs = new Set([...wanted.values()].map(({ input }) => input));
  const savedById = new Map(saved.map((state) => [state.id, state]));
  const savedByInput = new Map<string, Saved[]>();
  for (const state of saved) appendTo(savedByInput, state.input, state);
  const send = (id: string, event: HazardEvent): void => objects.open(hazardClass, id, () => {}).send(event);

  for (const [id, { options, quantity, source, input }] of wanted) {
    const own = savedById.get(id);
    if (own?.source === source || running?.get(id)?.source === source) continue;
    const gives = options.driver === 'simulated' ? false : mayGive(options, quantity);
    if (gives === false) continue;
    // One module may serve several devices, so only a sensor that has gone can have been this one.
    const namesake = savedByInput.get(input)?.find((other) => gives || wanted.get(other.id)?.input !== input);
    // A sensor that gets a new topic or address is still the same one, unless its old input lives on elsewhere.
    const isReaddressed = isExpected(options, quantity) || own?.source === options.driver;
    const from = namesake ?? (own && isReaddressed && !inputs.has(own.input) ? own : undefined);
    if (from) send(id, { type: 'inherit', source, phase: from.phase, leftMs: from.leftMs });
  }

  // A hazard that is on and has no heir is kept, in case its sensor comes back.
  for (const { id, input, phase } of saved)
    if (!wanted.has(id) && (inputs.has(input) || !isEngaged(phase))) send(id, { type: 'retire' });
}

function savedIn(store: RoomContext['store']): Saved[] {
  const prefix = `${hazardClass.name}/`;
  const saved = store.keys(prefix).flatMap((address) => {
    const { phase, source } = store.cell<HazardState>(address).get() ?? hazardClass.initial;
    // A new wind limit starts from the most cautious of the old ones.
    const name = address.slice(address.lastIndexOf('/') + 1).replace(/@.*/, '');
    if (phase === 'unwired' || !(name in HAZARD_QUANTITIES)) return [];
    const timer = store.deliveries.find(address, 'timeout');
    const leftMs = timer && Math.max(0, store.deliveries.leftMs(timer));
    return { id: address.slice(prefix.length), phase, source, input: `${source} ${name}`, leftMs };
  });
  return saved.sort((a, b) => CAUTIOUS_FIRST.indexOf(a.phase) - CAUTIOUS_FIRST.indexOf(b.phase));
}

function wantedBy({ outdoor, rooms }: Site): Map<string, Wanted> {
  const wanted = new Map<string, Wanted>();
  const add = (room: string | undefined, sensors: Sensors, windLimits: number[]): void => {
    for (const [sensor, options] of Object.entries(sensors)) {
      for (const [name, quantity] of Object.entries(HAZARD_QUANTITIES)) {
        const source = sourceOf(options, quantity);
        const input = `${source} ${name}`;
        for (const each of name === 'wind' ? [name, ...windLimits.map(windHazardName)] : [name])
          wanted.set(hazardIdPrefix(room, sensor) + each, { options, quantity, source, input });
      }
    }
  };
  add(undefined, outdoor?.sensors ?? {}, windLimitsOf(Object.values(rooms)));
  for (const [room, options] of Object.entries(rooms)) add(room, options.sensors, windLimitsOf([options]));
  return wanted;
}
