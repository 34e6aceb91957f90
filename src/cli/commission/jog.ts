import { createInterface } from 'node:readline';
import { InputError } from '../../common/errors.ts';
import { type JogRequest, type JogResult, MAX_JOG_SECONDS } from '../../room/jog.ts';
import { callService } from '../../rpc/client.ts';
import { MINUTE_MS, SECOND_MS } from '../../time/clock.ts';

interface JogOptions {
  window?: string;
  data: string;
}

/** The service ends the run if this command goes, so Ctrl-C or a lost connection stops the motor. */
async function runOutput(
  room: string,
  request: Omit<JogRequest, 'window'>,
  { window, data }: JogOptions,
  hangUp?: Promise<unknown>,
): Promise<number> {
  const waitMs = request.seconds * SECOND_MS + MINUTE_MS;
  const { ranSeconds, trouble } = await callService<JogResult>(
    data,
    { kind: 'jog', room, window, ...request },
    { waitMs, hangUp },
  );
  if (trouble !== null)
    throw new Error(`It stopped after ${ranSeconds.toFixed(1)} s: ${trouble.replace(/\.$/, '')}.`);
  return ranSeconds;
}

export async function jog(
  room: string,
  output: JogRequest['output'],
  options: JogOptions & { seconds: number },
): Promise<void> {
  const ranSeconds = await runOutput(room, { output, seconds: options.seconds }, options);
  console.log(`Ran "${output}" in ${room} for ${ranSeconds.toFixed(1)} s.`);
}

/** A motor gives no sign of its end stops, so a person watches the window. */
export async function travel(room: string, options: JogOptions): Promise<void> {
  const reader = createInterface({ input: process.stdin });
  const lines = reader[Symbol.asyncIterator]();
  const enter = async (prompt: string): Promise<void> => {
    console.log(prompt);
    if ((await lines.next()).done) throw new InputError('The input ended. Run this in a terminal.');
  };
  const time = async (output: 'open' | 'close', end: string): Promise<number> => {
    await enter(`Keep clear, and press Enter to ${output} the window.`);
    const pressed = enter(`Press Enter the moment that it is ${end}.`);
    const running = runOutput(
      room,
      { output, seconds: MAX_JOG_SECONDS },
      options,
      pressed.catch(() => {}),
    );
    const [seconds] = await Promise.all([running, pressed]);
    return Math.max(0.1, Number(seconds.toFixed(1)));
  };

  try {
    await time('close', 'shut');
    const travelSeconds = await time('open', 'fully open');
    const closeSeconds = await time('close', 'shut');
    console.log(`Put this in the window's entry in the site file, and run "casement reload":
  "travelSeconds": ${travelSeconds}, "closeSeconds": ${closeSeconds}`);
  } finally {
    reader.close();
  }
}
