import * as v from 'valibot';
import { checkedName } from '../../alarms/board.ts';
import { InputError } from '../../common/errors.ts';
import { editOptions } from '../../config/editor/edit-options.ts';
import { MAX_UPLOAD_BYTES } from '../../config/editor/uploads.ts';
import type { Access } from '../access.ts';
import { readJson, type WebContext } from '../http.ts';
import { readPasswordHash } from './password.ts';
import { EditSessions } from './sessions.ts';
import { type EditingHost, SiteEditor } from './site-editor.ts';

/** This has room for the names of the largest site. */
const MAX_EDIT_BYTES = 512 * 1024;
/** Base64 takes four characters for three bytes, and the rest is for the JSON around them. */
const MAX_UPLOAD_BODY_BYTES = Math.round(1.4 * MAX_UPLOAD_BYTES);

const signInRequest = v.strictObject({ by: v.string(), password: v.string() });
const uploadRequest = v.strictObject({ base64: v.string() });
const saveRequest = v.strictObject({ version: v.string(), edit: editOptions });
const previewRequest = v.strictObject({
  version: v.string(),
  edit: v.optional(editOptions),
  from: v.optional(v.pipe(v.string(), v.isoDate())),
});

export type EditingHandlers = Record<
  'status' | 'signIn' | 'signOut' | 'settings' | 'upload' | 'preview' | 'save',
  (c: WebContext) => Promise<object>
>;

export function editingHandlers(host: EditingHost, access: Access): EditingHandlers {
  const sessions = new EditSessions(host.dataFolder, access, host.clock);
  const editor = new SiteEditor(host);
  return {
    status: async () => ({ isOn: (await readPasswordHash(host.dataFolder)) !== undefined }),
    async signIn(c) {
      const { by, password } = await read(c, signInRequest);
      return { token: await sessions.open(c.env.incoming, checkedName(by, 'Your name'), password) };
    },
    async signOut(c) {
      sessions.end(c.env.incoming);
      return { ok: true };
    },
    async settings(c) {
      await sessions.editorOf(c.env.incoming);
      return editor.read();
    },
    async upload(c) {
      await sessions.editorOf(c.env.incoming);
      const { base64 } = await read(c, uploadRequest, MAX_UPLOAD_BODY_BYTES);
      return { upload: await editor.upload(Buffer.from(base64, 'base64')) };
    },
    async preview(c) {
      await sessions.editorOf(c.env.incoming);
      return editor.preview(await read(c, previewRequest, MAX_EDIT_BYTES));
    },
    async save(c) {
      // The address is gone once the sender hangs up, so it is read first.
      const address = c.env.incoming.socket.remoteAddress;
      const by = await sessions.editorOf(c.env.incoming);
      return editor.save(await read(c, saveRequest, MAX_EDIT_BYTES), { by, address });
    },
  };
}

/** A refusal names the key and never its value, which may be a secret. */
async function read<Schema extends v.GenericSchema>(
  c: WebContext,
  schema: Schema,
  maxBytes?: number,
): Promise<v.InferOutput<Schema>> {
  const result = v.safeParse(schema, await readJson(c, maxBytes), {
    abortEarly: true,
    message: ({ expected, type }) =>
      expected === 'never' || type === 'variant'
        ? 'cannot be changed from the page'
        : 'is missing, or has the wrong form',
  });
  if (result.success) return result.output;
  const [issue] = result.issues;
  throw new InputError(`${v.getDotPath(issue)?.slice(0, 200) ?? 'The request'} ${issue.message}.`);
}
