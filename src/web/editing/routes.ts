import { type Handler, Hono } from 'hono';
import type { Access } from '../access.ts';
import { HttpError, type WebEnv } from '../http.ts';
import type { WebParts } from '../listener.ts';
import type { EditingHandlers } from './handlers.ts';

/** The code behind these routes is loaded when the first is asked for. */
export function editingRoutes({ editing: host }: WebParts, access: Access): Hono<WebEnv> {
  let loading: Promise<EditingHandlers> | undefined;
  const handle =
    (name: keyof EditingHandlers): Handler<WebEnv> =>
    async (c) => {
      if (!host) throw new HttpError(403, 'The demo has no site file to edit.');
      loading ??= import('./handlers.ts').then(({ editingHandlers }) => editingHandlers(host, access));
      return c.json(await (await loading)[name](c));
    };
  return new Hono<WebEnv>()
    .get('/api/editing', access.require('view'), handle('status'))
    .post('/api/editing/session', access.require('view'), handle('signIn'))
    .post('/api/editing/sign-out', handle('signOut'))
    .get('/api/editing/settings', handle('settings'))
    .post('/api/editing/upload', handle('upload'))
    .post('/api/editing/preview', handle('preview'))
    .post('/api/editing/save', handle('save'));
}
