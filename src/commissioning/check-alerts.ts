import { dirname } from 'node:path';
import { openTransport } from '../alerts/channel.ts';
import { pageUrlOf } from '../alerts/message.ts';
import { attempt } from '../alerts/transport.ts';
import { messageOf } from '../common/errors.ts';
import { isLoopback } from '../common/loopback.ts';
import type { ChannelOptions } from '../config/alert-options.ts';
import { ALERT_TROUBLES } from '../language/english-alarms.ts';
import type { SiteExamination } from './examination.ts';
import { type Finding, failure, ok, warning } from './finding.ts';

const SUBJECT = 'alerts';

/** It sends nothing, not even a heartbeat, which would hide a dead service. */
export async function checkAlerts(examination: SiteExamination): Promise<Finding[]> {
  const { site, service } = examination;
  const channels = Object.entries(site.alerts ?? {});
  const findings = await Promise.all(
    channels.map(([name, options]) => checkChannel(name, options, examination)),
  );
  const page = pageUrlOf(site);
  const lacksLink = channels.some(
    ([, each]) => (each.driver === 'ntfy' || each.driver === 'email') && !each.pageUrl,
  );
  if (lacksLink && page && isLoopback(new URL(page).hostname)) {
    const fix = 'Set "host" or "publicName" in "web", or give the channel a "pageUrl".';
    findings.push(warning(SUBJECT, 'Their links open only on the gateway itself.', fix));
  }
  // A server can answer here, and still refuse what the service sends.
  const [room] = service.is === 'running' ? Object.values(service.status.rooms) : [];
  for (const { code, message } of room?.alarms ?? [])
    if (code === 'alerts-failing')
      findings.push(failure(SUBJECT, message, 'Then run "casement alarms test".'));
  return findings;
}

async function checkChannel(
  name: string,
  options: ChannelOptions,
  examination: SiteExamination,
): Promise<Finding> {
  const { machine, configPath, clock } = examination;
  try {
    const { probe } = await openTransport(name, options, machine.pathOf(dirname(configPath)));
    const failed = await attempt(clock, probe);
    if (!failed) return ok(SUBJECT, `The server of ${name} answers. "casement alarms test" sends a message.`);
    const [cause, advice] = ALERT_TROUBLES[failed.trouble];
    return failure(SUBJECT, `Channel ${name} does not work. ${cause} (${failed.detail}).`, advice);
  } catch (error) {
    return failure(SUBJECT, messageOf(error), 'Correct "alerts" in the site file.');
  }
}
