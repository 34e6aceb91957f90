import { workerData } from 'node:worker_threads';
import { DatabaseFile } from './database-file.ts';
import { serve } from './serve.ts';

serve(new DatabaseFile(workerData as string));
