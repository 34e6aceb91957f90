import { workerData } from 'node:worker_threads';
import { withSqlite } from '../common/lean-wasm.ts';
import { serve } from '../store/sqlite/serve.ts';
import { CYCLE_SUMMARISER } from './summariser.ts';

const { DatabaseFile } = await withSqlite(() => import('../store/sqlite/database-file.ts'));

// This is the service's storage thread.
serve(new DatabaseFile(workerData as string, CYCLE_SUMMARISER));
