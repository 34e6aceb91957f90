import { workerData } from 'node:worker_threads';
import { withSqlite } from '../common/lean-wasm.ts';
import { serve } from '../store/sqlite/serve.ts';
import { summariseRooms } from './roll-up.ts';

const { DatabaseFile } = await withSqlite(() => import('../store/sqlite/database-file.ts'));

// The service's storage thread: the store's own, which knows nothing of rooms, told how to sum them up.
serve(new DatabaseFile(workerData as string, summariseRooms));
