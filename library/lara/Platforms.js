/** Where weft runs, which is always Linux. */
export default class Platforms {
  static isLinux() {
    return true;
  }

  static isUnix() {
    return true;
  }

  static isMac() {
    return false;
  }

  static isWindows() {
    return false;
  }

  static getPlatformName() {
    return "Linux";
  }
}
