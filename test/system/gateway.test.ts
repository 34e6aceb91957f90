// One story on one guest, told in order: each test starts where the one before it ended.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { makeDisks } from './disks.ts';
import { Gateway, PINS, SITE_FILE, serveMhz19, site, soon, TRAVEL_SECONDS } from './gateway.ts';
import { Guest } from './guest.ts';

const DROP_INS = '/etc/systemd/system/casement.service.d';
const HOME = '/usr/lib/casement';
const SIMULATED_CHIP = '/sys/kernel/config/gpio-sim/pi';
const BACKENDS = [
  { backend: 'sysfs', holder: 'sysfs' },
  { backend: 'chardev', holder: 'casement' },
];

const folder = mkdtempSync(join(tmpdir(), 'casement-guest-'));
const sensor = serveMhz19(folder);
let guest: Guest;
let gateway: Gateway;

function boot(): void {
  guest = new Guest(folder);
  gateway = new Gateway(guest);
}

const motorChanges = () => guest.pinChanges().filter(({ pin }) => pin !== PINS.heat);
const relaysBecome = (...names: string[]) => soon(() => expect(gateway.relaysOn()).toEqual(names));
const stateBecomes = (state: object) => soon(async () => expect(await gateway.state()).toMatchObject(state));
const serviceFails = () => soon(async () => expect(await gateway.property('ActiveState')).toBe('failed'));
const signal = (name: string) => guest.run(`systemctl kill casement --kill-whom=main --signal=${name}`);

beforeAll(async () => {
  makeDisks(folder);
  boot();
  await guest.write(`${DROP_INS}/quicker.conf`, '[Service]\nWatchdogSec=20\nTimeoutStopSec=20');
});

afterAll(async () => {
  await guest?.cutPower();
  sensor.close();
  rmSync(folder, { recursive: true });
});

afterEach(async ({ task }) => {
  if (task.result?.state !== 'fail') return;
  console.error(await guest.run('journalctl -u casement -n 25'), await gateway.state().catch(() => ''));
});

describe('casement install', () => {
  const files = () => guest.run('find /etc /var/lib -printf "%p %m %u %g %s\\n" | sort | sha256sum');

  test('changes nothing in a dry run, without root, or with a Node under /root', async () => {
    await guest.run('dpkg --unpack /usr/local/first.deb');
    await guest.run(`touch /root/node; mount --bind ${HOME}/bin/node /root/node`);
    const before = await files();
    expect(await guest.run('casement install --dry-run')).toContain('systemctl enable casement');
    await expect(guest.run('runuser -u nobody casement install')).rejects.toThrow('This needs root');
    await expect(guest.run(`/root/node ${HOME}/dist/casement.js install`)).rejects.toThrow('hides /root');
    expect(await files()).toBe(before);
  });

  test('is run by the package, makes the groups that are missing, starts nothing, and can run twice', async () => {
    await expect(guest.run('getent group gpio i2c')).rejects.toThrow();
    expect(await guest.run('dpkg --configure casement')).toContain('casement init');
    expect([await gateway.property('UnitFileState'), await gateway.property('ExecMainPID')]).toEqual([
      'enabled',
      '0',
    ]);
    expect((await guest.run('id -Gn casement')).split(' ').sort()).toEqual([
      'casement',
      'dialout',
      'gpio',
      'i2c',
    ]);
    await gateway.breakSiteFile();
    const before = await files();
    await guest.run('casement install');
    expect(await files()).toBe(before);
  });
});

test('a wrong site file is logged as an error, and not tried again', async () => {
  await expect(guest.run('systemctl start casement')).rejects.toThrow();
  await serviceFails();
  expect(await gateway.property('NRestarts')).toBe('0');
  expect(await guest.run('journalctl -u casement -p err -o cat')).toContain(SITE_FILE);
});

