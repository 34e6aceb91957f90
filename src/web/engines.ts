import { MAX_UNDECIDED_MS } from '../gateway/cycles.ts';
import type { Item } from '../lifecycle/item.ts';
import { type Arc, CREATED, type Net, TERMINATED } from '../lifecycle/net.ts';
import { readingLifeCycle } from '../room/reading-net.ts';
import type { SensorGroup } from '../room/sensor-group.ts';
import { isoTime, SECOND_MS } from '../time/clock.ts';
import type { EnginesAnswer, NetAnswer, OpletsAnswer } from './answers.ts';
import type { LastActivity, WebParts } from './listener.ts';

/** The tokens of more would take too long to count. */
const MAX_ITEMS_COUNTED = 5000;

/** Describes a room's oplets, the reading net as the room last went through it, and the gateway's other nets. */
export function engines(
  { gateway, source, builtInNets }: WebParts,
  activity: LastActivity,
  room: string,
): EnginesAnswer {
  const path = activity.cycle?.rooms.find((cycle) => cycle.room === room)?.path;
  // A reading goes from start to end in one call, so its token is never seen on the way.
  const reading = describeNet(readingLifeCycle.net, 1, [path ? TERMINATED : CREATED], path);
  const others = builtInNets().flatMap((registry) =>
    registry.nets
      .filter(({ name }) => name !== reading.name)
      .map((net) => {
        const items = registry.items(net.name);
        return describeNet(net, items.length, items.slice(-MAX_ITEMS_COUNTED).flatMap(placesOf));
      }),
  );
  return {
    time: isoTime(source.clock.wallMs()),
    roundSeconds: Math.min(gateway.site.cycleSeconds, MAX_UNDECIDED_MS / SECOND_MS),
    ...describeOplets(gateway.room(room).sensorGroup),
    nets: [reading, ...others],
  };
}

function describeOplets({ graph, job }: SensorGroup): OpletsAnswer {
  return {
    oplets: graph.vertices.map(({ name }) => name),
    edges: graph.edges.map((edge) => ({
      from: edge.from.vertex.name,
      to: edge.to.vertex.name,
      tuples: job.tuplesOn(edge),
    })),
  };
}

function placesOf({ tokens }: Item): string[] {
  return tokens.map(({ place }) => place);
}

function describeNet(net: Net, items: number, tokenPlaces: string[], fired: string[] = []): NetAnswer {
  const tokens = new Map(net.places.map((place) => [place, 0]));
  for (const place of tokenPlaces) tokens.set(place, (tokens.get(place) ?? 0) + 1);
  const weights = (arcs: readonly Arc[]): Record<string, number> =>
    Object.fromEntries(arcs.map(({ placeName, weight }) => [placeName, weight]));
  return {
    name: net.name,
    items,
    tokens: Object.fromEntries(tokens),
    transitions: net.transitions.map(({ name, inputs, outputs }) => ({
      name,
      fired: fired.includes(name),
      from: weights(inputs),
      to: weights(outputs),
    })),
  };
}
