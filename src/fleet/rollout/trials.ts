import { isDeepStrictEqual } from 'node:util';
import * as v from 'valibot';
import { messageOf } from '../../common/errors.ts';
import type { Log } from '../../common/log.ts';
import { runOnThread } from '../../common/on-thread.ts';
import { oneAtATime } from '../../common/one-at-a-time.ts';
import { checkReplaceable, readSiteText, replaceSiteText } from '../../config/editor/site-file.ts';
import { isSameSite } from '../../config/same-site.ts';
import type { Site } from '../../config/site.ts';
import { readSiteOnThread } from '../../config/site-thread.ts';
import type { Gateway } from '../../gateway/gateway.ts';
import { logCommand, logRefusal } from '../../room/command-log.ts';
import { type Clock, SECOND_MS, type Timer } from '../../time/clock.ts';
import type { RoomStates } from '../runner.ts';
import { type RolloutStep, type RolloutTool, rolloutTool, stepSchema, type TrialStatus } from './steps.ts';

interface TrialHost {
  gateway: Gateway;
  clock: Clock;
  log: Log;
  siteFile: string;
  /** Rejects if `reload` would refuse this text. */
  checkReload(siteText: string): Promise<unknown>;
  reload(siteText: string): Promise<void>;
  onSiteFileKept?(siteText: string): Promise<void>;
}

interface Change {
  before: string;
  siteBefore: Site;
  after: string;
  site: Site;
}

interface Trial extends Change, Pick<RolloutStep, 'rollout' | 'trialMs'> {
  roomsBefore: RoomStates;
  startMs: number;
  leaseEndMs: number;
  hasDecided: boolean;
}

/**
 * A gateway's side of a rollout. A change on trial is in memory alone, and the site file is written only to keep
 * it. So a crash or a restart is itself a rollback.
 */
export class Trials {
  readonly tool: RolloutTool = {
    ...rolloutTool,
    checkArguments: (given) => v.parse(stepSchema, given),
    onTree: async (_, { name, args }) => [name, await this.inTurn(() => this.takeAndLog(args))],
  };
  private trial: Trial | undefined;
  private failure: { rollout: string; reason: string } | undefined;
  private timer: Timer | undefined;
  private readonly inTurn = oneAtATime();
  private readonly stopListening: () => void;

  constructor(private readonly host: TrialHost) {
    this.stopListening = host.gateway.onRound(() => {
      if (this.trial) this.trial.hasDecided = true;
    });
  }

  close(): void {
    this.stopListening();
    this.trial = undefined;
    this.timer?.cancel();
  }

  /** The patch is left out of the log, as it may hold a password. Steps that only ask change nothing. */
  private async takeAndLog(order: RolloutStep): Promise<TrialStatus> {
    const { step, rollout } = order;
    const entry = { target: 'the site file', command: { rollout, step }, source: 'the fleet' };
    try {
      const status = await this.take(order);
      if (['try', 'keep', 'undo'].includes(step)) logCommand(this.host.log, entry);
      return status;
    } catch (error) {
      logRefusal(this.host.log, entry, messageOf(error));
      throw error;
    }
  }

  private async take(order: RolloutStep): Promise<TrialStatus> {
    const { step, rollout, leaseMs } = order;
    if (step === 'check' || step === 'try') {
      const change = await this.plan(order);
      if (!change) return 'unchanged';
      return step === 'check' ? 'ready' : this.begin(order, change);
    }
    await this.judge(step === 'undo' ? rollout : undefined);
    const { trial, failure } = this;
    if (step === 'undo') return 'undone';
    if (failure?.rollout === rollout) throw new Error(`It rolled back, as ${failure.reason}.`);
    if (trial?.rollout !== rollout) throw new Error('It has restarted, which rolled it back.');

    const nowMs = this.host.clock.monotonicMs();
    trial.leaseEndMs = nowMs + leaseMs;
    const hasPassed = trial.hasDecided && nowMs >= trial.startMs + trial.trialMs;
    if (!hasPassed) return 'on trial';
    return step === 'keep' ? this.keep(trial) : 'passed';
  }

  /** Returns nothing if the patch makes no difference here. */
  private async plan({ patch }: RolloutStep): Promise<Change | undefined> {
    const { gateway, siteFile } = this.host;
    if (this.trial) throw new Error('Another rollout is on trial.');
    const before = await readSiteText(siteFile);
    const siteBefore = gateway.site;
    if (!isSameSite(await readSiteOnThread(siteFile, before), siteBefore))
      throw new Error('Its site file has edits that are not in force. Reload it first.');
    const { after, site } = await runOnThread<Pick<Change, 'after' | 'site'>>(
      `Patching ${siteFile}`,
      '#patch-worker',
      { siteFile, before, patch },
    );
    if (isSameSite(site, siteBefore)) return undefined;
    checkPermitted(siteBefore, site, gateway.states);
    await checkReplaceable(siteFile);
    await this.host.checkReload(after);
    return { before, siteBefore, after, site };
  }

