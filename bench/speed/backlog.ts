import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { recordPastDays } from './past-days.ts';
import { privateMegabytes, type Rig } from './rig.ts';
import { mqttSite } from './sites.ts';
import { amount, plainRow, type Row } from './table.ts';

const ROOM_COUNT = 12;
const CYCLES_PER_DAY = 24 * 60;
const MAX_DRAIN_MS = 300_000;

export async function backlogRows(rig: Rig): Promise<Row[]> {
  return [await drain(rig, 3), await drain(rig, 30)];
}

/** From the start of a service whose broker was away for `days`, until a subscriber has one room's last record. */
async function drain(rig: Rig, days: number): Promise<Row> {
  const name = `backlog${days}`;
  await recordPastDays(join(rig.folder, name), ROOM_COUNT, days, 'unsent');
  const site = rig.writeFile('site.json', JSON.stringify(mqttSite(name, rig.url, ROOM_COUNT)));
  const topic = `casement/${name}/rooms/r${ROOM_COUNT - 1}/history`;
  let heard = 0;
  const listen = (): void => void heard++;
  await rig.client.on('message', listen).subscribeAsync(topic);

  const startMs = performance.now();
  const service = rig.run(site, name);
  let peakMegabytes = 0;
  while (heard < days * CYCLES_PER_DAY) {
    if (performance.now() > startMs + MAX_DRAIN_MS) throw new Error(`Only ${heard} records came on ${topic}`);
    await pause(50);
    peakMegabytes = Math.max(peakMegabytes, privateMegabytes(service));
  }
  const seconds = (performance.now() - startMs) / 1000;
  await rig.client.off('message', listen).unsubscribeAsync(topic);
  await rig.stopPrograms();
  return plainRow(
    `A backlog of ${days} days, 12 rooms`,
    `${amount(seconds, 's')}, ${amount(peakMegabytes, 'MB')} at most`,
  );
}
