// Convolution. `size` holds the kernel's sides, and in w the length to which its columns along y are padded with
// zeros. The weights are already flipped, and are indexed by [z][x][y].
//
// RUN    for the blocked kernel: how many weights of a column are taken at once
// DENSE  no weight is zero

#ifndef RUN

__kernel void convolve_plain(IMAGES, __global const float* weights, int4 size) {
  const int3 at = (int3)(JOB.x + get_global_id(0), JOB.y + get_global_id(1), JOB.z + get_global_id(2));
  if (get_global_id(0) >= JOB.width || get_global_id(1) >= JOB.height) return;
  const int3 corner = at - (size.xyz - 1) / 2;
  pixel sum = 0.0f;
  for (int z = 0; z < size.z; ++z) {
    for (int x = 0; x < size.x; ++x, weights += size.w) {
      for (int y = 0; y < size.y; ++y) {
        if (weights[y] != 0.0f) sum = fma((pixel)weights[y], load(corner.x + x, corner.y + y, corner.z + z), sum);
      }
    }
  }
  store(at.x, at.y, at.z, sum);
}

#else

#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")

// A work-item keeps BLOCK_Y by BLOCK_Z outputs in registers, and neighbours along x read neighbouring pixels.
// It loads each short column of the input once, and adds it to every output that it bears on.
__kernel void convolve_blocked(IMAGES, __global const float* restrict weights, int4 size) {
  const int3 first = (int3)(get_global_id(0), get_global_id(1) * BLOCK_Y, get_global_id(2) * BLOCK_Z);
  if (first.x >= JOB.width || first.y >= JOB.height) return;
  const int3 at = (int3)(JOB.x, JOB.y, JOB.z) + first;
  const int3 corner = at - (size.xyz - 1) / 2;

  pixel sum[BLOCK_Z][BLOCK_Y];
  UNROLLED for (int k = 0; k < BLOCK_Z; ++k) {
    UNROLLED for (int j = 0; j < BLOCK_Y; ++j) sum[k][j] = 0.0f;
  }

  ROLLED for (int z = 0; z < BLOCK_Z + size.z - 1; ++z) {
    ROLLED for (int x = 0; x < size.x; ++x) {
      for (int y = 0; y < size.w; y += RUN) {
        pixel column[BLOCK_Y + RUN - 1];
        UNROLLED for (int j = 0; j < BLOCK_Y + RUN - 1; ++j) {
          column[j] = load(corner.x + x, corner.y + y + j, corner.z + z);
        }
        UNROLLED for (int k = 0; k < BLOCK_Z; ++k) {
          if (z < k || z - k >= size.z) continue;
          UNROLLED for (int i = 0; i < RUN; ++i) {
            const float weight = weights[((z - k) * size.x + x) * size.w + y + i];
            if (!DENSE && weight == 0.0f) continue;
            UNROLLED for (int j = 0; j < BLOCK_Y; ++j) sum[k][j] = fma((pixel)weight, column[i + j], sum[k][j]);
          }
        }
      }
    }
  }

  UNROLLED for (int k = 0; k < BLOCK_Z; ++k) {
    UNROLLED for (int j = 0; j < BLOCK_Y; ++j) store(at.x, at.y + j, at.z + k, sum[k][j]);
  }
}

#endif
