/**
 * Stands in for the `bl` package, with the few methods that the MQTT parser calls. That package makes a new buffer
 * for every byte that is read or consumed, which is half the cost of parsing a packet.
 */
class ByteQueue {
  length = 0;
  private bytes: Buffer = Buffer.alloc(0);
  private start = 0;
  /** Chunks are joined only when they are read, so a long packet is copied once. */
  private unjoined: Buffer[] = [];

  append(chunk: Buffer): void {
    if (this.length === 0) {
      this.bytes = chunk;
      this.start = 0;
    } else this.unjoined.push(chunk);
    this.length += chunk.length;
  }

  consume(count: number): void {
    const consumed = Math.min(count, this.length);
    this.join();
    this.start += consumed;
    this.length -= consumed;
  }

  readUInt8(offset: number): number {
    return this.join().readUInt8(this.start + offset);
  }

  readUInt16BE(offset: number): number {
    return this.join().readUInt16BE(this.start + offset);
  }

  readUInt32BE(offset: number): number {
    return this.join().readUInt32BE(this.start + offset);
  }

  slice(from: number, to: number): Buffer {
    return this.join().subarray(this.start + from, this.start + to);
  }

  toString(encoding: BufferEncoding, from: number, to: number): string {
    return this.join().toString(encoding, this.start + from, this.start + to);
  }

  private join(): Buffer {
    if (this.unjoined.length > 0) {
      this.bytes = Buffer.concat([this.bytes.subarray(this.start), ...this.unjoined]);
      this.start = 0;
      this.unjoined = [];
    }
    return this.bytes;
  }
}

module.exports = (): ByteQueue => new ByteQueue();
