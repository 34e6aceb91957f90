import { workerData } from 'node:worker_threads';
import { withSqlite } from '../common/lean-wasm.ts';
import { serve } from '../store/sqlite/serve.ts';
import { CYCLE_SUMMARISER } from './summariser.ts';

// This is the service's storage thread.
void withSqlite(async () => {
  const { DatabaseFile } = await import('../store/sqlite/database-file.ts');
  const { warmUp } = await import('../store/sqlite/warm-up.ts');
  warmUp();
  serve(new DatabaseFile(workerData as string, CYCLE_SUMMARISER));
});
