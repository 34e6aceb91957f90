/// <reference path="./saxen.d.ts" />
import { decode, Parser } from 'saxen';
import { type Entry, openPromise, type ZipFile } from 'yauzl';
import { InputError, messageOf } from '../common/errors.ts';
import { LIMITS } from './limits.ts';
import { printable } from './notes.ts';

/** The parser searches an unfinished tag or text afresh with each chunk, so their length is bounded. */
const MAX_TOKEN_LENGTH = 1_000_000;

/** Tags come without their namespace's prefix. Attributes come as written, entities and all. */
export interface XmlListener {
  open(tag: string, attributes: () => Record<string, string>): void;
  text?(text: string): void;
  close?(tag: string): void;
}

/** A zip of XML parts. Their stated sizes are checked at once, and a part that outgrows its own is an error. */
export class ZippedXml {
  private readonly entries = new Map<string, Entry>();

  private constructor(private readonly zip: ZipFile) {}

  static async open(path: string): Promise<ZippedXml> {
    const parts = new ZippedXml(await openPromise(path, { autoClose: false }).catch(refuse));
    await parts.list().catch((error: unknown) => {
      parts.close();
      refuse(error);
    });
    return parts;
  }

  has(part: string): boolean {
    return this.entries.has(part);
  }

  bytesOf(part: string): number {
    return this.entries.get(part)?.uncompressedSize ?? 0;
  }

  /** Pauses after each chunk, so that the caller can take what its listener has gathered. */
  async *stream(part: string, listener: XmlListener): AsyncGenerator<void> {
    const entry = this.entries.get(part);
    if (!entry) return;
    const parser = new Parser();
    let tokenLength = 0;
    let depth = 0;
    parser.on('openTag', (name, attributes) => {
      tokenLength = 0;
      if (++depth > LIMITS.xmlDepth) throw new Error(`its tags nest over ${LIMITS.xmlDepth} deep`);
      listener.open(localName(name), attributes);
    });
    parser.on('text', (text) => listener.text?.(decode(text)));
    parser.on('closeTag', (name) => {
      depth--;
      listener.close?.(localName(name));
    });
    try {
      for await (const chunk of (await this.zip.openReadStreamPromise(entry)).setEncoding('utf8')) {
        tokenLength += chunk.length;
        if (tokenLength > MAX_TOKEN_LENGTH) throw new Error('a cell or a tag never ends');
        parser.write(chunk);
        yield;
      }
      parser.end();
      yield;
    } catch (error) {
      refuse(error);
    }
  }

  async read(part: string, listener: XmlListener): Promise<void> {
    for await (const _ of this.stream(part, listener));
  }

  close(): void {
    this.zip.close();
  }

  private async list(): Promise<void> {
    if (this.zip.entryCount > LIMITS.workbookParts)
      throw new InputError(`The workbook is over the limit of ${LIMITS.workbookParts} parts.`);
    let bytes = 0;
    for await (const entry of this.zip.eachEntry()) {
      this.entries.set(entry.fileName, entry);
      bytes += entry.uncompressedSize;
    }
    if (bytes <= LIMITS.workbookBytes) return;
    throw new InputError(
      `The workbook unpacks to over the limit of ${LIMITS.workbookBytes / 1e6} MB. Save it as CSV (UTF-8).`,
    );
  }
}

function localName(name: string): string {
  return name.slice(name.indexOf(':') + 1);
}

function refuse(error: unknown): never {
  if (error instanceof InputError) throw error;
  const fault = printable(messageOf(error)).slice(0, 100);
  throw new InputError(`The workbook is damaged (${fault}). Export it again, or save it as CSV (UTF-8).`);
}
