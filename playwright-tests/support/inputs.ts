/** A script of `lines` statements, each of which uses an earlier one. */
export function longScript(lines: number): string {
  const statement = (i: number) =>
    [
      `v${i} = make_layout((${8 << i % 5},${16 + (i % 7) * 8}), (1,${(8 << i % 5) + (i % 3) * 8}))`,
      `v${i} = zipped_divide(v${i - 1}, (4,8))`,
      `v${i} = coalesce(v${i - 1})`,
      `v${i} = logical_product((2,2):(1,2), v${i - 3})`,
    ][i % 4];
  return Array.from({ length: lines }, (_, i) => statement(i)).join("\n");
}

/** A FlyDSL module of at least `bytes`, all of whose types are right. */
export function longDump(bytes: number): string {
  const lines = ["module {", "  func.func @kernel() {"];
  for (let i = 0, size = 0; size < bytes; i++) {
    const [rows, columns] = [4 + (i % 61), 2 + (i % 127)];
    const layout = `!fly.layout<(${rows},${columns}):(1,${rows})>`;
    const ops = [
      `    %a${i} = fly.static : ${layout}`,
      `    %b${i} = fly.coalesce(%a${i}) : (${layout}) -> !fly.layout<${rows * columns}:1>`,
    ];
    lines.push(...ops);
    size += ops[0].length + ops[1].length + 2;
  }
  return [...lines, "    return", "  }", "}", ""].join("\n");
}
