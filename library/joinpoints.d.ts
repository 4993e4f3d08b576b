// The join point classes, for editors. Generated from src/model by `make reference`.

/** Anything that a strategy can select. */
declare class Joinpoint {
  /** Sets a writable attribute. */
  def(name: string, value: unknown): void;
  /** The text as the user wrote it, with the edits made so far. */
  readonly code: string;
  /** The name of its exact type. */
  readonly joinPointType: string;
  /** The name of its exact type. */
  readonly joinpointType: string;
  /** Whether it is of one of these types, or of one that descends from them. */
  instanceOf(...types: (string | string[])[]): boolean;
  /** Whether both stand for the same thing. */
  equals(other: unknown): boolean;
  /** Whether both stand for the same thing. */
  same(other: unknown): boolean;
  /** Roughly the name of Clang's class for it, such as `ForStmt`. */
  readonly astName: string;
  /** Tells it from every other join point. */
  readonly astId: string;
  /** Tells it from every other join point. */
  readonly jpId: string;
  /** Its first line in the user's file; for new code, the line where that was inserted. */
  readonly line: number | undefined;
  /** Its first column, from 1. */
  readonly column: number | undefined;
  /** Its last line. */
  readonly endLine: number | undefined;
  /** Its last column. */
  readonly endColumn: number | undefined;
  /** `file:line:column->line:column`. */
  readonly location: string | undefined;
  /** The absolute path of its file. */
  readonly filepath: string | undefined;
  /** The name of its file, without the folder. */
  readonly filename: string | undefined;
  /** Whether its first token comes from a macro's body or argument. */
  readonly isInMacro: boolean;
  /** Whether its first token comes from a macro's body or argument. */
  readonly isMacro: boolean;
  /** Whether it is, or lies in, a template. */
  readonly isInTemplate: boolean;
  /** Always false: system headers have no join points. */
  readonly isInSystemHeader: boolean;
  /** Whether it lies in the header of the nearest loop. */
  readonly isInsideLoopHeader: boolean;
  /** Whether it lies in the header of the nearest loop, `if` or `switch`. */
  readonly isInsideHeader: boolean;
  /** The pragmas just above it. */
  readonly pragmas: Pragma[];
  /** The comments just above it. */
  readonly comments: Comment[];
  /** The program. */
  readonly root: Program;
  /** What it is a part of. */
  readonly parent: Joinpoint | undefined;
  /** What it is a part of. */
  readonly astParent: Joinpoint | undefined;
  /** False for the program, a type, and code that is in no file. */
  readonly hasParent: boolean;
  /** False for the program, a type, and code that is in no file. */
  readonly hasAstParent: boolean;
  /** The nearest enclosing join point of that type, or undefined. */
  ancestor(type: string): any;
  /** The nearest enclosing join point of that type, or undefined. */
  getAncestor(type: string): any;
  /** The nearest enclosing join point of that type, or undefined. */
  chainAncestor(type: string): any;
  /** The nearest enclosing join point of that type, or undefined. */
  getChainAncestor(type: string): any;
  /** The types of the join points from the program down to it. */
  readonly chain: string[];
  /** How many join points enclose it. */
  readonly depth: number;
  /** Whether `other` lies inside it. */
  contains(other: Joinpoint): boolean;
  /** Itself if it is a statement, or else the nearest around it. */
  readonly stmt: Statement | undefined;
  /** The loop, `if` or block that it is or lies in, or else the function or file around it. */
  readonly currentRegion: Joinpoint | undefined;
  /** The region around that one. */
  readonly parentRegion: Joinpoint | undefined;
  /** Its parts, in the order of the source. */
  readonly children: Joinpoint[];
  /** Its parts, in the order of the source. */
  readonly astChildren: Joinpoint[];
  /** How many parts it has. */
  readonly numChildren: number;
  /** How many parts it has. */
  readonly astNumChildren: number;
  /** Whether it has parts. */
  readonly hasChildren: boolean;
  /** One of its parts, counted from 0. */
  child(index: number): Joinpoint | undefined;
  /** One of its parts, counted from 0. */
  getChild(index: number): Joinpoint | undefined;
  /** One of its parts, counted from 0. */
  astChild(index: number): Joinpoint | undefined;
  /** One of its parts, counted from 0. */
  getAstChild(index: number): Joinpoint | undefined;
  /** Its first part. */
  readonly firstChild: Joinpoint | undefined;
  /** Its last part. */
  readonly lastChild: Joinpoint | undefined;
  /** All that lies inside it, or all of one type, in the order of the source. */
  descendants(type?: string): any[];
  /** All that lies inside it, or all of one type, in the order of the source. */
  getDescendants(type?: string): any[];
  /** The same, starting with itself. */
  descendantsAndSelf(type?: string): any[];
  /** The same, starting with itself. */
  getDescendantsAndSelf(type?: string): any[];
  /** The first of its descendants of that type, or undefined. */
  firstJp(type: string): any;
  /** The first of its descendants of that type, or undefined. */
  getFirstJp(type: string): any;
  /** The parts of its body if it has one, or else its own. */
  readonly scopeNodes: Joinpoint[];
  /** Its parent's earlier parts. */
  readonly siblingsLeft: Joinpoint[];
  /** Its parent's later parts. */
  readonly siblingsRight: Joinpoint[];
  /** The part just before it. */
  readonly leftJp: Joinpoint | undefined;
  /** The part just after it. */
  readonly rightJp: Joinpoint | undefined;
  /** Inserts code that runs exactly when the join point does, or replaces it. */
  insert(position: "before" | "after" | "replace" | "around", code: string | Joinpoint | (string | Joinpoint)[]): Joinpoint | undefined;
  /** The same as `insert before`. Returns the new code, or undefined if the join point never runs. */
  insertBefore(code: string | Joinpoint | (string | Joinpoint)[]): Joinpoint | undefined;
  /** The same as `insert after`. */
  insertAfter(code: string | Joinpoint | (string | Joinpoint)[]): Joinpoint | undefined;
  /** Puts code in its place, or in place of what a body or file holds. */
  replaceWith(code: string | Joinpoint | (string | Joinpoint)[]): Joinpoint;
  /** Puts code in its place, or in place of what a body or file holds. */
  replaceWithStrings(code: string | Joinpoint | (string | Joinpoint)[]): Joinpoint;
  /** Removes it. It can then be inserted elsewhere. */
  detach(): Joinpoint;
  /** A duplicate that is in no file until it is inserted. */
  copy(): this;
  /** A duplicate that is in no file until it is inserted. */
  deepCopy(): this;
  /** Replaces it with a comment that holds its text. */
  toComment(prefix?: string, suffix?: string): Joinpoint;
  /** The type of a declaration or expression, or of a function's result. Setting it changes each declaration, or a cast. */
  get type(): Type;
  set type(value: any);
  /** Sets the attribute of that name. */
  setType(value: any): void;
  /** Whether it has one. */
  readonly hasType: boolean;
  /** The size of that type in bits, if known. */
  readonly bitWidth: number | undefined;
  /** Its part of the loaded [profile](profiling.md)'s time, from 0 to 1, with all that it calls. */
  readonly timeShare: number;
  /** The values, or a loop's trip counts, that make a tenth or more of those in the profile. */
  readonly commonValues: number[];
  /** Their `count`, `min`, `max`, `mean` and `common`, or undefined if none was counted. */
  readonly valueProfile: any;
}

/** All the sources. */
declare class Program extends Joinpoint {
  /** The sources, each followed by the project's headers that it is the first to include. */
  readonly files: FileJp[];
  /** The name of the first source, without its extension. */
  readonly name: string;
  /** Whether any source is C++. */
  readonly isCxx: boolean;
  /** That of the first source, such as `c17`, `c++20` or `java17`. */
  readonly standard: string;
  /** The same as a flag. */
  readonly stdFlag: string;
  /** The flags of the first source. */
  readonly userFlags: string[];
  /** The folder of the first source. */
  readonly baseFolder: string;
  /** The definition of `main`. */
  readonly main: FunctionJp | undefined;
  /** Adds a source or header. A relative path starts at the first source's folder. */
  addFile(file: FileJp | string, code?: string): FileJp;
  /** Links the woven program with a library. */
  addExtraLib(name: string): void;
  /** Adds a folder of headers. */
  addExtraInclude(folder: string): void;
  /** Builds the woven program with these flags, after the user's own. */
  addFlags(...flags: (string | string[])[]): void;
  /** Parses what was edited now, and throws if it doesn't compile. It is never needed. */
  rebuild(): boolean;
  /** Whether it is Java. */
  readonly isJava: boolean;
  /** Of a program, that of its first source. */
  readonly language: "c" | "c++" | "java";
  /** Adds an empty Java class: to the program in a file of its own, under a qualified name. */
  newClass(name: string, superClass?: string | RecordJp, interfaces?: string | RecordJp | (string | RecordJp)[]): Class;
  /** The same for an interface. */
  newInterface(name: string, interfaces?: string | RecordJp | (string | RecordJp)[]): InterfaceJp;
}

