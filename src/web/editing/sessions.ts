import { randomBytes } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { oneAtATime } from '../../common/one-at-a-time.ts';
import { refusals } from '../../language/render.ts';
import { type Clock, MINUTE_MS } from '../../time/clock.ts';
import { type Access, bearerOf } from '../access.ts';
import { HttpError } from '../http.ts';
import { matchesHash, readPasswordHash } from './password.ts';

const MAX_IDLE_MS = 30 * MINUTE_MS;
/** One more ends the oldest. */
const MAX_SESSIONS = 50;

interface Session {
  by: string;
  passwordHash: string;
  usedMs: number;
}

/** Each hash takes 16 MB while it is worked out. */
const inTurn = oneAtATime();

/** Rejects unless this is the editing password, and resolves to its hash. */
export async function checkEditPassword(
  request: IncomingMessage,
  password: string,
  dataFolder: string,
  access: Access,
): Promise<string> {
  const passwordHash = await readPasswordHash(dataFolder);
  if (passwordHash === undefined) throw new HttpError(403, refusals().editingOff());
  const forgive = access.countGuess(request);
  if (!(await inTurn(() => matchesHash(password, passwordHash))))
    throw new HttpError(401, refusals().wrongPassword());
  forgive();
  if (access.knows(password))
    throw new HttpError(
      403,
      'Editing needs a password of its own. Set another with "sudo casement edit-password".',
    );
  return passwordHash;
}

/** Knows who is editing. Unlike the page's other tokens, these soon end, since one may be left on a shared tablet. */
export class EditSessions {
  private readonly sessions = new Map<string, Session>();

  constructor(
    private readonly dataFolder: string,
    private readonly access: Access,
    private readonly clock: Clock,
  ) {}

  async open(request: IncomingMessage, by: string, password: string): Promise<string> {
    const passwordHash = await checkEditPassword(request, password, this.dataFolder, this.access);
    const token = randomBytes(24).toString('base64url');
    this.sessions.set(token, { by, passwordHash, usedMs: this.clock.monotonicMs() });
    if (this.sessions.size > MAX_SESSIONS) this.sessions.delete(this.sessions.keys().next().value as string);
    return token;
  }

  /** Returns the name that the editor gave. */
  async editorOf(request: IncomingMessage): Promise<string> {
    const session = this.sessions.get(bearerOf(request) ?? '');
    const nowMs = this.clock.monotonicMs();
    const isLive = session && nowMs - session.usedMs < MAX_IDLE_MS;
    if (!isLive || session.passwordHash !== (await readPasswordHash(this.dataFolder)))
      throw new HttpError(401, refusals().editingPassword());
    session.usedMs = nowMs;
    return session.by;
  }

  end(request: IncomingMessage): void {
    this.sessions.delete(bearerOf(request) ?? '');
  }
}
