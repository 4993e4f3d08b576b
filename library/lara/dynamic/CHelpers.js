// JavaScript's numbers in C. ../code/CSupport.js says how such code is written.
import { support } from "../code/CSupport.js";

/** @param {string} header @param {string} body */
const helper = (header, body) =>
  `${header};\n__attribute__((weak)) ${header} {${body.includes("\n") ? `${body}\n` : ` ${body} `}}`;
/** @param {string} name @param {string} result */
const ofTwo = (name, result) => helper(`double weft_js_${name}(double a, double b)`, `return ${result};`);
/** @param {string} name @param {string} parameters @param {string} [alias] */
const fromLibrary = (name, parameters, alias = `js_${name}`) =>
  `extern double weft_${alias}(${parameters}) __asm__("${name}");`;

/** Those that need no math library. */
export const C_HELPERS =
  "truthy isNaN isFinite string multiply and or xor left right unsignedRight min max abs sign fround".split(" ");

export const numberSupport = support(
  "WEFT_SUPPORT_JS",
  [
    helper("void weft_js_leave(int *error)", "*weft_errno() = *error;"),
    helper("weft_text weft_js_string(weft_text text)", 'return text ? text : "null";'),
    helper("int weft_js_isNaN(double a)", "return __builtin_isnan(a);"),
    helper("int weft_js_isFinite(double a)", "return __builtin_isfinite(a);"),
    helper("int weft_js_truthy(double a)", "return __builtin_islessgreater(a, 0.0);"),
    helper("double weft_js_abs(double a)", "return __builtin_fabs(a);"),
    helper("double weft_js_sign(double a)", "return a > 0 ? 1 : a < 0 ? -1 : a;"),
    helper("double weft_js_fround(double a)", "return (double)(float)a;"),
    "/* Kept from being fused with a sum. */",
    helper("double weft_js_multiply(double a, double b)", "volatile double product = a * b; return product;"),
    "/* The whole part modulo 2^32, of which nothing is left from 2^84 on. */",
    helper(
      "unsigned weft_js_bits(double a)",
      `
  if (!__builtin_isless(__builtin_fabs(a), 19342813113834066795298816.0)) return 0;
  return (unsigned)(weft_long_long)(a - (double)(weft_long_long)(a / 4294967296.0) * 4294967296.0);`,
    ),
    ...Object.entries({ and: "&", or: "|", xor: "^" }).map(([name, sign]) =>
      ofTwo(name, `(int)(weft_js_bits(a) ${sign} weft_js_bits(b))`),
    ),
    ofTwo("left", "(int)(weft_js_bits(a) << (weft_js_bits(b) & 31))"),
    ofTwo("right", "(int)weft_js_bits(a) >> (weft_js_bits(b) & 31)"),
    ofTwo("unsignedRight", "weft_js_bits(a) >> (weft_js_bits(b) & 31)"),
    ofTwo("min", "__builtin_isunordered(a, b) ? a + b : a < b || (a <= b && __builtin_signbit(a)) ? a : b"),
    ofTwo("max", "__builtin_isunordered(a, b) ? a + b : a > b || (a >= b && !__builtin_signbit(a)) ? a : b"),
  ].join("\n"),
);

export const mathSupport = support(
  "WEFT_SUPPORT_JS_MATH",
  [
    ..."floor ceil trunc sqrt cbrt exp log log2 log10 sin cos tan asin acos atan sinh cosh tanh"
      .split(" ")
      .map((name) => fromLibrary(name, "double")),
    fromLibrary("atan2", "double, double"),
    fromLibrary("fmod", "double, double", "js_remainder"),
    fromLibrary("pow", "double, double", "pow"),
    ofTwo(
      "pow",
      '!__builtin_isfinite(b) && !__builtin_islessgreater(__builtin_fabs(a), 1.0) ? __builtin_nan("") : weft_pow(a, b)',
    ),
    helper("double weft_js_round(double a)", "const double up = weft_js_ceil(a); return up - 0.5 > a ? up - 1 : up;"),
  ].join("\n"),
);

