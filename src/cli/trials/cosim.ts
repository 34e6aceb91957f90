import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { InputError } from '../../common/errors.ts';
import { readSite } from '../../config/read-site.ts';
import { Cosim } from '../../simulation/cosim.ts';

/** A line for a thousand rooms has under 100 kB. */
const MAX_LINE_MB = 4;

export async function cosim(options: { config: string }): Promise<void> {
  const session = new Cosim(readSite(options.config), console.error);
  refuseEndlessLines(process.stdin);
  let lineNumber = 0;
  for await (const line of createInterface({ input: process.stdin, crlfDelay: Number.POSITIVE_INFINITY })) {
    lineNumber += 1;
    const text = line.trim();
    if (text === '') continue;
    try {
      process.stdout.write(`${JSON.stringify(await session.step(JSON.parse(text)))}\n`);
    } catch (error) {
      if (error instanceof SyntaxError) throw new InputError(`Line ${lineNumber}: it is not JSON.`);
      throw error instanceof InputError ? new InputError(`Line ${lineNumber}: ${error.message}`) : error;
    }
  }
}

/** `readline` would hold a line of any length. It passes this error on, after the lines that came before. */
function refuseEndlessLines(input: Readable): void {
  let unendedBytes = 0;
  input.on('data', (chunk: Buffer) => {
    const end = Math.max(chunk.lastIndexOf('\n'), chunk.lastIndexOf('\r'));
    unendedBytes = end < 0 ? unendedBytes + chunk.length : chunk.length - end - 1;
    if (unendedBytes > MAX_LINE_MB * 1024 * 1024)
      input.destroy(new InputError(`A line may have ${MAX_LINE_MB} MB at most.`));
  });
}
