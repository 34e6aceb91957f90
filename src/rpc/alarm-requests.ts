import * as v from 'valibot';
import { checkedName } from '../alarms/board.ts';
import type { AlarmHistory } from '../alarms/history.ts';
import { InputError } from '../common/errors.ts';
import { type Requests, shortText } from './requests.ts';

export interface TestResult {
  name: string;
  error: string | null;
}

export function acceptAlarmRequests(requests: Requests, alarms: AlarmHistory): void {
  requests.accept('acknowledge', { id: shortText, by: shortText }, ({ id, by }) =>
    alarms.acknowledge(id, checkedName(by, '"by"')),
  );
  acceptAlertTests(requests);
}

/** Has `test` answer requests for a test alert. With none, they are told that there is nothing to test. */
export function acceptAlertTests(
  requests: Requests,
  test?: (channel?: string) => Promise<TestResult[]>,
): void {
  requests.accept('test-alerts', { channel: v.optional(shortText) }, ({ channel }) => {
    if (!test) throw new InputError('The site file has no "alerts", so there is nothing to test.');
    return test(channel);
  });
}
