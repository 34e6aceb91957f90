import { appendFileSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import fs from 'node:fs/promises';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { silentLog } from '../../../src/common/log.ts';
import { keepUpload } from '../../../src/config/editor/uploads.ts';
import { parseSite } from '../../../src/config/read-site.ts';
import { MINUTE_MS } from '../../../src/time/clock.ts';
import { ChangeLog } from '../../../src/web/editing/change-log.ts';
import { hashPassword, passwordFileIn } from '../../../src/web/editing/password.ts';
import { damagedText, fuzzing } from '../../faults/damage.ts';
import { temporaryFolder } from '../../support/processes.ts';
import { ics } from '../calendars/support.ts';
import { startWeb } from './rig.ts';

const SITE = '{ "rooms": { "lab": { "sensors": { "wall": { "driver": "simulated" } } } } }';
const edit = { kind: 'label', labels: { lab: 'Owls' } };

/** The page's server, with a host that the test can make fail or dawdle. */
async function startEditing() {
  const dataFolder = temporaryFolder();
  const siteFile = join(dataFolder, 'site.json');
  writeFileSync(siteFile, SITE);
  writeFileSync(passwordFileIn(dataFolder), await hashPassword('clé du gardien'));
  const host = { dataFolder, siteFile, log: silentLog, async checkReload() {}, async onSiteFileKept() {} };
  const web = await startWeb({ parts: { editing: host } });
  const { gateway, clock } = web;
  Object.assign(host, { gateway, clock, reload: (text) => gateway.reload(parseSite(text, siteFile)) });
  // The rig's own room must first shut its window.
  await Promise.all([host.reload(SITE), clock.advance(5 * MINUTE_MS)]);
  const { body } = await web.post('api/editing/session', {
    by: 'Sam',
    password: 'clé du gardien'.normalize('NFD'),
  });
  const headers = { authorization: `Bearer ${body.token}` };
  const read = () => web.get('api/editing/settings', headers);
  const { version } = (await read()).body;
  const send = (route, body) => web.post(`api/editing/${route}`, body, headers);
  return { host, web, read, version, send, save: () => send('save', { version, edit }) };
}

test('an edit by hand that lands in the middle of a save is kept', async () => {
  const { host, web, save } = await startEditing();
  host.checkReload = async () => appendFileSync(host.siteFile, '// By hand');
  expect((await save()).status).toBe(409);
  expect(readFileSync(host.siteFile, 'utf8')).toBe(`${SITE}// By hand`);
  expect(web.gateway.site.rooms.lab.label).toBeUndefined();
  expect(readdirSync(host.dataFolder).sort()).toEqual(['edit-password', 'site.json']);
});

/** Has `action` come just before the first call of one of Node's file functions, or with `isAfter`, just after it. */
function around(name, action, isAfter = false) {
  const real = fs[name];
  const spy = vi.spyOn(fs, name).mockImplementationOnce(async (...args) => {
    if (!isAfter) action();
    const result = await real(...args);
    if (isAfter) action();
    return result;
  });
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
}

test.each(['into the file', 'as a new file'])(
  'a save by hand %s is kept, even after the last comparison',
  async (how) => {
    const { host, save } = await startEditing();
    const { siteFile } = host;
    const byHand = `${SITE}// By hand`;
    const saveAnew = () => {
      writeFileSync(`${siteFile}~`, byHand);
      renameSync(`${siteFile}~`, siteFile);
    };
    host.checkReload = async () =>
      how === 'into the file'
        ? around('rename', () => writeFileSync(siteFile, byHand))
        : around('readFile', saveAnew, true);
    expect((await save()).status).toBe(409);
    expect(readFileSync(siteFile, 'utf8')).toBe(byHand);
  },
);

test('a change that cannot be applied leaves the file, the rooms and the record as they were', async () => {
  const { host, web, save, read } = await startEditing();
  const { reload } = host;
  host.reload = async (text) => {
    await reload(text);
    if (text !== SITE) throw new Error('It failed halfway.');
  };
  expect((await save()).body.error).toBe('It failed halfway.');
  expect(readFileSync(host.siteFile, 'utf8')).toBe(SITE);
  expect(web.gateway.site.rooms.lab.label).toBeUndefined();
  expect((await read()).body.changes).toEqual([]);
});

test('a session ends after half an hour without use', async () => {
  const { web, read } = await startEditing();
  const statuses = [];
  for (const minutes of [29, 29, 31]) {
    await web.clock.advance(minutes * MINUTE_MS);
    statuses.push((await read()).status);
  }
  expect(statuses).toEqual([200, 200, 401]);
});

test('a damaged upload is previewed, or refused as a calendar that cannot be read', async () => {
  const { host, version, send } = await startEditing();
  const good = ics(['DTSTART:20270112T180000Z', 'DURATION:PT2H', 'RRULE:FREQ=WEEKLY', 'SUMMARY:Judo']);
  const base64Of = (text) => Buffer.from(text).toString('base64');
  const uploads = fc.oneof(
    damagedText(good, ['\r\n', ':', ';', 'END:VEVENT', '99']).map(base64Of),
    damagedText(base64Of(good), ['=', 'AAAA', ' ']),
  );
  const statuses = new Set();
  const property = fc.asyncProperty(uploads, async (base64) => {
    const value = { means: 'use', upload: (await send('upload', { base64 })).body.upload };
    const { status, body } = await send('preview', {
      version,
      edit: { kind: 'calendars', name: 'hall', value },
    });
    statuses.add(status);
    if (status !== 200) expect(body.error).toMatch(/^The calendar cannot be read\. [A-Z]/);
  });
  await fc.assert(property, { ...fuzzing(8), examples: [[base64Of(good)]] });
  expect([...statuses].sort()).toEqual([200, 400]);
  expect(readFileSync(host.siteFile, 'utf8')).toBe(SITE);
});

test('the record and the uploads are bounded, and keep what is in use', async () => {
  const log = new ChangeLog((await startWeb()).gateway.store);
  for (let count = 0; count < 205; count += 1) log.add({ undo: [] });
  expect([log.list().length, log.list()[0].id]).toEqual([200, 205]);
  for (const _ of [1, 2, 3]) log.add({ undo: [{ before: 'x'.repeat(400_000) }] });
  expect(log.list().map(({ id }) => id)).toEqual([208, 207]);

  const folder = temporaryFolder();
  await expect(keepUpload(folder, Buffer.alloc(5 * 1024 * 1024 + 1), '')).rejects.toThrow('5 MB at most');
  const inUse = `${await keepUpload(folder, Buffer.from('first'), '')}.ics`;
  for (const text of 'abcdef') await keepUpload(folder, Buffer.from(text), inUse);
  expect(readdirSync(folder)).toHaveLength(4);
  expect(readdirSync(folder)).toContain(inUse);
});
