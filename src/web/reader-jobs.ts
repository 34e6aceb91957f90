import type { HistoryPages } from '../history/read-history.ts';
import { type RankingRequest, rankRooms } from '../reports/ranking.ts';
import { type ChartRequest, drawChart } from './chart.ts';
import type { FileRequest } from './evidence/files.ts';
import { type HeldPlans, withOccurrences } from './held-plans.ts';

/** Lists what a reader thread can do. JSON crosses to control's thread as text, which costs that thread least. */
export const JOBS = {
  chart: async (history: HistoryPages, request: ChartRequest) =>
    JSON.stringify(await drawChart(history, request)),
  async ranking(history: HistoryPages, request: RankingRequest & HeldPlans) {
    return JSON.stringify(await rankRooms(history, { ...request, plans: await withOccurrences(request) }));
  },
  file: async (history: HistoryPages, request: FileRequest) =>
    (await import('./evidence/files.ts')).writeFile(history, request),
};

export type Jobs = typeof JOBS;
