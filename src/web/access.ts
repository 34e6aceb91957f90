import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { Store } from '../store/store.ts';
import { type Clock, MINUTE_MS } from '../time/clock.ts';
import type { SessionAnswer } from './answers.ts';
import { HttpError } from './http.ts';
import type { AccessLevel, WebSettings } from './settings.ts';

const GUESS_COUNTS_MS = 10 * MINUTE_MS;
const MAX_GUESSES_PER_ADDRESS = 10;
const MAX_GUESSES = 100;

/**
 * Says what a client may do. A token is a password's keyed hash: it outlives a restart, as a wall tablet needs,
 * gives nothing away about the password, and ends when that changes.
 */
export class Access {
  private readonly key: string;
  private readonly sessions: SessionAnswer[];
  private guesses: { address: string | undefined; atMs: number }[] = [];

  constructor(
    { passwords }: WebSettings,
    store: Store,
    private readonly clock: Clock,
  ) {
    const savedKey = store.cell<string>('web/token-key');
    this.key = savedKey.get() ?? randomBytes(32).toString('base64url');
    if (passwords.length > 0 && savedKey.get() === undefined) savedKey.set(this.key);
    this.sessions = passwords.map(([right, password]) => ({ right, token: this.tokenOf(password) }));
  }

  /** A token is not held up by others' guesses, so they cannot shut out those who have signed in. */
  rightOf(request: IncomingMessage): AccessLevel {
    if (this.sessions.length === 0) return 'control';
    const [, bearer] = /^Bearer (.+)$/i.exec(request.headers.authorization ?? '') ?? [];
    if (!bearer) throw new HttpError(401, 'A password is needed. Send it as Authorization: Bearer PASSWORD.');
    // Node reads headers as Latin-1, and programs send UTF-8.
    return (this.find(bearer) ?? this.signIn(request, String(Buffer.from(bearer, 'latin1')))).right;
  }

  signIn({ socket: { remoteAddress: address } }: IncomingMessage, password: string): SessionAnswer {
    const atMs = this.clock.monotonicMs();
    this.guesses = this.guesses.filter((guess) => atMs - guess.atMs < GUESS_COUNTS_MS);
    const ownGuesses = this.guesses.filter((guess) => guess.address === address);
    if (ownGuesses.length >= MAX_GUESSES_PER_ADDRESS || this.guesses.length >= MAX_GUESSES)
      throw new HttpError(429, 'Too many wrong passwords. Try again in ten minutes.');
    const session = this.find(this.tokenOf(password));
    if (session) return session;
    this.guesses.push({ address, atMs });
    throw new HttpError(401, 'That password is wrong.');
  }

  private tokenOf(text: string): string {
    return createHmac('sha256', this.key).update(text).digest('base64url');
  }

  /** Compares hashes, which are of one length. */
  private find(offered: string): SessionAnswer | undefined {
    const hash = Buffer.from(this.tokenOf(offered));
    return this.sessions.find(({ token }) => timingSafeEqual(Buffer.from(this.tokenOf(token)), hash));
  }
}
