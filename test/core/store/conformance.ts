import { expect, test } from 'vitest';
import { Container } from '../../../src/store/containers/container.ts';
import type { Storage } from '../../../src/store/storage.ts';
import { MINUTE_MS } from '../../../src/time/clock.ts';
import { lamp, start } from './rig.ts';

export interface StorageMode {
  /** Makes an empty place to keep things. Each call of the result is a new process's view of it. */
  provision(): () => Storage;
  /** When a change becomes safe. */
  keepsAt: 'commit' | 'shutdown' | 'never';
}

const list = { name: 'list', initial: [], step: (state, event) => ({ state: [...state, event] }) };

/** What every storage mode must do. A new mode passes it by describing itself. */
export function conformsAsStorageMode({ provision, keepsAt }: StorageMode): void {
  const boot = async (mount, wallMs = 0) => {
    const run = await start(mount(), { wallMs, isEager: true });
    const [lamps, lists] = [run.objects.define(lamp), run.objects.define(list)];
    return { ...run, lamps, lists, box: new Container('box', run) };
  };

  test('records are read by stream, in order, from a sequence, and only once committed', async () => {
    const { store } = await start(provision()());
    for (const body of [1, 2, 3, 4, 5]) store.append({ stream: body === 2 ? 'b' : 'a', wallMs: 7, body });
    expect(await store.read('a', 0, 9)).toEqual([]);
    await store.commit();
    expect(await store.read('a', 1, 2)).toEqual(
      [3, 4].map((n) => ({ sequence: n, stream: 'a', wallMs: 7, body: n })),
    );
  });

  test('timers fire, signals arrive in order, and a worker takes each entry', async () => {
    const { clock, lamps, lists, box } = await boot(provision());
    lamps.create('hall').send('press');
    lists.create('a');
    box.poll({}, ({ value }) => lists.signal('a', value.n));
    for (const n of [1, 2, 3]) box.write({ n });
    await clock.advance(20 * MINUTE_MS);
    expect([lamps.get('hall').state, lists.get('a').state, box.size]).toEqual([{ on: false }, [1, 2, 3], 0]);
  });

  test.each(['shutdown', 'crash'])('a %s keeps all that the mode promises, or else nothing', async (end) => {
    const mount = provision();
    const before = await boot(mount);
    const awkward = { text: "'; DROP TABLE state; --\0\ud800 é", nested: [null, { n: -1.5e300 }] };
    before.lamps.create('hall').send('press');
    before.lists.create('a');
    for (let n = 0; n < 12; n += 1) before.lists.signal('a', n);
    before.box.write(awkward, "o'clock/é");
    before.store.append({ stream: 'a', wallMs: 0, body: awkward });
    await (end === 'crash' ? before.store.commit() : before.close());

    const { clock, store, lamps, lists, box } = await boot(mount, 5 * MINUTE_MS);
    await clock.advance(0);
    const found = [
      lamps.get('hall')?.dueWallMs('off'),
      lists.get('a')?.state,
      box.get("o'clock/é")?.value,
      (await store.read('a', 0, 9))[0]?.body,
    ];
    const kept = [20 * MINUTE_MS, [...Array(12).keys()], awkward, awkward];
    const isKept = keepsAt === 'commit' || keepsAt === end;
    expect(found).toEqual(kept.map((value) => (isKept ? value : undefined)));
  });

  test('what was used up or deleted does not come back', async () => {
    const mount = provision();
    for (const step of ['make', 'use up']) {
      const { lamps, box, close } = await boot(mount);
      (lamps.get('hall') ?? lamps.create('hall')).send(step === 'make' ? 'press' : 'off');
      if (step === 'make') box.write({});
      else box.take();
      await close();
    }
    const { store, box } = await boot(mount);
    expect([store.deliveries.isEmpty, box.size]).toEqual([true, 0]);
  });
}
