/** The package ships no types. This is the part of it that we use. */
declare module 'saxen' {
  type Decode = (text: string) => string;

  export class Parser {
    on(event: 'openTag', hear: (name: string, attributes: () => Record<string, string>) => void): void;
    on(event: 'closeTag', hear: (name: string) => void): void;
    on(event: 'text', hear: (text: string, decode: Decode) => void): void;
    write(xml: string): void;
    end(): void;
  }

  export const decode: Decode;
}
