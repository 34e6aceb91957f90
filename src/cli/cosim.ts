import { createInterface } from 'node:readline';
import { InputError } from '../common/errors.ts';
import { readSite } from '../config/read-site.ts';
import { Cosim } from '../simulation/cosim.ts';

export async function cosim(options: { config: string }): Promise<void> {
  const session = new Cosim(readSite(options.config), console.error);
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
