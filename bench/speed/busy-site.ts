import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { ALARM_HISTORY_KEY, MAX_PAST_EPISODES, type PastEpisode } from '../../src/alarms/history.ts';
import { CYCLE_SUMMARISER } from '../../src/history/summariser.ts';
import { alarm } from '../../src/language/codes.ts';
import { DatabaseFile } from '../../src/store/sqlite/database-file.ts';
import { DATABASE_NAME } from '../../src/store/sqlite/sqlite-storage.ts';
import { DAY_MS, HOUR_MS, isoTime } from '../../src/time/clock.ts';

// These are the inputs of a gateway that has been in use: its alarms, bookings, calendars, devices and alerts.

const BOOKINGS_PER_ROOM = 8;
const EVENTS_PER_ROOM = 85;
const DEVICES_PER_ROOM = 4;

export function dateIn(days: number): string {
  return isoTime(Date.now() + days * DAY_MS).slice(0, 10);
}

export function bookingsOf(roomCount: number): object[] {
  return Array.from({ length: BOOKINGS_PER_ROOM * roomCount }, (_, index) => ({
    date: dateIn(index % 200),
    from: '18:00',
    to: '20:00',
    rooms: [`r${index % roomCount}`],
    label: `Letting ${index}`,
  }));
}

/** Its events are spread over the coming year, and have about 450 bytes each. */
export function calendarText(roomCount: number): string {
  const events = Array.from({ length: EVENTS_PER_ROOM * roomCount }, (_, index) => {
    const day = dateIn(index % 365).replaceAll('-', '');
    const hour = 10 + (index % 11);
    return [
      'BEGIN:VEVENT',
      `UID:${index}@example.org`,
      `DTSTART:${day}T${hour}0000Z`,
      `DTEND:${day}T${hour}4500Z`,
      `SUMMARY:Letting ${index}`,
      `DESCRIPTION:${'Bring indoor shoes. '.repeat(15)}`,
      'END:VEVENT',
    ];
  });
  return ['BEGIN:VCALENDAR', 'VERSION:2.0', ...events.flat(), 'END:VCALENDAR', ''].join('\r\n');
}

/** This is Zigbee2MQTT's list of devices. Each has as many settings as a real one. */
export function zigbeeListText(roomCount: number): string {
  const names = ['co2', 'temperature', ...Array.from({ length: 20 }, (_, index) => `setting_${index}`)];
  const exposes = names.map((name) => ({ type: 'numeric', name, property: name, access: 1 }));
  const devices = Array.from({ length: DEVICES_PER_ROOM * roomCount }, (_, index) => ({
    friendly_name: `r${index % roomCount}/air ${index}`,
    definition: { vendor: 'Acme', model: 'Air', exposes },
  }));
  return JSON.stringify(devices);
}

/** Gives a data folder a full alarm history, and in every room a frost alarm that nobody has acknowledged. */
export function recordAlarms(folder: string, gateway: string, roomCount: number): void {
  const count = MAX_PAST_EPISODES + roomCount;
  const episodes = Array.from({ length: count }, (_, index): PastEpisode => {
    const isPast = index < MAX_PAST_EPISODES;
    const raisedMs = Date.now() - (1 + Math.max(0, MAX_PAST_EPISODES - index)) * 2 * HOUR_MS;
    const clearedMs = raisedMs + HOUR_MS;
    const acknowledged = isPast ? { by: 'Sam', wallMs: clearedMs } : null;
    const room = `r${index % roomCount}`;
    return { room, code: 'frost', alarms: [alarm('frost', 7)], raisedMs, clearedMs, acknowledged };
  });
  const file = new DatabaseFile(join(folder, DATABASE_NAME), CYCLE_SUMMARISER);
  file.open();
  file.write({
    records: [],
    state: [[ALARM_HISTORY_KEY, { gateway, episodes }]],
    settled: [],
    scheduled: [],
  });
  file.close();
}

/** Resolves to a site's `alerts`, whose one webhook goes to a server that lasts as long as this process. */
export async function localAlerts(): Promise<object> {
  const server = createServer((request, response) => request.resume().on('end', () => response.end()));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return {
    office: { driver: 'webhook', url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/` },
  };
}