/** A source file, or one of the project's headers. */
declare class FileJp extends Joinpoint {
  /** Without the folder. */
  readonly name: string;
  /** Its absolute folder. */
  readonly path: string;
  /** As the user or the compiler names it. */
  readonly relativeFilepath: string;
  /** The folder of that. */
  readonly relativeFolderpath: string;
  /** Whether it is included, and not compiled by itself. */
  readonly isHeader: boolean;
  /** Whether it is read as C++. */
  readonly isCxx: boolean;
  /** Whether it defines `main`. */
  readonly hasMain: boolean;
  /** Its #include lines. */
  readonly includes: Include[];
  /** Includes a header after those that open the file, unless it is among them. */
  addInclude(name: string, isAngled?: boolean): void;
  /** Includes a header after those that open the file, unless it is among them. */
  addCInclude(name: string, isAngled?: boolean): void;
  /** Includes the header that a join point lies in. */
  addIncludeJp(point: Joinpoint): void;
  /** Declares a variable as early as it can. Added to several files, it is one variable: one source defines it. The linker merges weak ones, which is the default under `weft cc`. */
  addGlobal(name: string, type: Type | string, value?: string | Expression, isWeak?: boolean): Vardecl;
  /** Adds a function at the end: the one given, or an empty one of that name. */
  addFunction(nameOrCode: string | FunctionJp): FunctionJp;
  /** Inserts code first, but inside an include guard. */
  insertBegin(code: string | Joinpoint): Joinpoint;
  /** Inserts code last, but inside an include guard. */
  insertEnd(code: string | Joinpoint): Joinpoint;
  /** Parses it now, and throws if it doesn't compile. */
  rebuild(): FileJp;
  /** Writes its text to a folder, and returns the path. */
  write(folder: string): string;
  /** Whether it is Java. */
  readonly isJava: boolean;
  /** Of a program, that of its first source. */
  readonly language: "c" | "c++" | "java";
  /** Its Java package; empty if it has none. */
  readonly packageName: string;
  /** Its Java package; empty if it has none. */
  readonly package: string;
  /** Adds an empty Java class: to the program in a file of its own, under a qualified name. */
  newClass(name: string, superClass?: string | RecordJp, interfaces?: string | RecordJp | (string | RecordJp)[]): Class;
  /** The same for an interface. */
  newInterface(name: string, interfaces?: string | RecordJp | (string | RecordJp)[]): InterfaceJp;
  /** Imports `a.B` or `static a.B.c`, unless it does. */
  addImport(name: string): void;
}

/** A declaration. */
declare class Decl extends Joinpoint {
}

/** An #include line, or an import. */
declare class Include extends Decl {
  /** Without its quotes or brackets. */
  readonly name: string;
  /** Whether it is in angle brackets. */
  readonly isAngled: boolean;
}

/** A declaration of a name. */
declare class NamedDecl extends Decl {
  /** Setting it renames every declaration and use, in every file. */
  get name(): string;
  set name(value: any);
  /** Sets the attribute of that name. */
  setName(value: any): void;
  /** The namespaces and classes around it, joined by `::`; in Java the package and classes, joined by dots. */
  readonly qualifiedPrefix: string;
  /** Its name after that prefix. */
  readonly qualifiedName: string;
  /** In C and C++, public for what is no member. */
  readonly access: "public" | "protected" | "private" | "package";
  /** In C and C++, public for what is no member. */
  readonly privacy: "public" | "protected" | "private" | "package";
  /** Whether that is public. */
  readonly isPublic: boolean;
  /** Whether it has a template header or type parameters of its own. */
  readonly isTemplate: boolean;
  /** Its definition or, if the project has none, its first declaration. */
  readonly canonical: this;
  /** Whether it is that one. */
  readonly isCanonical: boolean;
  /** The expressions that name it, in every file. */
  readonly references: Expression[];
  /** Java's, written or implied, such as `public` and `final`. */
  readonly modifiers: string[];
  /** Whether they hold `final`. */
  readonly isFinal: boolean;
  /** The simple names of its Java annotations. */
  readonly annotations: string[];
  /** The comment above it that starts with two stars. */
  readonly javadoc: string | undefined;
}

/** A declaration of something with a type. */
declare class Declarator extends NamedDecl {
  /** `none`, `static`, `extern` or `register`. */
  get storageClass(): string;
  set storageClass(value: any);
  /** Sets the attribute of that name. */
  setStorageClass(value: any): void;
  /** Whether it is declared `static`. */
  readonly isStatic: boolean;
}

/** A function's definition or prototype; a template counts once. */
declare class FunctionJp extends Declarator {
  /** Its body; a prototype has none. */
  get body(): Body | undefined;
  set body(value: any);
  /** Sets the attribute of that name. */
  setBody(value: any): void;
  /** Its parameters. */
  get params(): Param[];
  set params(value: any);
  /** Sets the attribute of that name. */
  setParams(value: any): void;
  /** Their names. */
  readonly paramNames: string[];
  /** Inserts code at every exit, once the returned value is computed. */
  insertReturn(code: string | Joinpoint): Joinpoint | undefined;
  /** Whether this declaration has a body. */
  readonly hasDefinition: boolean;
  /** Whether this declaration has a body. */
  readonly isImplementation: boolean;
  /** Whether it has none. */
  readonly isPrototype: boolean;
  /** The declaration with the body, in any file. */
  readonly definitionJp: FunctionJp | undefined;
  /** The declaration with the body, in any file. */
  readonly definition: FunctionJp | undefined;
  /** Its prototypes. */
  readonly declarationJps: FunctionJp[];
  /** The first of them. */
  readonly declarationJp: FunctionJp | undefined;
  /** Its name and parameters as text, by default after its result type. */
  declaration(withReturnType?: boolean): string;
  /** Its name and parameters as text, by default after its result type. */
  getDeclaration(withReturnType?: boolean): string;
  /** Its name and the types of its parameters, without aliases. */
  readonly signature: string;
  /** Its file and signature. */
  readonly id: string;
  /** Its type. */
  readonly functionType: FunctionType;
  /** The type of its result. */
  get returnType(): Type;
  set returnType(value: any);
  /** Sets the attribute of that name. */
  setReturnType(value: any): void;
  /** The calls of it, in every file. */
  readonly calls: Call[];
  /** Whether it is declared `inline`. */
  readonly isInline: boolean;
  /** Whether it is `constexpr` or `consteval`. */
  readonly isConstexpr: boolean;
  /** Whether its parameters end in `...`. */
  readonly isVariadic: boolean;
  /** Whether it is a virtual method. */
  readonly isVirtual: boolean;
  /** Whether it is declared `= 0`, or is abstract. */
  readonly isPure: boolean;
  /** Whether it is declared `= 0`, or is abstract. */
  readonly isAbstract: boolean;
  /** Whether it is declared `= delete`. */
  readonly isDelete: boolean;
  /** Copies it under a new name. Unless `insert` is false, the copy and its prototypes go beside the original's. */
  clone(name: string, insert?: boolean, options?: {isPrivate?: boolean, declare?: boolean, recurseIntoCopy?: boolean, hidden?: boolean, before?: boolean}): FunctionJp;
  /** Copies it to another file. A new one gets the same includes. */
  cloneOnFile(name: string, file?: string | FileJp): FunctionJp;
  /** Adds a last parameter to each declaration, and `argument`, if given, to every call. */
  addParam(nameOrCode: string | Param, type?: Type | string, argument?: string | Expression): void;
  /** Replaces one parameter in each declaration. */
  setParam(index: number, nameOrCode: string | Param, type?: Type | string): void;
  /** Replaces the parameters in each declaration. */
  setParamsFromStrings(params: string[]): void;
  /** Gives one parameter another type in each declaration. */
  setParamType(index: number, type: Type | string): void;
  /** A call of it that is in no file yet. */
  newCall(...args: (string | Expression | (string | Expression)[])[]): Call;
  /** Adds a simplified copy of the body for each combination of values, as in `{k: [3, 5]}`, and a test that picks it. Returns the copies. */
  versions(...values: Record<string, number | boolean | (number | boolean)[]>[]): Scope[];
  /** Makes parameters or globals constants, as in `{k: 3}`, and simplifies the body. Other values keep the code as written. */
  bind(values: Record<string, number | boolean>): Scope;
  /** Turns each `pow` with a small whole exponent into multiplications, and returns how many. May change the last bits. */
  expandPowers(): number;
  /** Makes `double` literals in `float` expressions `float`, and returns how many. May change the last bits. */
  useFloatLiterals(): number;
  /** Looks its results up in a table, while that pays. */
  memoize(options?: object): void;
  /** Computes in `long double`, `double`, `float` or `fixed` point. Changes results. */
  setPrecision(precision: string | object, options?: object): void;
  /** Has this function compiled with more flags, or by another compiler. */
  setCompilerFlags(flags: string | string[], compiler?: string): void;
  /** Generates code at run time for these scalars and array contents, and uses it where it wins. */
  specialize(...values: (string | string[])[]): void;
  /** What follows `throws`. */
  readonly exceptions: string[];
}

