import { HAZARDS, type Hazard, type Sample } from '../sample.ts';
import type { SiteContext } from '../sensor-kind.ts';
import { mayGive } from '../sources.ts';
import { cellFor } from './memory.ts';
import type { MqttSensorOptions } from './options.ts';

/** Messages that differ only further on are taken for the same, which keeps a hazard on. */
const MAX_KEPT_CHARACTERS = 1000;

interface Watched {
  hazard: Hazard;
  cell: ReturnType<typeof cellFor<string>>;
  /** While the hazard is on, the message that the broker was keeping. It is empty if there was none. */
  keptWhileOn: string | undefined;
  lastKept: string;
  /** Says how its state is known since the link last came up. */
  known: 'live' | 'retained' | undefined;
}

/**
 * Decides what a retained message may do to a hazard, since MQTT does not tell its age. "On" is obeyed. "All
 * clear" ends a hazard only if the broker was not yet keeping that message while the hazard was on.
 */
export class RetainedHazards {
  private readonly watched: Watched[];

  constructor(
    options: MqttSensorOptions,
    private readonly context: Pick<SiteContext, 'broker' | 'store'>,
  ) {
    this.watched = HAZARDS.filter((hazard) => mayGive(options, hazard)).map((hazard) => {
      const cell = cellFor<string>('retained', hazard, options, context);
      return { hazard, cell, keptWhileOn: cell?.get(), lastKept: '', known: undefined };
    });
  }

  /** Takes the sample from a live message. */
  receive(sample: Sample, topic: string): void {
    for (const watched of this.watched) {
      const value = sample[watched.hazard];
      if (value === undefined) continue;
      watched.known = 'live';
      if (value === 0) this.note(watched, undefined);
      if (value === 0 || watched.keptWhileOn !== undefined) continue;
      // Subscribing again makes the broker replay what it keeps now. One sensor asks for all on its topic.
      if (watched.cell?.get() === undefined) this.context.broker.listen(topic, 'status', () => {})();
      this.note(watched, watched.lastKept);
    }
  }

  /**
   * Takes outdated hazards out of an old `sample`, and returns those that must be obeyed, if any.
   * `payload` is absent for a message from a bridge's cache, which never ends a hazard.
   */
  recall(sample: Sample, payload: string | undefined): Sample | undefined {
    const kept = payload?.slice(0, MAX_KEPT_CHARACTERS);
    let news: Sample | undefined;
    for (const watched of this.watched) {
      const { hazard, known, keptWhileOn } = watched;
      const value = sample[hazard];
      if (value === undefined) continue;
      watched.lastKept = kept ?? watched.lastKept;
      const isOn = keptWhileOn !== undefined;
      if (known === 'live' || (value === 0 && isOn && (kept === undefined || kept === keptWhileOn))) {
        if (isOn && kept !== undefined) this.note(watched, kept);
        sample[hazard] = undefined;
      } else if (value > 0 ? !(known && isOn) : isOn) {
        watched.known = 'retained';
        this.note(watched, value > 0 ? watched.lastKept : undefined);
        news = { ...news, [hazard]: value };
      }
    }
    return news;
  }

  /** After an outage, a retained message may be newer than any that was heard. */
  noteOutage(): void {
    for (const watched of this.watched) watched.known = undefined;
  }

  private note(watched: Watched, keptWhileOn: string | undefined): void {
    if (keptWhileOn === watched.keptWhileOn) return;
    watched.keptWhileOn = keptWhileOn;
    if (keptWhileOn === undefined) watched.cell?.delete();
    else watched.cell?.set(keptWhileOn);
    // A failure shows as the store's fault, and the change is kept for its next commit.
    void watched.cell?.commit();
  }
}