/** The locale may give printf any decimal point, so only its digits are taken. */
export const textSupport = support(
  "WEFT_SUPPORT_JS_TEXT",
  [
    'extern int weft_sprintf(char *, weft_text, ...) __asm__("sprintf");',
    'extern double weft_strtod(weft_text, char **) __asm__("strtod");',
    helper(
      "int weft_js_digits(char *digits, double size, int *point)",
      String.raw`
  char text[48], *at, **end = &at;
  int count, kept, step;
  /* The fewest digits that read as the same number. At a power of two they may be one above the nearest. */
  for (count = 1;; ++count) {
    weft_sprintf(text, "%.*e", count - 1, size);
    for (at = text, kept = 0; *at != 'e'; ++at)
      if (*at >= '0' && *at <= '9') digits[kept++] = *at;
    *point = (int)weft_strtod(at + 1, end) + 1;
    for (step = 0; step < 2 && digits[count - 1] <= '9'; ++step, ++digits[count - 1]) {
      weft_sprintf(text, "%.*se%d", count, digits, *point - count);
      if (count == 17 || !__builtin_islessgreater(weft_strtod(text, end), size)) return count;
    }
  }`,
    ),
    helper(
      "weft_text weft_js_text(char *room, double value)",
      String.raw`
  const weft_text sign = value < 0 ? "-" : "", zeros = "00000000000000000000";
  char digits[18];
  int count, point;
  if (!__builtin_isfinite(value)) return __builtin_isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity";
  count = weft_js_digits(digits, __builtin_fabs(value), &point);
  digits[count] = 0;
  if (point > 21 || point <= -6) weft_sprintf(room, "%s%c%s%se%+d", sign, digits[0], count > 1 ? "." : "", digits + 1, point - 1);
  else if (point <= 0) weft_sprintf(room, "%s0.%.*s%s", sign, -point, zeros, digits);
  else if (point < count) weft_sprintf(room, "%s%.*s.%s", sign, point, digits, digits + point);
  else weft_sprintf(room, "%s%s%.*s", sign, digits, point - count, zeros);
  return room;`,
    ),
    helper(
      "weft_text weft_js_fixed(char *room, double value, int places)",
      String.raw`
  char exact[1120], *at;
  int count = 0, last;
  if (!__builtin_isless(__builtin_fabs(value), 1e21)) return weft_js_text(room, value);
  /* All its digits, since a half rounds up here and to even in printf. */
  weft_sprintf(exact, "0%.1074f", __builtin_fabs(value));
  for (at = exact; *at; ++at)
    if (*at >= '0' && *at <= '9') exact[count++] = *at;
  count -= 1074;
  if (exact[count + places] >= '5')
    for (last = count + places - 1; ++exact[last] > '9'; --last) exact[last] = '0';
  last = exact[0] == '0';
  weft_sprintf(room, "%s%.*s%s%.*s", value < 0 ? "-" : "", count - last, exact + last, places ? "." : "", places, exact + count);
  return room;`,
    ),
  ].join("\n"),
);

/** JavaScript runs one body at a time. A pthread_mutex_t starts as zeros on every Linux, and has at most 48 bytes. */
export const lockSupport = support(
  "WEFT_SUPPORT_JS_LOCK",
  [
    'extern int weft_mutex_lock(void *) __asm__("pthread_mutex_lock");',
    'extern int weft_mutex_unlock(void *) __asm__("pthread_mutex_unlock");',
    "extern weft_long_long weft_js_mutex[8];\n__attribute__((weak)) weft_long_long weft_js_mutex[8];",
    "extern __thread int weft_js_depth;\n__attribute__((weak)) __thread int weft_js_depth;",
    helper("int weft_js_lock(void)", "if (weft_js_depth++ == 0) weft_mutex_lock(weft_js_mutex); return *weft_errno();"),
    helper(
      "void weft_js_unlock(int *error)",
      "if (--weft_js_depth == 0) weft_mutex_unlock(weft_js_mutex); *weft_errno() = *error;",
    ),
  ].join("\n"),
);