test('it runs unprivileged, and reaches serial, I2C, handler programs and its socket', async () => {
  const i2c = `const bus = require('${HOME}/node_modules/i2c-bus').openSync(0);
    bus.writeByteSync(0x44, 1, 42);
    require('child_process').execFileSync('python3', ['-c', 'print("I2C gave ' + bus.readByteSync(0x44, 1) + '")'], { stdio: 'inherit' });`;
  await guest.write('/opt/probe.cjs', i2c);
  await guest.write(`${DROP_INS}/probe.conf`, `[Service]\nExecStartPre=${HOME}/bin/node /opt/probe.cjs`);
  // As a command run with sudo leaves, if it is killed.
  await guest.run(`python3 -c 'import socket; socket.socket(1).bind("/var/lib/casement/claim-1.sock")'`);
  await guest.run('systemctl daemon-reload');
  await gateway.startCold(site());
  await guest.run(`rm ${DROP_INS}/probe.conf; systemctl daemon-reload`);

  const status = await guest.run(`cat /proc/${await gateway.property('MainPID')}/status`);
  expect(status).toContain(`Uid:${`\t${await guest.run('id -u casement')}`.repeat(4)}`);
  expect(status).toMatch(/CapBnd:\t0+\n.*NoNewPrivs:\t1\nSeccomp:\t2/s);
  expect(await gateway.news()).toContain('I2C gave 42');
  await stateBecomes({ co2: 544, temperature: 12 });
  expect(JSON.parse(await guest.run('casement why lab --json'))).toMatchObject({ running: true });
  await expect(guest.run('casement run')).rejects.toThrow('Another Casement is already running');
});

test('it comes back by itself after kill -9', async () => {
  await gateway.news();
  await signal('KILL');
  await soon(async () =>
    expect(await guest.run('systemctl show casement -p NRestarts -p SubState')).toBe(
      'NRestarts=1\nSubState=running',
    ),
  );
  expect(await gateway.news()).toMatch(/status=9\/KILL.*Switched off.*Started/s);
});

describe.each(BACKENDS)('outputs through $backend', ({ backend, holder }) => {
  const traceFolder = '/sys/kernel/tracing';

  test('start off, and then move', async () => {
    await gateway.reset();
    await guest.run(`cd ${traceFolder}; echo >trace; echo 1 >events/gpio/enable`);
    await gateway.startCold(site(backend));
    await relaysBecome('close', 'heat');
    const lines = await guest.run('cat /sys/kernel/debug/gpio');
    expect(lines.match(new RegExp(`\\|${holder} *\\) out`, 'g'))).toHaveLength(3);
    const trace = await guest.run(`echo 0 >${traceFolder}/events/gpio/enable; cat ${traceFolder}/trace`);
    const base = Number(/GPIOs (\d+)-/.exec(lines)?.[1]);
    const firstLevel = (pin: number) => new RegExp(`gpio_value: ${base + pin} set (\\d)`).exec(trace)?.[1];
    expect([PINS.open, PINS.close, PINS.heat].map(firstLevel)).toEqual(['0', '0', '1']);
  });

  // With the site file broken, no restart can switch them off in the unit's place.
  test('go off after kill -9, with the site file since broken', async () => {
    await gateway.breakSiteFile();
    const pid = await gateway.property('MainPID');
    await guest.run(`kill -9 ${pid}; while [ -e /proc/${pid} ]; do :; done`);
    // The kernel leaves them on, and safe-state takes a while to start.
    expect(gateway.relaysOn()).toEqual(['close', 'heat']);
    await serviceFails();
    expect(gateway.relaysOn()).toEqual([]);
  });

  test('go off after a watchdog abort, with the site file since broken', async () => {
    await gateway.startCold(site(backend));
    await relaysBecome('close', 'heat');
    await gateway.breakSiteFile();
    await gateway.news();
    await signal('STOP');
    await serviceFails();
    expect(await gateway.news()).toContain("Failed with result 'watchdog'");
    expect(gateway.relaysOn()).toEqual([]);
  });
});

test('safe-state cannot take a character device line from the service, and so asks it', async () => {
  await gateway.reset();
  await gateway.startCold(site('chardev', { heating: { ...site().rooms.lab.heating, minOffSeconds: 600 } }));
  await relaysBecome('close', 'heat');
  await expect(guest.run('casement safe-state --data /mnt')).rejects.toThrow('is held by another program');
  expect(gateway.relaysOn()).toContain('heat');
  await guest.run('casement safe-state');
  expect(gateway.relaysOn()).not.toContain('heat');
});

test('without onoff, outputs go through the character device, and safe-state still reaches them', async () => {
  const addon = `${HOME}/node_modules/epoll/build`;
  await gateway.reset();
  await guest.run(`mv ${addon} ${addon}.away`);
  onTestFinished(() => guest.run(`mv ${addon}.away ${addon}`));
  await gateway.startCold(site());
  await relaysBecome('close', 'heat');
  expect((await guest.run('cat /sys/kernel/debug/gpio')).match(/\|casement *\) out/g)).toHaveLength(3);
  await gateway.halt();
  expect(gateway.relaysOn()).toEqual([]);
});