/** A member function, declared in its class or defined outside it. */
declare class Method extends FunctionJp {
  /** The record that it is a member of. */
  readonly record: RecordJp | undefined;
  /** Whether it overrides or implements another Java method. */
  readonly overrides: boolean;
  /** The qualified name of the class that declares it, or the callee. */
  readonly declarator: string | undefined;
  /** Declares a functional interface with its signature: beside it, or under a qualified name in a new file. That of an instance method takes the object first. */
  extractInterface(name: string): InterfaceJp;
}

/** A constructor. */
declare class Constructor extends Method {
  /** The values that it gives its members and bases. */
  readonly initializers: Expression[];
}

/** A destructor. */
declare class Destructor extends Method {
}

/** One variable of a declaration. */
declare class Vardecl extends Declarator {
  /** Its initializer. */
  get init(): Expression | undefined;
  set init(value: any);
  /** Sets the attribute of that name. */
  setInit(value: any): void;
  /** Whether it has one. */
  readonly hasInit: boolean;
  /** `NO_INIT`, `CINIT` for `=`, `CALL_INIT` for `()` or `LIST_INIT` for `{}`. */
  readonly initStyle: string;
  /** Whether it is a parameter. */
  readonly isParam: boolean;
  /** Whether it belongs to no function. */
  readonly isGlobal: boolean;
  /** The declaration that defines it. */
  readonly definition: Vardecl | undefined;
  /** Removes its initializer and, unless `removeConst` is false, its `const`. */
  removeInit(removeConst?: boolean): void;
  /** A use of it that is in no file yet. */
  varref(): Varref;
  /** Computes in `long double`, `double`, `float` or `fixed` point. Changes results. */
  setPrecision(precision: string | object, options?: object): void;
}

/** A parameter. */
declare class Param extends Vardecl {
}

/** A data member. */
declare class Field extends Declarator {
  /** The record that it is a member of. */
  readonly record: RecordJp | undefined;
  /** Its initializer. */
  get init(): Expression | undefined;
  set init(value: any);
  /** Sets the attribute of that name. */
  setInit(value: any): void;
  /** Whether it has one. */
  readonly hasInit: boolean;
  /** The qualified name of the class that declares it, or the callee. */
  readonly declarator: string | undefined;
}

/** A struct, class, union or interface. */
declare class RecordJp extends NamedDecl {
  /** Its keyword. */
  readonly kind: "struct" | "class" | "union" | "interface" | "enum" | "record" | "annotation";
  /** Its own data members. */
  readonly fields: Field[];
  /** The methods declared in it. */
  readonly methods: Method[];
  /** The methods declared in it. */
  readonly functions: Method[];
  /** Its constructors. */
  readonly constructors: Constructor[];
  /** Its direct bases, as far as the project defines them. */
  readonly bases: RecordJp[];
  /** Those and theirs. */
  readonly allBases: RecordJp[];
  /** Its methods and those of its bases. */
  readonly allMethods: Method[];
  /** Whether one of those is pure and not overridden. */
  readonly isAbstract: boolean;
  /** Whether it is abstract, and all its virtual methods but a destructor are pure. */
  readonly isInterface: boolean;
  /** Whether this declaration has the members. */
  readonly isImplementation: boolean;
  /** Whether it has none. */
  readonly isPrototype: boolean;
  /** The declaration with the members. */
  readonly implementation: RecordJp | undefined;
  /** Adds a last data member, given as code or as a name and a type. */
  addField(nameOrCode: string | Field, type?: Type | string): Field;
  /** Adds a last method. */
  addMethod(code: string | FunctionJp): Method;
  /** Inserts members first. */
  insertBegin(code: string | Joinpoint): Joinpoint;
  /** Inserts members last. */
  insertEnd(code: string | Joinpoint): Joinpoint;
  /** Its Java package; empty if it has none. */
  readonly packageName: string;
  /** Its Java package; empty if it has none. */
  readonly package: string;
  /** What a Java class extends. */
  readonly superClass: string | undefined;
  /** What it implements, or as an interface extends. */
  readonly interfaces: string[];
  /** Whether it has no name. */
  readonly isAnonymous: boolean;
  /** Whether it is that Java type or descends from it. */
  isSubtypeOf(type: string | RecordJp): boolean;
  /** Adds an empty Java class: to the program in a file of its own, under a qualified name. */
  newClass(name: string, superClass?: string | RecordJp, interfaces?: string | RecordJp | (string | RecordJp)[]): Class;
  /** The same for an interface. */
  newInterface(name: string, interfaces?: string | RecordJp | (string | RecordJp)[]): InterfaceJp;
  /** Adds a last Java field. */
  newField(modifiers: string | string[], type: string | Type | RecordJp, name: string, value?: string | Expression): Field;
  /** Adds a last Java method. `params` are declarations, or types that an array of names follows. */
  newMethod(modifiers: string | string[], returnType: string | Type | RecordJp, name: string, params?: string | string[], codeOrNames?: string | string[], code?: string): Method;
  /** Has a Java class implement it, or an interface extend it. */
  addInterface(type: string | RecordJp): void;
  /** Has a Java class implement it, or an interface extend it. */
  addImplement(type: string | RecordJp): void;
}

/** A record declared with `struct`. */
declare class Struct extends RecordJp {
}

/** A record declared with `class`; in Java also an enum, a record or an anonymous class. */
declare class Class extends RecordJp {
}

/** A Java interface or annotation. */
declare class InterfaceJp extends RecordJp {
}

/** A block among the members of a Java class. */
declare class InitializerBlock extends Decl {
  /** Its block. */
  readonly body: Body;
  /** Whether it runs once, for the class. */
  readonly isStatic: boolean;
}

/** An enumeration. */
declare class EnumDecl extends NamedDecl {
  /** Its constants. */
  readonly enumerators: EnumeratorDecl[];
}

/** A constant of an enumeration. */
declare class EnumeratorDecl extends NamedDecl {
  /** Its value. */
  readonly value: number | undefined;
}

/** Another name for a type. */
declare class TypedefNameDecl extends NamedDecl {
}

/** A `typedef` or `using` alias. */
declare class TypedefDecl extends TypedefNameDecl {
}

/** A namespace, or an `extern "C"` block. */
declare class Namespace extends NamedDecl {
}

/** A statement. */
declare class Statement extends Joinpoint {
  /** Whether it is the first statement of its scope. */
  readonly isFirst: boolean;
  /** Whether it is the last. */
  readonly isLast: boolean;
  /** Moves the statement, or all from it to `last`, into a new function, which it returns. */
  outline(name: string, last?: Statement): FunctionJp;
  /** Turns each `pow` with a small whole exponent into multiplications, and returns how many. May change the last bits. */
  expandPowers(): number;
  /** Makes `double` literals in `float` expressions `float`, and returns how many. May change the last bits. */
  useFloatLiterals(): number;
  /** Computes in `long double`, `double`, `float` or `fixed` point. Changes results. */
  setPrecision(precision: string | object, options?: object): void;
}

