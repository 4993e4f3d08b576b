// The model's functions for tuned sites (src/model/Sites.cpp), with the shapes of what they return.
import host from "weft:host";

/**
 * @typedef {object} ValueType What `probe` learns of an expression.
 * @property {string} [error] Why it isn't valid; nothing else is known then.
 * @property {string} [help]
 * @property {string} kind "integer", "boolean", "enum", "floating", "pointer", "array", "sequence", "record",
 *   "dependent", "void" or "other".
 * @property {string} spelling
 * @property {number} size
 * @property {boolean} isSigned
 * @property {boolean} isConst
 * @property {boolean} isVolatile
 * @property {boolean} isTrivial
 * @property {boolean} isObject It names an object.
 * @property {boolean} isCopy It names a parameter that is passed by value.
 * @property {boolean} hasEffects It assigns to something.
 */

/**
 * @typedef {object} Argument What a site passes on to a candidate.
 * @property {string} text
 * @property {string} kept The same where it may be needed a second time; empty if it can't be.
 */

/**
 * @typedef {object} SiteFacts
 * @property {"function" | "call" | "statement"} kind
 * @property {Joinpoint} site The join point itself or, for a function's body, the function.
 * @property {string} name
 * @property {boolean} isCpp
 * @property {boolean} isJava
 * @property {boolean} isC89
 * @property {boolean} isTemplate
 * @property {boolean} isRecursive
 * @property {boolean} isRepeatable It can run twice with the same arguments.
 * @property {boolean} isVoid
 * @property {boolean} isRvalueReference Of the result.
 * @property {string} resultType Empty where it has no plain spelling.
 * @property {Argument[]} arguments
 * @property {string} object What stands before a method's name in a call of it.
 * @property {string} templateArguments
 * @property {string} lambdaResult Of a call that only a lambda can enclose: the type that it returns.
 * @property {FunctionJp} [definition] The function that versions are copies of.
 * @property {string[]} carried Of a statement: the locals that it reads and then changes.
 * @property {string[]} unset Those of them that may have no value before it.
 * @property {Joinpoint} [exit] Of a statement: a jump out of it.
 */

/**
 * @typedef {object} Purity See src/transform/functions/Purity.h.
 * @property {{at: Joinpoint, reason: string, written: string, field: string}[]} effects
 * @property {{at: Joinpoint, kind: string, name: string, qualifiedName: string, field: string, isBeyond: boolean,
 *   isHidden: boolean, isSteady?: boolean}[]} reads `kind` is "global", "argument" or "unknown". The code itself
 *   can't name a hidden one at its start.
 * @property {boolean} usesAddresses
 * @property {boolean} isDeclared The function has the attribute `const`.
 */

/** @typedef {{name: string, isMember: boolean, isTemplate: boolean}} Callee */
/** @typedef {{type: string, name: string}} Leading A parameter that a copy takes before the others. */
/** @typedef {{leading: Leading[], replace: Record<string, string | Joinpoint>}} CopyOptions */

/**
 * @typedef {object} Primitives
 * @property {(site: Joinpoint, isOnlyMeasured?: boolean) => SiteFacts | undefined} siteFacts
 * @property {(at: Joinpoint, expressions: string[], withResult?: boolean) => ValueType[]} probe
 * @property {(site: Joinpoint, wanted: string | Joinpoint) => {function?: FunctionJp, name: string, reenters: boolean}} findAlgorithm
 * @property {(site: Joinpoint, name: string) => FunctionJp | undefined} findFunction
 * @property {(code: Joinpoint) => FunctionJp[]} functionsReachedFrom
 * @property {(name: Joinpoint) => boolean} mayChange
 * @property {(caller: FunctionJp, site: Joinpoint) => boolean} mayCall
 * @property {(site: Joinpoint, callee: FunctionJp, atFileScope?: boolean) => Callee} declareFor
 * @property {(site: Joinpoint, original: FunctionJp, name: string, options: CopyOptions) => {copy: FunctionJp, callee: Callee}} copyFunction
 * @property {(site: Joinpoint, name: string, options: CopyOptions) => Joinpoint} copyStatement
 * @property {(site: Joinpoint, name: string, options: CopyOptions) => {copy: FunctionJp, callee: string, arguments: string[]}} outlineCopy
 * @property {(statement: Joinpoint) => Joinpoint} enclose
 * @property {(at: Joinpoint, text: string) => void} scaffoldAbove
 * @property {(at: Joinpoint, text: string) => void} scaffoldBefore
 * @property {(scope: Joinpoint, first: string, last: string) => void} scaffoldInside
 * @property {(at: Joinpoint, before: string, after: string) => void} scaffoldAround
 * @property {(variable: Joinpoint, at: Joinpoint) => {isInScope: boolean, isAssigned: boolean, isLocal: boolean, isConst: boolean}} variableFacts
 * @property {(code: Joinpoint[], extra: string) => string} fingerprint
 * @property {(code: Joinpoint) => void} forbidFusing
 * @property {(fn: Joinpoint) => void} keepOutOfLine
 * @property {(code: Joinpoint) => Purity} purityOf
 * @property {(expression: Joinpoint) => boolean} isAddressTaken
 * @property {(at: Joinpoint, before: string, after: string) => void} wrapCode
 * @property {(identifier: string, declaration: string) => void} declareOnUse
 * @property {(identifier: string, type: string) => void} readOncePerCall
 * @property {(wanted: string) => string} freshName
 * @property {() => boolean} isJavaProgram
 * @property {(call: Joinpoint) => "statement" | "alone" | "operand"} callContext In Java; one is alone as a lambda's body or in a `for`.
 * @property {() => void} requireRuntime
 * @property {(on: boolean) => void} reportFailedGuards
 */

export const primitives = /** @type {Primitives} */ (/** @type {unknown} */ (host.model));

/** The report that `--freeze` names, if it was given. */
export const frozenReport = /** @type {string | undefined} */ (host.settings.freeze);
