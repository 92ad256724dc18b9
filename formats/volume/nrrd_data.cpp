#include "formats/volume/nrrd_data.hpp"

#include "formats/volume/data_files.hpp"
#include "formats/volume/decompression.hpp"
#include "formats/volume/gzip_source.hpp"

#include <fmt/format.h>
#include <kiln/formats/bytes.hpp>
#include <kiln/support/file_errors.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <charconv>

namespace kiln::io {
namespace {

constexpr std::int64_t most_data_files = 1'000'000;

enum class NrrdEncoding : std::uint8_t { raw, gzip, bzip2, hex, text };

NrrdEncoding encoding_of(const NrrdHeader& header) {
  const std::string word = nrrd_word(header.text("encoding"));
  if (word == "raw") return NrrdEncoding::raw;
  if (word == "gzip" || word == "gz") return NrrdEncoding::gzip;
  if (word == "bzip2" || word == "bz2") return NrrdEncoding::bzip2;
  if (word == "hex") return NrrdEncoding::hex;
  if (word == "ascii" || word == "text" || word == "txt") return NrrdEncoding::text;
  header.refuse("encoding", "raw, gzip, bzip2, hex or text");
}

std::endian byte_order_of(const NrrdHeader& header) {
  const std::string word = nrrd_word(header.text("endian"));
  if (word != "little" && word != "big") header.refuse("endian", "little or big");
  return word == "big" ? std::endian::big : std::endian::little;
}

/// The names that "slice%03d.raw 1 99 1" stands for.
struct NumberedNames {
  std::string_view prefix, suffix;
  char padding;
  std::int64_t width, first, step, count;

  std::string operator[](std::int64_t index) const {
    return fmt::format(fmt::runtime(padding == '0' ? "{0}{1:0{2}}{3}" : "{0}{1:{2}}{3}"), prefix, first + index * step,
                       width, suffix);
  }
};

/// Nothing if the field is the name of one file.
std::optional<NumberedNames> numbered_names(const NrrdHeader& header) {
  const auto words = words_of(header.text("data file"));
  if (words.size() < 4 || words[0].find('%') == std::string_view::npos) return std::nullopt;
  const auto first = read_whole_number(words[1]), last = read_whole_number(words[2]),
             step = read_whole_number(words[3]);
  if (!first || !last || !step) return std::nullopt;

  const std::string_view pattern = words[0];
  const std::size_t open = pattern.find('%'), close = pattern.find_first_not_of("0123456789", open + 1);
  const std::int64_t count = *step == 0 ? 0 : (*last - *first + *step) / *step;
  if (close - open > 4 || pattern[close] != 'd' || count < 1 || count > most_data_files) {
    header.refuse("data file", fmt::format("as in 'slice%03d.raw 1 99 1', for up to {} files", most_data_files));
  }
  const auto width = read_whole_number(pattern.substr(open + 1, close - open - 1)).value_or(0);
  return NumberedNames{
      pattern.substr(0, open), pattern.substr(close + 1), pattern[open + 1], width, *first, *step, count};
}

std::vector<std::filesystem::path> detached_files(const NrrdHeader& header, const LoadRequest& request) {
  const DataFiles allowed{request, {".nhdr", ".nrrd"}};
  std::vector<std::filesystem::path> files;
  // Each is opened at once, so that no memory goes to the names of files that are not there.
  const auto add = [&](const std::string& name) {
    const auto& file = files.emplace_back(allowed.find(name));
    naming(file, [&] { return file_source(file); });
  };
  std::ranges::for_each(header.listed_files(), add);
  if (const auto names = numbered_names(header)) {
    for (std::int64_t index = 0; index < names->count; ++index) add((*names)[index]);
  }
  if (files.empty()) add(header.text("data file"));
  return files;
}

std::uint64_t after_lines(ByteSource& file, std::uint64_t offset, std::int64_t lines) {
  std::array<std::byte, 4096> buffer{};
  while (lines > 0) {
    const auto text = text_of(std::span{buffer}.first(file.read_some(offset, buffer)));
    if (text.empty()) throw Error("the data has fewer lines than 'line skip' says");
    for (std::size_t i = 0; i < text.size() && lines > 0; ++i, ++offset) lines -= static_cast<int>(text[i] == '\n');
  }
  return offset;
}

/// Numbers that are written out, as samples of the given type.
std::vector<std::byte> parse_samples(ByteSource& source, SampleType type) {
  std::vector<std::byte> bytes(source.size());
  source.read_some(0, bytes);
  std::vector<double> numbers;
  for (std::string_view word : words_of(text_of(bytes), " \t\r\n\f\v,")) {
    if (word.starts_with('+')) word.remove_prefix(1);
    const auto [end, failure] = std::from_chars(word.data(), word.data() + word.size(), numbers.emplace_back());
    if (failure != std::errc{} || end != word.data() + word.size()) {
      throw Error(fmt::format("sample {} of the data, {}, is not a number", numbers.size(), in_quotes(word)));
    }
  }
  const Region row{.width = std::ssize(numbers), .height = 1};
  const Format doubles{.colours = 1, .light = Light::data, .type = SampleType::f64};
  bytes.resize(numbers.size() * size_of(type));
  convert(ConstPixels::packed(std::as_bytes(std::span{numbers}).data(), row, doubles),
          Pixels::packed(bytes.data(), row, {.colours = 1, .light = Light::data, .type = type}));
  return bytes;
}

/// Two digits for each byte, with white space anywhere.
std::vector<std::byte> parse_hex(ByteSource& source) try {
  std::string digits(source.size(), '\0');
  source.read_some(0, std::as_writable_bytes(std::span{digits}));
  std::erase_if(digits, [](char letter) { return white_space.find(letter) != std::string_view::npos; });
  std::vector<std::byte> bytes(digits.size() / 2);
  boost::algorithm::unhex(digits, reinterpret_cast<std::uint8_t*>(bytes.data()));
  return bytes;
} catch (const boost::algorithm::hex_decode_error&) {
  throw Error("the data should be pairs of hexadecimal digits, but is not");
}

/// How to find the samples in each of the files that hold them.
struct NrrdPart {
  NrrdEncoding encoding;
  SampleType type;
  std::uint64_t bytes, header_size;
  /// A byte skip of -1 puts the samples at the end of the file.
  std::int64_t line_skip, byte_skip;

