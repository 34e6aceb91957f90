import type { FleetClient, Outcome } from '../../src/fleet/client.ts';
import { type FleetStatus, statusTool } from '../../src/fleet/tools/status.ts';
import { fleetTopic } from '../../src/fleet/transport.ts';
import { sumOf } from '../../src/reports/totals.ts';
import { cpuMicroseconds, type Rig } from '../speed/rig.ts';
import { ROOMS_EACH, type SimulatedFleet } from './simulated-fleet.ts';

const ROUNDS = 5;
const MAX_ROUND_MS = 1000;

export interface Bench {
  rig: Rig;
  fleet: SimulatedFleet;
  client: FleetClient;
}

export type Check = (bench: Bench) => Promise<{ hasPassed: boolean; finding: string }>;

/** With the command's defaults. */
async function statusRound(client: FleetClient): Promise<Outcome<FleetStatus> & { ms: number }> {
  const startMs = performance.now();
  const outcome = await client.run(statusTool, { name: 'status' });
  return { ...outcome, ms: Math.round(performance.now() - startMs) };
}

/** Whether the list and the sums both hold each room of those that answered, once. */
function isExact({ result: { rooms, sums }, answered }: Outcome<FleetStatus>): boolean {
  const listed = new Set(
    rooms.filter((row) => answered.includes(row.gateway)).map((row) => `${row.gateway}/${row.room}`),
  );
  return [listed.size, rooms.length, sums.rooms].every((count) => count === answered.length * ROOMS_EACH);
}

export const roundIsQuick: Check = async ({ fleet, client }) => {
  const cpuMs = (): number => sumOf(fleet.processes.map(cpuMicroseconds)) / 1000;
  const cpuBeforeMs = cpuMs();
  const rounds = [];
  while (rounds.length < ROUNDS) rounds.push(await statusRound(client));
  const areWhole = rounds.every((round) => isExact(round) && round.answered.length === fleet.names.length);
  const times = rounds.map(({ ms }) => ms);
  return {
    hasPassed: areWhole && Math.max(...times) < MAX_ROUND_MS,
    finding: `Status rounds, from the first, took ${times.join(', ')} ms${areWhole ? '' : ', and missed rooms'}. Each must take under ${MAX_ROUND_MS}. The gateways together used ${(cpuMs() - cpuBeforeMs) / ROUNDS} ms of CPU a round.`,
  };
};

export const survivorsCountOnce: Check = async ({ rig, fleet, client }) => {
  const [root, ...others] = fleet.doomed;
  // The kill comes when a doomed gateway below the root has passed the round on to a child.
  const relays = new Set<string>();
  const topics = others.map((name) => fleetTopic(name, '+'));
  rig.client.on('message', (topic) => {
    const [, from = '', , to = ''] = topic.split('/');
    // The tree is in order of name, so a child's comes after its parent's.
    if (!fleet.doomed.includes(from) || to < from) return;
    fleet.killDoomed();
    relays.add(from);
  });
  await rig.client.subscribeAsync(topics);
  const round = await statusRound(client);
  await rig.client.unsubscribeAsync(topics);

  const missing = round.missing.map(({ gateway }) => gateway);
  const counted = fleet.survivors.filter((name) => round.answered.includes(name));
  const wasMidRound = relays.size > 0 && missing.includes(String(root));
  const namesAll = missing.length + round.answered.length === fleet.names.length;
  return {
    hasPassed: wasMidRound && namesAll && isExact(round) && counted.length === fleet.survivors.length,
    finding: `${fleet.doomed.length} gateways were killed ${wasMidRound ? 'mid-round, the root and inner nodes among them' : 'too late'}. ${counted.length} of ${fleet.survivors.length} survivors were counted, ${isExact(round) ? 'each once' : 'NOT each once'}, and ${missing.length} gateways were named as missing, in ${round.ms} ms.`,
  };
};
