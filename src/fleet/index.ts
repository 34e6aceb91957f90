export type { FleetClient, Outcome, RunOptions, TreeOptions } from './client.ts';
export { loadTool } from './code/load-tool.ts';
export { type BrokerAddress, withFleet } from './connect.ts';
export { type RolloutOptions, type RolloutResult, rollOut } from './rollout/coordinator.ts';
export { pinOf } from './signatures.ts';
export type { EndedRound, Missing, Place, Round, Tool, TreeNode } from './tool.ts';
export { type FleetReport, type JudgedRoom, type ReportArgs, reportTool } from './tools/report.ts';
export { type FleetStatus, type RoomStatus, statusTool } from './tools/status.ts';
