// Are the types in this FlyDSL dump right?
// draw: %7
gpu.func @tile_copy(%src: !fly.memref<f16, global, (128,64):(64,1), align<16>>) kernel {
  %tid = gpu.thread_id x
  %0 = arith.index_cast %tid : index to i32
  %1 = fly.static : !fly.tile<[32|64]>
  %2 = fly.flat_divide(%src, %1) : (!fly.memref<f16, global, (128,64):(64,1), align<16>>, !fly.tile<[32|64]>) -> !fly.memref<f16, global, (32,64,4,1):(64,1,2048,0), align<16>>
  %at = fly.make_int_tuple() : () -> !fly.int_tuple<(*,*,2,0)>
  %3 = fly.slice(%2, %at) : (!fly.memref<f16, global, (32,64,4,1):(64,1,2048,0), align<16>>, !fly.int_tuple<(*,*,2,0)>) -> !fly.memref<f16, global, (32,64):(64,1), align<16>>
  %atom = fly.make_copy_atom {valBits = 16 : i32} : !fly.copy_atom<!fly.universal_copy<128>, 16>
  %tv = fly.static : !fly.layout<((8,16),8):((128,1),16)>
  %4 = fly.static : !fly.tile<[16|64]>
  %5 = fly.make_tiled_copy(%atom, %tv, %4) : (!fly.copy_atom<!fly.universal_copy<128>, 16>, !fly.layout<((8,16),8):((128,1),16)>, !fly.tile<[16|64]>) -> !fly.tiled_copy<!fly.copy_atom<!fly.universal_copy<128>, 16>, !fly.layout<((8,16),8):((128,1),16)>, !fly.tile<[16|64]>>
  %6 = fly.make_int_tuple(%0) : (i32) -> !fly.int_tuple<?>
  %7 = fly.tiled_copy.partition_src(%5, %3, %6) : (!fly.tiled_copy<!fly.copy_atom<!fly.universal_copy<128>, 16>, !fly.layout<((8,16),8):((128,1),16)>, !fly.tile<[16|64]>>, !fly.memref<f16, global, (32,64):(64,1), align<16>>, !fly.int_tuple<?>) -> !fly.memref<f16, global, ((8,1),2,1):((1,0),1024,0), align<16>>
  gpu.return
}
