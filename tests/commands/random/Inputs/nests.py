"""Writes random loop nests, and a program that calls them on awkward arguments."""

PREAMBLE = """\
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define PIXEL(image, row, column) image->data[(row) * image->width + (column)]
typedef struct { int width; unsigned *data; } Image;
extern unsigned cells[];
static unsigned mix(unsigned v) { return v * 2654435761u + 1; }
static unsigned draw(void) { return cells[0] = cells[0] * 5 + 1; }
"""

PARAMETERS = ("int n, int m, int w, unsigned *a, unsigned *b, unsigned **r, unsigned **s, unsigned (*g)[40], "
              "Image *p, Image *q, double *x, double *y")

# Every pointer lies well inside one pool, so that subscripts may be negative or leave their row.
DRIVER = """\
#include <stdio.h>
#include <string.h>
typedef struct { int width; unsigned *data; } Image;
enum { POOL = 4096 };
unsigned cells[POOL];
static double reals[POOL];
typedef unsigned Nest(%(parameters)s);
%(declarations)s
static Nest *const nests[][2] = {%(table)s};

static unsigned run(Nest *nest, int n, int m, int layout) {
  static unsigned *r[96], *s[96];
  static unsigned first_cells[POOL];
  static double first_reals[POOL];
  for (int i = first_cells[1] ? POOL : 0; i < POOL; i++)
    first_cells[i] = i * 7919u %% 1009, first_reals[i] = (i * 31 %% 17 - 8) / 7.0;
  memcpy(cells, first_cells, sizeof cells);
  memcpy(reals, first_reals, sizeof reals);
  const int w = layout == 3 ? 2 : 14, gap = layout == 1 ? 0 : layout == 2 ? 3 : 900;
  for (int i = 0; i < 96; i++) {
    r[i] = cells + 100 + (layout == 4 ? i / 2 : i) * 16;
    s[i] = layout == 1 ? r[i] : cells + 2000 + i * (layout == 3 ? 2 : 16);
  }
  unsigned *a = cells + 800, *b = a + gap;
  Image p = {w, layout == 2 ? a + 1 : cells + 2600}, q = {w, layout == 1 ? p.data : cells + 3400};
  return nest(n, m, w, a, b, r + 32, s + 32, (unsigned(*)[40])(cells + (layout == 2 ? 790 : 3000)), &p, &q,
              reals + 800, reals + 800 + gap);
}

int main(void) {
  static const int sizes[][2] = {{7, 5}, {0, 3}, {1, 1}, {4, 0}, {-2, 2}, {2, 8}, {9, 9}};
  static unsigned right_cells[POOL];
  static double right_reals[POOL];
  for (unsigned nest = 0; nest < sizeof nests / sizeof *nests; nest++)
    for (int trial = 0; trial < 35; trial++) {
      const int n = sizes[trial %% 7][0], m = sizes[trial %% 7][1], layout = trial / 7;
      const unsigned right = run(nests[nest][0], n, m, layout);
      memcpy(right_cells, cells, sizeof cells);
      memcpy(right_reals, reals, sizeof reals);
      if (run(nests[nest][1], n, m, layout) != right || memcmp(right_cells, cells, sizeof cells) ||
          memcmp(right_reals, reals, sizeof reals)) {
        printf("nest_%%u differs at n=%%d m=%%d layout=%%d\\n", nest, n, m, layout);
        break;
      }
    }
}
"""


