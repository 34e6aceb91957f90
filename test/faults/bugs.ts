export interface Bug {
  name: string;
  /** Under `src/`. */
  file: string;
  good: string;
  bad: string;
  breaks: string;
}

export const SERVICE_BUGS: Bug[] = [
  {
    name: 'the opposite relay is set on, not off',
    file: 'actuators/motor.ts',
    good: "'close' : 'open'].set(false)",
    bad: "'close' : 'open'].set(direction === 'open')",
    breaks: 'never both relays',
  },
  {
    name: 'a motor reverses with no pause',
    file: 'actuators/motor.ts',
    good: '+ this.parts.reversePauseSeconds * SECOND_MS',
    bad: '',
    breaks: 'motors pause between runs',
  },
  {
    name: 'an occupant outranks the intruder alarm',
    file: 'control/authority.ts',
    good: 'if (hazards.armed)',
    bad: 'if (hazards.armed && !arguments[1].overrideOpening)',
    breaks: 'authority',
  },
  {
    name: 'a motor runs on under a service lock',
    file: 'room/motors.ts',
    good: 'drive.release();',
    bad: '',
    breaks: 'authority',
  },
  {
    name: 'an occupant keeps a shade down in wind',
    file: 'room/reading-net.ts',
    good: 'decision.shade,',
    bad: 'decision.shade === 0 ? (arguments[0].conditions.overrideShade ?? 0) : decision.shade,',
    breaks: 'authority',
  },
  {
    name: 'an air unit runs on for its other room',
    file: 'plant/air-unit.ts',
    good: 'if (isHeld && !this.jog) this.stop();',
    bad: '',
    breaks: 'a held air unit stands still',
  },
  {
    name: 'an air unit starts before the fire input is heard',
    file: 'plant/air-unit.ts',
    good: '!isHeld && nowMs >= notBeforeMs',
    bad: '!isHeld',
    breaks: 'a held air unit stands still',
  },
  {
    name: 'a repeated command runs again',
    file: 'gateway/command-ledger.ts',
    good: 'if (this.has(idsKey, id)) return;',
    bad: '',
    breaks: 'commands run once',
  },
  {
    name: 'a command is acknowledged before its commit',
    file: 'gateway/command-ledger.ts',
    good: 'await this.store.commit();',
    bad: 'this.store.commitSoon();',
    breaks: 'commands run once',
  },
  {
    name: 'a reading skips a transition',
    file: 'room/reading-net.ts',
    good: "reject: { from: 'located', to: 'ready' }",
    bad: "reject: { from: 'located', to: 'filtered' }",
    breaks: 'tokens are conserved',
  },
  {
    name: 'the outbox moves on before the broker confirms',
    file: 'store/archive.ts',
    good: 'await this.sink.send(records);',
    bad: 'this.cursor.set(last.sequence); await this.sink.send(records);',
    breaks: 'history is whole',
  },
  {
    name: 'a failed commit drops its records',
    file: 'store/store.ts',
    good: '[...batch.records, ...this.waitingRecords]',
    bad: '[...this.waitingRecords]',
    breaks: 'history is whole',
  },
  {
    name: 'answers pile up behind a mute broker',
    file: 'hub/answering.ts',
    good: 'unanswered < maxUnanswered',
    bad: 'true',
    breaks: 'queues are bounded',
  },
  {
    name: 'a spoiled frame is believed',
    file: 'drivers/mhz19/protocol.ts',
    good: 'export function isIntact(',
    bad: 'export const isIntact = (frame) => frame.length === 9 && frame[0] === 0xff; function unused(',
    breaks: 'readings are true',
  },
  {
    name: 'the storage alarm never clears',
    file: 'store/store.ts',
    good: '    this.failure = undefined;',
    bad: '',
    breaks: 'everything recovers',
  },
  {
    name: 'a window command is kept under a lock',
    file: 'gateway/command-runner.ts',
    good: 'if (refusal) await',
    bad: 'if (false) await',
    breaks: 'commands run once',
  },
  {
    name: 'an override outlasts a lock',
    file: 'room/room-class.ts',
    good: 'event.isLocked || state.isLocked ?',
    bad: 'false ?',
    breaks: 'commands run once',
  },
];

export const ROOM_BUGS: Bug[] = [
  {
    name: 'rain seals every window',
    file: 'room/settings.ts',
    good: "(window.kind === 'roof' ? 0 : undefined)",
    bad: '0',
    breaks: 'people get air in rain',
  },
  {
    name: 'frost seals the room',
    file: 'control/minimum-air.ts',
    good: 'if (isDue && needs.presence.isLikely)',
    bad: 'if (false)',
    breaks: 'people get air',
  },
  {
    name: 'a room with no CO2 is taken for empty',
    file: 'control/blind-airing.ts',
    good: '+ backlogPpmPerHour;',
    bad: '* 0;',
    breaks: 'people get air',
  },
  {
    name: 'stuck CO2 is believed',
    file: 'room/co2-check.ts',
    good: 'this.verdict ??= this.findVerdict(ppm);',
    bad: '',
    breaks: 'a fault is noticed in time',
  },
  {
    name: 'a room with no thermometer gets no heat',
    file: 'control/blind-heating.ts',
    good: 'Math.min(isTrial ? 0 : share,',
    bad: 'Math.min(0,',
    breaks: 'a room in use stays warm',
  },
  {
    name: 'a room with no thermometer gets full heat',
    file: 'control/blind-heating.ts',
    good: 'Math.min(isTrial ? 0 : share,',
    bad: 'Math.max(1,',
    breaks: 'no room is overheated',
  },
  {
    name: 'an empty room is cooled',
    file: 'control/opening-limits.ts',
    good: 'if (seemsEmpty && !needs.isDamp)',
    bad: 'if (false)',
    breaks: 'an empty room is not left open',
  },
  {
    name: 'a forgotten window raises no alarm',
    file: 'room/alarms.ts',
    good: '(isUnexpected || isForgotten)',
    bad: 'false',
    breaks: 'a broken bound raises an alarm',
  },
  {
    name: 'an empty room is kept at setback through an open window',
    file: 'control/authority.ts',
    good: 'isAiredByHand || isLeftOpen',
    bad: 'isAiredByHand',
    breaks: 'an empty room is not heated through an open window',
  },
  {
    name: 'stale air raises no alarm',
    file: 'room/alarms.ts',
    good: 'if (stale?.isLasting)',
    bad: 'if (false)',
    breaks: 'a broken bound raises an alarm',
  },
  {
    name: 'one false reading is believed',
    file: 'room/reading-check.ts',
    good: 'if (isJump && !this.isHarmless(value, reading))',
    bad: 'if (false)',
    breaks: 'a healthy room raises no alarm',
  },
];
