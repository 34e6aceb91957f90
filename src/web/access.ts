import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { MiddlewareHandler } from 'hono';
import { refusals } from '../language/render.ts';
import type { Store } from '../store/store.ts';
import { type Clock, MINUTE_MS } from '../time/clock.ts';
import type { SessionAnswer } from './answers.ts';
import { HttpError, type WebEnv } from './http.ts';
import type { AccessLevel, WebSettings } from './settings.ts';

const GUESS_COUNTS_MS = 10 * MINUTE_MS;
const MAX_GUESSES_PER_ADDRESS = 10;
const MAX_GUESSES = 100;
/** One more ends every token of that password, which empties the list. */
const MAX_SIGNED_OUT = 1000;

/** Each right includes those before it. */
const RIGHTS: AccessLevel[] = ['view', 'control'];

/** The ids of a password's tokens that have ended, and how often that list has overflowed. */
interface SignedOut {
  generation: number;
  ids: string[];
}

/**
 * Says what a client may do. A token is a random id, and a keyed hash of that id with a password. It outlives a
 * restart, as a wall tablet needs, gives nothing away about the password, and ends when that changes.
 */
export class Access {
  private readonly key: string;
  private readonly passwords: WebSettings['passwords'];
  private guesses: { address: string | undefined; atMs: number }[] = [];

  constructor(
    { passwords }: WebSettings,
    private readonly store: Store,
    private readonly clock: Clock,
  ) {
    const savedKey = store.cell<string>('web/token-key');
    this.key = savedKey.get() ?? randomBytes(32).toString('base64url');
    if (passwords.length > 0 && savedKey.get() === undefined) savedKey.set(this.key);
    this.passwords = passwords;
  }

  /** With only a password for looking, nobody can command through the page. */
  get takesCommands(): boolean {
    return this.passwords.length === 0 || this.passwords.some(([right]) => right !== 'view');
  }

  /** A token is not held up by others' guesses, so they cannot shut out those who have signed in. */
  rightOf(request: IncomingMessage): AccessLevel {
    if (this.passwords.length === 0) return 'control';
    const bearer = bearerOf(request);
    if (!bearer) throw new HttpError(401, 'A password is needed. Send it as Authorization: Bearer PASSWORD.');
    // Node reads headers as Latin-1, and programs send UTF-8.
    return (this.sessionOf(bearer) ?? this.signIn(request, String(Buffer.from(bearer, 'latin1')))).right;
  }

  check(request: IncomingMessage, needed: AccessLevel): void {
    if (RIGHTS.indexOf(this.rightOf(request)) < RIGHTS.indexOf(needed))
      throw new HttpError(403, refusals().controlPassword());
  }

  /** Lets a request on to its route only if it has that right. */
  require(needed: AccessLevel): MiddlewareHandler<WebEnv> {
    return (c, next) => {
      this.check(c.env.incoming, needed);
      return next();
    };
  }

  signIn(request: IncomingMessage, password: string): SessionAnswer {
    const forgive = this.countGuess(request);
    const found = this.passwords.find(([, each]) => this.isSame(each, password));
    if (!found) throw new HttpError(401, refusals().wrongPassword());
    forgive();
    return { right: found[0], token: this.tokenOf(randomBytes(9).toString('base64url'), ...found) };
  }

  knows(password: string): boolean {
    return this.passwords.some(([, each]) => this.isSame(each, password));
  }

  /** Counts a guess before it is judged, which may take a while. Returns what to call if it proves right. */
  countGuess({ socket: { remoteAddress: address } }: IncomingMessage): () => void {
    const atMs = this.clock.monotonicMs();
    this.guesses = this.guesses.filter((guess) => atMs - guess.atMs < GUESS_COUNTS_MS);
    const ownGuesses = this.guesses.filter((guess) => guess.address === address);
    if (ownGuesses.length >= MAX_GUESSES_PER_ADDRESS || this.guesses.length >= MAX_GUESSES)
      throw new HttpError(429, refusals().tooManyGuesses());
    const guess = { address, atMs };
    this.guesses.push(guess);
    return () => {
      this.guesses = this.guesses.filter((other) => other !== guess);
    };
  }

  /** Ends the request's own token, and no other browser's. */
  async signOut(request: IncomingMessage): Promise<void> {
    const session = this.sessionOf(bearerOf(request) ?? '');
    if (!session) return;
    const { generation, ids } = this.signedOut(session.right);
    this.store
      .cell<SignedOut>(`web/signed-out/${session.right}`)
      .set(
        ids.length < MAX_SIGNED_OUT
          ? { generation, ids: [...ids, session.id] }
          : { generation: generation + 1, ids: [] },
      );
    await this.store.commit();
  }

  private signedOut(right: AccessLevel): SignedOut {
    return this.store.cell<SignedOut>(`web/signed-out/${right}`).get() ?? { generation: 0, ids: [] };
  }

  private sessionOf(token: string): { right: AccessLevel; id: string } | undefined {
    const id = token.slice(0, token.indexOf('.') + 1).slice(0, -1);
    const [right] = this.passwords.find((each) => this.isSame(this.tokenOf(id, ...each), token)) ?? [];
    return right && !this.signedOut(right).ids.includes(id) ? { right, id } : undefined;
  }

  private tokenOf(id: string, right: AccessLevel, password: string): string {
    const { generation } = this.signedOut(right);
    // Wall tablets still hold tokens that have no id.
    if (id === '' && generation === 0) return this.hash(password);
    return `${id}.${this.hash(JSON.stringify([id, generation, password]))}`;
  }

  private hash(text: string): string {
    return createHmac('sha256', this.key).update(text).digest('base64url');
  }

  /** Compares hashes, which are of one length. */
  private isSame(one: string, other: string): boolean {
    return timingSafeEqual(Buffer.from(this.hash(one)), Buffer.from(this.hash(other)));
  }
}

export function bearerOf({ headers }: IncomingMessage): string | undefined {
  return /^Bearer (.+)$/i.exec(headers.authorization ?? '')?.[1];
}