class NestWriter:
    """Counters stay between -4 and 12, which keeps every subscript inside the pool."""

    def __init__(self, random):
        self.random = random
        # Half of the nests are of the plain sort that most recipes apply to.
        self.oddity = random.choice([0.03, 0.03, 0.15, 0.4])
        forms = ["flat", "rows", "grid", "image", "line", "real"]
        self.forms = random.sample(forms, random.choice([1, 1, 2]))
        self.declared = random.random() < 0.4

    def odd(self):
        return self.random.random() < self.oddity

    def pick(self, *choices):
        return self.random.choice(choices)

    def index(self, counters):
        counter = self.pick(*counters)
        if self.odd():
            return self.pick(f"{counter} + {self.pick(*counters)}", f"2 * {counter}", f"n - {counter}", "1",
                             f"MIN({counter} + 1, m)", f"(int)(cells[{counter} + 9] % 4)")
        return counter + self.pick("", "", "", " + 1", " - 1")

    def access(self, counters, written):
        row, column = self.index(counters[:-1] or counters), self.index(counters[-1:])
        if self.random.random() < 0.3:
            row, column = self.index(counters), self.index(counters)
        return self.element(row, column, written != (self.random.random() < 0.2))

    def element(self, row, column, first):
        return {
            "flat": f"{'a' if first else 'b'}[({row}) * w + ({column})]",
            "rows": f"{'r' if first else 's'}[{row}][{column}]",
            "grid": f"g[{row}][{column} + 12]",
            "image": f"PIXEL({'p' if first else 'q'}, {row}, {column})",
            "line": f"{'a' if first else 'b'}[{column}]",
            "real": f"{'x' if first else 'y'}[({row}) * w + ({column})]",
        }[self.form]

    def statement(self, counters):
        self.form = self.pick(*self.forms)
        target, value = self.access(counters, True), self.access(counters, False)
        other = self.access(counters, False)
        if self.form == "real":
            return f"{target} {self.pick('=', '+=')} {value} * 0.3 + {other} / 3;"
        if not self.odd():
            return self.pick(f"{target} = {value} * 3 + {other};", f"{target} += {value} * {other};",
                             f"{target} = {target} * 3 + {value} + {counters[0]};",
                             f"t = {value}; {target} = t * t + 1;")
        return self.pick(f"sum += {value};", f"sum = sum * 3 + {value};", f"{target} = mix({value});",
                         f"{target} = draw();", f"if ({value} % 3) {target} = {other};",
                         f"if ({self.pick(*counters)} < m - 2) {target} = {other}; else {target} += 2;",
                         f"if ({value} % 7 == 0) {self.pick('break', 'continue', 'return sum')};",
                         f"{target} = t; t = {value};", f"{target} += b[at++ % 64];", f"{target} ^= b[at++];")

    def header(self, counter, outer):
        low, high = self.pick("0", "0", "1"), self.pick("n", "m", "n - 1", "6")
        if outer and self.random.random() < 0.25:
            other = self.pick(*outer)
            window = f"MAX({other} - 2, 0)", f"MIN({other} + 3, n)"
            low, high = self.pick((low, other), (other, high), window)
        declared = "" if self.declared else "int "
        if not self.odd():
            return f"for ({declared}{counter} = {low}; {counter} < {high}; {counter}++)"
        if not self.declared and not outer and self.odd():
            declared, low, high = self.pick("long ", "short ", "signed char "), "1", high
        return self.pick(f"for ({declared}{counter} = {high}; {counter} >= {low}; {counter}--)",
                         f"for ({declared}{counter} = {high}; {counter} > {low}; {counter} -= 2)",
                         f"for ({declared}{counter} = {low}; {counter} <= {high}; {counter} += 3)",
                         f"for ({declared}{counter} = {low}; {high} > {counter}; ++{counter})")

    def loop(self, outer, depth, header=None):
        counters = outer + ["ijk"[len(outer)]]
        parts = []
        if len(counters) == depth:
            parts = [self.statement(counters) for _ in range(self.pick(1, 1, 2, 3))]
        elif self.forms != ["real"] and len(counters) + 1 == depth and self.random.random() < 0.15:
            self.form = next(form for form in self.forms if form != "real")
            inner = counters + ["ijk"[len(counters)]]
            parts = ["t = 0;", f"{self.header(inner[-1], counters)} t += {self.access(inner, False)};",
                     f"{self.access(counters, True)} = t;"]
        else:
            parts = self.loops(counters, depth)
            if self.random.random() < 0.2:
                parts.insert(self.pick(0, len(parts)), self.statement(counters))
        margin = "\n" + "  " * len(counters)
        header = header or self.header(counters[-1], outer)
        if len(parts) == 1 and not parts[0].startswith(("t = ", "if")) and "; t = " not in parts[0]:
            return f"{header}{margin}  {parts[0]}"
        return header + " {" + "".join(f"{margin}  {part}" for part in parts) + margin + "}"

    def loops(self, outer, depth):
        header = self.header("ijk"[len(outer)], outer)
        return [self.loop(outer, depth, None if self.odd() else header) for _ in range(self.pick(1, 1, 1, 2))]

    def contraction(self):
        """A product of matrices, perhaps transposed, triangular, in place or summed in a scalar."""
        self.form = self.pick("flat", "rows", "image", "real", "real")
        target = self.element("i", "j", True)
        left, right = (self.element(*self.pick(pair, pair, pair[::-1]), self.random.random() < 0.25)
                       for pair in ("ik", "kj"))
        product = self.pick(f"{left} * {right}", f"3 * {left} * {right}", f"({left} - {right}) * {right}")
        order = self.pick("ijk", "ijk", "ijk", "ikj", "kij", "jik")
        outer, middle, inner = (self.header(counter, list(order[:at])) for at, counter in enumerate(order))
        parts = [f"{inner} {target} {self.pick('+=', '-=')} {product};"]
        if order[2] == "k" and self.form != "real" and self.random.random() < 0.4:
            parts = [f"t = {self.pick('0', target)};", f"{inner} t += {product};", f"{target} = t;"]
        elif order[2] == "k":
            parts = self.pick([], [f"{target} *= 2;"]) + parts + self.pick([], [f"{target} /= 3;"])
        return f"{outer}\n    {middle} {{" + "".join(f"\n      {part}" for part in parts) + "\n    }"

    def function(self, name):
        if self.random.random() < 0.2:
            body = self.contraction()
        else:
            body = "\n  ".join(self.loops([], self.pick(1, 2, 2, 2, 3, 3)))
        counters = "  int i = 77, j = 78, k = 79;\n" if self.declared else ""
        with_counters = "sum + i + 3 * j + 7 * k" if self.declared else "sum"
        result = self.pick("sum", "sum", "sum + t + at", with_counters)
        return (f"unsigned {name}({PARAMETERS}) {{\n{counters}  unsigned sum = 0, t = 5;\n  int at = 0;\n"
                f"  {body}\n  return {result};\n}}\n")


def write_nests(random, count):
    return PREAMBLE + "\n".join(NestWriter(random).function(f"nest_{number}") for number in range(count))


def write_driver(count):
    return DRIVER % {
        "parameters": PARAMETERS,
        "declarations": "".join(f"Nest plain_{number}, nest_{number};\n" for number in range(count)),
        "table": ", ".join(f"{{plain_{number}, nest_{number}}}" for number in range(count)),
    }
