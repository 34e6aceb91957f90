import { InputError } from '../common/errors.ts';
import type { Log } from '../common/log.ts';
import { CommandLedger } from '../gateway/command-ledger.ts';
import { DISK_IS_SHORT, isDiskShort } from '../history/disk-room.ts';
import { HandlerProgram } from '../lifecycle/handler-program.ts';
import { FiringJournal, type Page } from '../lifecycle/journal.ts';
import { Registry } from '../lifecycle/registry.ts';
import type { Store } from '../store/store.ts';
import { type Clock, every, MINUTE_MS, SECOND_MS } from '../time/clock.ts';
import { attach, type NamedFiring, OwedHandlers } from './handlers.ts';
import { BUILT_IN_NAMES, type LifeCyclePlan, READING } from './plan.ts';
import { quota } from './quota.ts';
import { type Action, type Caller, checkCaller, parseRequest, type RequestTo } from './requests.ts';
import { type DecisionListener, roomHandlers } from './room.ts';
import { type ShowAnswer, show } from './show.ts';

const MAX_ITEMS = 1000;
const MAX_CHANGES_PER_MINUTE = 1200;
const MAX_KILOBYTES_PER_MINUTE = 2000;
const MAX_WAITING = 200;
const DISK_CHECK_MS = 10 * SECOND_MS;

export interface LifeCycleParts {
  store: Store;
  clock: Clock;
  log: Log;
  dataFolder: string;
  /** Differs each time that life cycles are started. */
  run: string;
  /** Lists the service's own nets, which callers may only look at. */
  builtIn(): Registry[];
  /** Returns a function that stops the listening. */
  onDecision(room: string, listener: DecisionListener): () => void;
}

export interface LifeCycleAnswers {
  /** There is no firing for a repeated id. */
  publish: { firing: NamedFiring | null };
  discard: object;
  show: ShowAnswer;
  watch: Page;
}

/** Gives every front end the same view of a site's life cycles and handlers. */
export class LifeCycleService {
  private readonly registry: Registry;
  private readonly readings = new Registry().define(READING);
  private readonly journal: FiringJournal;
  private readonly ledger: CommandLedger;
  private readonly programs: HandlerProgram[];
  private readonly handlers: OwedHandlers;
  private readonly stops: (() => void)[];
  private readonly spendChange: () => void;
  private readonly spendKilobytes: (kilobytes: number) => void;
  private isDiskShort = false;
  private roomFirings = 0;
  private waiting = 0;
  private isClosed = false;

  constructor(
    { site, folder, models }: LifeCyclePlan,
    private readonly parts: LifeCycleParts,
  ) {
    const { store, clock, log, run } = parts;
    this.registry = new Registry({ store });
    for (const model of models) this.registry.define(model, { mostItems: MAX_ITEMS });
    this.journal = new FiringJournal(store, clock, run);
    this.ledger = new CommandLedger(store);
    this.spendChange = quota(clock, MAX_CHANGES_PER_MINUTE, MINUTE_MS, 'publications');
    this.spendKilobytes = quota(clock, MAX_KILOBYTES_PER_MINUTE, MINUTE_MS, 'kB of firings');
    this.programs = Object.entries(site.handlers ?? {}).map(([name, { timeoutSeconds, ...launch }]) => {
      return new HandlerProgram({
        ...launch,
        name,
        folder,
        timeoutMs: timeoutSeconds * SECOND_MS,
        clock,
        log,
      });
    });
    const bySystem = new Map(
      models.map(({ name }) => [name, attach(this.programs, site.lifecycles?.[name]?.on)]),
    );
    this.handlers = new OwedHandlers(store, this.registry, this.journal, bySystem);
    if (store.hasLoaded) this.handlers.resume();
    store.onLateLoad(() => {
      if (!this.isClosed) this.handlers.resume();
    });
    this.stops = Object.entries(site.rooms).flatMap(([room, { on }]) => {
      if (!on) return [];
      const listener = roomHandlers({
        ...parts,
        room,
        attached: attach(this.programs, on),
        registry: this.readings,
        newId: () => `${run}-r${++this.roomFirings}`,
        // While the disk fails, the room for unsaved records is kept for history.
        onResult: (result) =>
          store.hasLoaded && !store.fault && this.journal.append({ kind: 'result', ...result }),
      });
      return [parts.onDecision(room, listener)];
    });
    void this.checkDisk();
    this.stops.push(every(clock, DISK_CHECK_MS, () => void this.checkDisk()).cancel);
  }

