import { Socket } from 'node:net';
import { dirname } from 'node:path';
import { heldMotorsIn } from '../actuators/single-relay-window.ts';
import { InputError, messageOf } from '../common/errors.ts';
import { type Log, safetyLog } from '../common/log.ts';
import type { WrittenSite } from '../config/read-site.ts';
import type { Site } from '../config/site.ts';
import { type Alarm, alarm } from '../language/codes.ts';
import { type Endpoint, resolveEndpoint } from '../mqtt/endpoint.ts';
import type { Holders } from '../room/service-locks.ts';
import type { LastGoodSite } from '../safe-state/last-good-site.ts';
import { isWithin, type PinMap } from '../safe-state/pin-map.ts';
import { pinMapOf, singleRelayMotorsOf } from '../safe-state/site-pins.ts';
import { type Link, openLink } from './link.ts';
import { type LoadedSite, loadSite } from './load-site.ts';

/** An alarm is stored with every cycle, so it quotes only the start of a long error. */
const MAX_CAUSE_LINES = 2;
const MAX_CAUSE_CHARACTERS = 300;

/** What a service starts on. */
export interface StartingSite extends LoadedSite {
  link: Link;
  /** The site file's text, if that is what runs. */
  text?: string;
  /** It says why the last good copy runs instead. */
  warning?: Alarm;
  /** The broker's credentials or port could not be had, and a reload does not try them again. */
  needsRestart?: boolean;
}

interface Fallback {
  siteFile: string;
  lastGood: LastGoodSite;
  /** The outputs that `safe-state` would switch. */
  pinMap: PinMap;
  log: Log;
}

/** Rejects if the site, or any file or port that it names, cannot be used. */
export async function loadWrittenSite(
  { site, text }: WrittenSite,
  siteFile: string,
  log: Log,
): Promise<StartingSite> {
  return { ...(await loadSite(site, siteFile)), link: await linkOf(site, siteFile, log), text };
}

/** Like a reload, a start refuses a site that would drop a held window, as long as the copy can go on holding it. */
export function refuseToDropHeldWindows(site: Site, notes: Holders, lastGood: LastGoodSite): void {
  const dropped = heldMotorsIn(notes).filter((motor) => !singleRelayMotorsOf(site).includes(motor));
  const copy = dropped.length > 0 ? lastGood.standIn() : undefined;
  const motor = copy && singleRelayMotorsOf(copy.site).find((held) => dropped.includes(held));
  if (motor)
    throw new InputError(
      `It would shut the single-relay window on ${motor}, under a service lock or the fire input. First shut that with "casement jog".`,
    );
}

/** Stands in for a site file that failed with `error`, which it rejects with if it cannot. */
export async function loadLastGoodSite(error: unknown, fallback: Fallback): Promise<StartingSite> {
  const { siteFile, lastGood, pinMap, log } = fallback;
  const copy = lastGood.standIn();
  if (!copy) throw error;
  // The wiring may have changed since, in a rollout's trial or just before a crash.
  if (!isWithin(pinMapOf(copy.site), pinMap))
    throw new InputError(
      `${messageOf(error)}\nThe last good copy is not used, since its outputs are not those that last ran.`,
    );
  safetyLog(log).warn(`Starting on the last good copy of the site file. ${messageOf(error)}`);
  const site = (await import('./asked-locks.ts')).withLocksAskedIn(siteFile, copy);

  // The files that the copy names may be what is broken, and rooms are controlled without them.
  const leaveOut = (cause: unknown): void => log.warn(`A part of the site is left out. ${messageOf(cause)}`);
  const loaded = await loadSite(site, siteFile, leaveOut);
  let needsRestart = false;
  const link = await linkOf(site, siteFile, log).catch((cause: unknown) => {
    needsRestart = true;
    return openLink(site, unreachable(cause), log);
  });
  const warning = alarm('site-file-broken', causeOf(error), needsRestart ? 'restart' : 'reload');
  return { ...loaded, link, warning, needsRestart };
}

async function linkOf(site: Site, siteFile: string, log: Log): Promise<Link> {
  const { url } = site.mqtt;
  const remote =
    url === undefined
      ? undefined
      : await resolveEndpoint({ ...site.mqtt, url }, dirname(siteFile), process.env);
  return openLink(site, remote, log);
}

/** It fails like a broker that is down, so history waits for it. */
function unreachable(cause: unknown): Endpoint {
  const failure = new Error(messageOf(cause).replace(/\.$/, ''));
  return { label: 'the address in the site file', openSocket: () => new Socket().destroy(failure) };
}

function causeOf(error: unknown): string {
  const lines = messageOf(error).split('\n', MAX_CAUSE_LINES);
  return lines
    .map((line) => line.trim())
    .join(' ')
    .slice(0, MAX_CAUSE_CHARACTERS);
}
