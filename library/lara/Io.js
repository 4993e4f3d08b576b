import native from "weft:native";
import Strings from "./Strings.js";
import Path from "./util/Path.js";

/** @typedef {string | Path} PathLike */

/** A test of file names against patterns with `*` and `?`. @param {string[]} patterns */
function nameTest(patterns) {
  const sources = patterns.map((pattern) => pattern.replace(/[\\^$.+()[\]{}|]/g, "\\$&").replaceAll("?", ".").replaceAll("*", ".*"));
  const regex = new RegExp(`^(?:${sources.join("|")})$`, "su");
  return (/** @type {Path} */ path) => regex.test(path.getName());
}

/** @param {PathLike} folder @param {string[]} patterns @param {boolean} recursive */
function entriesOf(folder, patterns, recursive) {
  const paths = native.listFolder(String(new Path(folder)), recursive).map((path) => new Path(path));
  return paths.filter(nameTest(patterns.length > 0 ? patterns : ["*"]));
}

/** Files and folders. Relative paths start at the folder in which weft runs. What the system refuses throws. */
export default class Io {
  /** `child` within `base`, unless it is absolute. @param {PathLike} base @param {PathLike} [child] */
  static getPath(base, child) {
    if (child === undefined || child === "") return new Path(base);
    return new Path(child).isAbsolute() ? new Path(child) : new Path(`${new Path(base)}/${child}`);
  }

  /** @param {PathLike} base @param {PathLike} [child] */
  static getAbsolutePath(base, child) {
    return Io.getPath(base, child).getAbsolutePath();
  }

  /** Undefined if `path` isn't inside `folder`. @param {PathLike} path @param {PathLike} folder */
  static getRelativePath(path, folder) {
    const prefix = Io.getAbsolutePath(folder).replace(/\/?$/, "/");
    const whole = Io.getAbsolutePath(path);
    return whole.startsWith(prefix) ? whole.slice(prefix.length) : undefined;
  }

  /** @param {PathLike} path */
  static getExtension(path) {
    return /.\.([^.]*)$/.exec(new Path(path).getName())?.[1] ?? "";
  }

  /** @param {PathLike} path */
  static removeExtension(path) {
    return String(path).replace(/([^/])\.[^./]*$/, "$1");
  }

  static getSeparator() {
    return "/";
  }

  static getWorkingFolder() {
    return new Path(".").getAbsoluteFile();
  }

  /** The system's, or a folder in it, which is made. @param {string} [name] */
  static getTempFolder(name) {
    return Io.mkdir(native.temporaryFolder(), name);
  }

  /** @param {PathLike} path */
  static isFile(path) {
    return new Path(path).isFile();
  }

  /** @param {PathLike} path */
  static isFolder(path) {
    return new Path(path).isDirectory();
  }

  /** Also makes the folders on the way. @param {PathLike} base @param {PathLike} [child] */
  static mkdir(base, child) {
    const folder = Io.getPath(base, child);
    native.makeFolder(String(folder));
    return folder;
  }

  /** Sorted. @param {PathLike} [folder] @param {string | string[]} [pattern] @param {boolean} [recursive] */
  static getFiles(folder = ".", pattern = "*", recursive = false) {
    return entriesOf(folder, [pattern].flat(), recursive).filter((path) => path.isFile());
  }

  /** @param {PathLike} folder @param {string | string[]} [pattern] */
  static getFilesRecursive(folder, pattern) {
    return Io.getFiles(folder, pattern, true);
  }

  /** @param {PathLike} folder @param {string[]} patterns */
  static getPaths(folder, ...patterns) {
    return entriesOf(folder, patterns, false);
  }

  /** @param {PathLike} folder @param {string[]} patterns */
  static getFolders(folder, ...patterns) {
    return entriesOf(folder, patterns, false).filter((path) => path.isDirectory());
  }

  /** Without any byte order mark. @param {PathLike} path */
  static readFile(path) {
    return native.readFile(String(new Path(path))).replace(/^\uFEFF/, "");
  }

  /** @param {PathLike} base @param {PathLike} [child] */
  static readLines(base, child) {
    return Strings.asLines(Io.readFile(Io.getPath(base, child)));
  }

  /** @param {PathLike} path */
  static readJson(path) {
    const text = Io.readFile(path);
    try {
      return JSON.parse(text);
    } catch (error) {
      throw new StrategyError(`can't read '${path}': ${/** @type {Error} */ (error).message}`);
    }
  }

  /** Also makes the folders on the way. @param {PathLike} path @param {unknown} text */
  static writeFile(path, text) {
    native.writeFile(String(new Path(path)), String(text));
    return new Path(path);
  }

  /** @param {PathLike} path @param {unknown} text */
  static appendFile(path, text) {
    native.appendFile(String(new Path(path)), String(text));
    return new Path(path);
  }

  /** @param {PathLike} path @param {unknown} value */
  static writeJson(path, value) {
    return Io.writeFile(path, `${JSON.stringify(value, null, 2)}\n`);
  }

  /** @param {PathLike} source @param {PathLike} target */
  static copyFile(source, target) {
    Io.writeFile(target, native.readFile(String(new Path(source))));
    return true;
  }

  /** False if there is no such file. @param {PathLike} base @param {PathLike} [child] */
  static deleteFile(base, child) {
    const file = Io.getPath(base, child);
    return file.isFile() && native.remove(String(file));
  }

  /** With all in it. False if there is no such folder. @param {PathLike} folder */
  static deleteFolder(folder) {
    return Io.isFolder(folder) && native.remove(String(new Path(folder)));
  }

  /** @param {PathLike} folder */
  static deleteFolderContents(folder) {
    return Io.isFolder(folder) && Io.getPaths(folder).every((path) => native.remove(String(path)));
  }
}