  async answer(action: Action, json: unknown, caller: Caller): Promise<LifeCycleAnswers[Action]> {
    checkCaller(caller);
    switch (action) {
      case 'publish':
        return this.publish(parseRequest(action, json), caller);
      case 'discard': {
        const request = parseRequest(action, json);
        await this.change(request, caller, () => this.registry.discard(request));
        return {};
      }
      case 'show': {
        const { system, item } = parseRequest(action, json);
        return show([this.readings, ...this.parts.builtIn(), this.registry], system, item);
      }
      case 'watch':
        return this.watch(parseRequest(action, json), caller);
    }
  }

  /** Ends the handlers. What they have not answered stays owed, for the next start. */
  close(): void {
    this.isClosed = true;
    for (const stop of this.stops) stop();
    for (const program of this.programs) program.close();
    this.journal.close();
  }

  private async checkDisk(): Promise<void> {
    this.isDiskShort = await isDiskShort(this.parts.dataFolder);
  }

  private async publish(request: RequestTo<'publish'>, caller: Caller): Promise<LifeCycleAnswers['publish']> {
    let firing: NamedFiring | null = null;
    await this.change(request, caller, () => {
      const program = this.handlers.programFor(request);
      if (program?.isFull) throw new Error(`Handler ${program.name} is too far behind. Try again.`);
      if (this.isDiskShort) throw new Error(`Nothing is published, since ${DISK_IS_SHORT}. Free some.`);
      // A firing's size is known only afterwards, when it is too late to refuse.
      this.spendKilobytes(0);
      const fired = this.registry.publish({ ...request, publisher: caller.name });
      this.spendKilobytes(JSON.stringify(fired).length / 1000);
      firing = { id: this.journal.append({ kind: 'firing', ...fired }), ...fired };
      this.handlers.hand(firing);
    });
    return { firing };
  }

  private watch(request: RequestTo<'watch'>, { waitMs, hungUp }: Caller): Promise<Page> {
    const { system, transition } = request;
    const registry = system === READING.name ? this.readings : this.registry;
    if (registry === this.registry && BUILT_IN_NAMES.includes(system ?? ''))
      throw new InputError(`${system} raises no events. It can be shown.`);
    if (system !== undefined) registry.checkNames(system, transition);
    return this.journal.read(request, waitMs, hungUp);
  }

  /** Waits for the item's last handler, so that its tags are in place. Resolves once the change is on disk. */
  private async change(request: RequestTo<'discard'>, caller: Caller, action: () => void): Promise<void> {
    const { system, id } = request;
    if (BUILT_IN_NAMES.includes(system)) throw new InputError(`Only the service changes items of ${system}.`);
    this.registry.checkNames(system);
    this.spendChange();
    const busy = (): Promise<void> | undefined => this.handlers.busyWith(request);
    if (busy() && this.waiting >= MAX_WAITING)
      throw new Error('Too many are waiting for handlers. Try again.');
    this.waiting += 1;
    for (let work = busy(); work; work = busy()) await work;
    this.waiting -= 1;

    if (this.isClosed || caller.hungUp?.aborted) throw new Error('Life cycles have stopped. Try again.');
    const { fault } = this.parts.store;
    if (fault) throw new Error(`Nothing is published while the disk fails: ${fault}.`);
    const callersId = id === undefined ? id : JSON.stringify([caller.name, id]);
    await this.ledger.run(`lifecycle-ids/${system}`, callersId, action);
  }
}
