import { DAY_OF_LIFE, DAY_OF_USE, KNOWN_FROM_MINUTE } from './faults.ts';

const STALE_PPM = 2000;
const FROST_STALE_PPM = 3000;
const RAIN_STALE_PPM = 1600;
/** Above this, an open window in an empty room is still clearing what people left. */
const CLEARED_PPM = 750;
const COLD_C = 12;
const HOT_C = 28;
const TOO_HOT_CLEARS_C = 27;
const FROST_GUARD_C = 12;
/** How long each bound may be broken at a stretch: for a slow sensor to report, and the room to answer. */
const GRACE_MINUTES = { air: 30, rain: 30, cold: 30, hot: 30, empty: 150, waste: 6 * 60 };
/** How long a broken bound may go without an alarm. */
const ALARM_MINUTES = 90;
/** A limit on the window outlasts its cause by the hold time, and the room needs a while to clear. */
const RECOVERY_MINUTES = 45;
const STILL_MINUTES = 34 * 60;

const ALARMS = {
  air: ['air-stale'],
  rain: ['air-stale'],
  cold: ['too-cold', 'frost', 'window-open'],
  hot: ['too-hot'],
  empty: ['window-open'],
};
/** These speak of the equipment, and outlast the trouble that showed it. */
const LASTING_ALARMS = ['airflow-short', 'heating-ineffective'];
const BLIND_ALARMS = ['co2-missing', 'temperature-missing'];

/** Judges a room by its true air. Of the gateway it sees only the alarms and the commanded opening. */
export class RoomRules {
  readonly violations: { rule: string; detail: string }[] = [];
  private readonly brokenMinutes = { air: 0, rain: 0, cold: 0, hot: 0, empty: 0, waste: 0 };
  private readonly unexcusedMinutes = { ...this.brokenMinutes };
  /** The last minute at which each of these was so. */
  private readonly last = {
    held: -1e9,
    frost: -1e9,
    dry: -1e9,
    idle: -1e9,
    heated: -1e9,
    people: 0,
    poor: -1e9,
  };
  private faultLifeMinutes = 0;
  private faultUseMinutes = 0;
  private noticedAtMinute: number | undefined;
  private faultUseFromMinute: number | undefined;
  private minute = 0;
  private step = { value: Number.NaN, fromMinute: 0 };

  constructor(private readonly room) {}

  warned(line: string) {
    this.insist(!/decision failed|listener of| failed: /.test(line), 'no error escapes', line);
  }