/** A block. */
declare class Scope extends Statement {
  /** Its own statements. */
  readonly stmts: Statement[];
  /** Those and the statements inside them. */
  readonly allStmts: Statement[];
  /** How many of the latter there are. */
  readonly numStatements: number;
  /** Its first statement. */
  readonly firstStmt: Statement | undefined;
  /** Its last statement. */
  readonly lastStmt: Statement | undefined;
  /** The function or statement whose body it is. */
  readonly owner: Joinpoint | undefined;
  /** Whether it has no braces. */
  readonly naked: boolean;
  /** Inserts code first in it. */
  insertBegin(code: string | Joinpoint): Joinpoint;
  /** Inserts code last in it, where a jump out of it doesn't come. */
  insertEnd(code: string | Joinpoint): Joinpoint;
  /** Inserts code wherever it is left. */
  insertReturn(code: string | Joinpoint): Joinpoint | undefined;
  /** Declares a variable first in it. */
  addLocal(name: string, type: Type | string, value?: string | Expression): Vardecl;
  /** Removes all that it holds. */
  clear(): void;
  /** Removes all that it holds. */
  removeChildren(): void;
}

/** The body of a function, lambda or loop, or a branch, with or without braces. */
declare class Body extends Scope {
}

/** A `for`, range-`for`, `while` or `do` loop. */
declare class Loop extends Statement {
  /** `foreach` is a range-`for`. */
  readonly kind: "for" | "while" | "dowhile" | "foreach";
  /** Its file, function, line and column. */
  readonly id: string;
  /** The first clause of a `for`. */
  get init(): Statement | undefined;
  set init(value: any);
  /** Sets the attribute of that name. */
  setInit(value: any): void;
  /** Its condition. */
  get cond(): ExprStmt | undefined;
  set cond(value: any);
  /** Sets the attribute of that name. */
  setCond(value: any): void;
  /** The last clause of a `for`. */
  get step(): ExprStmt | undefined;
  set step(value: any);
  /** Sets the attribute of that name. */
  setStep(value: any): void;
  /** Its body. */
  get body(): Body;
  set body(value: any);
  /** Sets the attribute of that name. */
  setBody(value: any): void;
  /** What a range-`for` declares. */
  readonly variable: Vardecl | undefined;
  /** What a range-`for` runs over. */
  readonly range: Expression | undefined;
  /** The name of its counter. */
  readonly controlVar: string | undefined;
  /** How often its body runs, if that is a constant. */
  readonly tripCount: number | undefined;
  /** How often its body runs, if that is a constant. */
  readonly iterations: number | undefined;
  /** The code of its counter's first value. */
  readonly initValue: string | undefined;
  /** The code of the bound that its counter is compared with. */
  readonly endValue: string | undefined;
  /** What each iteration adds to its counter. */
  readonly stepValue: string | undefined;
  /** How its counter is compared with the bound: lt, le, gt, ge or ne. */
  readonly condRelation: string | undefined;
  /** Its position, from 1, at each level of nesting: [2, 1] is the first loop in the function's second. */
  readonly rank: number[];
  /** How many loops enclose it. */
  readonly nestedLevel: number;
  /** Whether no loop encloses it. */
  readonly isOutermost: boolean;
  /** Whether it holds no loop. */
  readonly isInnermost: boolean;
  /** Runs `factor` iterations in each trip or, with no factor, writes out all of them. */
  unroll(factor?: number): void;
  /** Takes the first `count` iterations out of the loop or, if `count` is negative, the last. */
  peel(count: number): void;
  /** Makes the loop count from 0 upward in steps of 1. */
  normalize(): void;
  /** Returns a twin of the loop that runs in its place where `condition` holds. */
  version(condition: string): Loop;
  /** Spreads each floating-point sum or product over `lanes` variables, 8 by default. May change the last bits. */
  reassociate(lanes?: number): void;
  /** Runs one iteration in `stride`. Changes results. */
  perforate(stride: number | object, options?: object): void;
  /** The dependences inside it that no guard rules out; undefined if it can't be modelled. */
  readonly dependences: {kind: string, source: Joinpoint, sink: Joinpoint, carrier: Loop | undefined, distance: string[], isReduction: boolean, isPresumed: boolean}[] | undefined;
  /** The loops around it, outermost first, as recipes have left them. */
  readonly enclosingLoops: Loop[];
  /** The loops inside it, in order, as recipes have left them. */
  readonly innerLoops: Loop[];
  /** Why the recipe would be refused with these arguments, if it would. */
  refusal(recipe: string, ...args: any[]): string | undefined;
  /** Whether the recipe would be applied with these arguments. */
  canApply(recipe: string, ...args: any[]): boolean;
  /** Swaps it with a loop inside or around it. */
  interchange(other: Loop): void;
  /** Runs it on an OpenCL device, where there is one that gives the same bits. */
  offload(): void;
  /** Puts loops of its nest in the given order, from the outside in. */
  permute(...loops: (Loop | Loop[])[]): void;
  /** Runs it in strips. Returns the loop over them, which goes just outside `outside`. */
  tile(size: number | string, outside?: Loop): Loop;
  /** Runs `factor` of its iterations side by side in its innermost bodies. */
  unrollAndJam(factor: number): void;
  /** Gives each part of its body that can have one a loop of its own. */
  fission(): Loop[];
  /** Makes one loop of it and the one that follows. */
  fuse(next: Loop): void;
  /** Delays each iteration by `amount`, so that it can be fused. */
  shift(amount: number): void;
  /** Delays its iterations by `factor` (1) for each iteration of `outer`. */
  skew(outer: Loop, factor?: number): void;
  /** Cuts it at these values of its counter, or at those of the pragma above it, and returns the pieces. */
  split(...points: (number | string | (number | string)[] | {distribute?: boolean})[]): Loop[];
  /** Keeps in variables the elements that its innermost loops use again and again. */
  replaceScalars(): void;
  /** Carries the elements of a sliding window from one iteration to the next. */
  reuse(): void;
  /** Gives each iteration an element of an array in place of that scalar. */
  expandScalar(name: string): void;
  /** Tiles the products of matrices and tensors in it for the caches and the vector registers, and packs their operands. Returns the loops over blocks. */
  registerTile(options?: {rows?: number, vectors?: number, depth?: number, width?: number, pack?: boolean, inPlace?: boolean}): Loop[];
  /** Runs its iterations in the lanes of `vectors` (4) vectors, even if it holds other loops. Returns the loop over blocks. */
  vectorize(vectors?: number): Loop;
  /** Gives everything in it the order that isl finds, skewed and tiled. Returns the new loops. */
  schedule(options?: {tile?: number | number[]}): Loop[];
  /** Runs `rows` (8) of its iterations side by side, each as far behind the last as need be. */
  wavefront(rows?: number): void;
  /** Cuts out the few iterations that the others depend on, and returns the pieces. */
  splitAtDependences(): Loop[];
  /** Tells the compiler which of the innermost loops in it carry no dependence. */
  markIndependent(): void;
  /** Its loops, statements, accesses and dependences as they were written, as plain data. */
  readonly model: NestModel;
  /** Shares its iterations among OpenMP's threads. */
  parallelize(options?: {threads?: unknown, schedule?: unknown, chunk?: unknown, minWork?: number, reassociate?: boolean}): void;
  /** Whether `parallelize` would be applied, with a guard if need be. */
  readonly isParallel: boolean;
  /** The outer variables of which each thread needs its own, and that are not read after it. */
  readonly privateVariables: string[] | undefined;
  /** Those whose last value is read after it. */
  readonly lastPrivateVariables: string[] | undefined;
  /** The variables that its iterations only add to, multiply or the like. */
  readonly reductionVariables: {name: string, operator: string, isFloating: boolean}[] | undefined;
}

/** An `if` with its branches. */
declare class If extends Statement {
  /** Its condition, unless that declares a variable. */
  get cond(): Expression | undefined;
  set cond(value: any);
  /** Sets the attribute of that name. */
  setCond(value: any): void;
  /** The variable that its condition declares. */
  readonly condDecl: Vardecl | undefined;
  /** The branch for true. */
  get then(): Body;
  set then(value: any);
  /** Sets the attribute of that name. */
  setThen(value: any): void;
  /** The branch for false. */
  get else(): Body | undefined;
  set else(value: any);
  /** Sets the attribute of that name. */
  setElse(value: any): void;
}

