// See RecursivePass in ops/smooth/domain_transform.cpp. A work-item filters one whole row or column.

// The loads of this many steps are under way at once.
#define RUN 8

#define X(place) (JOB.x + (along_y ? line : (place)))
#define Y(place) (JOB.y + (along_y ? (place) : line))
#define WEIGHT(place) feedback[clamp((int)load1(X(place), Y(place), z), 0, greatest_contrast)]

static inline pixel draw(pixel own, pixel neighbour, float weight) {
  const pixel drawn = own + (neighbour - own) * weight;
  return select(own, drawn, isfinite(drawn));
}

// `forwards` holds the result of the first direction, with the lines side by side.
__kernel void recursive_pass(IMAGES, int along_y, __global const float* restrict feedback, int greatest_contrast,
                             __global pixel* restrict forwards) {
  const int length = along_y ? JOB.height : JOB.width, lines = along_y ? JOB.width : JOB.height;
  const int line = get_global_id(0), z = JOB.z + get_global_id(2);
  if (line >= lines || get_global_id(1) > 0 || get_global_id(2) >= JOB.depth) return;
  forwards += get_global_id(2) * length * lines + line;

  pixel own[RUN], last = load(X(0), Y(0), z);
  float weights[RUN];
  for (int start = 0; start < length; start += RUN) {
#pragma unroll
    for (int i = 0; i < RUN; ++i) {
      const int place = min(start + i, length - 1);
      own[i] = load(X(place), Y(place), z);
      weights[i] = WEIGHT(place);
    }
#pragma unroll
    for (int i = 0; i < RUN; ++i) {
      if (start + i < length) forwards[(size_t)(start + i) * lines] = last = draw(own[i], last, weights[i]);
    }
  }

  for (int start = length - 1; start >= 0; start -= RUN) {
#pragma unroll
    for (int i = 0; i < RUN; ++i) {
      const int place = max(start - i, 0);
      own[i] = forwards[(size_t)place * lines];
      weights[i] = WEIGHT(min(place + 1, length - 1));
    }
#pragma unroll
    for (int i = 0; i < RUN; ++i) {
      last = draw(own[i], last, weights[i]);
      store(X(start - i), Y(start - i), z, last);
    }
  }
}
