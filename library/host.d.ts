// What the host gives the library. The join point classes are in joinpoints.d.ts.

interface SourceLocation {
  file: string;
  line: number;
  column: number;
  length: number;
}

interface PlacedNote {
  location: SourceLocation | undefined;
  message: string;
}

interface Diagnostic extends PlacedNote {
  notes: PlacedNote[];
  help: string;
}

/** What an error or warning may say besides its message. */
interface Advice {
  /** The way out. */
  help?: string;
  notes?: { at?: Joinpoint; location?: SourceLocation; message: string }[];
  /** By default, the strategy's line that is running. */
  location?: SourceLocation;
}

interface MemberDescription {
  name: string;
  index: number;
  kind: "attribute" | "query" | "action";
  isList: boolean;
  /** Implemented by weft/actions/NAME.js. */
  inLibrary: boolean;
  writable: boolean;
  aliases: string[];
  parameters: { name: string; type: string; optional: boolean }[];
}

interface SelectDescription {
  name: string;
  type: string;
  index: number;
}

interface TypeDescription {
  name: string;
  className: string;
  parent: string;
  defaultAttribute: string;
  selects: SelectDescription[];
  members: MemberDescription[];
}

/** The functions of src/script. Join points, members and selects are passed by their numbers. */
declare module "weft:native" {
  const native: {
    /** The join point table, in JSON. */
    model: string;
    /** Set by the library: what "weft:classes" exports. */
    classes: Record<string, unknown>;
    root(): Program;
    run(member: number, point: number, ...values: unknown[]): any;
    set(member: number, point: number, value: unknown): void;
    select(select: number, point: number): Joinpoint[];
    typeOf(point: number): number;
    locationOf(point: number): SourceLocation | undefined;

    settings: Record<string, string | undefined>;
    outputFolder: string;
    warnsAboutEmptySelects: boolean;
    here(): SourceLocation;
    /** Gives edits this name in messages, or with "" their own again. Returns the name before. */
    nameAction(name: string): string;
    userFrames(stack: string, most: number): SourceLocation[];
    print(text: string, toStandardError: boolean): void;
    warn(diagnostic: Diagnostic): void;
    didYouMean(typed: string, known: string[]): string;
    libraryNames(): string[];
    importDotted(name: string): void;
    loadLibrary(path: string): any;
    atEnd(step: () => void): void;

    readFile(path: string): string;
    writeFile(path: string, text: string): void;
    appendFile(path: string, text: string): void;
    makeFolder(path: string): boolean;
    /** A file, or a folder with all in it. */
    remove(path: string): boolean;
    absolutePath(path: string): string;
    isFile(path: string): boolean;
    isFolder(path: string): boolean;
    listFolder(path: string, recursive: boolean): string[];
    temporaryFolder(): string;
    runProcess(request: {
      arguments: string[];
      directory: string;
      environment: Record<string, string>;
      timeoutSeconds: number;
      input?: string;
    }): { status: number; timedOut: boolean; output: string; errors: string; seconds: number };

    /** A private folder that is removed when weft ends. */
    scratchFolder(): string;
    /** Builds the program as woven so far or, given a `source`, that file's assembly. */
    compile(request: { output: string; source: string; compiler: string; flags: string[] }): void;
    /** The next point of one of the tuner's searches. A point is an index into each axis. */
    propose(request: {
      search: string;
      axes: { numbers: number[]; isOrdered: boolean }[];
      start: number[];
      allows(point: number[]): boolean;
      trials: { point: number[]; cost: number }[];
      seed: number;
    }): number[] | undefined;
  };
  export default native;
}

/** Every join point class, by its name. */
declare module "weft:classes";

declare const __weft: { locationOf(point: Joinpoint): SourceLocation | undefined };
declare const StrategyError: typeof import("./core/Errors.js").StrategyError;
declare const Refusal: typeof import("./core/Errors.js").Refusal;
declare function println(...values: unknown[]): void;
declare function laraImport(name: string): void;