/** A `switch`. */
declare class Switch extends Statement {
  /** What it chooses by. */
  readonly condition: Expression;
  /** Its labels. */
  readonly cases: Case[];
  /** Its `default`. */
  readonly getDefaultCase: Case | undefined;
  /** Its `default`. */
  readonly defaultCase: Case | undefined;
  /** Whether it has one. */
  readonly hasDefaultCase: boolean;
}

/** A `case` or `default` label, with the statement that it labels. */
declare class Case extends Statement {
  /** Its value, or the two ends of its range. */
  readonly values: Expression[];
  /** Whether it is `default`. */
  readonly isDefault: boolean;
  /** The statements up to the next case. */
  readonly instructions: Statement[];
  /** Whether there are none. */
  readonly isEmpty: boolean;
  /** The first statement that it runs. */
  readonly nextInstruction: Statement | undefined;
  /** The case after it. */
  readonly nextCase: Case | undefined;
}

/** A label, with the statement that it labels. */
declare class LabelStmt extends Statement {
  /** The label's name. */
  readonly name: string;
}

/** A `return`. */
declare class ReturnStmt extends Statement {
  /** What it returns. */
  readonly returnExpr: Expression | undefined;
}

/** A `break`. */
declare class Break extends Statement {
  /** The loop or switch that it belongs to. */
  readonly enclosingStmt: Statement;
}

/** A `continue`. */
declare class Continue extends Statement {
  /** The loop or switch that it belongs to. */
  readonly enclosingStmt: Statement;
}

/** A `goto`. */
declare class GotoStmt extends Statement {
  /** The label's name. */
  readonly name: string;
}

/** A statement that declares. */
declare class DeclStmt extends Statement {
  /** What it declares. */
  readonly decls: Decl[];
}

/** An expression as a statement, or a loop's condition or step. */
declare class ExprStmt extends Statement {
  /** Its expression. */
  readonly expr: Expression;
}

/** A lone semicolon. */
declare class EmptyStmt extends Statement {
}

/** A `try` with its handlers. */
declare class Try extends Statement {
  /** Its block. */
  readonly body: Body;
  /** Java's last block. */
  readonly finally: Body | undefined;
}

/** A handler. */
declare class Catch extends Statement {
  /** Its block. */
  readonly body: Body;
}

/** Java's `synchronized`. */
declare class SynchronizedStmt extends Statement {
  /** Its block. */
  readonly body: Body;
}

/** Java's `assert`. */
declare class AssertStmt extends Statement {
}

/** Java's `yield`. */
declare class YieldStmt extends Statement {
}

/** An expression. Conversions that aren't written are none. */
declare class Expression extends Joinpoint {
  /** The variable that it names or subscripts. */
  readonly vardecl: Vardecl | undefined;
  /** What it names, subscripts or calls, if the project declares that. */
  readonly decl: Decl | undefined;
  /** What happens to the object that it names. The `a` of `a[i] = 0` is read: see `useExpr`. */
  readonly use: "read" | "write" | "readwrite";
  /** What happens to the object that it names. The `a` of `a[i] = 0` is read: see `useExpr`. */
  readonly reference: "read" | "write" | "readwrite";
  /** Whether it is an argument of a call. */
  readonly isFunctionArgument: boolean;
  /** Its value, if it is an integer constant. */
  readonly constantValue: number | undefined;
  /** False inside `sizeof` and the like, and where the compiler needs a constant. */
  readonly isEvaluated: boolean;
  /** Computes it in a new variable just before its statement. */
  extract(name?: string): Vardecl;
  /** Computes it in a new variable just before its statement. */
  extractToVariable(name?: string): Vardecl;
  /** Turns each `pow` with a small whole exponent into multiplications, and returns how many. May change the last bits. */
  expandPowers(): number;
  /** Makes `double` literals in `float` expressions `float`, and returns how many. May change the last bits. */
  useFloatLiterals(): number;
}

/** A call, or a use of an overloaded operator. */
declare class Call extends Expression {
  /** What stands before the arguments. */
  readonly callee: Expression | undefined;
  /** The arguments that are written. */
  readonly args: Expression[];
  /** The arguments that are written. */
  readonly argList: Expression[];
  /** How many there are. */
  readonly numArgs: number;
  /** One of them, counted from 0. */
  arg(index: number): Expression;
  /** One of them, counted from 0. */
  getArg(index: number): Expression;
  /** Replaces one of them. */
  setArg(index: number, code: string | Expression): void;
  /** Replaces one of them. */
  setArgFromString(index: number, code: string | Expression): void;
  /** The callee's definition, if the project has it. */
  readonly definition: FunctionJp | undefined;
  /** The callee's first prototype. Of one in a system header, only the name, types and code are known. */
  readonly declaration: FunctionJp | undefined;
  /** Whether it calls a function that the project doesn't declare. */
  readonly isExternal: boolean;
  /** The one or else the other. */
  readonly function: FunctionJp | undefined;
  /** The one or else the other. */
  readonly directCallee: FunctionJp | undefined;
  /** The one or else the other. */
  readonly decl: FunctionJp | undefined;
  /** The callee's name with its namespaces and classes. */
  readonly qualifiedName: string;
  /** The callee's type. */
  readonly functionType: FunctionType | undefined;
  /** The type of its value. */
  readonly returnType: Type;
  /** The callee's name and the types of its parameters, without aliases. */
  readonly signature: string;
  /** Whether it is a whole statement. */
  readonly isStmtCall: boolean;
  /** Whether it is written as an operator. */
  readonly isOperator: boolean;
  /** The `a.f` of `a.f()`. */
  readonly memberAccess: MemberAccess | undefined;
  /** Whether it has one. */
  readonly isMemberAccess: boolean;
  /** Adds a last argument. `type` is accepted and not needed. */
  addArg(code: string | Expression, type?: Type | string): void;
  /** Calls a new function instead, which makes the call. */
  wrap(name: string): void;
  /** Calls through a global pointer, in Java a field, that starts as the callee. Returns that variable if it is new. */
  callThroughVariable(name?: string): Vardecl | Field | undefined;
  /** Calls through a global pointer, in Java a field, that starts as the callee. Returns that variable if it is new. */
  toVariable(name?: string): Vardecl | Field | undefined;
  /** Setting it changes this one use. */
  get name(): string;
  set name(value: any);
  /** Sets the attribute of that name. */
  setName(value: any): void;
  /** Puts the body of the called function in the call's place. */
  inline(): void;
  /** Looks its results up in a table, while that pays. */
  memoize(options?: object): void;
  /** The qualified name of the class that declares it, or the callee. */
  readonly declarator: string | undefined;
  /** Calls through a static field that starts as the callee. Its type is that functional interface, or a new one. Returns the field if it is new. */
  extractToField(name?: string, type?: string | RecordJp): Field | undefined;
}

/** A call of a member function. */
declare class MemberCall extends Call {
  /** The object, unless `this` is implied. */
  readonly base: Expression | undefined;
  /** The `a` of `a.b.f()`. */
  readonly rootBase: Expression | undefined;
}

/** A use of a constructor. */
declare class ConstructExpr extends Expression {
  /** The arguments that are written. */
  readonly args: Expression[];
  /** The arguments that are written. */
  readonly argList: Expression[];
  /** How many there are. */
  readonly numArgs: number;
  /** One of them, counted from 0. */
  arg(index: number): Expression;
  /** One of them, counted from 0. */
  getArg(index: number): Expression;
  /** Replaces one of them. */
  setArg(index: number, code: string | Expression): void;
  /** Replaces one of them. */
  setArgFromString(index: number, code: string | Expression): void;
  /** The callee's definition, if the project has it. */
  readonly definition: FunctionJp | undefined;
  /** The callee's first prototype. Of one in a system header, only the name, types and code are known. */
  readonly declaration: FunctionJp | undefined;
  /** Whether it calls a function that the project doesn't declare. */
  readonly isExternal: boolean;
  /** The one or else the other. */
  readonly function: FunctionJp | undefined;
  /** The one or else the other. */
  readonly directCallee: FunctionJp | undefined;
  /** The one or else the other. */
  readonly decl: FunctionJp | undefined;
  /** The name of the class. */
  readonly name: string;
}