  judge(truth) {
    const { minute, people, opening, co2Ppm, temperatureC, state } = truth;
    const { room } = this;
    const fault = minute >= room.fault.fromMinute ? room.fault : { name: 'none' };
    const alarms = state.alarms.map(({ code }) => code);
    this.minute = minute;
    this.remember(truth, fault);
    // A restart forgets since when CO2 has been falling, so it takes raised CO2 for a fresh sign of people.
    if ((minute - fault.fromMinute) % fault.restartEveryMinutes === 1)
      this.unexcusedMinutes.empty = this.brokenMinutes.empty = 0;
    const isNoticed = this.judgeNotice(fault, alarms);
    const hasPeople = people > 0;
    const bound = (name, rule, isBroken, isExcused) => {
      const isJudged = isBroken && (isNoticed || !fault.upsets?.includes(name === 'rain' ? 'air' : name));
      this.judgeBound(name, rule, isJudged, isExcused, alarms, truth);
    };

    // With no CO2 and no humidity, nothing shows people who come outside the timetable.
    const isUnseen = ['co2', 'both'].includes(fault.blinds) && !room.isInUse(minute);
    const neededM3PerSecond = (1e6 * people * room.physics.personCo2M3PerSecond) / (1500 - 420);
    const cannotAir = this.lately('held') || isUnseen || truth.widestM3PerSecond < neededM3PerSecond;
    const stalePpm = this.lately('frost') ? FROST_STALE_PPM : STALE_PPM;
    bound('air', 'people get air', hasPeople && co2Ppm > stalePpm, cannotAir);
    const isWetLesson = !this.lately('dry') && room.isInUse(minute) && !fault.blinds && temperatureC > 16;
    bound('rain', 'people get air in rain', hasPeople && isWetLesson && co2Ppm > RAIN_STALE_PPM, cannotAir);

    // Air outranks warmth, so a room that is heated flat out and still stuffy can do no more.
    const isOutmatched = !this.lately('idle') && (co2Ppm > 1300 || opening === 0);
    // With no thermometer, nothing tells the size of a radiator that was never seen at work, or the weather without a sensor.
    const isGuessed =
      ['temperature', 'both'].includes(fault.blinds) &&
      !room.sensors.hasProbe &&
      (!room.sensors.hasOutdoor || fault.fromMinute < 24 * 60);
    const cannotHeat = isGuessed || fault.heat === 0 || fault.opening > 0 || isOutmatched || isUnseen;
    bound('cold', 'a room in use stays warm', hasPeople && temperatureC < COLD_C, cannotHeat);
    // Heating that cannot be stopped needs only an alarm, which waits for the thermometer's next step.
    const isHeatedHot =
      temperatureC > HOT_C + (fault.heat === 1 ? room.sensors.temperatureStepK / 2 : 0) &&
      this.lately('heated', 15);
    bound(
      'hot',
      'no room is overheated',
      isHeatedHot && (hasPeople || fault.heat !== 1),
      isGuessed || isUnseen || fault.heat === 1,
    );

    // With no CO2, nothing can tell that a room in use is empty.
    const isUnknowable =
      fault.opening > 0 || ((fault.blinds === 'co2' || fault.blinds === 'both') && room.isInUse(minute));
    // In hours of use, a window that was opened by hand is its users' affair until it wastes heat.
    const isOwnAffair = room.window.drive === 'manual' && room.isInUse(minute);
    // A contact cannot tell how far a jammed window stands open while it is meant to be ajar.
    const isHidden = fault.opening > 0 && state.window > 0;
    const allowed = room.window.drive === 'motor' ? room.window.nightCooling : 0;
    bound(
      'empty',
      'an empty room is not left open',
      !hasPeople && co2Ppm < CLEARED_PPM && !isOwnAffair && !isHidden && opening > allowed + 0.02,
      isUnknowable,
    );
    this.judgeWaste(truth, fault, isNoticed);

    const isHealthy =
      !room.sensors.hasContact && fault.alarms === undefined && (fault.heat ?? fault.opening) === undefined;
    if (isHealthy && !this.lately('poor', 3 * 60) && !this.lately('still', 30))
      this.insist(alarms.length === 0, 'a healthy room raises no alarm', JSON.stringify(state.alarms[0]));
  }

  private remember({ minute, people, told, heat, co2Ppm, temperatureC, state }, fault) {
    const { window } = this.room;
    const step = Math.round(temperatureC / this.room.sensors.temperatureStepK);
    if (step !== this.step.value) this.step = { value: step, fromMinute: minute };
    const isSo = {
      // Air that truly holds one step for as long as a stuck thermometer may go unnoticed cannot be told from one.
      still: minute - this.step.fromMinute >= STILL_MINUTES,
      held:
        told.wind > 10 ||
        (told.rain && window.kind === 'roof') ||
        // The last gale that a silent sensor told of is believed for six hours.
        (fault.hidesWeather && (window.kind === 'roof' || this.lately('gale', 6 * 60 + 20))) ||
        fault.opening !== undefined,
      gale: told.wind > 10 && minute <= this.room.fault.fromMinute,
      frost: temperatureC < 9.5,
      dry: !told.rain,
      idle: heat === 0,
      heated: heat > 0,
      people: people > 0,
      poor:
        told.wind > 10 ||
        co2Ppm > 1030 ||
        temperatureC < (people > 0 || this.room.isInUse(minute) ? 19.5 : 14) ||
        temperatureC > (this.lately('too-hot', 1) ? TOO_HOT_CLEARS_C : 27.5),
    };
    for (const name in isSo) if (isSo[name]) this.last[name] = minute;
    for (const { code } of state.alarms) this.last[code] = minute;
    if (state.alarms.some(({ code }) => LASTING_ALARMS.includes(code)) && minute - this.last.poor < 4 * 1440)
      this.last.poor = minute;
  }

  private lately(name: string, minutes = RECOVERY_MINUTES) {
    return this.minute - this.last[name] <= minutes;
  }

