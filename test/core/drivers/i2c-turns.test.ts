import { expect, test } from 'vitest';
import { lockedI2c } from '../../../src/drivers/hardware-ports.ts';
import type { I2cBus } from '../../../src/drivers/ports.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';

interface Transfer {
  address: number;
  finish(): void;
  fail(error: Error): void;
}

/** A queue over a bus whose transfers end only when the test says so. */
function setUp(): { clock: VirtualClock; bus: I2cBus; begun: Transfer[] } {
  const clock = new VirtualClock();
  const begun: Transfer[] = [];
  const write = (address: number): Promise<void> =>
    new Promise((finish, fail) => begun.push({ address, finish, fail }));
  const read = (address: number): Promise<Uint8Array> => write(address).then(() => Uint8Array.of(address));
  return { clock, begun, bus: lockedI2c({ write, read }, 1, clock) };
}

test('transfers run one at a time and in order, even after one fails', async () => {
  const { clock, bus, begun } = setUp();
  const results = Promise.allSettled([bus.write(1, Uint8Array.of(0)), bus.read(2, 1), bus.read(3, 1)]);
  await clock.advance(10);
  expect(begun).toHaveLength(1);
  begun[0]?.fail(new Error('refused'));
  await clock.advance(10);
  expect(begun).toHaveLength(2);
  begun[1]?.finish();
  await clock.advance(10);
  begun[2]?.finish();
  expect(await results).toMatchObject([
    { reason: { message: 'refused' } },
    { value: Uint8Array.of(2) },
    { value: Uint8Array.of(3) },
  ]);
});

test('a hung chip holds one thread however often it is asked, and is served again once it lets go', async () => {
  const { clock, bus, begun } = setUp();
  for (let attempt = 0; attempt < 40; attempt++) {
    const outcome = bus.read(1, 1).catch(String);
    await clock.advance(2000);
    expect(await outcome).toContain('address 0x1 on I2C bus 1 has hung');
  }
  void bus.read(2, 1);
  void bus.read(3, 1);
  begun[0]?.finish();
  await clock.advance(10);
  void bus.read(1, 1);
  expect(begun.map(({ address }) => address)).toEqual([1, 2]);
  for (const index of [1, 2]) {
    begun[index]?.finish();
    await clock.advance(10);
  }
  expect(begun.map(({ address }) => address)).toEqual([1, 2, 3, 1]);
});

test('a bus on which everything hangs holds two threads, refuses at once, and recovers', async () => {
  const { clock, bus, begun } = setUp();
  const outcomes = Promise.all([1, 2, 3, 4, 5].map((address) => bus.read(address, 1).catch(String)));
  await clock.advance(4000);
  expect((await outcomes).slice(2)).toEqual(Array(3).fill(expect.stringContaining('I2C bus 1 is stuck')));
  await expect(bus.read(6, 1)).rejects.toThrow('is stuck');
  expect(begun).toHaveLength(2);
  for (const transfer of begun) transfer.finish();
  await clock.advance(10);
  void bus.read(6, 1);
  expect(begun.at(-1)?.address).toBe(6);
});

test('the queue is bounded', async () => {
  const { bus } = setUp();
  for (let count = 0; count < 65; count++) void bus.read(1, 1);
  await expect(bus.read(1, 1)).rejects.toThrow('too many transfers waiting');
});
