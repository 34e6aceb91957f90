export interface Message {
  topic: string;
  payload: string | Buffer;
  retain: boolean;
}
