// The global types that handlers use, as far as a schema needs them.
type Partial<T> = { [K in keyof T]?: T[K] };
type Required<T> = { [K in keyof T]-?: T[K] };
type Readonly<T> = T;
type NoInfer<T> = T;
type Pick<T, Keys> = { [K in Keys]: T[K] };
type Record<Keys, T> = { [K in Keys]: T };
type Exclude<T, Unwanted> = T extends Unwanted ? never : T;
type Extract<T, Wanted> = T extends Wanted ? T : never;
type ReadonlyArray<T> = T[];
type Array<T> = T[];
type PropertyKey = string | number;
type String = string;
type Number = number;
type Boolean = boolean;
type Object = object;
type Function = () => unknown;

interface FetchResponse {
  ok: boolean;
  status: number;
  statusText: string;
  url: string;
  headers: { get(name: string): string | null };
  text(): Promise<string>;
  arrayBuffer(): Promise<Buffer>;
}

interface ParsedUrl {
  href: string;
  origin: string;
  protocol: string;
  host: string;
  hostname: string;
  pathname: string;
  search: string;
  searchParams: { get(name: string): string | null; delete(name: string): void };
  toJSON(): string;
}

interface Hash {
  update(data: unknown): Hash;
  digest(encoding: string): string;
}

interface Cipher {
  update(data: unknown): any;
}

/** An `Error` that code has given members, such as a `status`. */
export declare class AssignedError {}
