@group(0) @binding(0) var<storage, read> src: array<vec4<f32>>;
@group(0) @binding(1) var<storage, read_write> dst: array<vec4<f32>>;
var<workgroup> through: array<vec4<f32>, 256>;

@compute @workgroup_size(64)
fn copy(@builtin(workgroup_id) block: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
  let src_at = block.y * 2048 + (thread / 8) * 256 + block.x * 8 + thread % 8;
  let through_at = (thread / 8) * 32 + ((thread % 8) ^ (thread / 8));
  let through_at_1 = (thread % 8) * 32 + ((thread / 8) ^ (thread % 8));
  let dst_at = block.x * 2048 + (thread / 8) * 256 + block.y * 8 + thread % 8;
  var loaded = array<vec4<f32>, 4>();
  var staged = array<vec4<f32>, 4>();
  // read src
  loaded[0] = src[src_at];
  loaded[1] = src[src_at + 64];
  loaded[2] = src[src_at + 128];
  loaded[3] = src[src_at + 192];
  // write through
  through[through_at] = loaded[0];
  through[through_at + 8] = loaded[1];
  through[through_at + 16] = loaded[2];
  through[through_at + 24] = loaded[3];
  workgroupBarrier();
  // read through
  staged[0] = through[through_at_1];
  staged[1] = through[through_at_1 + 8];
  staged[2] = through[through_at_1 + 16];
  staged[3] = through[through_at_1 + 24];
  // write dst
  dst[dst_at] = vec4<f32>(staged[0].x, staged[1].x, staged[2].x, staged[3].x);
  dst[dst_at + 64] = vec4<f32>(staged[0].y, staged[1].y, staged[2].y, staged[3].y);
  dst[dst_at + 128] = vec4<f32>(staged[0].z, staged[1].z, staged[2].z, staged[3].z);
  dst[dst_at + 192] = vec4<f32>(staged[0].w, staged[1].w, staged[2].w, staged[3].w);
}
