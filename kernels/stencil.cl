// See ops/edge/stencil.hpp.

enum { SOBEL, PREWITT, GRADIENT, ROBERTS, DIFFERENTIAL, LAPLACE, RIGHTWARD, UPWARD, ACROSS, ALONG, SIGNED_STEP };

static inline pixel length_of(pixel a, pixel b) { return sqrt(a * a + b * b); }

static inline pixel by_rule(int rule, pixel nw, pixel n, pixel ne, pixel w, pixel centre, pixel e, pixel sw, pixel s,
                            pixel se) {
  const pixel ring = (nw + n + ne + e) + (se + s + sw + w), laplacian = ring - 8 * centre, zero = 0;
  const pixel rightward = (ne - nw) + 2 * (e - w) + (se - sw), upward = (nw - sw) + 2 * (n - s) + (ne - se);
  switch (rule) {
    case SOBEL: return length_of(rightward, upward);
    case PREWITT: {
      const pixel corners = fmin(fmin(w + nw + n, n + ne + e), fmin(e + se + s, s + sw + w));
      const pixel sides = fmin(fmin(nw + n + ne, ne + e + se), fmin(se + s + sw, sw + w + nw));
      const pixel strength = ring - 2 * (centre + fmin(corners, sides));
      return strength < 0 ? zero : strength;
    }
    case GRADIENT: return 4 * length_of(e - centre, s - centre);
    case ROBERTS: return 4 * length_of(se - centre, e - s);
    case DIFFERENTIAL: return 2 * length_of((e - s) + (se - centre), (s - e) + (se - centre));
    case LAPLACE: return laplacian;
    case RIGHTWARD: return rightward;
    case UPWARD: return upward;
    case ACROSS: return fabs(rightward);
    case ALONG: return fabs(upward);
    case SIGNED_STEP: {
      const pixel step = fmax(fmax(fabs(n - centre), fabs(s - centre)), fmax(fabs(w - centre), fabs(e - centre))) * 0.5f;
      return laplacian >= 1e-5f ? step : -step;
    }
    default: {
      const pixel least = fmin(fmin(fmin(nw, n), fmin(ne, w)), fmin(fmin(e, sw), fmin(s, se)));
      return centre > 0 && least < 0 ? centre : zero;
    }
  }
}

// A work-item walks down a column, so that it loads, and converts, only three pixels for each result.
__kernel void stencil(IMAGES, int rule, float factor, float offset) {
  const int x = JOB.x + get_global_id(0), top = JOB.y + get_global_id(1) * ROWS, z = JOB.z + get_global_id(2);
  if (x >= JOB.x + JOB.width) return;
  pixel w = 0, centre = 0, e = 0, sw = 0, s = 0, se = 0;
  for (int y = top - 2; y < min(top + ROWS, JOB.y + JOB.height); ++y) {
    const pixel nw = w, n = centre, ne = e;
    w = sw, centre = s, e = se;
    sw = load(x - 1, y + 1, z), s = load(x, y + 1, z), se = load(x + 1, y + 1, z);
    if (y < top) continue;
    pixel value = by_rule(rule, nw, n, ne, w, centre, e, sw, s, se) * factor + offset;
    if (COLOURS < CHANNELS) ((float*)&value)[CHANNELS - 1] = ((const float*)&centre)[CHANNELS - 1];
    store(x, y, z, value);
  }
}
