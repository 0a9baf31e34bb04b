import { type App, expect, test } from "./support/app";

const SWIZZLED = "S<3,3,3> o 0 o (8,64):(64,1)";

/** The last statement has this value, and a picture. */
async function expectDrawn(app: App, value: string): Promise<void> {
  await expect(app.details).toContainText(value);
  await expect(app.picture.locator("canvas").first()).toBeVisible();
  await expect(app.verdict).not.toContainText("Type a layout");
}

const pastes: Record<string, [source: string, value: string]> = {
  "FlyDSL Python": [
    `import flydsl.expr as fx
swizzle = fx.static(fx.SwizzleType.get(3, 3, 3))
tile = fx.make_composed_layout(swizzle, fx.make_layout((8, 64), (64, 1)))`,
    SWIZZLED,
  ],
  "CuTe DSL": [
    `import cutlass.cute as cute

@cute.jit
def atom():
    k = 1024 // cutlass.Float16.width
    return cute.make_composed_layout(
        cute.make_swizzle(3, 3, 3), 0, cute.make_layout((8, k), stride=(k, 1)))`,
    SWIZZLED,
  ],
  "CuTe C++": [
    `#include <cute/tensor.hpp>
using namespace cute;
constexpr int kCols = 64;  // halves in a row
using Atom = decltype(composition(Swizzle<kCols == 32 ? 2 : 3, 3, 3>{},
                                  Layout<Shape<_8, Int<kCols>>, Stride<Int<kCols>, _1>>{}));`,
    SWIZZLED,
  ],
  "a C++ printout": ["sA : Sw<3,4,3> o smem_ptr[16b](unset) o (_8,_64):(_64,_1)", SWIZZLED],
  "a DSL printout": ["tensor<(4,10) o (2,2):(1@1,8@0)>", "(4,10), (2,2):(1E1,8E0)"],
  "a printed TiledMMA": [
    `TiledMMA
  ThrLayoutVMNK:  (_32,_2,_2,_1):(_1,_32,_64,_0)
  PermutationMNK: (_32,_32,_16)
MMA_Atom
  ThrID:      _32:_1
  Shape_MNK:  (_16,_8,_16)
  LayoutA_TV: ((_4,_8),(_2,_2,_2)):((_32,_1),(_16,_8,_128))
  LayoutB_TV: ((_4,_8),(_2,_2)):((_16,_1),(_8,_64))
  LayoutC_TV: ((_4,_8),(_2,_2)):((_32,_1),(_16,_8))`,
    "SM80_16x8x16",
  ],
  "a FlyDSL dump": [`%0 = fly.static : !fly.composed_layout<${SWIZZLED}>`, SWIZZLED],
  "a Triton dump": [
    `#blocked = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
tensor<16x32xf16, #blocked>`,
    "as a CuTe thread/value layout: ((8,16),4)",
  ],
  "a blog's prompt and typography": ["```python\n>>> make_layout((4,\u00a08), (\u22121, 4))\n```", "(4,8):(-1,4)"],
};

for (const [spelling, [source, value]] of Object.entries(pastes)) {
  test(`${spelling} is read and drawn`, async ({ app }) => {
    await app.open();
    await app.type(source);
    await expectDrawn(app, value);
  });
}

for (const [spelling, mark] of [
  ["FlyDSL Python", "fx.make_composed_layout("],
  ["CuTe DSL", "cute.make_swizzle(3, 3, 3)"],
  ["CuTe C++", "Swizzle<3,3,3>{}"],
  ["MLIR", "!fly.composed_layout<"],
]) {
  test(`a copy as ${spelling} reads back`, async ({ app }) => {
    await app.open(SWIZZLED);
    await app.choose("Copy as", spelling);
    await expect.poll(() => app.clipboard()).toContain(mark);
    await app.type(`back = ${await app.clipboard()}`);
    await expect(app.details).toContainText("back");
    await expectDrawn(app, SWIZZLED);
  });
}

test("an unknown name is defined with one click", async ({ app }) => {
  const statement = "auto row = Layout<Shape<_4,_8>>{}(threadIdx.x, _);";
  await app.open(statement);
  await expect(app.details).toContainText("unknown name");
  await app.details.getByRole("button", { name: /Define .?threadIdx\.x.? as 0/ }).click();
  await expect(app.source).toHaveValue(`threadIdx.x = 0;\n${statement}`);
  await expect(app.results.last()).toContainText("(8):(4)");
});

test("a swizzle that may be on bytes says so, and switches", async ({ app }) => {
  await app.open("S<3,4,3> o 0 o (32,8):(1,32)");
  await expect(app.details).toContainText("cannot tell bytes from elements");
  await app.page.getByRole("button", { name: "Read S<3,4,3> on bytes (32-bit elements)" }).first().click();
  await expect(app.details).toContainText("S<3,4,3> acts on bytes; on 32-bit elements it is S<3,2,3>");
});
