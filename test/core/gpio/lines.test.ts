import { expect, test } from 'vitest';
import { gpioRelay } from '../../../src/actuators/gpio/driver.ts';
import { LineBusyError } from '../../../src/drivers/gpio/line.ts';
import { Lines } from '../../../src/drivers/gpio/lines.ts';
import { FakeChip } from '../../support/gpio-chip.ts';

const RELAY = { pin: 17, activeLow: true };
const INPUT = { direction: 'in', pull: 'none', onEdge() {} } as const;

function board(hasSysfs = true) {
  const [sysfs, chardev] = [new FakeChip(), new FakeChip()];
  const lines = new Lines({ sysfs: () => (hasSysfs ? [sysfs] : []), chardev: () => [chardev] });
  const levels = (chip = sysfs) => chip.driven.map(([, level]) => level);
  return { sysfs, chardev, lines, levels };
}

test.each([
  { hasSysfs: true, backend: undefined, used: 'sysfs' },
  { hasSysfs: false, backend: undefined, used: 'chardev' },
  { hasSysfs: true, backend: 'chardev', used: 'chardev' },
] as const)('sysfs $hasSysfs and backend $backend use $used, from the off level', (given) => {
  const rig = board(given.hasSysfs);
  gpioRelay({ ...RELAY, backend: given.backend }, rig.lines).set(true);
  expect(rig.levels(rig[given.used])).toEqual([1, 0]);
});

test('without onoff the character device is used, unless the site file names sysfs', () => {
  const { sysfs, chardev } = board();
  const lines = new Lines({ sysfs: () => [sysfs], chardev: () => [chardev] }, () => false);
  gpioRelay(RELAY, lines).set(true);
  lines.input({ pin: 5 }, INPUT);
  lines.input({ pin: 6, backend: 'sysfs' }, INPUT);
  expect([[...chardev.granted.keys()], [...sysfs.granted.keys()]]).toEqual([[17, 5], [6]]);
});

test('an input that needs a pull goes through the character device', () => {
  const { lines, sysfs, chardev } = board();
  lines.input({ pin: 5 }, { ...INPUT, pull: 'up' });
  lines.input({ pin: 6 }, INPUT);
  expect([[...chardev.granted.keys()], [...sysfs.granted.keys()]]).toEqual([[5], [6]]);
});

test('a missing backend or chip is named', () => {
  const { lines } = board(false);
  const use = (address: object) => () => gpioRelay({ ...RELAY, ...address }, lines).set(false);
  expect(use({ backend: 'sysfs' })).toThrow(/GPIO 17: .* through sysfs; leave out "gpioBackend"/);
  expect(use({ chip: 'other' })).toThrow(/"gpioChip" to the right one of pinctrl-bcm2711/);
});

test('a second relay on a pin shares its line and does not move it, however the chip is named', () => {
  const { lines, levels } = board();
  gpioRelay(RELAY, lines).set(true);
  expect(gpioRelay({ ...RELAY, chip: 'pinctrl-bcm2711' }, lines).isOn()).toBe(true);
  expect(levels()).toEqual([1, 0]);
});

test('a pin whose polarity is flipped starts off', () => {
  const { lines, levels } = board();
  gpioRelay(RELAY, lines).set(false);
  expect(gpioRelay({ ...RELAY, activeLow: false }, lines).isOn()).toBe(false);
  expect(levels().at(-1)).toBe(0);
});

test('a pin that changes backend is switched off and let go first', () => {
  const { lines, levels, sysfs, chardev } = board();
  gpioRelay(RELAY, lines).set(true);
  expect(gpioRelay({ ...RELAY, backend: 'chardev' }, lines).isOn()).toBe(false);
  expect([levels(), sysfs.granted.size, levels(chardev)]).toEqual([[1, 0, 1], 0, [1]]);
});

test('an output that becomes an input goes off, and is not driven until the input is closed', () => {
  const { lines, levels } = board();
  const relay = gpioRelay(RELAY, lines);
  relay.set(true);
  const input = lines.input(RELAY, INPUT);
  expect(() => relay.set(true)).toThrow('GPIO 17: it is in use as an input');
  expect(levels()).toEqual([1, 0, 1]);
  input.close();
  relay.set(true);
  input.close();
  expect(relay.isOn()).toBe(true);
});

test('a line that fails is opened afresh by every relay that shares it', () => {
  const { lines, sysfs } = board();
  const [first, second] = [gpioRelay(RELAY, lines), gpioRelay(RELAY, lines)];
  first.set(false);
  second.set(true);
  sysfs.fault = 'EACCES';
  expect(() => first.set(true)).toThrow(/add this user to the gpio group/);
  sysfs.fault = undefined;
  expect(second.isOn()).toBe(false);
  first.set(true);
  expect(second.isOn()).toBe(true);
});

test("another process's line gives an error of its own kind", () => {
  const { lines, sysfs } = board();
  sysfs.open(17, INPUT);
  const switchOff = () => gpioRelay(RELAY, lines).set(false);
  expect(switchOff).toThrow(LineBusyError);
  expect(switchOff).toThrow(/GPIO 17 is held by .* stop the service first/);
});