/** A use of a name. The select `var` gives those of variables and fields. */
declare class Var extends Expression {
  /** Setting it changes this one use. */
  get name(): string;
  set name(value: any);
  /** Sets the attribute of that name. */
  setName(value: any): void;
  /** What it names, if the project declares that. */
  readonly declaration: Decl | undefined;
  /** Whether that is a member of a record. */
  readonly isField: boolean;
  /** Whether it is an array. */
  readonly isArray: boolean;
  /** Whether it is a number, a character or a truth value. */
  readonly isPrimitive: boolean;
}

/** A name: of a variable, function or enumerator. */
declare class Varref extends Var {
  /** Whether it names what a call calls. */
  readonly isFunctionCall: boolean;
  /** `function_call` or `var_access`. */
  readonly kind: string;
  /** The access, such as `a[i].x`, that it is the base of; or itself. */
  readonly useExpr: Expression;
}

/** `a.b`, `a->b`, or a member named alone. */
declare class MemberAccess extends Var {
  /** The object, unless `this` is implied. */
  readonly base: Expression | undefined;
  /** Whether it is written with `->`. */
  readonly arrow: boolean;
  /** `a`, `a.b` and `a.b.c` for `a.b.c`. */
  readonly memberChain: Expression[];
  /** Their names. */
  readonly memberChainNames: string[];
}

/** `a[i][j]`, with all its subscripts. */
declare class ArrayAccess extends Expression {
  /** What is subscripted, without parentheses. */
  readonly arrayVar: Expression;
  /** Its subscripts, from the left. */
  readonly subscript: Expression[];
  /** How many there are. */
  readonly numSubscripts: number;
  /** The array's name. */
  readonly name: string;
}

/** A built-in operator. */
declare class Op extends Expression {
  /** As it is written. */
  readonly operator: string;
  /** Its name, such as `add`, `lt`, `l_and`, `add_assign`, `post_inc` or `deref`. */
  readonly kind: string;
  /** Whether it works on bits. */
  readonly isBitwise: boolean;
}

/** An operator with two operands, assignments included. */
declare class BinaryOp extends Op {
  /** Its left operand. */
  get left(): Expression;
  set left(value: any);
  /** Sets the attribute of that name. */
  setLeft(value: any): void;
  /** Its right operand. */
  get right(): Expression;
  set right(value: any);
  /** Sets the attribute of that name. */
  setRight(value: any): void;
  /** Whether it is `=`, `+=` or the like. */
  readonly isAssignment: boolean;
}

/** An operator with one operand. */
declare class UnaryOp extends Op {
  /** Its operand. */
  get operand(): Expression;
  set operand(value: any);
  /** Whether it is `*`. */
  readonly isPointerDeref: boolean;
}

/** `a ? b : c`. */
declare class TernaryOp extends Op {
  /** Its condition. */
  get cond(): Expression;
  set cond(value: any);
  /** Its value for true. */
  get trueExpr(): Expression;
  set trueExpr(value: any);
  /** Its value for false. */
  get falseExpr(): Expression;
  set falseExpr(value: any);
}

/** A written cast. */
declare class Cast extends Expression {
  /** What it converts. */
  get subExpr(): Expression;
  set subExpr(value: any);
  /** The type of that. */
  readonly fromType: Type;
  /** Its own type. */
  readonly toType: Type;
}

/** An expression in parentheses. */
declare class ParenExpr extends Expression {
  /** What it encloses. */
  get subExpr(): Expression;
  set subExpr(value: any);
}

/** Values in braces. */
declare class InitList extends Expression {
}

/** `sizeof`, `alignof` and the like. */
declare class UnaryExprOrType extends Expression {
  /** `sizeof`, `alignof`, `typeid` and so on. */
  readonly kind: string;
  /** Its operand, unless that is a type. */
  readonly argExpr: Expression | undefined;
  /** Whether it has one. */
  readonly hasArgExpr: boolean;
}

/** A `new`. */
declare class NewExpr extends Expression {
  /** The class of a new Java object. */
  readonly name: string;
  /** The arguments of its constructor. */
  readonly args: Expression[];
}

/** A `delete`. */
declare class DeleteExpr extends Expression {
}

/** A `throw`. */
declare class ThrowExpr extends Expression {
}

/** A lambda. */
declare class Lambda extends Expression {
  /** Its body; a prototype has none. */
  get body(): Body | undefined;
  set body(value: any);
  /** Sets the attribute of that name. */
  setBody(value: any): void;
  /** Its parameters. */
  get params(): Param[];
  set params(value: any);
  /** Sets the attribute of that name. */
  setParams(value: any): void;
  /** Their names. */
  readonly paramNames: string[];
  /** Inserts code at every exit, once the returned value is computed. */
  insertReturn(code: string | Joinpoint): Joinpoint | undefined;
}

/** Java's `Type::method`. */
declare class MethodRef extends Expression {
  /** What follows `::`. */
  readonly name: string;
}

/** Java's `switch` that has a value. */
declare class SwitchExpr extends Expression {
  /** What it chooses by. */
  readonly condition: Expression;
  /** Its labels. */
  readonly cases: Case[];
  /** Its `default`. */
  readonly getDefaultCase: Case | undefined;
  /** Its `default`. */
  readonly defaultCase: Case | undefined;
  /** Whether it has one. */
  readonly hasDefaultCase: boolean;
}

/** Java's `instanceof`. */
declare class InstanceOfExpr extends Expression {
}

/** `this`. */
declare class This extends Expression {
}

/** A literal. */
declare class Literal extends Expression {
}

/** An integer literal. */
declare class IntLiteral extends Literal {
  /** Its value. */
  readonly value: number | undefined;
}

/** A floating-point literal. */
declare class FloatLiteral extends Literal {
  /** Its value. */
  readonly value: number;
}

/** `true` or `false`. */
declare class BoolLiteral extends Literal {
  /** Its value. */
  readonly value: boolean;
}

/** A comment. */
declare class Comment extends Joinpoint {
  /** Without its `//` or `/* *\/`. */
  get text(): string;
  set text(value: any);
  /** Sets the attribute of that name. */
  setText(value: any): void;
}

/** A #pragma line. */
declare class Pragma extends Joinpoint {
  /** Its first word. */
  get name(): string;
  set name(value: any);
  /** Sets the attribute of that name. */
  setName(value: any): void;
  /** The rest. */
  get content(): string;
  set content(value: any);
  /** Sets the attribute of that name. */
  setContent(value: any): void;
  /** The statement or declaration after it, or undefined. */
  readonly target: any;
  /** All that follows it in its scope, up to any pragma named `endPragma`. */
  targetNodes(endPragma?: string): Joinpoint[];
  /** All that follows it in its scope, up to any pragma named `endPragma`. */
  getTargetNodes(endPragma?: string): Joinpoint[];
}

/** An OpenMP directive. */
declare class Omp extends Pragma {
  /** The directive, such as `parallel for`. */
  get kind(): string;
  set kind(value: any);
  /** Sets the attribute of that name. */
  setKind(value: any): void;
  /** The names of its clauses. */
  readonly clauseKinds: string[];
  /** Whether it has that clause. */
  hasClause(name: string): boolean;
  /** Sets any clause. */
  setClause(name: string, argument?: string | number): void;
  /** Removes it. */
  removeClause(name: string): void;
  /** The argument of that clause. */
  get numThreads(): string | undefined;
  set numThreads(value: any);
  /** Sets the attribute of that name. */
  setNumThreads(value: any): void;
  /** The argument of that clause. */
  get procBind(): string | undefined;
  set procBind(value: any);
  /** Sets the attribute of that name. */
  setProcBind(value: any): void;
  /** The argument of that clause. */
  get default(): string | undefined;
  set default(value: any);
  /** Sets the attribute of that name. */
  setDefault(value: any): void;
  /** The argument of that clause. */
  get collapse(): string | undefined;
  set collapse(value: any);
  /** Sets the attribute of that name. */
  setCollapse(value: any): void;
  /** The argument of that clause. */
  get ordered(): string | undefined;
  set ordered(value: any);
  /** Sets the attribute of that name. */
  setOrdered(value: any): void;
  /** The variables of that clause. */
  get private(): string[];
  set private(value: any);
  /** Sets the attribute of that name. */
  setPrivate(value: any): void;
  /** The variables of that clause. */
  get firstprivate(): string[];
  set firstprivate(value: any);
  /** Sets the attribute of that name. */
  setFirstprivate(value: any): void;
  /** The variables of that clause. */
  get lastprivate(): string[];
  set lastprivate(value: any);
  /** Sets the attribute of that name. */
  setLastprivate(value: any): void;
  /** The variables of that clause. */
  get shared(): string[];
  set shared(value: any);
  /** Sets the attribute of that name. */
  setShared(value: any): void;
  /** The variables of that clause. */
  get copyin(): string[];
  set copyin(value: any);
  /** Sets the attribute of that name. */
  setCopyin(value: any): void;
  /** The operators of its reductions. */
  readonly reductionKinds: string[];
  /** The variables reduced with that operator. */
  reduction(kind: string): string[];
  /** The variables reduced with that operator. */
  getReduction(kind: string): string[];
  /** Sets them. */
  setReduction(kind: string, variables: string[]): void;
  /** Such as `static` or `dynamic`. */
  get scheduleKind(): string | undefined;
  set scheduleKind(value: any);
  /** Sets the attribute of that name. */
  setScheduleKind(value: any): void;
  /** The schedule's chunk size. */
  get scheduleChunkSize(): string | undefined;
  set scheduleChunkSize(value: any);
  /** Sets the attribute of that name. */
  setScheduleChunkSize(value: any): void;
  /** Such as `monotonic`. */
  get scheduleModifiers(): string[];
  set scheduleModifiers(value: any);
  /** Sets the attribute of that name. */
  setScheduleModifiers(value: any): void;
}

