import Profile from "../Profile.js";

/** @param {Joinpoint} $point */
export default function timeShare($point) {
  return Profile.loadedFor("timeShare").timeShare($point);
}