describe('inputs', () => {
  const setWire = (pin: number, level: 0 | 1) =>
    guest.run(
      `echo pull-${level ? 'up' : 'down'} >$(echo /sys/devices/platform/gpio-sim.0/gpiochip*/sim_gpio${pin}/pull)`,
    );

  beforeAll(async () => {
    await guest.run(`mkdir -p ${SIMULATED_CHIP}/bank; cd ${SIMULATED_CHIP}
      echo 58 >bank/num_lines; echo pinctrl-bcm2711 >bank/label; echo 1 >live; udevadm settle`);
  });

  test.each([
    { gpioBackend: 'sysfs', pull: 'none' },
    { gpioBackend: undefined, pull: 'up' },
  ])('are read with gpioBackend $gpioBackend and pull $pull', async ({ gpioBackend, pull }) => {
    const contact = { driver: 'gpio', pin: 5, input: 'fire', activeLow: false, pull };
    const rotor = { driver: 'gpio', pin: 6, input: 'wind', activeLow: true, metresPerPulse: 10, pull };
    const lab = { sensors: { contact, rotor }, window: { driver: 'simulated', travelSeconds: 1 } };
    await gateway.reset();
    await setWire(5, 0);
    await gateway.configure({ gateway: 'test', cycleSeconds: 1, gpioBackend, rooms: { lab } });
    await guest.run('systemctl start casement');
    const isFire = { reason: expect.stringMatching(/fire/i) };
    // Nothing but the service's own pull-up raises the line.
    if (pull === 'none') await setWire(5, 1);
    await stateBecomes(isFire);
    await setWire(5, 0);
    await soon(async () => expect(await gateway.state()).not.toMatchObject(isFire));
    expect((await gateway.state()).reason).not.toMatch(/windy/);

    await guest.run(`cd /sys/devices/platform/gpio-sim.0/gpiochip*/sim_gpio6
      for _ in {1..20}; do for pull in up down; do echo pull-$pull >pull; sleep 0.03; done; done`);
    await stateBecomes({ mode: 'safety', reason: expect.stringMatching(/windy/) });
  });
});

describe('with a window open', () => {
  test('a reload moves nothing, and a wrong file is refused', async () => {
    await gateway.reset();
    await gateway.startCold(site());
    expect(await gateway.command({ id: 'open', window: 1, minutes: 60 })).toMatchObject({ ok: true });
    await soon(() => expect(gateway.relaysOn()).toContain('open'));
    await soon(() => expect(gateway.relaysOn()).not.toContain('open'));
    const before = [await gateway.property('MainPID'), motorChanges().length];

    const changed = site();
    changed.rooms.annex = { sensors: { desk: { driver: 'mqtt', topic: 'annex' } } };
    await gateway.configure(changed);
    await guest.run(
      'systemctl reload casement; mosquitto_sub -h 127.0.0.1 -t casement/test/rooms/annex/state -C 1 -W 20',
    );
    await gateway.breakSiteFile();
    await gateway.news();
    await expect(guest.run('systemctl reload casement')).rejects.toThrow();
    expect(await gateway.news()).toContain(SITE_FILE);
    await gateway.configure(site());

    await gateway.nextRecord();
    expect([await gateway.property('MainPID'), motorChanges().length]).toEqual(before);
  });

  test("a stop shuts it, though that outlasts the watchdog and the unit's time limit", async () => {
    const stop = guest.run('systemctl stop casement');
    await soon(() => expect(gateway.relaysOn()).toContain('close'));
    const startMs = performance.now();
    await soon(() => expect(gateway.relaysOn()).not.toContain('close'));
    expect((performance.now() - startMs) / 1000).toBeGreaterThan(TRAVEL_SECONDS - 2);
    await stop;
    expect([await gateway.property('Result'), gateway.relaysOn()]).toEqual(['success', []]);
  });
});