  bool compressed() const { return encoding == NrrdEncoding::gzip || encoding == NrrdEncoding::bzip2; }
  /// Where the samples begin in what `open` returns. The bytes to skip are compressed with them.
  std::uint64_t start() const { return compressed() ? byte_skip : 0; }

  std::shared_ptr<ByteSource> open(const std::shared_ptr<ByteSource>& file) const {
    const std::uint64_t offset = after_lines(*file, header_size, line_skip);
    if (encoding == NrrdEncoding::gzip) return open_gzip(part_of(file, offset));
    if (encoding == NrrdEncoding::bzip2) return open_compressed(Codec::bzip2, part_of(file, offset));
    auto raw = part_of(file, byte_skip < 0 ? std::max(file->size(), offset + bytes) - bytes : offset + byte_skip);
    if (encoding == NrrdEncoding::raw) return raw;
    if (encoding == NrrdEncoding::hex) return memory_source(parse_hex(*raw));
    auto samples = parse_samples(*raw, type);
    if (samples.size() != bytes) {
      throw Error(fmt::format("the header describes {} samples, but the data has {}", bytes / size_of(type),
                              samples.size() / size_of(type)));
    }
    return memory_source(std::move(samples));
  }
};

/// The samples of many files, one after another. Only one of them is open at a time.
class JoinedFiles final : public ByteSource {
public:
  JoinedFiles(std::vector<std::filesystem::path> files, const NrrdPart& part) : files_(std::move(files)), part_(part) {
    for (const auto& file : files_) {
      naming(file, [&] {
        if (part_.open(file_source(file))->size() < part_.start() + part_.bytes)
          throw Error("it is shorter than the header says");
      });
    }
  }

  bool seekable() const override { return !part_.compressed(); }
  std::uint64_t size() const override { return files_.size() * part_.bytes; }

  std::size_t read_some(std::uint64_t offset, std::span<std::byte> bytes) override {
    std::size_t done = 0;
    while (done < bytes.size() && offset + done < size()) {
      const std::uint64_t index = (offset + done) / part_.bytes, within = (offset + done) % part_.bytes;
      const auto piece = bytes.subspan(done, std::min<std::size_t>(bytes.size() - done, part_.bytes - within));
      const std::size_t count = naming(files_[index], [&] {
        if (open_ == nullptr || open_index_ != index) open_ = part_.open(file_source(files_[index]));
        open_index_ = index;
        return open_->read_some(part_.start() + within, piece);
      });
      done += count;
      if (count < piece.size()) break;
    }
    return done;
  }

private:
  std::vector<std::filesystem::path> files_;
  NrrdPart part_;
  std::shared_ptr<ByteSource> open_;
  std::uint64_t open_index_ = 0;
};

/// Whether the data files hold more than the array.
bool skips_data(const NrrdHeader& header) {
  return std::ranges::any_of(std::array{"line skip", "byte skip"},
                             [&](const char* field) { return header.has(field) && header.integer(field, -1) != 0; });
}

}  // namespace

void locate_nrrd_data(VoxelArray& array, const NrrdHeader& header, const LoadRequest& request) {
  const bool detached = header.has("data file");
  NrrdPart part{.encoding = encoding_of(header),
                .type = array.type,
                .bytes = array.bytes(),
                .header_size = detached ? 0 : header.size(),
                .line_skip = header.has("line skip") ? header.integer("line skip", 0) : 0};
  part.byte_skip =
      header.has("byte skip") ? header.integer("byte skip", part.encoding == NrrdEncoding::raw ? -1 : 0) : 0;
  if (part.encoding == NrrdEncoding::text) array.widened = Widened::no;
  if (part.encoding != NrrdEncoding::text && size_of(array.type) > 1) array.order = byte_order_of(header);
  array.embedded = detached && skips_data(header);

  if (detached) array.files = detached_files(header, request);
  const auto& files = array.files;
  if (files.size() <= 1) {
    array.start = part.start();
    array.open = [part, files, source = request.source] {
      return files.empty() ? part.open(source) : naming(files[0], [&] { return part.open(file_source(files[0])); });
    };
    return;
  }
  if (part.bytes / size_of(array.type) % files.size() != 0) {
    throw Error(fmt::format("the header's sizes do not divide evenly among its {} data files", files.size()));
  }
  part.bytes /= files.size();
  array.open = [part, files] { return std::make_shared<JoinedFiles>(files, part); };
}

bool is_nrrd_data_file(const std::filesystem::path& file, const std::filesystem::path& header) try {
  const NrrdHeader fields{*file_source(header)};
  const std::filesystem::path named = header.parent_path() / fields.text("data file");
  std::error_code ignored;
  return !skips_data(fields) && equivalent(named, file, ignored);
} catch (const Error&) {
  return false;
}

}  // namespace kiln::io