/** `#pragma lara marker ID`, which names the block after it. */
declare class Marker extends Pragma {
  /** The name that it gives. */
  readonly id: string;
  /** The block that it names. */
  readonly contents: Scope;
}

/** `#pragma lara tag ID`, which names what follows it. */
declare class Tag extends Pragma {
  /** The name that it gives. */
  readonly id: string;
}

/** A type. It is a value: to change a declaration's, assign another. */
declare class Type extends Joinpoint {
  /** Such as `BuiltinType`, `PointerType` or `ConstantArrayType`. */
  readonly kind: string;
  /** The name of its record, enumeration or alias, or else its spelling. */
  readonly name: string;
  /** Whether it is `void`, `bool` or arithmetic, under any aliases. */
  readonly isBuiltin: boolean;
  /** Whether it is `void`, `bool` or arithmetic, under any aliases. */
  readonly isPrimitive: boolean;
  /** Whether it is `void`. */
  readonly isVoid: boolean;
  /** Whether it is an integer. */
  readonly isInteger: boolean;
  /** Whether it is floating-point. */
  readonly isFloat: boolean;
  /** Whether it is a number with a sign. */
  readonly isSigned: boolean;
  /** Whether it is an integer without one. */
  readonly isUnsigned: boolean;
  /** Whether it is a pointer. */
  readonly isPointer: boolean;
  /** Whether it is a reference. */
  readonly isReference: boolean;
  /** Whether it is an array. */
  readonly isArray: boolean;
  /** Whether it is `const`. */
  readonly constant: boolean;
  /** Whether it is `const`. */
  readonly isConst: boolean;
  /** Whether it is `volatile`. */
  readonly isVolatile: boolean;
  /** Whether it is spelled with an alias. */
  readonly hasSugar: boolean;
  /** Whether it is a template with arguments. */
  readonly hasTemplateArgs: boolean;
  /** In bytes, if known. */
  readonly size: number | undefined;
  /** The same without aliases. */
  readonly desugar: Type;
  /** The same without aliases. */
  readonly desugarAll: Type;
  /** The same without aliases. */
  readonly normalize: Type;
  /** The same without aliases. */
  readonly underlyingType: Type;
  /** The same without `const`, `volatile` and `restrict`. */
  readonly unqualifiedType: Type;
  /** What a pointer or reference leads to. */
  readonly pointee: Type | undefined;
  /** 2 for `int **`. */
  readonly pointerLevels: number;
  /** What an array, `std::vector`, `std::array` or `std::span` holds. */
  readonly elementType: Type | undefined;
  /** What it points to, holds or qualifies. */
  readonly unwrap: Type | undefined;
  /** How many elements an array has in all its dimensions, or -1. */
  readonly arraySize: number;
  /** The length of each dimension, or -1. */
  readonly arrayDims: number[];
  /** What a function returns. */
  readonly returnType: Type | undefined;
  /** What a function takes. */
  readonly paramTypes: Type[];
  /** A template's arguments. */
  readonly templateArgsStrings: string[];
  /** The same as types. */
  readonly templateArgsTypes: Type[];
  /** The declaration of its record, enumeration or alias, if the project has it. */
  readonly decl: Decl | undefined;
  /** A declaration of `name` with this type, without the semicolon. */
  declare(name: string): string;
  /** The same with `const`. */
  asConst(): Type;
}

/** `void`, `bool` or an arithmetic type. */
declare class BuiltinType extends Type {
}

/** A pointer. */
declare class PointerType extends Type {
}

/** A reference. */
declare class ReferenceType extends Type {
}

/** An array. */
declare class ArrayType extends Type {
}

/** An array whose length is computed. */
declare class VariableArrayType extends ArrayType {
}

/** A function's type. */
declare class FunctionType extends Type {
}

/** A type with `const`, `volatile` or `restrict`. */
declare class QualType extends Type {
}

/** A type named by an alias. */
declare class TypedefType extends Type {
}

/** A record or enumeration. */
declare class TagType extends Type {
}

/** An enumeration. */
declare class EnumType extends TagType {
}

/** A template with its arguments. */
declare class TemplateSpecializationType extends Type {
  /** What stands before the arguments. */
  readonly templateName: string;
  /** The arguments. */
  readonly args: string[];
  /** How many there are. */
  readonly numArgs: number;
}

