import type { AlarmCode } from './codes.ts';

const MAX_ROOMS_NAMED = 12;

const DEVICE = 'Check its power and its wiring or link.';

/** What to do, for the alarms whose own sentence may not say. */
const ADVICE: Partial<Record<AlarmCode, string>> = {
  fire: 'Follow the fire plan, and check the fire panel.',
  'co2-missing': "Check the room's sensors.",
  'temperature-missing': "Check the room's sensors, and that the room is warm enough.",
  'weather-unknown': 'Check the weather sensor.',
  'window-open': 'Go and shut it.',
  'window-fault': `${DEVICE} See whether it stands open.`,
  'heating-fault': DEVICE,
  'fan-fault': DEVICE,
  'shade-fault': DEVICE,
  'air-unit-fault': DEVICE,
  'indicator-fault': DEVICE,
  'boiler-fault': DEVICE,
  'air-unit-stopped': 'Air the rooms by hand until that ends.',
  'storage-fault': "Have the gateway's card and its free space checked.",
  'heat-budget': 'Check that the coordinator is running.',
};

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;
/** A device's own text may lack a full stop. */
const ended = (sentence: string): string => sentence.replace(/(?<![.!?])$/, '.');

/** The words of alerts. Times come already formatted for `locale`. */
export const ALERTS = {
  locale: 'en-GB',
  allRooms: 'All rooms',
  roomCount: (count: number) => counted(count, 'room'),
  roomList: (names: string[]) =>
    names.length > MAX_ROOMS_NAMED
      ? `${names.slice(0, MAX_ROOMS_NAMED).join(', ')} and ${names.length - MAX_ROOMS_NAMED} more`
      : names.join(', '),
  titles: {
    fire: (rooms: string, gateway: string) => `FIRE ALARM: ${rooms} (${gateway})`,
    raised: (rooms: string, gateway: string) => `Alarm: ${rooms} (${gateway})`,
    cleared: (rooms: string, gateway: string) => `Cleared: ${rooms} (${gateway})`,
    test: (gateway: string) => `Test (${gateway})`,
    summary: (gateway: string) => `The week's alarms (${gateway})`,
  },
  withAdvice: (code: AlarmCode, cause: string) => [ended(cause), ADVICE[code] ?? []].flat().join(' '),
  raised: (rooms: string, cause: string, since: string) => `${rooms}: ${cause} It began ${since}.`,
  cleared: (rooms: string, cause: string, since: string, until: string) =>
    `${rooms}: this alarm began ${since} and cleared ${until}. It said: “${ended(cause)}”`,
  leftOut: (count: number) => `The web page has ${count} more.`,
  test: 'This is a test. Alerts from Casement reach you here, and nothing needs doing.',
  summary: (raised: number, on: number) =>
    `${raised === 0 ? 'No alarm' : counted(raised, 'alarm')} began in the last seven days. Still on: ${on || 'none'}.`,
  stillOn: (rooms: string, cause: string) => `Still on. ${rooms}: ${cause}`,
  past: (rooms: string, cause: string, times: number) =>
    `Cleared, ${counted(times, 'time')}. ${rooms}: “${ended(cause)}”`,
};
