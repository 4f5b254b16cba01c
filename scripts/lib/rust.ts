// Reads the paths and the items of Rust source that rustfmt has laid out.

const PROSE = /\/\/.*|\br(#*)"[^]*?"\1|"(?:\\[^]|[^"\\])*"|'(?:\\.|[^'\\])'/g;
const TEST_MODULE = /^#\[cfg\(test\)\]\n(?:#\[.*\n)*mod \w+ \{\n[^]*?^\}$/gm;
const USE = /\buse ([^;]+);/g;

/** Gives the source without comments, strings and characters. */
export function withoutProse(source: string): string {
  return source.replace(PROSE, "");
}

export function withoutTests(code: string): string {
  return code.replace(TEST_MODULE, "");
}

/** `a::{b, c::{d}}` gives `a::b` and `a::c::d`. */
function branches(tree: string): string[] {
  const innermost = /([\w:]*)\{([^{}]*)\}/;
  const split = (list: string) => list.split(",").flatMap((path) => path.trim() || []);
  let flat = tree;
  while (innermost.test(flat)) {
    flat = flat.replace(innermost, (_, prefix: string, list: string) =>
      split(list)
        .map((path) => prefix + path)
        .join(","),
    );
  }
  return split(flat).map((path) => path.replace("::self", ""));
}

/** Each path of a `use` or of an expression, as its parts. One that starts at an imported name is given whole. */
export function pathsIn(code: string): string[][] {
  const imports = new Map<string, string[]>();
  const paths: string[][] = [];
  for (const branch of [...code.matchAll(USE)].flatMap(([, tree = ""]) => branches(tree))) {
    const [path = "", alias] = branch.split(" as ");
    const parts = path.split("::");
    imports.set(alias ?? parts.at(-1) ?? "", parts);
    paths.push(parts);
  }
  for (const [path] of code.replace(USE, "").matchAll(/\b\w+(?:::\w+)+/g)) {
    const [first = "", ...rest] = path.split("::");
    paths.push([...(imports.get(first) ?? [first]), ...rest]);
  }
  return paths;
}

/** The public names at the top of a file. */
export function itemsOf(code: string): string[] {
  const defined = [...code.matchAll(/^pub (?:mod|fn|const|type|struct|enum|trait) (\w+)/gm)];
  const trees = [...code.matchAll(/^pub use ([^;]+);/gm)];
  return [
    ...defined.map(([, name = ""]) => name),
    ...trees.flatMap(([, tree = ""]) => branches(tree)).map((path) => path.replace(/.*\W/, "")),
  ];
}
