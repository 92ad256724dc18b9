#include "engine/gegl_names.hpp"

#include <kiln/support/words.hpp>

#include <algorithm>

namespace kiln {
namespace {

/// What `gegl --list-all` prints in version 0.4.42, and the aliases.
constexpr std::string_view gegl_ops =
    "abs absolute add alien-map antialias apply-lens bayer-matrix bilateral-filter bloom border-align box-blur "
    "brightness-contrast buffer-sink buffer-source bump-map c2g cache cartoon cast-format cast-space cell-noise "
    "channel-mixer checkerboard clear clone color color-assimilation-grid color-burn color-dodge color-enhance "
    "color-exchange color-overlay color-reduction color-rotate color-temperature color-to-alpha color-warp "
    "component-extract contrast-curve convert-format convert-space convolution-matrix copy-buffer crop cubism darken "
    "deinterlace denoise-dct difference difference-of-gaussians diffraction-patterns displace display "
    "distance-transform dither divide domain-transform dropshadow dst dst-atop dst-in dst-out dst-over edge "
    "edge-laplace edge-neon edge-sobel emboss engrave exclusion exp-combine exposure exr-load exr-save fattal02 "
    "ff-load ff-save fill-path focus-blur fractal-explorer fractal-trace gamma gaussian-blur gaussian-blur-selective "
    "gblur-1d gegl gegl-buffer-load gegl-buffer-save gif-load gray grey grid hard-light high-pass hue-chroma icc-load "
    "icc-save illusion image-compare image-gradient invert invert-gamma invert-linear jpg-load jpg-save layer "
    "lcms-from-profile lens-blur lens-distortion lens-flare levels lighten linear-gradient linear-sinusoid "
    "little-planet load long-shadow magick-load mantiuk06 map-absolute map-relative matting-global matting-levin maze "
    "mblur mean-curvature-blur median-blur mirrors mix mono-mixer mosaic motion-blur motion-blur-circular "
    "motion-blur-linear motion-blur-zoom multiply negative-darkroom newsprint noise-cie-lch noise-hsv noise-hurl "
    "noise-pick noise-reduction noise-rgb noise-slur noise-solid noise-spread nop normal-map npd npy-save oilify "
    "opacity open-buffer over overlay pack panorama-projection path pdf-load perlin-noise photocopy piecewise-blend "
    "pixbuf pixelize plasma plus png-load png-save polar-coordinates posterize ppm-load ppm-save radial-gradient "
    "raw-load rectangle recursive-transform red-eye-removal reflect reinhard05 remap reset-origin rgb-clip rgbe-load "
    "rgbe-save ripple rotate rotate-on-center saturation save save-pixbuf scale-ratio scale-size "
    "scale-size-keepaspect screen seamless-clone seamless-clone-compose sepia shadows-highlights "
    "shadows-highlights-correction shear shift simplex-noise sinus slic snn-mean soft-light softglow spherize spiral "
    "src src-atop src-in src-out src-over stereographic-projection stress stretch-contrast stretch-contrast-hsv "
    "subtract supernova svg-huerotate svg-load svg-luminancetoalpha svg-matrix svg-saturate text texturize-canvas "
    "threshold tiff-load tiff-save tile tile-glass tile-paper tile-seamless transform translate unpremultiply "
    "unsharp-mask v4l value-invert value-propagate variable-blur vector-stroke video-degradation vignette warp "
    "waterpixels watershed-transform wavelet-blur wavelet-blur-1d waves webp-load webp-save weighted-blend "
    "whirl-pinch wind write-buffer xor";

}  // namespace

bool is_gegl_op(std::string_view name) { return std::ranges::count(words_of(gegl_ops), name) > 0; }

}  // namespace kiln
