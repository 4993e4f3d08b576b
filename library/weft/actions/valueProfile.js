import Profile from "../Profile.js";

/** @param {Joinpoint} $point */
export default function valueProfile($point) {
  return Profile.loadedFor("valueProfile").values($point);
}
