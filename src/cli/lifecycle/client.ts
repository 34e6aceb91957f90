import type { Action, RequestTo } from '../../automation/requests.ts';
import type { LifeCycleAnswers } from '../../automation/service.ts';
import type { ShowAnswer } from '../../automation/show.ts';
import { InputError, messageOf } from '../../common/errors.ts';
import { listTokens } from '../../lifecycle/analysis.ts';
import { describeFiring } from '../../lifecycle/firing.ts';
import type { LifeCycleEvent } from '../../lifecycle/journal.ts';
import type { Arcs } from '../../lifecycle/net.ts';
import { callService } from '../../rpc/client.ts';
import { MINUTE_MS, SECOND_MS, sleep } from '../../time/clock.ts';
import { realClock } from '../../time/real-clock.ts';
import { printJson } from '../terminal.ts';

/** A change waits for the item's last handler, whose timeout may be five minutes. */
const WAIT_TIMEOUT_MS = 6 * MINUTE_MS;
const RETRY_MS = SECOND_MS / 2;

interface Options {
  data: string;
  as?: string;
  json?: boolean;
}

function call<Asked extends Action>(
  action: Asked,
  request: RequestTo<Asked>,
  { data, as = 'cli' }: Options,
): Promise<LifeCycleAnswers[Asked]> {
  return callService(data, { kind: 'lifecycle', action, name: as, request }, { waitMs: WAIT_TIMEOUT_MS });
}

export async function publish(
  what: RequestTo<'publish'>,
  options: Options & Partial<typeof what>,
): Promise<void> {
  const { id, tags, replica, newItem } = options;
  const { firing } = await call('publish', { ...what, id, tags, replica, newItem }, options);
  if (options.json) printJson({ firing });
  else console.log(firing ? describeFiring(firing) : `${id} was published before, and is not run again.`);
}

export async function discard(item: RequestTo<'discard'>, options: Options): Promise<void> {
  await call('discard', item, options);
}

export async function show(what: RequestTo<'show'>, options: Options): Promise<void> {
  const shown = await call('show', what, options);
  if (options.json) printJson(shown);
  else console.log(linesOf(shown).join('\n'));
}

/** Once it has a place in the journal, it outlasts a restart of the service and misses nothing. */
export async function watch(
  what: RequestTo<'watch'>,
  options: Options & typeof what & { count?: number; jsonLines?: boolean },
): Promise<void> {
  const { transition, tags } = options;
  let { after, count = Number.POSITIVE_INFINITY } = options;
  let link: 'new' | 'up' | 'down' = 'new';
  while (count > 0) {
    try {
      const { events, next } = await call('watch', { ...what, transition, tags, after }, options);
      for (const event of events.slice(0, count)) {
        const isLocal = event.kind === 'firing' && event.publisher === options.as;
        if (options.jsonLines) printJson({ ...event, isLocal });
        else console.log(`${event.sequence} ${event.time} ${describeEvent(event)}`);
      }
      [after, count, link] = [next, count - events.length, 'up'];
    } catch (error) {
      if (link === 'new' || error instanceof InputError) throw error;
      if (link === 'up') console.error(`${messageOf(error)} Waiting for it.`);
      link = 'down';
      await sleep(realClock, RETRY_MS);
    }
  }
}

function describeEvent(event: LifeCycleEvent): string {
  if (event.kind === 'firing') return describeFiring(event);
  const { system, item, transition, handler, result, tags, error } = event;
  return `${system} ${item} ${transition}: ${handler} answers ${JSON.stringify({ result, tags, error })}`;
}

function linesOf(shown: ShowAnswer): string[] {
  if ('models' in shown) return shown.models.map(({ name, itemCount }) => `${name}: ${itemCount} item(s)`);
  if ('model' in shown) {
    const { model, items, itemCount } = shown;
    const list = (arcs: Arcs): string => (typeof arcs === 'string' ? arcs : listTokens(Object.entries(arcs)));
    return [
      `Transitions of ${model.name}:`,
      ...Object.entries(model.transitions).map(([name, { from, to, starts }]) => {
        return `  ${name}: ${list(from)} -> ${list(to)}${starts ? `, starts ${starts}` : ''}`;
      }),
      `Items: ${items.length < itemCount ? `${items.length} of ` : ''}${itemCount}`,
      ...items.map(({ item, marking }) => `  ${item}: ${list(marking)}`),
    ];
  }
  const { tokens, origin, derived } = shown;
  return [
    ...tokens.map(({ place, replica, tags }) => `${place}#${replica} ${JSON.stringify(tags)}`),
    ...(origin ? [`Started by ${origin.system} ${origin.item}`] : []),
    ...derived.map(({ system, item }) => `Has started ${system} ${item}`),
  ];
}
