import { dirname } from 'node:path';
import { messageOf } from '../common/errors.ts';
import { providerOf } from '../forecast/providers.ts';
import { requestForecast } from '../forecast/request.ts';
import { FORECAST_TROUBLES } from '../language/english-alarms.ts';
import type { ForecastStatus } from '../room/held-forecast.ts';
import { isoTime } from '../time/clock.ts';
import type { SiteExamination } from './examination.ts';
import { type Finding, failure, ok, warning } from './finding.ts';

const SUBJECT = 'forecast';

/** A running service is asked in the provider's place, which spares the provider a request. */
export async function checkForecast(examination: SiteExamination): Promise<Finding | Finding[]> {
  const { site, service, machine, configPath, environment, clock } = examination;
  const { forecast } = site;
  if (!forecast) return [];
  if (service.is === 'running') return judgeStatus(service.status.forecast);
  if (forecast.provider === 'mqtt')
    return warning(
      SUBJECT,
      'Not read: only the service listens to it.',
      'Start the service, and look again.',
    );
  try {
    const provider = providerOf(forecast, site, machine.pathOf(dirname(configPath)), environment);
    const answer = await requestForecast(provider, clock);
    return 'trouble' in answer
      ? failure(SUBJECT, `${provider.name} gives none: ${answer.fault}.`, FORECAST_TROUBLES[answer.trouble])
      : ok(SUBJECT, `${provider.name} gives ${answer.hours?.length} hours.`);
  } catch (error) {
    return failure(SUBJECT, messageOf(error), 'Correct "forecast" in the site file.');
  }
}

function judgeStatus(status: ForecastStatus | undefined): Finding {
  if (status?.failure) {
    const { fault, trouble } = status.failure;
    const level = status.usedUntilWallMs === null ? failure : warning;
    return level(SUBJECT, `The service gets no new one: ${fault}.`, FORECAST_TROUBLES[trouble]);
  }
  if (!status || status.usedUntilWallMs === null)
    return warning(SUBJECT, 'The service has none.', 'Look again in a minute, or once one is due.');
  return status.isDoubted
    ? warning(SUBJECT, 'It is not used.', FORECAST_TROUBLES.doubted)
    : ok(SUBJECT, `The service has one that holds until ${isoTime(status.usedUntilWallMs)}.`);
}
