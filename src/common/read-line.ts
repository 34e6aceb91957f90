import type { Readable } from 'node:stream';

/** Resolves to the first line, or to `undefined` if the stream ends without one. The rest is discarded. */
export function readLine(stream: Readable, maxBytes: number): Promise<string | undefined> {
  return new Promise((resolve, reject) => {
    const parts: Buffer[] = [];
    let bytes = 0;
    const take = (chunk: Buffer): void => {
      const end = chunk.indexOf('\n');
      const part = end < 0 ? chunk : chunk.subarray(0, end);
      parts.push(part);
      bytes += part.length;
      if (bytes > maxBytes) reject(new Error(`A line may have ${maxBytes} bytes at most.`));
      else if (end >= 0) resolve(Buffer.concat(parts).toString());
      else return;
      stream.off('data', take);
    };
    stream.on('data', take);
    for (const event of ['end', 'close', 'error']) stream.on(event, () => resolve(undefined));
  });
}
