import type { AlarmCode } from './codes.ts';

const DEVICE = 'Check its power and its wiring or link.';

/** What to do, for the alarms whose own sentence may not say. */
export const ADVICE = {
  fire: () => 'Follow the fire plan, and check the fire panel.',
  'co2-missing': () => "Check the room's sensors.",
  'temperature-missing': () => "Check the room's sensors, and that the room is warm enough.",
  'weather-unknown': () => 'Check the weather sensor.',
  'window-open': () => 'Go and shut it.',
  'window-fault': () => `${DEVICE} See whether it stands open.`,
  'heating-fault': () => DEVICE,
  'fan-fault': () => DEVICE,
  'shade-fault': () => DEVICE,
  'air-unit-fault': () => DEVICE,
  'indicator-fault': () => DEVICE,
  'boiler-fault': () => DEVICE,
  'air-unit-stopped': () => 'Air the rooms by hand until that ends.',
  'storage-fault': () => "Have the gateway's card and its free space checked.",
  'heat-budget': () => 'Check that the coordinator is running.',
} satisfies Partial<Record<AlarmCode, () => string>>;

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** The words of alerts. A `cause` is whole sentences, and times come already formatted. */
export const ALERTS = {
  allRooms: () => 'All rooms',
  roomCount: (count: number) => counted(count, 'room'),
  moreRooms: (named: string, count: number) => `${named} and ${count} more`,
  fireTitle: (rooms: string, gateway: string) => `FIRE ALARM: ${rooms} (${gateway})`,
  raisedTitle: (rooms: string, gateway: string) => `Alarm: ${rooms} (${gateway})`,
  clearedTitle: (rooms: string, gateway: string) => `Cleared: ${rooms} (${gateway})`,
  testTitle: (gateway: string) => `Test (${gateway})`,
  summaryTitle: (gateway: string) => `The week's alarms (${gateway})`,
  raised: (rooms: string, cause: string, since: string) => `${rooms}: ${cause} It began ${since}.`,
  cleared: (rooms: string, cause: string, since: string, until: string) =>
    `${rooms}: this alarm began ${since} and cleared ${until}. It said: “${cause}”`,
  leftOut: (count: number) => `The web page has ${count} more.`,
  test: () => 'This is a test. Alerts from Casement reach you here, and nothing needs doing.',
  summary: (raised: number, on: number) =>
    `${raised === 0 ? 'No alarm' : counted(raised, 'alarm')} began in the last seven days. Still on: ${on || 'none'}.`,
  stillOn: (rooms: string, cause: string) => `Still on. ${rooms}: ${cause}`,
  past: (rooms: string, cause: string, times: number) =>
    `Cleared, ${counted(times, 'time')}. ${rooms}: “${cause}”`,
};
