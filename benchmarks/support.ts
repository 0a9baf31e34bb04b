// What the benchmarks share: their inputs and their report.

/** Marks where a source takes any digit; the page's benchmark types there. */
export const DIGIT = "§";
export const withDigit = (source: string) => source.replace(DIGIT, "0");

const square = (side: number) => ({ name: `${side}x${side} layout`, source: `(${side},${side}):(1,${side}§)` });
const MMA = "mma = make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN, (2,2,1))";
const READ = `${MMA}\nread = make_tiled_copy_A(make_copy_atom(SM75_U32x4_LDSM_N, Float16), mma)`;
const COPY = "copy = make_tiled_copy_tv(make_copy_atom(UniversalCopy128b(), Float16), (16,8):(8,1), (1,8):(1,1))";
const TILE = "smem(Float16, make_layout((256,64), (64+64*§,1)))";
const MATRIX = "n = 960 + 64*§\nm = gmem(Float32, make_layout((n,n), (n,1)))";

/** One input for each kind of picture and analysis. The last statement is the one timed. */
export const SUBJECTS: { name: string; source: string; exported?: boolean }[] = [
  { ...square(128), exported: true },
  square(256),
  square(1024),
  square(65536),
  { name: "swizzle", source: "make_composed_layout(S<3,3,3>, make_layout((128,64), (64+8*§,1)))" },
  { name: "divide", source: "zipped_divide(make_layout((192,320), (320+§,1)), (16,32))" },
  { name: "partition", source: `${COPY}\ncopy.get_slice(1§).partition_S(gmem(Float16, (512,512):(512,1)))` },
  {
    name: "128x32x32 tiled MMA",
    source: "make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN, (4,2,1), (128,32,32+16*§))",
    exported: true,
  },
  { name: "banks", source: `${READ}\nbanks(${TILE}, load=read)` },
  { name: "find_swizzle", source: `${READ}\n${COPY}\nfind_swizzle(${TILE}, load=read, store=copy)` },
  { name: "coalescing", source: `${COPY}\ncoalescing(gmem(Float16, make_layout((256,64), (64+8*§,1))), load=copy)` },
  { name: "subset", source: "tile(tile(space([4096, 4096]), [256, 51§], [256, 128]), [64, 0], [64, 64])" },
  { name: "GEMM kernel", source: `${MATRIX}\ngemm_kernel(m, m, m)` },
  { name: "pipeline", source: `${MATRIX}\npipeline(gemm_kernel(m, m, m))` },
];

/** Whether the command line asks for this case: it names none, or a part of this one's name. */
export const wanted = (name: string) => name.includes(process.argv[2] ?? "");

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

export function report(name: string, value: number, unit: string, target?: number, remark = "") {
  const verdict = target === undefined ? "" : `${value <= target ? "within" : "OVER"} ${target}`;
  console.log(`${name.padEnd(56)}${value.toFixed(1).padStart(9)} ${unit}  ${verdict.padEnd(11)}${remark}`.trimEnd());
}
