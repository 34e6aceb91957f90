import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseSite } from '../../../src/config/read-site.ts';
import { resolveSettings } from '../../../src/web/settings.ts';
import { tempFolder } from '../disk.ts';
import { ROOM } from '../room/rig.ts';

function settingsOf(web, environment = {}) {
  const folder = tempFolder();
  writeFileSync(join(folder, 'good'), 'from a file\r\n');
  writeFileSync(join(folder, 'empty'), '\n');
  return resolveSettings(
    parseSite(JSON.stringify({ web, rooms: { b12: ROOM } }), 'site').web,
    folder,
    environment,
  );
}

test('by default the page is on loopback', () => {
  expect(settingsOf(undefined)).toEqual({ host: '127.0.0.1', port: 8080, passwords: [] });
});

test('passwords come from files, and the environment comes first', () => {
  const web = { host: '0.0.0.0', viewPasswordFile: 'good', controlPasswordFile: 'good' };
  expect(settingsOf(web, { CASEMENT_WEB_CONTROL_PASSWORD: 'from a variable' }).passwords).toEqual([
    ['view', 'from a file'],
    ['control', 'from a variable'],
  ]);
});

test.each([
  [{ host: '0.0.0.0' }, 'needs a password to be reached at 0.0.0.0'],
  [{ host: '::' }, 'needs a password'],
  [{ publicName: 'air.example' }, 'needs a password to be reached at air.example'],
  [{ viewPasswordFile: 'empty' }, 'view password must have 8'],
  [{ viewPasswordFile: 'missing' }, 'no such file'],
  [{ viewPasswordFile: 'good', controlPasswordFile: 'good' }, 'are the same'],
  [{ prot: 80 }, 'Use one of: port'],
  [{ port: 'http' }, '"port", which must be a whole number'],
  [{ host: 'pi.local' }, 'must be an address'],
  [{ publicName: 'https://air.example' }, 'no port or scheme'],
  [true, 'must be false, or an object'],
])('%j is refused', (web, cause) => {
  expect(() => settingsOf(web)).toThrow(cause);
});
