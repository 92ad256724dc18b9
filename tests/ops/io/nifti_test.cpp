#include "tests/ops/io/volume_files.hpp"
#include "tests/support/catch.hpp"

#include <cstring>

namespace kiln::test {
namespace {

/// A file of 3x2x2 16-bit voxels, laid out by the standard's byte offsets.
struct NiftiFile {
  std::endian order = std::endian::little;
  int version = 1;
  std::vector<std::int64_t> dim{3, 3, 2, 2, 1, 1, 1, 1};
  std::int16_t datatype = 4;
  std::vector<double> pixdim{1, 2, 3, 4}, scaling{0, 0};
  std::vector<std::int64_t> qform_and_sform_codes{0, 0};
  std::vector<double> quaternion_and_offset{0, 0, 0, 0, 0, 0}, sform = std::vector<double>(12);
  std::int64_t extension_bytes = 0;
  std::string voxels = packed_as<std::int16_t>({-300, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 3000}, order);

  std::string bytes() const {
    std::string file((version == 1 ? 352 : 544) + extension_bytes, '\0');
    const auto put = [&](std::size_t offset, const std::string& field) { field.copy(&file[offset], field.size()); };
    const auto data_offset = static_cast<std::int64_t>(file.size());
    if (version == 1) {
      put(0, as<std::int32_t>(std::vector{348}));
      put(40, as<std::int16_t>(dim));
      put(70, as<std::int16_t>(std::vector{datatype}));
      put(76, as<float>(pixdim));
      put(108, as<float>(std::vector{data_offset}) + as<float>(scaling));
      put(123, "\x0a");  // Millimetres and seconds.
      put(252, as<std::int16_t>(qform_and_sform_codes) + as<float>(quaternion_and_offset) + as<float>(sform));
      put(344, "n+1");
    } else {
      put(0, as<std::int32_t>(std::vector{540}) + std::string{"n+2\0\r\n\032\n", 8});
      put(12, as<std::int16_t>(std::vector{datatype}));
      put(16, as<std::int64_t>(dim));
      put(104, as<double>(pixdim));
      put(168, as<std::int64_t>(std::vector{data_offset}) + as<double>(scaling));
      put(344, as<std::int32_t>(qform_and_sform_codes) + as<double>(quaternion_and_offset) + as<double>(sform));
      put(500, as<std::int32_t>(std::vector{10}));
    }
    return file + voxels;
  }

