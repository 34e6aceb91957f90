// An airing opens a window, outlives a restart, tells the caretaker, and deletes itself.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openStore } from 'casement/store';

const airing = {
  name: 'airing',
  initial: 'shut',
  step(state, event, room) {
    if (event === 'start') return { state: 'open', timers: { end: { afterMs: 500, event: 'end' } } };
    if (event === 'end') return { state: 'shut', completion: 'report' };
    return { state, signals: [{ to: 'inbox/caretaker', event: `${room} was aired` }], isFinal: true };
  },
};

const inbox = { name: 'inbox', initial: [], step: (notes, note) => ({ state: [...notes, note] }) };

const folder = mkdtempSync(join(tmpdir(), 'airings-'));
const show = (id, state) =>
  console.log(`${id}: ${typeof state === 'string' ? state : JSON.stringify(state)}`);

const first = await openStore({ folder });
first.define(inbox).create('caretaker');
first.define(airing, show).create('b12').send('start');
await first.close();

const second = await openStore({ folder });
const airings = second.define(airing, show);
await new Promise((resolve) => second.define(inbox, (id, notes) => resolve(show(id, notes))));
console.log(`Airings left: ${airings.ids().length}`);
await second.close();
rmSync(folder, { recursive: true });
