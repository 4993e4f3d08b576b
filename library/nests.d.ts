// What `$loop.model` holds. A number that names a loop or a statement indexes `loops` or `statements`.

interface NestModel {
  /** Why the loop can't be modelled; nothing else is given then. */
  obstacle?: string;
  loops: ModelLoop[];
  statements: ModelStatement[];
  dependences: ModelDependence[];
}

interface ModelLoop {
  loop: Loop;
  counter: string;
  /** The loops around it, outermost first. */
  outer: number[];
  descends: boolean;
  /** The loops whose counters its lower and its upper bounds use. */
  lowFollows: number[];
  highFollows: number[];
  /** The fixed values that its bounds use, as code. */
  boundValues: string[];
  /** Points for `split`, between which no test or clamp inside it changes sides. */
  lowBorders: string[];
  highBorders: string[];
}

interface ModelStatement {
  code: string;
  loops: number[];
  /** Operators and branches, apart from divisions and from those in subscripts. */
  operations: number;
  divisions: number;
  calls: number;
  /** It holds a loop that the model leaves out. */
  holdsLoop: boolean;
  accesses: ModelAccess[];
}

interface ModelAccess {
  array: string;
  isWrite: boolean;
  /** The size of what it touches, and of the element that holds that. */
  bytes: number;
  pitch: number;
  isFloating: boolean;
  /** Where it leads is not known. */
  isIrregular: boolean;
  /** It doesn't depend on a test of data. */
  isCertain: boolean;
  /** The loops of which each iteration has its own instance of this scalar. */
  privateTo: number[];
  /** The operator, if it is part of a reduction. */
  reduction?: string;
  /** Outermost first; `a[i * n + j]` has two, and a scalar none. */
  subscripts: ModelSubscript[];
}

interface ModelSubscript {
  /** How far it moves in an iteration of each of the statement's loops, where that is a constant. */
  steps: (number | undefined)[];
  /** What is added to those: a number, and fixed values as code. */
  constant: number;
  fixed?: string;
}

interface ModelDependence {
  kind: "flow" | "anti" | "output";
  array: string;
  source: number;
  sink: number;
  /** For each loop around both: a number of iterations, or one of + - 0+ 0- *. */
  distance: string[];
  isReduction: boolean;
  /** False for a reduction of integers, which may run in any order. */
  keepsOrder: boolean;
}
