import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { codeOf, InputError, messageOf } from '../common/errors.ts';
import { LIMITS } from './limits.ts';

/** Each read from a file has a cost of its own, so they are large. The first also serves as the file's head. */
export const READ_BYTES = 262_144;

interface FileHead {
  head: Buffer;
  lineCount: number;
}

/** Gives the start of a file and counts its lines, once the whole is known to be within the limits on size. */
export async function readHead(path: string): Promise<FileHead> {
  try {
    const file = await stat(path);
    if (file.isDirectory()) throw new InputError('This is a directory. Name a CSV file in it.');
    if (!file.isFile()) throw new InputError('This is a pipe or a device. Save the recording to a file.');
    if (file.size > LIMITS.fileBytes) throw tooLarge(`${LIMITS.fileBytes / 1e6} MB`);
    return await scan(path);
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(
      codeOf(error) === 'ENOENT' ? 'There is no such file.' : `The file cannot be read: ${messageOf(error)}`,
    );
  }
}

/** Counting line ends is far quicker than parsing, so a file that is too long is refused at once. */
async function scan(path: string): Promise<FileHead> {
  let head: Buffer | undefined;
  let feeds = 0;
  let returns = 0;
  for await (const chunk of createReadStream(path, { highWaterMark: READ_BYTES })) {
    head ??= chunk;
    feeds += occurrences(chunk, 0x0a);
    returns += occurrences(chunk, 0x0d);
    if (Math.max(feeds, returns) > LIMITS.lines) throw tooLarge(`${LIMITS.lines / 1e6} million lines`);
  }
  return { head: head ?? Buffer.alloc(0), lineCount: Math.max(1, feeds, returns) };
}

function occurrences(chunk: Buffer, byte: number): number {
  let count = 0;
  for (let at = chunk.indexOf(byte); at >= 0; at = chunk.indexOf(byte, at + 1)) count++;
  return count;
}

function tooLarge(limit: string): InputError {
  return new InputError(`The file is over the limit of ${limit}. Export a shorter period.`);
}