  /** Returns whether the fault has had its time, and the room a while to recover. */
  private judgeNotice(fault, alarms: string[]) {
    if (!fault.alarms) return true;
    const { minute, room } = this;
    const sinceMinutes = minute - (fault.onsetMinute ? fault.onsetMinute() : fault.fromMinute);
    if (Number.isNaN(sinceMinutes)) return true;
    if (sinceMinutes >= 15 && room.isInUse(minute)) {
      this.faultUseMinutes += 1;
      this.faultUseFromMinute ??= minute;
    }
    if (this.lately('heated', 0) || this.lately('people', 0)) this.faultLifeMinutes += 1;
    const isCoarse = room.sensors.temperatureStepK > 0.1 && fault.name === 'stuckThermometer';
    const isKnownFine = !isCoarse && fault.fromMinute >= KNOWN_FROM_MINUTE;
    const isDue =
      fault.noticeMinutes === DAY_OF_USE
        ? minute - this.faultUseFromMinute >= DAY_OF_USE && this.faultUseMinutes > 90
        : sinceMinutes >= fault.noticeMinutes * (isCoarse ? 1.9 : 1) &&
          (fault.noticeMinutes !== DAY_OF_LIFE || isKnownFine || this.faultLifeMinutes >= 5 * 60);
    const isNamed = fault.alarms.some((code) => alarms.includes(code));
    if (isDue) this.insist(isNamed, 'a fault is noticed in time', `alarms are [${alarms}]`);
    if (isDue || isNamed || sinceMinutes >= fault.upsetMinutes?.(room)) this.noticedAtMinute ??= minute;
    // A sensor that is only suspect raises no alarm, so until one is due the bounds that it upsets need none.
    if (!isDue && !isNamed) for (const name of fault.upsets ?? []) this.brokenMinutes[name] = 0;
    return minute - this.noticedAtMinute >= RECOVERY_MINUTES;
  }

  /** A bound that can be kept must be. One that cannot must raise an alarm. */
  private judgeBound(name, rule, isBroken, isExcused, alarms, { co2Ppm, temperatureC, opening }) {
    this.brokenMinutes[name] = isBroken ? this.brokenMinutes[name] + 1 : 0;
    this.unexcusedMinutes[name] = isBroken && !isExcused ? this.unexcusedMinutes[name] + 1 : 0;
    if (!isBroken) return;
    const detail = `${co2Ppm.toFixed(0)} ppm, ${temperatureC.toFixed(1)} °C, ${opening.toFixed(2)} open, alarms [${alarms}]`;
    this.insist(this.unexcusedMinutes[name] <= GRACE_MINUTES[name], rule, detail);
    // A contact cannot tell of a jammed window while that is meant to be open.
    const isNamed = [...ALARMS[name], ...BLIND_ALARMS].some((code) =>
      this.lately(code, name === 'empty' ? 12 * 60 : 1),
    );
    const isLate = this.brokenMinutes[name] > Math.max(ALARM_MINUTES, GRACE_MINUTES[name]);
    this.insist(isNamed || !isLate, 'a broken bound raises an alarm', `${rule}: ${detail}`);
  }

  /** Heat through an open window is excused against frost, and near hours of use if an alarm names the cause. */
  private judgeWaste({ minute, people, opening, heat, temperatureC }, fault, isNoticed: boolean) {
    if (people > 0 || !isNoticed) this.brokenMinutes.waste = 0;
    else if (opening > 0 && heat > 0 && temperatureC > FROST_GUARD_C && fault.heat !== 1) {
      const isNearUse = [0, 6 * 60 + 5].some((ahead) => this.room.isInUse(minute + ahead));
      const isNamed = ['window-open', 'heat-escaping', 'co2-missing'].some((code) =>
        this.lately(code, 12 * 60),
      );
      if (!isNearUse || !isNamed) this.brokenMinutes.waste += 1;
    }
    const rule = 'an empty room is not heated through an open window';
    this.insist(this.brokenMinutes.waste <= GRACE_MINUTES.waste, rule, `${opening.toFixed(2)} open`);
  }

  private insist(isSo: boolean, rule: string, detail: string) {
    if (!isSo)
      this.violations.push({ rule, detail: `${this.room.summary}: ${detail}, at minute ${this.minute}` });
  }
}