/** The model's functions of no join point. */
interface ModelFunctions {
  /** A type from its spelling, or that of a join point. */
  type(source: Joinpoint | string): Type;
  /** A type from its spelling, or that of a join point. */
  builtinType(source: Joinpoint | string): Type;
  /** A type from its spelling, or that of a join point. */
  typeLiteral(source: Joinpoint | string): Type;
  /** A pointer type. */
  pointer(pointee: Type | string): Type;
  /** A pointer type. */
  pointerFromBuiltin(pointee: Type | string): Type;
  /** An array type with these lengths. */
  constArrayType(element: Type | string, ...lengths: (Joinpoint | string | number | (Joinpoint | string | number)[])[]): Type;
  /** An array type with these lengths. */
  variableArrayType(element: Type | string, ...lengths: (Joinpoint | string | number | (Joinpoint | string | number)[])[]): Type;
  /** A function type. */
  functionType(result: Type | string, ...params: (Type | string | (Type | string)[])[]): Type;
  /** The type that an alias names. */
  typedefType(alias: TypedefDecl): Type;
  /** The type of a struct. */
  structType(struct: RecordJp): Type;
  /** An empty file, for `addFile`. */
  file(name: string, folder?: string): FileJp;
  /** A file with this text. */
  fileWithSource(name: string, source: string, folder?: string): FileJp;
  /** A variable with the type of its initializer. */
  varDecl(name: string, init: Expression): Vardecl;
  /** A variable. */
  varDeclNoInit(name: string, type: Type | string): Vardecl;
  /** A parameter. */
  param(name: string, type: Type | string): Param;
  /** A data member. */
  field(name: string, type: Type | string): Field;
  /** An alias. */
  typedefDecl(type: Type | string, name: string): TypedefDecl;
  /** A prototype; `setBody` makes it a definition. */
  functionDecl(name: string, result: Type | string, ...params: (Joinpoint | string | number | (Joinpoint | string | number)[])[]): FunctionJp;
  /** A prototype of this type. */
  functionDeclFromType(name: string, type: Type): FunctionJp;
  /** A class. */
  classDecl(name: string, ...members: (Joinpoint | string | number | (Joinpoint | string | number)[])[]): Class;
  /** `public:` or the like. */
  accessSpecifier(access: string): Decl;
  /** A declaration from its text. */
  declLiteral(code: string): Decl;
  /** A comment. */
  comment(text: string): Comment;
  /** An OpenMP directive. */
  omp(kind: string): Omp;
  /** A statement from its text. */
  stmtLiteral(code: string): Statement;
  /** A lone semicolon. */
  emptyStmt(): Statement;
  /** An expression as a statement. */
  exprStmt(expr: Joinpoint | string | number): ExprStmt;
  /** Declarations as statements. */
  declStmt(...decls: (Joinpoint | string | number | (Joinpoint | string | number)[])[]): DeclStmt;
  /** A `return`. */
  returnStmt(expr?: Joinpoint | string | number): ReturnStmt;
  /** A block. */
  scope(...stmts: (Joinpoint | string | number | (Joinpoint | string | number)[])[]): Scope;
  /** An `if`. */
  ifStmt(cond: Joinpoint | string | number, then?: Joinpoint | string | number, otherwise?: Joinpoint | string | number): If;
  /** A `for` loop. */
  forStmt(init?: Joinpoint | string | number, cond?: Joinpoint | string | number, step?: Joinpoint | string | number, body?: Joinpoint | string | number): Loop;
  /** A `while` loop. */
  whileStmt(cond: Joinpoint | string | number, body?: Joinpoint | string | number): Loop;
  /** A `switch`, from pairs of a value and a statement. */
  switchStmt(cond: Joinpoint | string | number, ...cases: (Joinpoint | string | number | (Joinpoint | string | number)[])[]): Switch;
  /** A label's name. */
  labelDecl(name: string): NamedDecl;
  /** A label. */
  labelStmt(label: Joinpoint | string | number): LabelStmt;
  /** A `goto`. */
  gotoStmt(label: Joinpoint | string | number): GotoStmt;
  /** An expression from its text. */
  exprLiteral(code: string, type?: Type | string): Expression;
  /** An integer. */
  integerLiteral(value: string | number): Expression;
  /** A `double`. */
  doubleLiteral(value: string | number): Expression;
  /** A use of a declaration, or of a name. */
  varRef(decl: Joinpoint | string, type?: Type | string): Varref;
  /** A use of a declaration, or of a name. */
  varRefFromDecl(decl: Joinpoint | string, type?: Type | string): Varref;
  /** A call of a function. */
  call(callee: FunctionJp, ...args: (Joinpoint | string | number | (Joinpoint | string | number)[])[]): Call;
  /** A call by name. */
  callFromName(name: string, result: Type | string, ...args: (Joinpoint | string | number | (Joinpoint | string | number)[])[]): Call;
  /** A use of a constructor. */
  cxxConstructExpr(type: Type | string, ...args: (Joinpoint | string | number | (Joinpoint | string | number)[])[]): Expression;
  /** An assignment. */
  assign(left: Joinpoint | string | number, right: Joinpoint | string | number): BinaryOp;
  /** An operator, by its sign or its `kind`. Operands get the parentheses that they may need. */
  binaryOp(op: string, left: Joinpoint | string | number, right: Joinpoint | string | number, type?: Type | string): BinaryOp;
  /** An operator, by its sign or its `kind`. Operands get the parentheses that they may need. */
  compoundAssign(op: string, left: Joinpoint | string | number, right: Joinpoint | string | number, type?: Type | string): BinaryOp;
  /** The same with one operand. */
  unaryOp(op: string, operand: Joinpoint | string | number, type?: Type | string): UnaryOp;
  /** `cond ? left : right`. */
  ternaryOp(cond: Joinpoint | string | number, left: Joinpoint | string | number, right: Joinpoint | string | number, type?: Type | string): TernaryOp;
  /** An expression in parentheses. */
  parenthesis(expr: Joinpoint | string | number): ParenExpr;
  /** A cast. */
  cStyleCast(type: Type | string, expr: Joinpoint | string | number): Cast;
  /** The effects of code, and what it reads besides its arguments. */
  purityOf(at: Joinpoint): object;
  /** Whether a pointer or reference is made to what an expression names. */
  isAddressTaken(at: Joinpoint): boolean;
  /** Adds text on both sides. */
  wrapCode(at: Joinpoint, before: string, after: string): void;
  /** Makes the loop recipes that follow tell the tuner when their guards fail, or stop doing so. */
  reportFailedGuards(on: boolean): void;
  /** The loop recipes that follow are checked, and write nothing. */
  beginRehearsal(): void;
  /** Forgets the recipes since `beginRehearsal`, unless an outer rehearsal `keeps` them. */
  endRehearsal(keeps: boolean): void;
  /** The program's functions that this code may run, directly or not. */
  functionsReachedFrom(code: Joinpoint): FunctionJp[];
  /** Whether this use of a variable may change it, or a part of it. */
  mayChange(name: Joinpoint): boolean;
  /** `wanted`, or that with a number, so that it is no name of the program nor was given before. */
  freshName(wanted: string): string;
  /** Puts code that selects don't see at the start of a file, once, inside `#ifndef guard`. */
  addSupport(file: FileJp, guard: string, code: string): void;
  /** Has the program compiled with a flag. */
  requireCompileFlag(flag: string): void;
  /** Adds a Java class that selects don't see, once, and returns its qualified name. */
  addSupportClass(name: string, code: string): string;
  /** Remembers the program as it is. */
  saveProgram(): void;
  /** Undoes everything since the last `saveProgram`. */
  restoreProgram(): void;
  /** What a tuner must know of its site. */
  siteFacts(at: Joinpoint, isOnlyMeasured?: boolean): object | undefined;
  /** Whether the sources are Java. */
  isJavaProgram(): boolean;
  /** What may take the place of a call in Java. */
  callContext(at: Joinpoint): string;
  /** The types of expressions at a join point, or why they aren't valid there. */
  probe(at: Joinpoint, expressions: string[], withResult?: boolean): object[];
  /** How a knob can reach a variable. */
  variableFacts(variable: Joinpoint, at: Joinpoint): object;
  /** A hash of code and of all that it rests on. */
  fingerprint(code: Joinpoint[], extra: string): string;
  /** The function that can take a site's place. */
  findAlgorithm(site: Joinpoint, wanted: string | FunctionJp): object;
  /** The function of that name that is nearest to a site. */
  findFunction(site: Joinpoint, name: string): FunctionJp | undefined;
  /** Whether a function may lead to a call of a site. */
  mayCall(caller: FunctionJp, site: Joinpoint): boolean;
  /** Lets a site call a function. */
  declareFor(site: Joinpoint, callee: FunctionJp, atFileScope?: boolean): object;
  /** A version of a function. */
  copyFunction(site: Joinpoint, original: FunctionJp, name: string, options: object): object;
  /** A version of a statement, as a block. */
  copyStatement(site: Joinpoint, name: string, options: object): Joinpoint;
  /** A version of a statement, as a function. */
  outlineCopy(site: Joinpoint, name: string, options: object): object;
  /** Puts a statement in a block of its own. */
  enclose(at: Joinpoint): Joinpoint;
  /** Adds hidden code at file scope. */
  scaffoldAbove(at: Joinpoint, text: string): void;
  /** Adds hidden statements that run first. */
  scaffoldBefore(at: Joinpoint, text: string): void;
  /** Adds hidden code at both ends of a block or function. */
  scaffoldInside(at: Joinpoint, text: string, last: string): void;
  /** Adds hidden text on both sides. */
  scaffoldAround(at: Joinpoint, text: string, last: string): void;
  /** Keeps compilers from fusing multiply-adds in the code and its callees. */
  forbidFusing(at: Joinpoint): void;
  /** Keeps compilers from inlining a function. */
  keepOutOfLine(at: Joinpoint): void;
  /** Declares an identifier in each file that new code uses it in. */
  declareOnUse(identifier: string, text: string): void;
  /** Has functions read a thread-local variable as they are entered. */
  readOncePerCall(identifier: string, type: string): void;
  /** Has the program linked with weft's runtime. */
  requireRuntime(): void;
  /** Holds a variable open while a function, statements or an expression run. */
  guardStretch(first: Joinpoint, last: Joinpoint, variable: string, opened: string, closed: string, begin: string, end: string): void;
  /** The statements or declarations between two comments. */
  codeBetween(begin: Comment, end: Comment): Joinpoint[];
  /** What a site hands the tuner for the values. */
  specializedInputs(fn: Joinpoint, values: string[]): object[];
  /** Marks the values that the generator binds in a function. */
  markSpecialized(fn: Joinpoint, values: string[], knobs: number): object;
  /** Appends the marked functions' bitcode when the weave ends. */
  embedBitcode(...functions: unknown[][]): void;
  /** Makes the values constants of a function, and returns its guard. */
  freezeSpecialized(fn: Joinpoint, values: string[], numbers: number[][]): string;
  /** Refuses unless the action or module of that name exists for the program's language. */
  checkLanguage(name: string): void;
}
