import { withinSize } from '../codec.ts';
import { reasonOf, type ToolOrder } from '../envelope.ts';
import { localRunner, type Runner } from '../runner.ts';
import { loadTool } from './load-tool.ts';
import type { Crash, HookCall, HookReply } from './process-runner.ts';

/** The gateway kills this process when time is up, so nothing here need give way. */
const NEVER = new AbortController().signal;

async function start(order: ToolOrder & { tool: { code: string } }): Promise<Runner> {
  return localRunner(await loadTool(order.tool.code), order);
}

async function perform(starting: Promise<Runner>, { id, hook, inputs }: HookCall): Promise<HookReply> {
  try {
    const output: unknown = await Reflect.apply((await starting)[hook], undefined, [...inputs, NEVER]);
    withinSize(Buffer.concat([...new Set([output].flat())].filter((part) => part instanceof Uint8Array)));
    return { id, output };
  } catch (error) {
    return { id, error: reasonOf(error) };
  }
}

process.once('message', (order: Parameters<typeof start>[0]) => {
  const starting = start(order);
  starting.catch(() => {});
  process.on(
    'message',
    (call: HookCall) => void perform(starting, call).then((reply) => process.send?.(reply)),
  );
});
process.on('uncaughtException', (error) => process.send?.({ crash: reasonOf(error) } satisfies Crash));
process.on('disconnect', () => process.exit());