test('after a power cut it starts by itself, with all that it had acknowledged or published', async () => {
  await gateway.configure(site());
  // From here on, only what is synced reaches the disk.
  await guest.run(
    'echo 360000 | tee /proc/sys/vm/dirty_{expire,writeback}_centisecs; sync; systemctl start casement',
  );
  await guest.run('echo lost >>/var/unsynced');
  const record = await gateway.nextRecord();
  expect(await gateway.command({ id: 'last', window: 0.4, minutes: 60 })).toMatchObject({ ok: true });
  await guest.cutPower();

  boot();
  // Shows that the cut does lose what was only in memory.
  expect.soft(await guest.run('cat /var/unsynced 2>/dev/null || true')).toBe('');
  await stateBecomes({ mode: 'override', window: 0.4 });
  // The cut fell in a move, so the window must find its end stop first.
  await soon(() => expect(motorChanges().find(({ level }) => level === 1)?.pin).toBe(PINS.close));
  const { decision } = JSON.parse(await guest.run(`casement why lab ${record.time} --json`));
  expect(decision).toMatchObject({ time: record.time, reason: record.reason });
  await gateway.halt();
  const check = 'PRAGMA locking_mode=EXCLUSIVE; PRAGMA integrity_check; SELECT count(*) > 0 FROM state';
  await guest.run('mkdir /tmp/copy; cp /var/lib/casement/casement.db{,-wal} /tmp/copy');
  expect(await guest.run(`sqlite3 /tmp/copy/casement.db '${check}'`)).toBe('exclusive\nok\n1');
  expect(await guest.run('ls /var/lib/casement')).not.toContain('damaged');
});

describe('the Debian package', () => {
  const installed = () => guest.run("dpkg --list casement | awk 'END { print $1, $3 }'");
  const versionOf = (name: string) => guest.run(`dpkg-deb --field /usr/local/${name}.deb Version`);
  const kept = () => guest.run(`sha256sum ${SITE_FILE} /var/lib/casement/casement.db`);

  test('is not upgraded if the new release refuses the site file, and the old one runs on', async () => {
    await gateway.reset();
    await gateway.startCold(site());
    expect(await gateway.command({ id: 'kept', window: 0.2, minutes: 60 })).toMatchObject({ ok: true });
    await gateway.configure({ ...site(), unknownKey: 1 });
    await guest.run(`echo >>${HOME}/CHANGELOG.md 'As it was'`);
    await expect(guest.run('dpkg --install /usr/local/second.deb')).rejects.toThrow(
      /unknownKey.*old one stays/s,
    );
    expect(await installed()).toBe(`ii ${await versionOf('first')}`);
    expect(await guest.run(`tail -1 ${HOME}/CHANGELOG.md`)).toBe('As it was');
    expect(await gateway.property('ActiveState')).toBe('active');
  });

  test('shuts the window before an upgrade, and runs again with its site, state and history', async () => {
    await gateway.configure(site());
    const record = await soon(() => gateway.nextRecord());
    await soon(() => expect(motorChanges().at(-1)).toEqual({ pin: PINS.open, level: 0 }));
    const changesBefore = motorChanges().length;
    const siteFile = await guest.run(`cat ${SITE_FILE}`);
    await gateway.news();

    expect(await guest.run('dpkg --install /usr/local/second.deb')).toContain('running again');
    expect(motorChanges().slice(changesBefore, changesBefore + 2)).toEqual(
      [1, 0].map((level) => ({ pin: PINS.close, level })),
    );
    expect(await installed()).toBe(`ii ${await versionOf('second')}`);
    expect(await gateway.news()).toMatch(/windows are shut.*Stopped\..*Deactivated successfully.*Started/s);
    expect(await guest.run(`cat ${SITE_FILE}`)).toBe(siteFile);
    await stateBecomes({ mode: 'override', window: 0.2 });
    const { decision } = JSON.parse(await guest.run(`casement why lab ${record.time} --json`));
    expect(decision).toMatchObject({ time: record.time, reason: record.reason });
  });

  test('leaves a stopped and disabled service so', async () => {
    await gateway.halt();
    await guest.run('systemctl disable casement');
    const before = await kept();
    await guest.run('dpkg --install /usr/local/second.deb');
    expect(await gateway.property('UnitFileState')).toBe('disabled');
    expect(await gateway.property('MainPID')).toBe('0');
    expect(await kept()).toBe(before);
  });

  test('stops the service when it is removed, and even a purge keeps the site file and the data', async () => {
    await gateway.startCold(site());
    await soon(() => expect(gateway.relaysOn()).toContain('heat'));
    await guest.run('dpkg --remove casement');
    expect([await gateway.property('LoadState'), gateway.relaysOn()]).toEqual(['not-found', []]);
    const before = await kept();
    await guest.run('dpkg --purge casement');
    expect(
      await guest.run('find /etc /usr -xdev -path "*casement*" ! -type d ! -path "/etc/casement/*"'),
    ).toBe(`${DROP_INS}/quicker.conf`);
    expect(await kept()).toBe(before);
  });
});
