// Runs in the browser: each library does one job on the same inputs, in turns.

import { kernelTime, read } from "./timer";
import * as jax from "@jax-js/jax";
import "@tensorflow/tfjs-backend-webgpu";
import * as tf from "@tensorflow/tfjs-core";
import * as ort from "onnxruntime-web/webgpu";
import schema from "./node_modules/onnxruntime-web/lib/onnxjs/ort-schema/protobuf/onnx.js";

/** What `tilescope emit --json` prints. */
export interface Emitted {
  wgsl: string;
  entry: string;
  workgroups: [number, number, number];
  bindings: { bytes: number }[];
}

/** Row-major matrices: two are multiplied, and one is transposed. */
export type Shapes = [number, number][];
type Matrix = { shape: [number, number]; data: Float32Array<ArrayBuffer> };

/** Runs the job, and gives its result if asked. */
type Launch = (wantsResult: boolean) => Promise<ArrayLike<number> | undefined>;

async function jaxJs(inputs: Matrix[]): Promise<Launch> {
  await jax.init("webgpu");
  jax.defaultDevice("webgpu");
  const [a, b] = inputs.map(({ data, shape }) => jax.numpy.array(data, { shape }));
  return async (wantsResult) => {
    // Its transpose is a view until something reads it.
    const result = b ? jax.numpy.matmul(a.ref, b.ref) : a.ref.transpose().mul(1);
    await result.blockUntilReady();
    return wantsResult ? await result.data() : void result.dispose();
  };
}

async function tensorFlow(inputs: Matrix[]): Promise<Launch> {
  tf.env().set("WEBGPU_CPU_FORWARD", false);
  tf.env().set("WEBGPU_DEFERRED_SUBMIT_BATCH_SIZE", 0);
  await tf.setBackend("webgpu");
  const [a, b] = inputs.map(({ data, shape }) => tf.tensor2d(data, shape));
  return async (wantsResult) => {
    const result = b ? tf.matMul(a, b) : tf.transpose(a);
    const data = wantsResult ? await result.data() : undefined;
    result.dispose();
    return data;
  };
}

async function onnxRuntime(inputs: Matrix[]): Promise<Launch> {
  ort.env.wasm.numThreads = 1;
  ort.env.wasm.wasmPaths = "/node_modules/onnxruntime-web/dist/";
  const names = ["a", "b"].slice(0, inputs.length);
  const value = (name: string, shape?: number[]) => ({
    name,
    type: { tensorType: { elemType: 1, shape: shape && { dim: shape.map((dimValue) => ({ dimValue })) } } },
  });
  const graph = {
    node: [{ opType: inputs.length === 2 ? "MatMul" : "Transpose", input: names, output: ["c"] }],
    input: names.map((name, i) => value(name, inputs[i].shape)),
    output: [value("c")],
  };
  const model = schema.onnx.ModelProto.encode({ irVersion: 8, opsetImport: [{ version: 17 }], graph }).finish();
  const options = { executionProviders: ["webgpu"], preferredOutputLocation: "gpu-buffer" as const };
  const session = await ort.InferenceSession.create(model, options);
  const feeds = Object.fromEntries(names.map((name, i) => [name, new ort.Tensor(inputs[i].data, inputs[i].shape)]));
  return async (wantsResult) => {
    const { c } = await session.run(feeds);
    const data = wantsResult ? ((await c.getData()) as Float32Array) : undefined;
    c.dispose();
    return data;
  };
}

async function tilescope(kernel: Emitted, inputs: Matrix[]): Promise<Launch> {
  const adapter = (await navigator.gpu.requestAdapter({ powerPreference: "high-performance" }))!;
  const { maxComputeWorkgroupStorageSize, maxComputeInvocationsPerWorkgroup, maxComputeWorkgroupSizeX } = adapter.limits;
  const requiredLimits = { maxComputeWorkgroupStorageSize, maxComputeInvocationsPerWorkgroup, maxComputeWorkgroupSizeX };
  const device = await adapter.requestDevice({ requiredLimits });
  const compute = { module: device.createShaderModule({ code: kernel.wgsl }), entryPoint: kernel.entry };
  const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute });
  const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
  const buffers = kernel.bindings.map(({ bytes }) => device.createBuffer({ size: bytes, usage }));
  inputs.forEach(({ data }, i) => device.queue.writeBuffer(buffers[i], 0, data));
  const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
  const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  return async (wantsResult) => {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(...kernel.workgroups);
    pass.end();
    device.queue.submit([encoder.finish()]);
    return wantsResult ? new Float32Array(await read(device, buffers.at(-1)!)) : undefined;
  };
}

/** The inputs are small integers, so a transpose and Freivalds' test of a product are both exact. */
function isRight([a, b]: Matrix[], c: ArrayLike<number>): boolean {
  const [rows, depth] = a.shape;
  if (!b) return a.data.every((number, i) => c[(i % depth) * rows + Math.floor(i / depth)] === number);
  const times = (matrix: ArrayLike<number>, height: number, vector: number[]) =>
    Array.from({ length: height }, (_, row) => vector.reduce((sum, x, i) => sum + x * matrix[row * vector.length + i], 0));
  const weights = Array.from({ length: b.shape[1] }, () => Math.ceil(Math.random() * 1e4));
  return times(c, rows, weights).join() === times(a.data, rows, times(b.data, depth, weights)).join();
}

/** For each contender, the time of one launch in each round. */
export async function compare(shapes: Shapes, kernels: Record<string, Emitted>, rounds: number) {
  const inputs = shapes.map((shape) => ({
    shape,
    data: Float32Array.from({ length: shape[0] * shape[1] }, () => Math.floor(Math.random() * 33) - 16),
  }));
  const launches: Record<string, Launch> = {
    "jax-js": await jaxJs(inputs),
    "TensorFlow.js": await tensorFlow(inputs),
    "onnxruntime-web": await onnxRuntime(inputs),
  };
  for (const [name, kernel] of Object.entries(kernels)) launches[name] = await tilescope(kernel, inputs);

  const contenders = [];
  for (const [name, launch] of Object.entries(launches)) {
    if (!isRight(inputs, (await launch(true))!)) throw new Error(`${name} gave a wrong result`);
    const batch = Math.min(100, Math.ceil(20 / (await kernelTime(() => launch(false)))));
    contenders.push({ name, launch, batch, times: [] as number[] });
  }
  for (let round = 0; round < rounds; round++) {
    for (const { launch, batch, times } of contenders) {
      const work = async () => {
        for (let i = 0; i < batch; i++) await launch(false);
      };
      times.push((await kernelTime(work)) / batch);
    }
  }
  return contenders.map(({ name, times }) => ({ name, times }));
}

export async function describeAdapter() {
  const { info } = (await navigator.gpu.requestAdapter({ powerPreference: "high-performance" }))!;
  return { name: `${info.vendor} ${info.architecture}`, software: info.isFallbackAdapter };
}
