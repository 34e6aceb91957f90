export interface Bug {
  name: string;
  /** Under `src/`. */
  file: string;
  good: string;
  bad: string;
  breaks: string;
}

export const BUGS: Bug[] = [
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
    file: 'room/windows.ts',
    good: 'if (opening === undefined) drive.release();',
    bad: 'if (opening === undefined) continue;',
    breaks: 'authority',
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
    good: 'unanswered < mostUnanswered',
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
];