  private async begin({ rollout, trialMs, leaseMs }: RolloutStep, change: Change): Promise<TrialStatus> {
    const { gateway, clock, log } = this.host;
    const roomsBefore = gateway.states;
    // Even one that fails may have taken effect, and must then be rolled back.
    await this.host.reload(change.after).catch((error: unknown) => {
      this.failure = { rollout, reason: `it could not be applied: ${messageOf(error).replace(/\.$/, '')}` };
    });
    const startMs = clock.monotonicMs();
    this.trial = {
      ...change,
      rollout,
      trialMs,
      roomsBefore,
      startMs,
      leaseEndMs: startMs + leaseMs,
      hasDecided: false,
    };
    this.judgeSoon();
    if (this.failure?.rollout === rollout) throw new Error(`It rolls back, as ${this.failure.reason}.`);
    log.info('A rollout is on trial. Until it is kept, a reload or a restart returns to the site file.');
    return 'on trial';
  }

  private async keep({ before, after }: Trial): Promise<TrialStatus> {
    const { siteFile, log } = this.host;
    if ((await readSiteText(siteFile)) !== before)
      throw new Error('Its site file was edited during the trial.');
    await replaceSiteText(siteFile, before, after);
    this.trial = undefined;
    await this.host.onSiteFileKept?.(after);
    log.info(`The rollout is kept, and is now in ${siteFile}.`);
    return 'kept';
  }

  private judgeSoon(): void {
    const { clock, log } = this.host;
    this.timer?.cancel();
    if (!this.trial) return;
    this.timer = clock.after(SECOND_MS, () => {
      void this.inTurn(() => this.judge())
        .catch((error: unknown) => log.warn(`The rollout cannot be rolled back yet: ${messageOf(error)}`))
        .then(() => this.judgeSoon());
    });
  }

  /** Rolls the trial back if it has failed, or is the one withdrawn. */
  private async judge(withdrawn?: string): Promise<void> {
    const { trial, failure } = this;
    if (!trial) return;
    const { rollout } = trial;
    const isInForce = isSameSite(this.host.gateway.site, trial.site);
    // The next look, in a second, then need not compare them again.
    if (isInForce) trial.site = this.host.gateway.site;
    const reason =
      (failure?.rollout === rollout && failure.reason) ||
      (!isInForce && 'its site file was reloaded') ||
      (withdrawn === rollout && 'the rollout was withdrawn') ||
      this.faultOf(trial);
    if (!reason) return;
    this.failure = { rollout, reason };
    if (isInForce) await this.restore(trial);
    this.trial = undefined;
    this.host.log.warn(`The rollout is rolled back, as ${reason}.`);
  }

  /** A room that has been locked during the trial keeps its motors until it is unlocked. */
  private async restore({ site, before, siteBefore }: Trial): Promise<void> {
    checkPermitted(site, siteBefore, this.host.gateway.states);
    await this.host.reload(before);
  }

  private faultOf({ leaseEndMs, startMs, trialMs, roomsBefore }: Trial): string | undefined {
    const nowMs = this.host.clock.monotonicMs();
    if (nowMs >= leaseEndMs) return 'its coordinator fell silent';
    const hasSettled = nowMs >= startMs + trialMs / 2;
    const symptoms = newSymptoms(roomsBefore, this.host.gateway.states);
    return symptoms.find(({ isUrgent }) => isUrgent || hasSettled)?.description;
  }
}

/** Judges the parsed sites and not the patch, which could reach the same keys through a template. */
function checkPermitted(before: Site, after: Site, rooms: RoomStates): void {
  if (!isDeepStrictEqual(before.fleet, after.fleet))
    throw new Error('A rollout cannot change "fleet". Edit that on the gateway.');
  const motorsOf = ({ rooms: all, airUnits = {} }: Site, name: string): unknown => {
    const room = all[name];
    const unit = Object.values(airUnits).find(({ rooms: served }) => served.includes(name));
    return room && [room.window, room.windows, room.shade, room.fan, unit];
  };
  for (const name of Object.keys({ ...before.rooms, ...after.rooms })) {
    const [was, is] = [before.rooms[name], after.rooms[name]];
    // Nor may it set one, since rolling back would lift it.
    if (Boolean(was?.serviceLock) !== Boolean(is?.serviceLock))
      throw new Error(`A rollout cannot change the service lock of room ${name}.`);
    if (
      (was?.serviceLock || rooms[name]?.locked) &&
      !isDeepStrictEqual(motorsOf(before, name), motorsOf(after, name))
    )
      throw new Error(`Room ${name} is locked for service, so a rollout cannot change its motors.`);
  }
}

interface Symptom {
  description: string;
  /** Others may only mean that a sensor is warming up. */
  isUrgent: boolean;
}

/** Returns what is wrong now, and was not before. */
function newSymptoms(before: RoomStates, now: RoomStates): Symptom[] {
  return Object.entries(now).flatMap(([room, state]) => {
    const was = before[room];
    const alarms = state.alarms
      .filter(({ code }) => !was?.alarms.some((old) => old.code === code))
      .map(({ code }) => ({
        description: `room ${room} has the alarm ${code}`,
        isUrgent: code.endsWith('-fault'),
      }));
    const losses = (['co2', 'temperature'] as const)
      .filter((quantity) => state[quantity] === null && typeof was?.[quantity] === 'number')
      .map((quantity) => ({ description: `room ${room} has lost its ${quantity} reading`, isUrgent: false }));
    return [...alarms, ...losses];
  });
}
