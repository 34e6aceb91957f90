import { Subject, throttleTime } from 'rxjs';
import { type HomeAssistantOptions, homeAssistantSettings } from '../../config/home-assistant-options.ts';
import { SECOND_MS } from '../../time/clock.ts';
import { schedulerOn } from '../../time/scheduler.ts';
import type { HubParts } from '../hub.ts';
import { Announcer } from './announcer.ts';
import { devicesOf } from './device-config.ts';

const BIRTHS_ANSWERED_EVERY_MS = 10 * SECOND_MS;

/** Keeps Home Assistant's devices in step with the rooms, or with `false` removes them. Returns a function that stops it. */
export function startDiscovery(options: HomeAssistantOptions, parts: HubParts): () => void {
  const { gateway, broker, clock } = parts;
  const settings = homeAssistantSettings(options);
  const announcer = new Announcer(parts);
  if (options) announcer.devices = devicesOf(parts, settings);
  // It removes only what it has loaded, so a device must stay on the broker until it is back.
  let isAssistantAway = false;
  let isStopped = false;

  /** Returns the topics of the devices whose readings have come or gone. */
  const noticeReadings = (): string[] =>
    [...announcer.devices]
      .filter(([, { room, known }]) => known.notice(gateway.stateOf(room), clock.monotonicMs()))
      .map(([topic]) => topic);
  const announceAll = (): void => {
    if (isStopped || isAssistantAway || !broker.isConnected) return;
    noticeReadings();
    announcer.announceAll();
  };
  const readSite = (): void => {
    announcer.pause();
    if (options) announcer.devices = devicesOf(parts, settings);
    // By then a reload has reached the rooms, and has stopped us if it turns discovery off.
    clock.after(0, announceAll);
  };
  const births = new Subject<void>();
  const answering = births
    .pipe(throttleTime(BIRTHS_ANSWERED_EVERY_MS, schedulerOn(clock), { leading: true, trailing: true }))
    .subscribe(announceAll);

  const stops = [
    // Like a reading, it is news only when it arrives live.
    broker.listen(settings.statusTopic, 'readings', (status) => {
      isAssistantAway = status === 'offline';
      if (isAssistantAway) announcer.pause();
      else births.next();
    }),
    broker.onLink((isUp) => {
      isAssistantAway = false;
      if (isUp) announceAll();
      else announcer.pause();
    }),
    gateway.onSiteChange(readSite),
    gateway.onRound(() => announcer.announce(noticeReadings())),
  ];
  gateway.store.onLateLoad(readSite);
  announceAll();

  return () => {
    isStopped = true;
    announcer.pause();
    answering.unsubscribe();
    for (const stop of stops) stop();
  };
}
