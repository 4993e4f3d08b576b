import Profile from "../Profile.js";

const leastShare = 0.1;

/** @param {Joinpoint} $point */
export default function commonValues($point) {
  const common = Profile.loadedFor("commonValues").values($point)?.common ?? [];
  return common.filter(({ share }) => share >= leastShare).map(({ value }) => value);
}
