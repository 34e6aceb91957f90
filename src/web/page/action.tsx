import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { answerListeners, type Failure } from './client.ts';
import { t } from './translate.ts';

const AFTER_OUTAGE = t('afterOutage');

export interface Action {
  /** This names the press that waits for its answer, if one does. */
  waitingFor: string | undefined;
  fault: string;
  /** `work` rejects with a `Failure`. A press that waits holds up no other, since Shut must not wait for Open. */
  run(name: string, work: () => Promise<unknown>): void;
}

/** Follows what a press asks of the gateway. */
export function useAction(): Action {
  const [waitingFor, setWaitingFor] = useState<string>();
  const [fault, setFault] = useState<Pick<Failure, 'message' | 'status'>>();
  const presses = useRef(0);
  useEffect(() => {
    if (!fault || fault.status !== undefined || fault.message === AFTER_OUTAGE) return undefined;
    const hear = (): void => setFault({ message: AFTER_OUTAGE, status: undefined });
    answerListeners.add(hear);
    return () => answerListeners.delete(hear);
  }, [fault]);
  const run: Action['run'] = (name, work) => {
    if (name === waitingFor) return;
    presses.current += 1;
    const press = presses.current;
    setFault(undefined);
    setWaitingFor(name);
    void work()
      .catch(setFault)
      .finally(() => press === presses.current && setWaitingFor(undefined));
  };
  return { waitingFor, fault: fault?.message ?? '', run };
}

/** Says that a press is on its way, or why it failed. */
export function Outcome({ action: { waitingFor, fault } }: { action: Action }): VNode {
  return (
    <>
      <p class="unseen" role="status">
        {waitingFor && t('waiting')}
      </p>
      <p class="fault" role="alert">
        {fault}
      </p>
    </>
  );
}
