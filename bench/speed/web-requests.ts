import { setTimeout as pause } from 'node:timers/promises';
import { HOUR_MS, isoTime } from '../../src/time/clock.ts';
import type { DownloadAnswer } from '../../src/web/answers.ts';
import type { SettingsAnswer } from '../../src/web/editing/site-editor.ts';
import { SPANS } from '../../src/web/spans.ts';
import { calendarText, dateIn } from './busy-site.ts';

export const ADDRESS = 'http://127.0.0.1:18080/';
export const PASSWORD = 'benchmark';
export const EDIT_PASSWORD = 'benchmark, editing';
const DOWNLOAD_POLL_MS = 50;

/** What is timed. `prepare` runs before each try, and is not. */
export interface Exchange {
  name: string;
  run(): Promise<unknown>;
  prepare?(): Promise<unknown>;
  tries?: number;
}

export async function ask(path: string, body?: object, bearer = PASSWORD): Promise<string> {
  const response = await fetch(ADDRESS + path, {
    method: body ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${bearer}`, 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });
  const text = await response.text();
  if (!response.ok) throw new Error(`${path}: ${text}`);
  return text;
}

function request(path: string, body?: object, name = `\`/${path}\``): Exchange {
  return { name, run: () => ask(path, body) };
}

export function readingExchanges(): Exchange[] {
  const paths = [
    ...['healthz', 'metrics', 'api/rooms', 'api/alarms'],
    ...['rooms', 'details', 'engines'].map((route) => `api/${route}?room=r5`),
    ...Object.keys(SPANS).map((span) => `api/chart?room=r5&span=${span}`),
  ];
  const named = {
    '`/api/ranking` of a year': `api/ranking?from=${dateIn(-364)}&to=${dateIn(0)}`,
    '`/api/why` in a lesson': `api/why?room=r5&at=${isoTime(Date.now() - 18 * HOUR_MS)}`,
    '`/api/why` at night, long after a move': `api/why?room=r5&at=${isoTime(Date.now() - 2 * HOUR_MS)}`,
  };
  return [
    ...paths.map((path) => request(path)),
    ...Object.entries(named).map(([name, path]) => request(path, undefined, name)),
  ];
}

export function commandExchanges(roomCount: number): Exchange[] {
  const ids = Array.from({ length: roomCount }, (_, index) => `r${index}/fire`);
  return [
    request('api/session', { password: PASSWORD }),
    request('api/command?room=r6', { quiet: true, minutes: 5 }),
    request('api/group-command', { quiet: true, minutes: 5 }),
    request('api/acknowledge', { ids }, '`/api/acknowledge` of an alarm in every room'),
    // The gateway takes one such test in ten seconds.
    { ...request('api/test-alerts', {}), tries: 1 },
  ];
}

/** Only the last day's records bear true times, so the files are of today. */
export function downloadExchanges(): Exchange[] {
  const download = async (path: string, body: object): Promise<void> => {
    const { id }: DownloadAnswer = JSON.parse(await ask(path, body));
    while (!JSON.parse(await ask(`api/downloads?id=${id}`)).ready) await pause(DOWNLOAD_POLL_MS);
    // To decode a large backup as text would stall this process until its idle connections had lapsed.
    const response = await fetch(`${ADDRESS}api/download?id=${id}`);
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    await response.body?.pipeTo(new WritableStream());
  };
  return [
    ...['report', 'summary', 'readings'].map((kind) => ({
      name: `Downloading a day's ${kind}`,
      run: () => download('api/downloads', { kind, from: dateIn(0), to: dateIn(0) }),
    })),
    {
      name: 'Downloading a backup',
      run: () => download('api/backup', { password: EDIT_PASSWORD }),
      tries: 1,
    },
  ];
}

export async function startEditing(): Promise<string> {
  return JSON.parse(await ask('api/editing/session', { by: 'Sam', password: EDIT_PASSWORD })).token;
}

export function editingExchanges(roomCount: number, token: string): Exchange[] {
  const askEditor = async <Answer>(name: string, body?: object): Promise<Answer> =>
    JSON.parse(await ask(`api/editing/${name}`, body, token));
  const rooms = Array.from({ length: roomCount }, (_, index) => `r${index}`);
  const base64 = Buffer.from(calendarText(roomCount)).toString('base64');
  let [version, upload, tries] = ['', '', 0];
  const read = async (): Promise<void> => {
    ({ version } = await askEditor<SettingsAnswer>('settings'));
    tries += 1;
  };
  const send = async (): Promise<void> => {
    ({ upload } = await askEditor<{ upload: string }>('upload', { base64 }));
  };
  // Each try must change something.
  const edits = {
    "every room's limits": () => ({ kind: 'comfort', rooms, value: { co2Ppm: 900 + tries } }),
    'an uploaded calendar': () => ({
      kind: 'calendars',
      name: 'lettings',
      value: { means: 'use', upload, rooms: rooms.slice(tries % 2) },
    }),
  };
  return [
    { name: '`/api/editing/session`', run: startEditing },
    { name: '`/api/editing/settings`', run: read },
    { name: '`/api/editing/upload` of a calendar', run: send },
    ...Object.entries(edits).flatMap(([subject, editOf]) =>
      ['preview', 'save'].map((route) => ({
        name: `\`/api/editing/${route}\` of ${subject}`,
        prepare: read,
        run: () => askEditor(route, { version, edit: editOf() }),
      })),
    ),
  ];
}
