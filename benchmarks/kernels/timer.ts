// Any library's kernel time, apart from its host time: each compute pass gets timestamps.

const QUERIES = 4096;
const owners = new WeakMap<GPUCommandEncoder, GPUDevice>();
let recording: { device?: GPUDevice; querySet?: GPUQuerySet; used: number } | undefined;

const { requestDevice } = GPUAdapter.prototype;
GPUAdapter.prototype.requestDevice = function (descriptor = {}) {
  const requiredFeatures = new Set([...(descriptor.requiredFeatures ?? []), "timestamp-query" as const]);
  return requestDevice.call(this, { ...descriptor, requiredFeatures });
};

const { createCommandEncoder } = GPUDevice.prototype;
GPUDevice.prototype.createCommandEncoder = function (descriptor) {
  const encoder = createCommandEncoder.call(this, descriptor);
  owners.set(encoder, this);
  return encoder;
};

const { beginComputePass } = GPUCommandEncoder.prototype;
GPUCommandEncoder.prototype.beginComputePass = function (descriptor) {
  if (!recording) return beginComputePass.call(this, descriptor);
  recording.device = owners.get(this)!;
  recording.querySet ??= recording.device.createQuerySet({ type: "timestamp", count: QUERIES });
  const timestampWrites = {
    querySet: recording.querySet,
    beginningOfPassWriteIndex: recording.used++,
    endOfPassWriteIndex: recording.used++,
  };
  return beginComputePass.call(this, { ...descriptor, timestampWrites });
};

export async function read(device: GPUDevice, buffer: GPUBuffer, encoder = device.createCommandEncoder()) {
  const staging = device.createBuffer({ size: buffer.size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  const bytes = staging.getMappedRange().slice(0);
  staging.destroy();
  return bytes;
}

/** The milliseconds spent in the passes that `work` submits. */
export async function kernelTime(work: () => Promise<unknown>): Promise<number> {
  recording = { used: 0 };
  await work();
  const { device, querySet, used } = recording;
  recording = undefined;
  if (!device || !querySet) throw new Error("nothing ran on the GPU");
  const resolved = device.createBuffer({ size: 8 * used, usage: GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC });
  const encoder = device.createCommandEncoder();
  encoder.resolveQuerySet(querySet, 0, used, resolved, 0);
  const stamps = new BigInt64Array(await read(device, resolved, encoder));
  querySet.destroy();
  return Number(stamps.reduce((sum, stamp, i) => sum + (i % 2 ? stamp : -stamp), 0n)) / 1e6;
}
