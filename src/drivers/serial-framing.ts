/** Describes what follows a character's eight data bits. Without it, a port has no parity and one stop bit. */
export interface SerialFraming {
  parity: 'none' | 'even' | 'odd';
  stopBits: 1 | 2;
}
