import { messageOf } from '../../common/errors.ts';
import { HOUR_MS, MINUTE_MS, SECOND_MS, type Timer, waitAtMost } from '../../time/clock.ts';
import { type HubParts, publishState } from '../hub.ts';
import { announcedTopics, announcementOn, type Device, payloadsFor, remember } from './announcements.ts';

/** After an outage we may reach the broker before Home Assistant does, so removals are repeated for this long. */
const REMOVALS_KEPT_MS = 10 * MINUTE_MS;
/** Some brokers hang up on a forbidden topic, and readings and commands need the link more. */
const MAX_HANG_UPS = 3;
const REST_MS = HOUR_MS;

/** Brings the retained configs into line with the devices, one message at a time so that answers are not held up. */
export class Announcer {
  /** The key is a device's config topic. */
  devices = new Map<string, Device>();
  private readonly waiting = new Set<string>();
  private readonly confirmed = new Set<string>();
  private forgetting: Timer | undefined;
  private isPaused = true;
  private isSending = false;
  private hangUps = 0;
  private restUntilMs = 0;

  constructor(private readonly parts: HubParts) {}

  /** Removals go first, since a device that moves to another prefix keeps its ids. */
  announceAll(): void {
    this.isPaused = false;
    const gone = announcedTopics(this.parts.gateway.store).filter((topic) => !this.devices.has(topic));
    this.announce([...gone, ...this.devices.keys()]);
  }

  /** It also takes up what had to wait. */
  announce(topics: string[]): void {
    if (this.isPaused) return;
    for (const topic of topics) this.waiting.add(topic);
    const isResting = this.parts.clock.monotonicMs() < this.restUntilMs;
    if (this.waiting.size > 0 && !this.isSending && !isResting) void this.sendWaiting();
  }

  /** A pause lasts until the next `announceAll`. */
  pause(): void {
    this.isPaused = true;
    this.waiting.clear();
    this.forgetting?.cancel();
  }

  private async sendWaiting(): Promise<void> {
    const { clock } = this.parts;
    this.isSending = true;
    this.forgetting?.cancel();
    while (this.waiting.size > 0) {
      const topics = [...this.waiting];
      this.waiting.clear();
      await this.send(topics);
    }
    this.isSending = false;
    if (!this.isPaused) this.forgetting = clock.after(REMOVALS_KEPT_MS, () => this.forgetRemovals());
  }

  private async send(topics: string[]): Promise<void> {
    const { gateway, broker, clock, log } = this.parts;
    const { store } = gateway;
    const batch = topics.map((topic) => {
      const device = this.devices.get(topic);
      const before = announcementOn(store, topic).get();
      this.confirmed.delete(topic);
      return { topic, device, before, isNews: device && remember(store, topic, device, before) };
    });
    // Or a crash could leave a device there that we know nothing of.
    if (batch.some(({ isNews }) => isNews)) await waitAtMost(clock, SECOND_MS, store.commit());

    let refusal: string | undefined;
    for (const { topic, device, before, isNews } of batch) {
      try {
        for (const payload of payloadsFor(device?.config(), before)) {
          if (this.isPaused) return;
          await broker.deliver({ topic, payload, retain: true });
        }
        this.confirmed.add(topic);
      } catch (error) {
        if (!broker.isConnected) return this.noteHangUp(topic);
        refusal ??= `${topic}: ${messageOf(error)}`;
        if (isNews && !before) announcementOn(store, topic).delete();
      }
    }
    this.hangUps = 0;
    if (refusal)
      log.warn(`The broker refused Home Assistant discovery on ${refusal}. Check its access list.`);
    for (const { device } of batch) if (device) publishState(this.parts, device.room);
  }

  private noteHangUp(topic: string): void {
    const { clock, log } = this.parts;
    this.hangUps += 1;
    if (this.hangUps < MAX_HANG_UPS) return;
    this.restUntilMs = clock.monotonicMs() + REST_MS;
    log.warn(
      `The broker hangs up on ${topic}, so Home Assistant discovery waits an hour. Check its access list.`,
    );
  }

  private forgetRemovals(): void {
    const { store } = this.parts.gateway;
    for (const topic of this.confirmed) {
      const device = this.devices.get(topic);
      if (device) remember(store, topic, device);
      else announcementOn(store, topic).delete();
    }
    this.confirmed.clear();
  }
}
