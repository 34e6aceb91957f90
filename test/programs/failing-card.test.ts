import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { GpioRig, gpioOutputs, PINS } from '../support/gpio-rig.ts';
import { Installation, mqttRoom } from '../support/installation.ts';
import { Mosquitto } from '../support/mosquitto.ts';
import { expectNoGap, withAlarm } from '../support/observer.ts';
import { eventually, PROJECT_FOLDER, Program, temporaryFolder } from '../support/processes.ts';

const TRAVEL_SECONDS = 1;
/** For a busy machine. A motor that waited for the slow card would run for half a minute. */
const MAX_RUN_MS = 3000;

// The kernel will not remount a disk read-only under a writer except on an error, so a preload stands in.
test.for(['read-only', 'slow'])(
  'on a card that turns %s, a motor stops on time, an alarm is raised, and then no history is missing',
  { timeout: 120_000 },
  async (fault) => {
    const broker = await Mosquitto.started();
    const observer = await broker.observe();
    const lab = { ...mqttRoom('lab'), window: gpioOutputs(TRAVEL_SECONDS).window };
    const installation = new Installation({ mqtt: { url: broker.url }, rooms: { lab } });
    const gpio = new GpioRig(installation);
    const faults = temporaryFolder();
    Object.assign(installation.env, { CARD_FOLDER: installation.data, CARD_FAULTS: faults });
    installation.env.NODE_OPTIONS += ` --require ${JSON.stringify(join(PROJECT_FOLDER, 'test/support/failing-card.cjs'))}`;
    installation.start();
    await observer.nextRecord();
    await observer.publish('sensors/lab', { co2: 450 });
    await eventually(() => expect([gpio.switchedOn(), gpio.pinsOn()]).toEqual([[PINS.close], []]));

    writeFileSync(join(faults, fault), '');
    await observer.publish('sensors/lab', { co2: 1800 });
    await eventually(() => expect(gpio.switchedOn()).toContain(PINS.open));
    await eventually(() => expect(gpio.pinsOn()).toEqual([]), MAX_RUN_MS);
    const alarmed = { co2: 1800, window: 1, mode: 'auto', ...withAlarm('storage-fault') };
    await eventually(() => expect(observer.states().at(-1)).toMatchObject(alarmed), 60_000);

    rmSync(join(faults, fault));
    await observer.stateBecomes({ alarms: [] });
    await observer.nextRecord();
    expectNoGap(observer.history());
  },
);

/** A tmpfs in a waiting process's namespace, which that process remounts when told. */
async function remountableDisk() {
  const mountPoint = temporaryFolder();
  const script = `mount -t tmpfs none "$0" && echo mounted >&2 &&
    while read mode; do mount -o "remount,$mode" "$0" && echo "now $mode" >&2; done`;
  const holder = new Program(['unshare', '-rm', 'sh', '-c', script, mountPoint]);
  await holder.logged(/^mounted/);
  return {
    folder: `/proc/${holder.child.pid}/root${mountPoint}`,
    async remount(mode: 'ro' | 'rw') {
      holder.child.stdin.write(`${mode}\n`);
      await holder.logged(new RegExp(`now ${mode}`));
    },
  };
}

test('a start on a read-only disk controls rooms, and records once it can be written', async () => {
  const installation = new Installation();
  const disk = await remountableDisk();
  installation.data = join(disk.folder, 'data');
  const first = await installation.startObserved();
  await first.observer.nextRecord();
  await first.service.end('SIGKILL');
  await disk.remount('ro');

  const { observer } = await installation.startObserved();
  await observer.publish('sensors/lab', { co2: 1800 });
  await observer.stateBecomes({ window: 1, ...withAlarm('storage-fault') });
  await disk.remount('rw');
  await observer.stateBecomes({ alarms: [] });
  expect(await observer.nextRecord()).toMatchObject({ window: 1 });
});
