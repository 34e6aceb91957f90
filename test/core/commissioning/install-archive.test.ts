import { expect, test } from 'vitest';
import { archiveGrantOf } from '../../../src/cli/commission/install-archive.ts';
import { unitFor } from '../../../src/cli/commission/install-unit.ts';
import { PiRig, SITE } from './pi-rig.ts';

const PROGRAMS = { node: '/usr/bin/node', casement: '/opt/casement.js' };
const OLD_FILE = 'east-00000001.jsonl.gz';

/** Every file of this machine belongs to the service, so no refusal rests on an owner unless the test says so. */
function machineWith(archiveFolder?: string, serviceUid = process.getuid()) {
  const pi = new PiRig();
  pi.write('/etc/passwd', `casement:x:${serviceUid}:60123::/:/bin/false\n`);
  pi.configure({}, { history: { archiveFolder } });
  for (const folder of [
    '/mnt/archive',
    '/var/lib/casement-archive',
    '/media/100%h full',
    '/usr/local/archive',
  ])
    pi.write(`${folder}/${OLD_FILE}`);
  pi.write('/mnt/disk/lost+found/#12');
  pi.write('/mnt/shared/payroll.xlsx');
  pi.write(`/mnt/shared/archive/${OLD_FILE}.torn`);
  pi.write(`/home/pi/archive/${OLD_FILE}`);
  pi.write(`/srv/a"b/${OLD_FILE}`);
  pi.link('/srv/to-archive', '/mnt/archive');
  pi.link('/srv/to-etc', '/etc');
  pi.link('/srv/to-home', '/home/pi/archive');
  pi.link('/srv/to-quote', '/srv/a"b');
  return pi;
}

const grantOn = (pi: PiRig) => archiveGrantOf(pi.machine, SITE);

test.each([
  [undefined, null],
  ['archive', null],
  ['/var/lib/casement/archive', null],
  ['/mnt/archive/', ['ReadWritePaths="-/mnt/archive"']],
  ['/mnt/disk', ['ReadWritePaths="-/mnt/disk"']],
  ['/mnt/shared/archive', ['ReadWritePaths="-/mnt/shared/archive"']],
  ['/srv/to-archive', ['ReadWritePaths="-/mnt/archive"']],
  ['../casement-archive', ['ReadWritePaths="-/var/lib/casement-archive"']],
  ['/media/100%h full', ['ReadWritePaths="-/media/100%%h full"']],
])('for the archive folder %s, the unit has %j', (archiveFolder, grants) => {
  const { folder } = grantOn(machineWith(archiveFolder));
  expect(unitFor(PROGRAMS, folder).match(/^ReadWritePaths.*/gm)).toEqual(grants);
});

test.each([
  ['/', "/ is the system's"],
  ['../../..', "/ is the system's"],
  ['/etc', "/etc is the system's"],
  ['/etc/casement', "/etc is the system's"],
  ['/mnt/archive/../../etc/new', "/etc is the system's"],
  ['/srv/to-etc', "/etc is the system's"],
  ['/srv/to-etc/casement', "/etc is the system's"],
  ['/usr/local/archive', "/usr is the system's"],
  ['/dev/shm', "/dev is the system's"],
  ['..', 'holds other things, such as "casement"'],
  ['/mnt', 'holds other things'],
  ['/mnt/shared', 'holds other things'],
  ['/mnt/shared/payroll.xlsx', 'not a folder'],
  ['/mnt/away', /no such folder\. Mount its disk.*--owner=casement --group=casement '\/mnt\/away'/],
  ['/home/pi', 'the unit hides /home'],
  ['/srv/to-home', 'the unit hides /home'],
  ['/tmp', 'the unit hides /tmp'],
  ['/mnt/a\nUser=root', 'a unit cannot name'],
  ['/mnt/a" "/etc', 'a unit cannot name'],
  ['/srv/to-quote', 'a unit cannot name'],
])('install refuses the archive folder %j', (archiveFolder, cause) => {
  expect(() => grantOn(machineWith(archiveFolder))).toThrow(cause);
});

test("another user's folder is refused, and so is the one that the site file really lies in", () => {
  expect(() => grantOn(machineWith('/mnt/archive', 60123))).toThrow('does not belong to the user casement');
  const pi = machineWith('/mnt/archive');
  pi.write('/mnt/archive/site.json', pi.machine.read(SITE));
  pi.remove(SITE);
  pi.link(SITE, '/mnt/archive/site.json');
  expect(() => grantOn(pi)).toThrow('holds other things, such as "site.json"');
});

test('a first installation, before the user exists, grants nothing and says what is left to do', () => {
  const pi = machineWith('/mnt/archive');
  pi.write('/etc/passwd', '');
  expect(grantOn(pi)).toEqual({ note: expect.stringMatching(/--owner=casement.*casement install" again/) });
});
