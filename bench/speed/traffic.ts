import { setTimeout as pause } from 'node:timers/promises';
import type { Rig } from './rig.ts';

const TICK_MS = 10;
const WAIT_TIMEOUT_MS = 30_000;

export async function publishFor(
  rig: Rig,
  readings: Iterator<[string, string], never>,
  perSecond: number,
  seconds: number,
): Promise<void> {
  const startMs = performance.now();
  for (let sent = 0; sent < perSecond * seconds; ) {
    await pause(TICK_MS);
    const due = Math.min(seconds, (performance.now() - startMs) / 1000) * perSecond;
    for (; sent < due; sent += 1) rig.client.publish(...readings.next().value);
  }
}

/** Calls `begin`, and sends the first room a reading until a decision on it is published. Resolves to the wait. */
export async function msToDecide(
  rig: Rig,
  stateTopic: string,
  co2: number,
  begin: () => unknown = () => {},
): Promise<number> {
  let decidedMs: number | undefined;
  const listen = (topic: string, payload: Buffer, { retain }: { retain: boolean }): void => {
    if (topic === stateTopic && !retain && JSON.parse(payload.toString()).co2 === co2)
      decidedMs ??= performance.now();
  };
  await rig.client.on('message', listen).subscribeAsync(stateTopic);
  const startMs = performance.now();
  begin();
  while (decidedMs === undefined) {
    if (performance.now() > startMs + WAIT_TIMEOUT_MS) throw new Error(`No decision came on ${stateTopic}`);
    sendToFirstRoom(rig, co2);
    await pause(2);
  }
  await rig.client.off('message', listen).unsubscribeAsync(stateTopic);
  return decidedMs - startMs;
}

/** Resolves once all that was sent before is dealt with. Fresh air and then foul changes any controller's mind. */
export async function caughtUp(rig: Rig, stateTopic: string): Promise<void> {
  await msToDecide(rig, stateTopic, 4000, () => {
    for (let count = 0; count < 3; count += 1) sendToFirstRoom(rig, 450);
  });
}

function sendToFirstRoom(rig: Rig, co2: number): void {
  rig.client.publish('sensors/r0', JSON.stringify({ co2, temperature: 21 }));
}