  template <class Field, class Numbers>
  std::string as(const Numbers& numbers) const {
    return packed_as(std::vector<Field>(numbers.begin(), numbers.end()), order);
  }
};

const std::vector<float> nifti_voxels{-300, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 3000};

template <class Field>
std::vector<double> fields_at(const std::string& file, std::size_t offset, std::size_t count) {
  std::vector<Field> fields(count);
  std::memcpy(fields.data(), &file.at(offset), count * sizeof(Field));
  return {fields.begin(), fields.end()};
}

TEST_CASE("NIfTI is read in either version and byte order, compressed or not", "[volume][nifti]") {
  const NiftiFile nifti{.order = GENERATE(std::endian::little, std::endian::big),
                        .version = GENERATE(1, 2),
                        .scaling = {0.5, 100},
                        .extension_bytes = 32};
  const std::string plain = nifti.bytes();
  const std::array encodings{plain, gzipped(plain), gzipped(plain.substr(0, 100)) + gzipped(plain.substr(100))};
  const TemporaryFolder folder;
  const auto file = folder.write("scan.nii", encodings.at(GENERATE(0, 1, 2)));
  const ImageInfo info = header_in(file);
  CHECK(info.bounds == Region{0, 0, 0, 3, 2, 2});
  CHECK(info.format ==
        Format{.colours = 1, .light = Light::data, .type = SampleType::i16, .scale = 0.5, .offset = 100});
  CHECK(info.metadata.spacing == std::array<double, 3>{2, 3, 4});
  CHECK(info.metadata.unit == "mm");
  CHECK(voxels_in(file) == std::vector<float>{-50, 100.5, 101, 101.5, 102, 102.5, 103, 103.5, 104, 104.5, 105, 1600});
}

TEST_CASE("NIfTI's other ways of storing voxels are read", "[volume][nifti]") {
  const TemporaryFolder folder;
  CHECK(voxels_in(folder.write("unscaled.nii", NiftiFile{.scaling = {NAN, NAN}}.bytes())) == nifti_voxels);

  NiftiFile wide{.order = std::endian::big, .datatype = 1024};
  wide.voxels = wide.as<std::int64_t>(nifti_voxels);
  CHECK(voxels_in(folder.write("wide.nii", wide.bytes())) == nifti_voxels);

  std::string header = NiftiFile{}.bytes().substr(0, 348);
  header.replace(108, 4, 4, '\0').replace(344, 3, "ni1");
  folder.write("pair.img", NiftiFile{}.voxels);
  CHECK(voxels_in(folder.write("pair.hdr", header)) == nifti_voxels);

  const TemporaryFolder sandbox;
  create_symlink(folder / "pair.img", sandbox / "pair.img");
  CHECK_THROWS_WITH(Engine({.sandbox = sandbox.path()}).describe(volume_in(sandbox.write("pair.hdr", header))),
                    Mentions("pair.img does not lead into the sandbox"));
}

TEST_CASE("NIfTI's time points and channels are chosen by load", "[volume][nifti]") {
  const TemporaryFolder folder;
  const auto file = folder.write("series.nii.gz", gzipped(NiftiFile{.dim = {5, 2, 1, 1, 3, 2, 1, 1}}.bytes()));
  CHECK_THROWS_WITH(voxels_in(file), Mentions("series.nii.gz") && Mentions("time=2"));
  CHECK(voxels_in(file, {{"time", 1}}) == std::vector<float>{2, 8, 3, 9});
  CHECK(voxels_in(file, {{"time", 2}, {"channel", 1}}) == std::vector<float>{10, 3000});
}

TEST_CASE("NIfTI's sform comes before its qform, and both follow a crop", "[volume][nifti]") {
  const TemporaryFolder folder;
  // The qform reverses z, and then makes a quarter turn about it.
  NiftiFile nifti{.pixdim = {-1, 2, 3, 4},
                  .qform_and_sform_codes = {1, 0},
                  .quaternion_and_offset = {0, 0, std::sqrt(0.5), 10, 20, 30},
                  .sform = {2, 1, 0, -5, 0, 3, 0, -6, 0, 0, 4, -7}};
  const auto to_world = [&] { return header_in(folder.write("in.nii", nifti.bytes())).metadata.to_world.value(); };
  CHECK(distance_between(to_world(), {0, -3, 0, 10, 2, 0, 0, 20, 0, 0, -4, 30}) < 1e-5);
  nifti.qform_and_sform_codes = {1, 4};
  CHECK(distance_between(to_world(), {2, 1, 0, -5, 0, 3, 0, -6, 0, 0, 4, -7}) == 0);

  cpu().engine().save(volume_in(folder / "in.nii"), folder / "out.nii", {}, {.region = {2, 1, 1, 1, 1, 1}});
  const std::string saved = read_file(folder / "out.nii");
  CHECK(fields_at<std::int16_t>(saved, 252, 2) == std::vector<double>{1, 4});
  CHECK(fields_at<float>(saved, 76, 4) == nifti.pixdim);
  CHECK_THAT(fields_at<float>(saved, 256, 6),
             Catch::Matchers::Approx<double>({0, 0, std::sqrt(0.5), 7, 24, 26}).margin(1e-5));
  CHECK(fields_at<float>(saved, 280, 12) == std::vector<double>{2, 1, 0, 0, 0, 3, 0, -3, 0, 0, 4, -3});
  CHECK(voxels_in(folder / "out.nii") == std::vector<float>{3000});
}

TEST_CASE("an untouched NIfTI volume is saved bit for bit, and a computed one as floats", "[volume][nifti]") {
  const TemporaryFolder folder;
  const NiftiFile nifti{.version = GENERATE(1, 2), .scaling = {0.07540697, 3100.7617}};
  const Node scan = volume_in(folder.write("in.nii", nifti.bytes()));
  cpu().engine().save(scan, folder / "out.NII.GZ");
  const std::string saved = gunzipped(read_file(folder / "out.NII.GZ"));
  CHECK(saved.size() == nifti.bytes().size());
  CHECK(saved.ends_with(nifti.voxels));
  CHECK(header_in(folder / "out.NII.GZ").format == header_in(folder / "in.nii").format);

  const Node negated = scan.then("convolve3d", {{"size", "1"}, {"weights", "-1"}});
  cpu().engine().save(negated, folder / "negated.nii");
  CHECK(header_in(folder / "negated.nii").format == scalar_data);
  CHECK(voxels_in(folder / "negated.nii") == values(cpu().render(negated)));
}

TEST_CASE("NIfTI holds channels, colour, long rows and many megabytes", "[volume][nifti]") {
  const TemporaryFolder folder;
  const Format colour{.alpha = Alpha::straight, .light = Light::encoded, .type = SampleType::u8};
  const Image image =
      GENERATE_COPY(random_image({0, 0, 0, 5, 4, 3}, {.colours = 3, .light = Light::data}),
                    random_image({0, 0, 0, 5, 4, 3}, colour), random_image({0, 0, 0, 40000, 9, 3}, scalar_data));
  cpu().engine().save(Graph{}.source(image), folder / "out.nii.gz");
  CHECK(gunzipped(read_file(folder / "out.nii.gz")).size() >
        image.info().bounds.pixels() * image.info().format.pixel_bytes());
  const ImageInfo saved = header_in(folder / "out.nii.gz");
  CHECK(saved.format == image.info().format);
  const bool same = values(cpu().render(volume_in(folder / "out.nii.gz"), {.format = saved.format})) == values(image);
  CHECK(same);
  CHECK(std::distance(std::filesystem::directory_iterator{folder.path()}, {}) == 1);
}

TEST_CASE("a spacing in nanometres is saved in one of NIfTI's units", "[volume][nifti]") {
  const TemporaryFolder folder;
  const Image image = random_image({0, 0, 0, 2, 2, 2}, scalar_data);
  cpu().engine().save(Graph{}.source(image.pixels(), {.spacing = {{250, 250, 500}}, .unit = "nm"}), folder / "out.nii");
  const Metadata saved = header_in(folder / "out.nii").metadata;
  CHECK(saved.unit == "um");
  CHECK(saved.spacing == std::array{0.25, 0.25, 0.5});
}

TEST_CASE("Analyze 7.5 is read as SPM reads it", "[volume][nifti]") {
  const TemporaryFolder folder;
  const NiftiFile nifti{.order = GENERATE(std::endian::little, std::endian::big), .dim = {4, 3, 2, 2, 0}};
  std::string header = nifti.bytes().substr(0, 348);
  header.replace(108, 4, 4, '\0').replace(344, 4, 4, '\0').replace(56, 2, "um");
  header[252] = 3;  // The field `orient`, where NIfTI has its qform code.
  folder.write("scan.img", nifti.voxels);
  CHECK(voxels_in(folder.write("scan.hdr", header)) == nifti_voxels);
  const Metadata plain = header_in(folder / "scan.hdr").metadata;
  CHECK(plain.spacing == std::array<double, 3>{2, 3, 4});
  CHECK(plain.unit == "um");
  CHECK_FALSE(plain.to_world);

  // The origin is a voxel that is counted from 1. Samples of 0 to 10 are calibrated as 1 to 6.
  header.replace(253, 6, nifti.as<std::int16_t>(std::vector{2, 1, 2}));
  header.replace(124, 8, nifti.as<float>(std::vector{6, 1}))
      .replace(140, 8, nifti.as<std::int32_t>(std::vector{10, 0}));
  CHECK(voxels_in(folder.write("scan.hdr", header))[2] == 2);
  CHECK(header_in(folder / "scan.hdr").metadata.to_world ==
        std::array<double, 12>{-2, 0, 0, 2, 0, 3, 0, 0, 0, 0, 4, -4});
  folder.write("scan.mat", "MATLAB");
  CHECK_FALSE(header_in(folder / "scan.hdr").metadata.to_world);

  CHECK_THROWS_WITH(voxels_in(folder.write("scan.png", header)), Mentions("must end in .hdr"));
  const TemporaryFolder other;
  create_symlink(folder / "scan.img", other / "scan.img");
  CHECK_THROWS_WITH(voxels_in(other.write("scan.hdr", header)), Mentions("header's folder"));
}

TEST_CASE("a volume reads back with its kind and full scale, and with no geometry that it lacked", "[volume]") {
  const TemporaryFolder folder;
  const auto file = folder / GENERATE("a.nii", "a.nrrd");
  static const std::vector<Format> formats{
      scalar_data, Format::grey8(), {.colours = 1, .light = Light::data, .type = SampleType::f64}};
  const Format format = GENERATE(from_range(formats));
  const Image image = random_image({0, 0, 0, 3, 2, 2}, format);
  cpu().engine().save(Graph{}.source(image.pixels(), {.full_scale = 255}), file);
  const ImageInfo saved = header_in(file);
  CHECK(saved.format == format);
  CHECK(full_scale_of(saved) == 255);
  CHECK_FALSE(saved.metadata.spacing);
  CHECK_FALSE(saved.metadata.to_world);

  cpu().engine().save(Graph{}.source(image.pixels(), {.spacing = {{1, 2, 3}}}), file);
  CHECK(header_in(file).metadata.spacing == std::array<double, 3>{1, 2, 3});
  CHECK_FALSE(header_in(file).metadata.to_world);
}

TEST_CASE("NIfTI's intent stays while it is true", "[volume][nifti]") {
  const TemporaryFolder folder;
  const auto saved_intent = [&](const NiftiFile& nifti, std::int16_t intent, const std::string& op) {
    const auto file = folder.write("in.nii", nifti.bytes().replace(68, 2, packed_as<std::int16_t>({intent})));
    cpu().engine().save(volume_in(file).then(op), folder / "out.nii");
    return fields_at<std::int16_t>(read_file(folder / "out.nii"), 68, 1).front();
  };
  constexpr std::int16_t label = 1002, displacement = 1006;
  CHECK(saved_intent({}, label, "nop") == label);
  CHECK(saved_intent({}, label, "gaussian-blur") == 0);
  CHECK(saved_intent({.dim = {5, 2, 2, 1, 1, 3, 1, 1}}, displacement, "gaussian-blur") == displacement);
}

TEST_CASE("NIfTI's extensions are written only when metadata is kept", "[volume][nifti]") {
  const TemporaryFolder folder;
  const NiftiFile nifti{.order = GENERATE(std::endian::little, std::endian::big), .extension_bytes = 16};
  const std::string extension = nifti.as<std::int32_t>(std::vector{16, 2}) + "Ann Lee.";
  const Node scan = volume_in(folder.write("in.nii", nifti.bytes().replace(348, 1, "\1").replace(352, 16, extension)));
  cpu().engine().save(scan, folder / "bare.nii");
  CHECK(read_file(folder / "bare.nii").size() == 352 + nifti.voxels.size());
  cpu().engine().save(scan, folder / "kept.nii", {{"keep-metadata", true}});
  CHECK(read_file(folder / "kept.nii").substr(348, 20) == packed_as<std::int32_t>({1, 16, 2}) + "Ann Lee.");
  CHECK(voxels_in(folder / "kept.nii") == nifti_voxels);
}

TEST_CASE("a reader tells which time points and channels it leaves out", "[volume][nifti]") {
  const TemporaryFolder folder;
  const auto unread = [&](const NiftiFile& nifti, const char* choice) {
    return contents_of(folder.write("a.nii", nifti.bytes()), choice).unread;
  };
  CHECK(unread({}, "time").empty());
  CHECK(unread({.dim = {4, 3, 2, 1, 2}}, "time") == "its other time points");
  CHECK(unread({.dim = {5, 3, 2, 1, 1, 2}}, "time").empty());
  CHECK(unread({.dim = {5, 3, 2, 1, 1, 2}}, "channel") == "its other channels");
}

TEST_CASE("a compression that NIfTI's name contradicts is refused", "[volume][nifti]") {
  const TemporaryFolder folder;
  const Node scan = volume_in(folder.write("in.nii", NiftiFile{}.bytes()));
  CHECK_THROWS_WITH(cpu().engine().save(scan, folder / "out.nii", {{"compression", "deflate"}}), Mentions(".nii.gz"));
  CHECK_NOTHROW(cpu().engine().save(scan, folder / "out.nii.gz", {{"compression", "deflate"}}));
}

TEST_CASE("a NIfTI file that disagrees with its header is refused by name", "[volume][nifti]") {
  const TemporaryFolder folder;
  const auto refuses = [&](const std::string& bytes, const std::string& cause) {
    CHECK_THROWS_WITH(voxels_in(folder.write("bad.nii", bytes)), Mentions("bad.nii") && Mentions(cause));
  };
  const std::string sound = NiftiFile{}.bytes(), packed = gzipped(sound);
  refuses(sound.substr(0, 200), "whole NIfTI");
  refuses(sound.substr(0, sound.size() - 1), "the data is shorter");
  refuses(gzipped(sound.substr(0, sound.size() - 1)), "the data is shorter");
  refuses(gzipped(NiftiFile{.dim = {3, 30000, 30000, 30000}}.bytes()), "the data is shorter");
  refuses(NiftiFile{.dim = {3, 3, 2, 1}}.bytes(), "the data is longer");
  refuses(gzipped(NiftiFile{.datatype = 2}.bytes()), "the data is longer");
  refuses(NiftiFile{.dim = {3, 3, -2, 2}}.bytes(), "a size of -2");
  refuses(NiftiFile{.version = 2, .dim = {3, 1LL << 40, 1LL << 40, 2}}.bytes(), "impossible size");
  refuses(NiftiFile{.datatype = 32}.bytes(), "datatype 32");
  refuses(packed.substr(0, packed.size() - 12), "cut short");
  refuses(std::string{packed}.replace(packed.size() - 8, 4, "oops"), "damaged");
}

}  // namespace
}  // namespace kiln::test
