import type { Clock } from '../../src/time/clock.ts';
import type { FaultyDisk } from './faulty-disk.ts';
import { AirUnit } from './rules/air-unit.ts';
import { Authority } from './rules/authority.ts';
import { Commands } from './rules/commands.ts';
import { History } from './rules/history.ts';
import { Relays } from './rules/relays.ts';
import { Sensing } from './rules/sensing.ts';
import { ROOMS, SHADED_ROOM } from './site.ts';

/** Well above what two rooms need, and soon passed by a leak. */
const MAX_TIMERS = 40;
const MAX_DISK_CALLS = 4;
/** The answers to commands that the hub will hold, and one batch of history. */
const MAX_UNCONFIRMED = 2000 + 240;
const SLOW_DISK_ALARM_MS = 30_000;

const perRoom = (make) => Object.fromEntries(ROOMS.map((room) => [room, make(room)]));

/** Judges a run from what went into the gateway and what came out. It imports nothing that decides. */
export class Oracle {
  readonly trace: string[] = [];
  readonly violations: { rule: string; detail: string }[] = [];
  readonly states = {};
  readonly authority = new Authority(this);
  readonly history = new History(this);
  readonly relays = perRoom((room) => new Relays(this, room));
  readonly shade = new Relays(this, SHADED_ROOM, 'shade');
  readonly airUnit = new AirUnit(this);
  readonly commands = perRoom((room) => new Commands(this, room));
  readonly sensing = perRoom((room) => new Sensing(this, room));
  /** Time in which the process could do nothing, and so is late through no fault of its own. */
  stalledMs = 0;
  /** Under the disk's present fault. */
  unsavedSinceMs: number | undefined;

  constructor(
    private readonly clock: Clock,
    readonly disk: FaultyDisk,
  ) {}

  nowMs = () => this.clock.monotonicMs();

  runningMs = () => this.nowMs() - this.stalledMs;

  note = (line: string) => void this.trace.push(`${(this.nowMs() / 1000).toFixed(3)} ${line}`);

  /** It does not throw, since the gateway would take that for a device's fault. */
  insist(isSo: boolean, rule: string, detail: string) {
    if (isSo) return;
    this.note(`BROKEN ${rule}: ${detail}`);
    this.violations.push({ rule, detail: `${detail}, at ${this.nowMs() / 1000} s` });
  }

  started() {
    this.authority.sensorsRestarted();
  }

  killed() {
    this.authority.killed();
    this.history.killed();
    this.shade.killed();
    this.airUnit.killed();
    this.unsavedSinceMs = undefined;
    for (const room of ROOMS) {
      this.relays[room].killed();
      this.commands[room].killed();
      delete this.states[room];
    }
  }

  warned(line: string) {
    this.note(line);
    this.insist(!/decision failed|listener of/.test(line), 'no error escapes', line);
  }

  written(batch) {
    this.note(`disk ${JSON.stringify(batch.state)} ${JSON.stringify(batch.scheduled)}`);
    this.history.written(batch);
    this.unsavedSinceMs = undefined;
  }

  published({ topic, payload }) {
    this.note(`${topic} ${payload}`);
    const [room, kind] = topic.split('/').slice(-2);
    if (kind === 'history') this.history.published(room, JSON.parse(payload));
    if (kind === 'result') this.commands[room]?.answered(JSON.parse(payload));
  }

  decided(room: string, state) {
    this.states[room] = state;
    this.authority.judge(room, state, this.commands[room].judge(state));
    this.sensing[room].judge(state);
    const isOverdue = this.nowMs() - this.unsavedSinceMs > SLOW_DISK_ALARM_MS + 20_000;
    const isAlarmed = state.alarms.some(({ code }) => code === 'storage-fault');
    this.insist(isAlarmed || !isOverdue, 'a failing disk raises an alarm', room);
  }

  cycleIsUnsaved() {
    this.unsavedSinceMs ??= this.nowMs();
  }

  /** Between steps, when the gateway has done all that is due. */
  inspect(process) {
    for (const room of ROOMS) this.relays[room].inspect();
    this.shade.inspect();
    this.airUnit.inspect();
    if (!process) return;
    const bounded = (count, most, what) =>
      this.insist(count <= most, 'queues are bounded', `${count} ${what}`);
    bounded(process.clock.pendingTimers, MAX_TIMERS, 'timers');
    bounded(process.link.unconfirmed.length, MAX_UNCONFIRMED, 'unconfirmed messages');
    bounded(this.disk.waitingCalls, MAX_DISK_CALLS, 'calls to the disk');
  }

  judgeRecovery() {
    const recovers = (isSo, detail) => this.insist(isSo, 'everything recovers', detail);
    for (const room of ROOMS) {
      const { mode, alarms, co2, window } = this.states[room] ?? {};
      recovers(mode === 'auto' && co2 !== null, `${room} is in mode ${mode} at ${co2} ppm`);
      // This world's air ignores the window, so it may truly stay over a room's limit with that wide open.
      const untrue = alarms?.filter(({ code }) => !(code === 'air-stale' && window === 1));
      recovers(untrue?.length === 0, `${room} has alarms ${JSON.stringify(alarms)}`);
      recovers(this.relays[room].isAtOrBoundFor(window), `${room}'s window is not at ${window}`);
      recovers(this.commands[room].unanswered().length === 0, `${room} has commands unanswered`);
    }
    recovers(
      this.shade.isAtOrBoundFor(this.states[SHADED_ROOM]?.shade),
      'the shade is not where it is shown',
    );
    recovers(this.airUnit.meetsEveryDemand(), 'the air unit runs slower than a room asks');
    this.history.judgeWhole();
  }
}
