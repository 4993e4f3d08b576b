"""Prints a class of random methods for Differ: methods.py SEED COUNT."""
import random
import sys

random.seed(int(sys.argv[1]))
pick = random.choice


def index(names: list[str]) -> str:
    return pick(["0", "1", "2", f"({pick(names)} & 1)", f"({pick(names)} & 1)", pick(names)])


def value(names: list[str], depth: int = 0) -> str:
    if depth > 2 or random.random() < 0.3:
        return pick([*names, *names, "a", "b", "size", str(random.randint(-2, 5))])
    x, y = value(names, depth + 1), value(names, depth + 1)
    return pick([
        f"({x} {pick(['+', '-', '*', '&', '^', '<<', '>>>'])} {y})", f"({x} + {y})",
        f"({x} {pick('/%')} ({y} | 1))",
        f"{pick('hhwwx')}[{index(names)}]", f"({test(names, depth + 1)} ? {x} : {y})", f"Math.max({x}, {y})",
        f"(int) (c += {x})", f"(int) (d * {x})", pick(["a++", "--b", f"w[{index(names)}]++"]),
        f"helper({x}, {pick('hwx')})"])


def test(names: list[str], depth: int = 1) -> str:
    one = f"{value(names, depth + 1)} {pick(['<', '==', '>=', '!='])} {value(names, depth + 1)}"
    return one if random.random() < 0.8 else f"{one} {pick(['&&', '||'])} {test(names, depth + 1)}"


def block(names: list[str], depth: int) -> str:
    return "{\n" + "\n".join(statement(names, depth + 1) for _ in range(random.randint(1, 3))) + "\n}"


def statement(names: list[str], depth: int) -> str:
    loops = [name for name in names if name.startswith("i")]
    kind = random.randrange(12 if depth < 3 else 6)
    if kind < 3:
        return f"{pick('abcd')} {pick(['=', '+=', '-='])} {value(names)};"
    if kind < 5:
        return f"{pick([f'{array}[{index(names)}]' for array in 'wwwwxh'] + ['size'])} = {value(names)};"
    if kind == 5:
        jumps = [f"{jump} l{name}" for name in loops for jump in ("break", "continue")]
        return f"if ({test(names)}) {pick([*jumps, *jumps, 'return a + c', 'w = new int[] {a, b, k}'])};"
    if kind < 9:
        i = f"i{depth}"
        bound = pick(["k", "k", "n", "3", "(size & 7)", *loops])
        return f"l{i}: for (int {i} = 0; {i} < {bound}; {i}++) {block([*names, i], depth)}"
    if kind == 9:
        return f"if ({test(names)}) {block(names, depth)} else {block(names, depth)}"
    if kind == 10:
        caught = pick(["RuntimeException", "ArithmeticException"])
        ending = pick(["finally", f"catch ({caught} e{depth})", f"catch ({caught} e{depth})"])
        return f"try {block(names, depth)} {ending} {block(names, depth)}"
    cases = f"case 0: {block(names, depth)} case 3: {block(names, depth)} break; default: a++;"
    return f"switch ({value(names)}) {{ {cases} }}"


print("""import static weft.Kernel.*;
class Methods {
int size = 4;
public String toString() { return " " + size; }
int helper(int v, int[] p) { for (int i = 0; i < 2; i++) if (p[i] > v) return i; return p[1]++; }""")
for number in range(int(sys.argv[2])):
    print(f"""long case{number}(int k, int[] h, int[] x, int n) {{
if (marks("case{number} ")) {{ bind(k); bindElements(h); bind(size); }}
int a = 1, b = n; long c = k; double d = 0.5; int[] w = new int[3];
{block(["k", "n"], -1)} {block(["k", "n"], -1)}
return a + 31 * b + 961 * c + (long) (d * 64) + w[0] + 7 * w[1] + 49 * w[2];
}}""")
print("}")
